"""A table of distinctive features."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.errors import FstlearnError, suggest
from fstlearn.segments.archiphonemes import members_of
from fstlearn.segments.classes import ALL_FEATURES, VARIABLES, SegmentClass
from fstlearn.segments.marks import add_mark, canonical_name, mark_values, peel
from fstlearn.segments.words import BOUNDARY, lookalike, normalize, spell_out, untied

FeatureRow = tuple[str, ...]

_PLACE = ("labial", "coronal", "dorsal", "anterior", "high", "back", "distributed")
_OPPOSITE = {"+": "-", "-": "+"}
_SPELLINGS = {"+": "+", "-": "-", "−": "-", "–": "-"} | dict.fromkeys(
    ["0", "?", "", "N", "n", ".", "NA"], "0"
)


def parse_value(text: str) -> str | None:
    """Return the value that a cell spells (+, -, 0, or a contour such as +,-), or None."""
    parts = [_SPELLINGS.get(part.strip(), "") for part in text.split(",")]
    return ",".join(parts) if all(parts) else None


class FeatureTable(Mapping[str, dict[str, str]]):
    """A mapping from each segment to its feature values: "+", "-", "0", or a contour.

    A symbol whose values are all 0, such as a syllable dot, is in no natural class but [].
    `disputed` has the error to raise for each segment that a file gave two different rows.
    """

    def __init__(
        self,
        features: Iterable[str],
        rows: Mapping[str, Sequence[str] | Mapping[str, str]],
        disputed: Mapping[str, str] | None = None,
    ) -> None:
        self._disputed = dict(disputed or {})
        self._features = tuple(features)
        self._columns = {feature: column for column, feature in enumerate(self.features)}
        if len(self._columns) < len(self.features):
            repeated = next(f for i, f in enumerate(self.features) if self._columns[f] != i)
            raise FstlearnError(f"The feature {repeated!r} is in the table twice.")
        self._rows = {normalize(name): self._checked(name, row) for name, row in rows.items()}
        self._segments = tuple(self._rows)
        self._wider: dict[str, FeatureTable] = {}

    @property
    def features(self) -> tuple[str, ...]:
        """The names of the columns."""
        return self._features

    @property
    def segments(self) -> tuple[str, ...]:
        """The names of the rows."""
        return self._segments

    def _checked(self, segment: str, row: Sequence[str] | Mapping[str, str]) -> FeatureRow:
        cells = tuple([row.get(f, "0") for f in self.features] if isinstance(row, Mapping) else row)
        if len(cells) != len(self.features):
            raise FstlearnError(
                f"{segment!r} has {len(cells)} values for {len(self.features)} features."
            )
        if not (unusual := set(cells) - {"+", "-", "0"}):
            return cells
        parsed = {cell: parse_value(str(cell)) or "" for cell in unusual}
        values = tuple(map(parsed.get, cells, cells))
        if "" in values:
            column = values.index("")
            raise FstlearnError(
                f"{segment!r} has {cells[column]!r} for {self.features[column]}. Use +, - or 0."
            )
        return values

    def __getitem__(self, segment: str) -> dict[str, str]:
        return dict(zip(self.features, self._rows[normalize(segment)], strict=True))

    def __contains__(self, segment: object) -> bool:
        return isinstance(segment, str) and normalize(segment) in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self.segments)

    def __len__(self) -> int:
        return len(self.segments)

    def __hash__(self) -> int:
        return hash(frozenset(self.segments))

    def __repr__(self) -> str:
        return f"<FeatureTable of {len(self)} segments and {len(self.features)} features>"

    def __str__(self) -> str:
        from fstlearn.base.reports import format_text

        return format_text(self.as_rows())

    def _repr_html_(self) -> str:
        from fstlearn.base.reports import format_html

        return format_html(self.as_rows())

    def as_rows(self) -> list[FeatureRow]:
        """Return a header and one row for each segment, as read_features takes them."""
        return [("segment", *self.features), *((name, *row) for name, row in self._rows.items())]

    def row(self, segment: str) -> FeatureRow:
        """Return a segment's values in the order of the features."""
        if segment not in self._rows:
            self.refuse_disputed([segment])
            other = lookalike(segment)
            hint = f" The table spells it {spell_out(other)}." if other in self._rows else ""
            raise FstlearnError(f"{spell_out(segment)} is not in the feature table.{hint}")
        return self._rows[segment]

    def refuse_disputed(self, symbols: Iterable[str] | None = None) -> None:
        """Raise if the file gave two rows to one of these symbols or, by default, to any."""
        for symbol in self._disputed if symbols is None else symbols:
            if symbol in self._disputed:
                raise FstlearnError(self._disputed[symbol])

    def value(self, segment: str, feature: str) -> str:
        """Return one value of a segment."""
        return self.row(segment)[self._columns[self.feature_named(feature)]]

    def difference(self, old: str, new: str) -> dict[str, str]:
        """Return the values of one segment, `new`, that another lacks."""
        values = zip(self.features, self.row(old), self.row(new), strict=True)
        return {feature: after for feature, before, after in values if before != after}

    def has_features(self, segment: str) -> bool:
        """Say whether a segment has any value but 0."""
        return any(value != "0" for value in self.row(segment))

    @cached_property
    def matrix(self) -> NDArray[np.str_]:
        """The values, with a row for each segment and a column for each feature."""
        values = np.array(list(self._rows.values()), np.str_).reshape(len(self), len(self.features))
        values.flags.writeable = False
        return values

    @cached_property
    def is_unmarked(self) -> NDArray[np.bool_]:
        """Whether each segment is a letter with features and no marks."""
        return self._has_features & np.array([not peel(s) for s in self.segments], np.bool_)

    def find_feature(self, name: str) -> str | None:
        """Return the table's name for a feature, given that name or a usual synonym."""
        return name if name in self._columns else self._synonyms.get(canonical_name(name))

    @cached_property
    def vowel_feature(self) -> str | None:
        """The feature that is + in vowels. A table with "vowel" may keep syllabic for n̩ and l̩."""
        syllabic, vowel = map(self.find_feature, ("syllabic", "vowel"))
        if syllabic and vowel:
            is_syllabic, is_vowel = (
                self.mask(SegmentClass(((f, "+"),))) for f in (syllabic, vowel)
            )
            return vowel if (is_vowel & ~is_syllabic).any() else syllabic
        return syllabic or vowel

    def feature_named(self, name: str) -> str:
        """Return the table's name for a feature; an unknown feature is an error."""
        feature = self.find_feature(name)
        if feature is None:
            hint = suggest(name, self.features) or f" The features are {', '.join(self.features)}."
            raise FstlearnError(f"Unknown feature {name!r}.{hint}")
        return feature

    def features_named(self, name: str) -> list[str]:
        """Return the feature with a name or, if that is place and is lacking, its parts."""
        is_group = canonical_name(name) == "place" and not self.find_feature(name)
        group = [*filter(None, map(self.find_feature, _PLACE))] if is_group else []
        return group or [self.feature_named(name)]

    def restrict(self, symbols: Iterable[str]) -> "FeatureTable":
        """Return the table of just these segments, in this order."""
        return FeatureTable(self.features, {symbol: self.row(symbol) for symbol in symbols})

    def with_values(self, values: Mapping[str, str]) -> "FeatureTable":
        """Return the table with more features, in which all segments agree. Its own come first."""
        added = {
            feature: value for feature, value in values.items() if feature not in self._columns
        }
        rows = {segment: (*row, *added.values()) for segment, row in self._rows.items()}
        return FeatureTable([*self.features, *added], rows)

    def covering(self, symbols: Iterable[str]) -> "FeatureTable":
        """Return the table with a row for each of `symbols` too.

        A marked letter gets its base's features, adjusted by the mark; any other new symbol gets
        none. A row for g serves ɡ, one for tʃ serves t͡ʃ and ʧ, and the reverse.
        """
        wanted = set(symbols)
        missing = sorted(wanted - self._rows.keys())
        if not missing:
            return self
        self.refuse_disputed(missing)
        derived = {symbol: self._derived(symbol) or {} for symbol in missing}
        added = {f: "-" for values in derived.values() for f in values if f not in self._columns}
        rows: dict[str, FeatureRow | dict[str, str]] = dict(self._rows)
        if added:
            rows = {s: added | self[s] if self.has_features(s) else {} for s in self.segments}
        for symbol, values in derived.items():
            rows[symbol] = values and added | values
            if lookalike(symbol) not in wanted:
                rows.pop(lookalike(symbol), None)
        return FeatureTable([*self.features, *added], rows, self._disputed)

    def with_symbol(self, symbol: str) -> "FeatureTable":
        """Return the table that covers one more symbol, and keeps all its own."""
        if symbol not in self._rows and symbol not in self._wider:
            self._wider[symbol] = self.covering([*self, symbol])
        return self._wider.get(symbol, self)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {segment: place for place, segment in enumerate(self.segments)}

    def members(
        self, segments: SegmentClass, bindings: Mapping[str, str] | None = None
    ) -> tuple[str, ...]:
        """Return the segments of a class. An unbound variable matches + and - alike."""
        chosen = np.flatnonzero(self.mask(segments, bindings)).tolist()
        return tuple(map(self.segments.__getitem__, chosen))

    def mask(
        self, segments: SegmentClass, bindings: Mapping[str, str] | None = None
    ) -> NDArray[np.bool_]:
        """Say for each segment of the table whether it is in a class."""
        chosen = ~self._is_boundary
        if segments.among is not None:
            chosen = np.zeros_like(chosen)
            for part in segments.among:
                if isinstance(part, SegmentClass):
                    chosen |= self.mask(part, bindings)
                elif part in self._places:
                    chosen[self._places[part]] = True
        for feature, value in segments.values:
            if feature == ALL_FEATURES:
                continue
            column = self.matrix[:, self._columns[self.feature_named(feature)]]
            bound = bind(value, bindings or {})
            chosen &= (column == bound) if bound else (column == "+") | (column == "-")
            if bound == "0":
                chosen &= self._has_features
        return ~chosen & ~self._is_boundary if segments.negated else chosen

    def change(self, segment: str, values: Mapping[str, str]) -> str | None:
        """Return the segment that is `segment` with these values, or None if there is none.

        Where the table has no such segment, a mark that it uses elsewhere may make one: with ã in
        the table, ʊ made [+nasal] is ʊ̃. `covering` gives the new segment a row. An archiphoneme
        becomes the one of its members that has the values.
        """
        old = self.row(segment)
        new = self._adjusted(old, {self.feature_named(f): v for f, v in values.items()})
        if new == old:
            return segment
        if not self.has_features(segment):
            return None
        found = self._by_values.get(new)
        if found is None and (members := members_of(segment)):
            fitting = [x for x in members if x in self and self.change(x, values) == x]
            return fitting[0] if len(fitting) == 1 else None
        for mark, effect in self._marks.items():
            # Where a and æ have the same values, a made [+nasal] is still ã, not æ̃.
            is_free = found is None or any(mark == other for _, other in peel(found))
            if is_free and self._adjusted(old, effect) == new:
                marked = add_mark(segment, mark)
                if self._rows.get(marked, new) == new:
                    return marked
        return found

    def _adjusted(self, row: FeatureRow, values: Mapping[str, str]) -> FeatureRow:
        return tuple(map(values.get, self.features, row))

    def _effect(self, mark: str) -> dict[str, str]:
        """Return a mark's values under this table's names; its main one even with no column."""
        (main, value), *others = mark_values(mark).items()
        named = {self.find_feature(feature): value for feature, value in others}
        return {self.find_feature(main) or main: value} | {f: v for f, v in named.items() if f}

    def _derived(self, symbol: str) -> dict[str, str] | None:
        for spelling in (symbol, lookalike(symbol), self._by_untied.get(untied(symbol), "")):
            if spelling in self._rows:
                return self[spelling] if self.has_features(spelling) else None
        ways = sorted(peel(symbol), key=lambda way: way[0] not in self._rows)
        for base, mark in ways[:1]:
            if values := self._derived(base):
                return values | self._effect(mark)
        return None

    @cached_property
    def _synonyms(self) -> dict[str, str]:
        return {canonical_name(feature): feature for feature in reversed(self.features)}

    @cached_property
    def _by_untied(self) -> dict[str, str]:
        return {untied(segment): segment for segment in reversed(self._rows)}

    @cached_property
    def _by_values(self) -> dict[FeatureRow, str]:
        return {row: segment for segment, row in reversed(self._rows.items())}

    @cached_property
    def _marks(self) -> dict[str, dict[str, str]]:
        """The effect of each mark that some segment of the table bears with that effect."""
        marks = {
            mark
            for segment, row in self._rows.items()
            for base, mark in peel(segment)
            if base in self._rows and self._adjusted(self._rows[base], self._effect(mark)) == row
        }
        return {mark: self._effect(mark) for mark in sorted(marks)}

    @cached_property
    def _is_boundary(self) -> NDArray[np.bool_]:
        return np.array([segment == BOUNDARY for segment in self.segments], dtype=np.bool_)

    @cached_property
    def _has_features(self) -> NDArray[np.bool_]:
        return np.asarray((self.matrix != "0").any(axis=1))


def bind(value: str, bindings: Mapping[str, str]) -> str | None:
    """Return a value with its variable replaced (α, or -α for the opposite), or None if unbound."""
    if value[-1] not in VARIABLES:
        return value
    bound = bindings.get(value[-1])
    return _OPPOSITE.get(bound, bound) if bound and value[0] == "-" else bound
