"""A block at its place in a system: the segments that reach it, and those that leave it."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import cache, cached_property
from itertools import chain, product

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.rules.nearest import nearest_change
from fstlearn.rules.pattern import Bindings, variables_in
from fstlearn.rules.rule import Block, Copy, Rule
from fstlearn.segments import BOUNDARY, FeatureTable, SegmentClass, Word
from fstlearn.segments.classes import ALL_FEATURES, FeatureValues
from fstlearn.segments.features import bind
from fstlearn.segments.suprasegmentals import MarkedSegments
from fstlearn.segments.syllables import POSITIONS, SYLLABLE_FEATURES, is_sign

# A target passes over this many boundaries and signs in a row, as in +.ˈ, and no more.
MOST_PASSED_OVER = 3


class Stage:
    """A block and the table of the segments that it reads. `nearest` is as in RuleSystem.

    In a system with suprasegmentals, `marked` has the same segments. A block that `is_literal`
    reads or writes their notation: it sees every sign, and writes just what it names.
    """

    def __init__(
        self,
        block: Block,
        before: FeatureTable,
        nearest: bool = False,
        marked: MarkedSegments | None = None,
        is_literal: bool = False,
    ) -> None:
        self.block, self.before, self.marked = block, before, marked
        self.is_exact, self.is_literal = not nearest, is_literal
        self._change = nearest_change if nearest else FeatureTable.change
        self._markings = marked.suprasegmentals.markings if marked and not is_literal else []
        self._members: dict[tuple[SegmentClass, FeatureValues], frozenset[str]] = {}
        self._changed: dict[tuple[str, FeatureValues], str | None] = {}
        self._in_views = cache(self._tables_in_views)

    @property
    def reads(self) -> tuple[str, ...]:
        """The segments that the block takes."""
        return self.before.segments

    @cached_property
    def syllable_features(self) -> list[str]:
        """The features that the block mentions, and that only a segment's syllable can give."""
        named = {f for rule in self.block.rules for c in rule.matched_classes for f in c.features}
        return [f for f in SYLLABLE_FEATURES if f in named and f not in self.before.features]

    @cached_property
    def views(self) -> list[tuple[str, ...]]:
        """Each set of values that those features can have, that of no syllable first."""
        return list(dict.fromkeys(at.values(self.syllable_features) for at in POSITIONS))

    @cached_property
    def signs(self) -> frozenset[str]:
        """The dots and marks that are no segments to this block."""
        return frozenset(
            filter(is_sign, self.before) if self.marked and not self.is_literal else ()
        )

    def unseen(self, rule: Rule) -> frozenset[str]:
        """Return the signs that a rule passes over: those that it does not name."""
        return self.signs and self.signs.difference(rule.symbols)

    def inserts_nucleus(self, rule: Rule, bindings: Bindings) -> bool:
        """Say whether a rule inserts a vowel, which goes before any signs and not after them."""
        nuclei = self.members(self.marked.syllabifier.nuclei, {}) if self.marked else frozenset()
        written = (self._named(rule, bindings, index, "") for index in range(len(rule.change)))
        return not rule.target and not nuclei.isdisjoint(written)

    @cached_property
    def instances(self) -> list[tuple[Rule, Bindings]]:
        """Each rule with each assignment to its variables that some segments could satisfy."""
        rules, segments = self.block.rules, self.before.segments
        found = [(rule, b) for rule in rules for b in self._assignments(rule, segments)]
        if any(rule.segment_variables and c.on_output for rule in rules for c in rule.contexts):
            # In the output, [αF] may be a segment that the block has made.
            segments += tuple(self._written_by(found))
            return [(rule, b) for rule in rules for b in self._assignments(rule, segments)]
        return found

    @cached_property
    def after(self) -> FeatureTable:
        """The table, with any segments that the block makes (such as ʊ̃ from ʊ) at its end."""
        if self.marked_after:
            return self.marked_after.table
        return self.before.covering([*self.before.segments, *self.symbols_written()])

    @cached_property
    def marked_after(self) -> MarkedSegments | None:
        """What `marked` is for the next block."""
        new = [s for s in self.symbols_written() if s not in self.before] if self.marked else []
        if not (self.marked and new):
            return self.marked
        return MarkedSegments(self.marked.suprasegmentals, self.before, new)

    def members(self, segments: SegmentClass, bindings: Bindings) -> frozenset[str]:
        """Return the members of a class among the segments that the block reads or writes."""
        key = (segments, tuple(bindings.items()))
        if key not in self._members:
            self._members[key] = frozenset(self._matching(self.after, segments, bindings))
        return self._members[key]

    def members_by_view(
        self, table: FeatureTable, segments: SegmentClass, bindings: Bindings
    ) -> list[Word]:
        """Return the members of a class in a table, for each of the views."""
        if bindings and ALL_FEATURES in dict(segments.all_values):
            named_by = self.marked.named_by if self.marked else lambda symbol: [symbol]
            segments = segments.with_segments({v: named_by(s) for v, s in bindings.items()})
        return [each.members(segments, bindings) for each in self._in_views(table)]

    def rewrite(self, rule: Rule, bindings: Bindings, matched: Sequence[str]) -> Word:
        """Return the replacement for `matched`, keeping any + or sign that is passed over."""
        written, items = [], layout(rule, matched, self.unseen(rule))
        inherited = self._inherited(rule, bindings, matched, items) if self._markings else {}
        for index, place in items:
            source = "" if place is None else matched[place]
            if index is not None:
                source = self._written(rule, bindings, index, source, inherited.get(index, ()))
            written.append(source)
        return tuple(written)

    def symbols_written(self) -> Iterator[str]:
        """Yield every symbol that a change can write, with repeats."""
        return self._written_by(self.instances)

    def _written_by(self, instances: Iterable[tuple[Rule, Bindings]]) -> Iterator[str]:
        levels = product(*([x.values.items() for x in m.levels] for m in self._markings))
        inheritances = [tuple(value for level in each for value in level) for each in levels]
        for rule, bindings in instances:
            for index in range(len(rule.change)):
                ways = [(), *inheritances] if self._markings and is_named(rule, index) else [()]
                for source, inherited in product(self.sources(rule, bindings, index), ways):
                    yield self._written(rule, bindings, index, source, inherited)

    def sources(self, rule: Rule, bindings: Bindings, index: int) -> Sequence[str]:
        """Return the segments that an item of a change may be made from ("" if it inserts)."""
        if not rule.target:
            return [""]
        return self._matching(self.before, rule.target.classes[rule.source_of(index)], bindings)

    def changed(self, segment: str, values: FeatureValues, bindings: Bindings) -> str | None:
        """Return a segment with some values changed, or None if there is no such segment."""
        key = segment, bound(values, bindings)
        if key not in self._changed:
            find = self.marked.changed if self.marked else None
            new = dict(key[1])
            found = (
                find(segment, new, self._change)
                if find
                else self._change(self.before, segment, new)
            )
            self._changed[key] = found
        return self._changed[key]

    def _matching(self, table: FeatureTable, segments: SegmentClass, bindings: Bindings) -> Word:
        """Return the segments that are in a class, at some position in a syllable."""
        return tuple(dict.fromkeys(chain(*self.members_by_view(table, segments, bindings))))

    def _tables_in_views(self, table: FeatureTable) -> list[FeatureTable]:
        values = (dict(zip(self.syllable_features, view, strict=True)) for view in self.views)
        return [table.with_values(each) if each else table for each in values]

    def _as_listed(self, segment: str) -> str:
        """Return a segment as the rules spell it."""
        return segment

    def _named(self, rule: Rule, bindings: Bindings, index: int, source: str) -> str:
        """Return the symbol that an item of a change starts from, given the one it replaces."""
        item = rule.change[index]
        if variable := dict(item.values).get(ALL_FEATURES):
            return bindings[variable]
        if isinstance(item, Copy) or item.among is None:
            return source
        paired = len(item.among) > 1 and rule.target.classes[rule.source_of(index)].among
        return str(item.among[paired.index(self._as_listed(source)) if paired else 0])

    def _written(
        self, rule: Rule, bindings: Bindings, index: int, source: str, inherited: FeatureValues
    ) -> str:
        """Return the symbol for one item of a change, given the segment that it is made from."""
        symbol = self._named(rule, bindings, index, source)
        values = tuple(value for value in rule.change[index].values if value[0] != ALL_FEATURES)
        if not (values or inherited) or symbol not in self.before:
            return symbol
        for marking in self._markings if inherited else ():
            is_unmarked = self.before.value(symbol, marking.features[0]) == "-"
            if is_unmarked and dict(values).keys().isdisjoint(marking.features):
                values += tuple(value for value in inherited if value[0] in marking.features)
        return self.changed(symbol, values, bindings) or symbol

    def _inherited(
        self,
        rule: Rule,
        bindings: Bindings,
        matched: Sequence[str],
        items: list[tuple[int | None, int | None]],
    ) -> dict[int, FeatureValues]:
        """A vowel that a change names takes the stress and tone of the one that it replaces.

        They pair off in order, and the last takes the first marks among those that are left.
        """

        def marks(symbol: str) -> list[str]:
            return [self.before.value(symbol, marking.features[0]) for marking in self._markings]

        named = {
            i: self._named(rule, bindings, i, matched[p])
            for i, p in items
            if i is not None and p is not None
        }
        copied = {place for i, place in items if i is not None and not is_named(rule, i)}
        old = [s for place, s in enumerate(matched) if place not in copied and "0" not in marks(s)]
        new = [i for i, symbol in named.items() if is_named(rule, i) and "0" not in marks(symbol)]
        if new:
            left = old[len(new) - 1 :]
            old[len(new) - 1 :] = [s for s in left if "+" in marks(s)] or left
        features = [feature for marking in self._markings for feature in marking.features]
        return {
            index: tuple((feature, self.before.value(symbol, feature)) for feature in features)
            for index, symbol in zip(new, old, strict=False)
        }

    def _assignments(self, rule: Rule, symbols: Iterable[str]) -> list[Bindings]:
        """Give the variables values one by one, + first, and drop choices that empty a class.

        That of [αF] takes each of some `symbols`, without any stress or tone.
        """
        plain = map(self.marked.plain, symbols) if self.marked else symbols
        whole = [s for s in dict.fromkeys(plain) if s != BOUNDARY and s not in self.signs]
        sides = [s for c in rule.contexts if not c.on_output for s in (c.left, c.right)]
        required = [e.segments for s in (rule.target, *sides) for e in s.elements if not e.repeat]
        narrowing = [c for c in required if c.among is None and not c.negated and not c.edge]
        partial: list[Bindings] = [{}]
        for variable in variables_in(rule.matched_classes):
            affected = [segments for segments in narrowing if variable in segments.variables]
            values = whole if variable in rule.segment_variables else "+-"
            extended = (bindings | {variable: value} for bindings in partial for value in values)
            partial = [
                b for b in extended if all(self._matching(self.before, c, b) for c in affected)
            ]
            if len(partial) > limits.VARIABLE_ASSIGNMENTS:
                raise BudgetError(
                    f"The variables of {rule} can take over {limits.VARIABLE_ASSIGNMENTS:,} sets"
                    " of values. Use fewer."
                )
        return partial


def bound(values: FeatureValues, bindings: Bindings) -> FeatureValues:
    """Return feature values with their variables replaced."""
    return tuple((feature, bind(value, bindings) or value) for feature, value in values)


def is_named(rule: Rule, index: int) -> bool:
    """Say whether an item of a change names its symbol, rather than changing the target's."""
    item = rule.change[index]
    return ALL_FEATURES in dict(item.values) or (not isinstance(item, Copy) and bool(item.among))


def layout(
    rule: Rule, matched: Sequence[str], unseen: Collection[str]
) -> list[tuple[int | None, int | None]]:
    """Return each written symbol's item of the change, and its source's place in `matched`.

    A + or an `unseen` sign that is passed over has no item, and an inserted symbol has no place.
    """
    blind_to = {*unseen, *[BOUNDARY] * (not rule.target.names_boundary)}
    passed = [place for place, symbol in enumerate(matched) if symbol in blind_to]
    places = [place for place in range(len(matched)) if place not in passed]
    symbols: list[tuple[int | None, int | None]] = [
        (index, places[rule.source_of(index)] if places else None)
        for index in range(len(rule.change))
    ]
    for earlier, place in reversed(list(enumerate(passed))):
        symbols.insert(place - earlier, (None, place))
    return symbols
