"""A system's segments, features and named classes, as patterns see them on either side of GEN."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import cast

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Integers
from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.moves import NOTHING, Moves
from fstlearn.ot.candidates.prosody import FootPlace, Prosody
from fstlearn.ot.tableaux.strata import is_list
from fstlearn.rules import Pattern, parse_class, parse_pattern
from fstlearn.rules.compile.matching import EDGE, LabelSets
from fstlearn.rules.pattern import Bindings, assignments, symbols_in
from fstlearn.rules.syntax.pattern_parser import PatternParser
from fstlearn.rules.syntax.tokens import Line
from fstlearn.rules.syntax.vocabulary import Vocabulary
from fstlearn.segments import BOUNDARY, FeatureTable, SegmentClass, features_for, normalize
from fstlearn.segments.syllables import DOT, Cluster, Role

UNSEEN = -1

SYLLABLE = "σ"

# The setting of GEN that gives outputs each feature of prosody.
_SETTINGS = dict.fromkeys(Prosody(Role.NUCLEUS, FootPlace()).features, "feet = true")
_SETTINGS |= dict.fromkeys(Prosody(heavy=True).features, "syllables, and heavy = true")
_SETTINGS |= dict.fromkeys(
    Prosody(Role.NUCLEUS).features, 'a template such as syllables = "(C)V(C)"'
)


def names_in(names: str | Iterable[str]) -> tuple[str, ...]:
    """Return the items of a list, or of a string with spaces between them."""
    return tuple(map(normalize, names.split() if isinstance(names, str) else texts_in(names)))


def texts_in(texts: str | Iterable[str]) -> list[str]:
    """Return the items of a list of texts, or the one text."""
    items = list(texts) if is_list(texts) else [texts]
    if found := [item for item in items if not isinstance(item, str)]:
        raise FstlearnError(f"{found[0]!r} is not text. Give text, or a list of texts.")
    return cast(list[str], items)


def feature_table(
    segments: Sequence[str], features: Mapping[str, Mapping[str, str]] | None
) -> FeatureTable:
    """Return the features of just these segments: the user's, or else IPA's."""
    if not segments:
        raise FstlearnError("List at least one segment.")
    for segment in segments:
        if segment in (BOUNDARY, "#", DOT, NOTHING):
            raise FstlearnError(f"{segment!r} has a meaning of its own. Leave it out.")
        if segment.split() != [segment] or segment.endswith(","):
            raise FstlearnError(f"{segment!r} cannot be a segment. Put only spaces between them.")
    table = features_for(segments, features).restrict(segments)
    for segment in segments:
        if not table.has_features(segment) and segment not in (features or ()):
            source = "is not IPA" if features is None else "is not in the feature table"
            raise FstlearnError(f"{segment!r} {source}, so no class holds it. Give its features.")
    return table


class Inventory:
    """Reads classes and patterns over one side of a candidate.

    On the output side of a GEN that syllabifies, a symbol is a segment with one of `prosodies`, and
    has the features of that as well.
    """

    def __init__(
        self,
        table: FeatureTable,
        classes: Mapping[str, SegmentClass],
        prosodies: Sequence[Prosody] = (Prosody(),),
    ) -> None:
        self.classes, self.has_syllables = classes, bool(prosodies[0].role)
        added = list(dict.fromkeys(name for prosody in prosodies for name in prosody.features))
        if clashes := sorted(set(added) & set(table.features)):
            raise FstlearnError(f"GEN gives outputs its own feature {clashes[0]}. Rename yours.")
        self._tables = [_with_prosody(table, added, prosody) for prosody in prosodies]
        self.table = self._tables[0]
        segments = [segment for segment in table.segments if segment != BOUNDARY]
        symbols = [f"{s} {place}" for place in range(len(prosodies)) for s in segments]
        self.labels = LabelSets([*symbols, BOUNDARY], self._members)

    def _members(self, segments: SegmentClass, bindings: Bindings) -> list[str]:
        return [
            segment if segment == BOUNDARY else f"{segment} {place}"
            for place, table in enumerate(self._tables)
            for segment in table.members(segments, bindings)
        ]

    def parse_class(self, text: str) -> SegmentClass:
        """Read a class, which must have a member and no variable."""
        segments = parse_class(self._readable(text), self.table, self.classes)
        self._check([segments])
        if segments.variables:
            raise FstlearnError(f"{text} cannot have a variable here. Write + or -.")
        return segments

    def parse_pattern(self, text: str) -> Pattern:
        """Read a sequence of classes."""
        pattern = parse_pattern(self._readable(text), self.table, self.classes)
        self._check(pattern.classes)
        return pattern

    def parse_context(self, text: str) -> tuple[Pattern, Pattern]:
        """Read the two sides of a context such as "# C* _"."""
        vocabulary = Vocabulary(self.table, self.table, self.classes)
        parser = PatternParser(Line(self._readable(text)), vocabulary)
        left = parser.pattern()
        parser.line.expect("_", "_ for the place of the segment, as in # _")
        right = parser.pattern()
        parser.line.expect("end", "a segment or a class")
        self._check([*left.classes, *right.classes])
        return left, right

    def _readable(self, text: str) -> str:
        if not isinstance(text, str):
            raise FstlearnError(f"{text!r} is not a class or pattern. Give text such as '[+syl]'.")
        for name, setting in _SETTINGS.items():
            if re.search(rf"[-+]{name}\b", text) and not self.table.find_feature(name):
                raise FstlearnError(
                    f"Unknown feature {name!r}. Only outputs have it, and only if GEN has "
                    f"{setting}."
                )
        return normalize(text)

    def _check(self, classes: Sequence[SegmentClass]) -> None:
        for symbol in symbols_in(classes):
            if symbol not in self.table:
                hint = " Use [+onset], [+nucleus] and [+coda]." if symbol == DOT else ""
                raise FstlearnError(f"{symbol!r} is not one of the system's segments.{hint}")
        for segments in classes:
            if not self.labels.of(segments, {}):
                raise FstlearnError(
                    f"No segment of the system is in {segments}. Check their features."
                )

    def segments_in(self, text: str) -> NDArray[np.bool_]:
        """Say of each segment, + left out, whether it is in a class."""
        return self.table.mask(self.parse_class(text))[:-1]

    def clusters(self, texts: str | Iterable[str], size: int | None = None) -> tuple[Cluster, ...]:
        """Read patterns that are plain sequences of classes, and perhaps all of one `size`."""
        patterns = list(map(self.parse_pattern, texts_in(texts)))
        for pattern in patterns:
            is_plain = not any(each.repeat or each.segments.edge for each in pattern.elements)
            if (
                len(pattern) != (size or len(pattern) or 1)
                or not is_plain
                or pattern.names_boundary
            ):
                wanted = "two" if size == 2 else "some"
                raise FstlearnError(f'{pattern} must be {wanted} classes of segments, as in "C V".')
        return tuple(pattern.classes for pattern in patterns)

    def pairs_in(self, texts: str | Iterable[str]) -> Flags:
        """Say of each two segments, in order, whether one of some patterns matches them."""
        pairs = np.zeros((len(self.table) - 1,) * 2, np.bool_)
        for classes in self.clusters(texts, 2):
            for bindings in assignments(classes):
                first, second = (self.table.mask(each, bindings)[:-1] for each in classes)
                pairs |= first[:, None] & second
        return pairs

    def labels_of(self, moves: Moves, side: Integers) -> Integers:
        """Return what each move shows to a pattern, given its `input`, `output` or `result`."""
        shift = (moves.place - 1) * (moves.boundary - 1) if self.has_syllables else 0
        special = [side == 0, side == moves.boundary, side == moves.end]
        return np.select(special, [UNSEEN, self.labels.label[BOUNDARY], EDGE], side + shift)

    def moves_in(self, text: str, moves: Moves, side: Integers) -> NDArray[np.bool_]:
        """Say of each move whether it has, on that side, a segment of the class."""
        members = self.labels.of(self.parse_class(text), {}) & ~self.labels.boundary
        labels = self.labels_of(moves, side).tolist()
        return np.array([label > EDGE and bool(members >> label & 1) for label in labels])


def _with_prosody(table: FeatureTable, added: list[str], prosody: Prosody) -> FeatureTable:
    """Return the table with a row for +, and with the features of prosody."""
    values = {name: "+" if value else "-" for name, value in prosody.features.items()}
    rows = {segment: table[segment] | values for segment in table.segments}
    return FeatureTable([*table.features, *added], {**rows, BOUNDARY: {}})
