"""A block at its place in a system: the segments that reach it, and those that leave it."""

from collections.abc import Iterator, Sequence
from functools import cached_property

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.rules.nearest import nearest_change
from fstlearn.rules.pattern import Bindings, variables_in
from fstlearn.rules.rule import Block, Copy, Rule
from fstlearn.segments import BOUNDARY, FeatureTable, SegmentClass, Word
from fstlearn.segments.features import bind

Values = tuple[tuple[str, str], ...]


class Stage:
    """A block and the table of the segments that it reads. `nearest` is as in RuleSystem."""

    def __init__(self, block: Block, before: FeatureTable, nearest: bool = False) -> None:
        self.block = block
        self.before = before
        self.is_exact = not nearest
        self._change = nearest_change if nearest else FeatureTable.change
        self._members: dict[tuple[SegmentClass, Values], frozenset[str]] = {}
        self._changed: dict[tuple[str, Values], str | None] = {}

    @property
    def reads(self) -> tuple[str, ...]:
        """The segments that the block takes."""
        return self.before.segments

    @cached_property
    def instances(self) -> list[tuple[Rule, Bindings]]:
        """Each rule with each assignment to its variables that some segments could satisfy."""
        return [(rule, b) for rule in self.block.rules for b in self._assignments(rule)]

    @cached_property
    def after(self) -> FeatureTable:
        """The table, with any segments that the block makes (such as ʊ̃ from ʊ) at its end."""
        return self.before.covering([*self.before.segments, *self.symbols_written()])

    def members(self, segments: SegmentClass, bindings: Bindings) -> frozenset[str]:
        """Return the members of a class among the segments that the block reads or writes."""
        key = (segments, tuple(bindings.items()))
        if key not in self._members:
            self._members[key] = frozenset(self._matching(self.after, segments, bindings))
        return self._members[key]

    def rewrite(self, rule: Rule, bindings: Bindings, matched: Sequence[str]) -> Word:
        """Return the replacement for `matched`, keeping any + that the target passed over."""
        written = []
        for index, place in layout(rule, matched):
            source = "" if place is None else matched[place]
            written.append(
                source if index is None else self._written(rule, bindings, index, source)
            )
        return tuple(written)

    def symbols_written(self) -> Iterator[str]:
        """Yield every symbol that a change can write, with repeats."""
        for rule, bindings in self.instances:
            for index in range(len(rule.change)):
                for source in self.sources(rule, bindings, index):
                    yield self._written(rule, bindings, index, source)

    def sources(self, rule: Rule, bindings: Bindings, index: int) -> Sequence[str]:
        """Return the segments that an item of a change may be made from ("" if it inserts)."""
        if not rule.target:
            return [""]
        return self._matching(self.before, rule.target.classes[rule.source_of(index)], bindings)

    def changed(self, segment: str, values: Values, bindings: Bindings) -> str | None:
        """Return a segment with some values changed, or None if there is no such segment."""
        key = segment, bound(values, bindings)
        if key not in self._changed:
            self._changed[key] = self._change(self.before, segment, dict(key[1]))
        return self._changed[key]

    def _matching(self, table: FeatureTable, segments: SegmentClass, bindings: Bindings) -> Word:
        return table.members(segments, bindings)

    def _as_listed(self, segment: str) -> str:
        """Return a segment as the rules spell it."""
        return segment

    def _written(self, rule: Rule, bindings: Bindings, index: int, source: str) -> str:
        """Return the symbol for one item of a change, given the segment that it is made from."""
        item = rule.change[index]
        if not isinstance(item, Copy) and item.among is not None:
            paired = len(item.among) > 1 and rule.target.classes[rule.source_of(index)].among
            source = str(item.among[paired.index(self._as_listed(source)) if paired else 0])
        if not item.values or source not in self.before:
            return source
        return self.changed(source, item.values, bindings) or source

    def _assignments(self, rule: Rule) -> list[Bindings]:
        """Give the variables values one by one, + first, and drop choices that empty a class."""
        sides = [s for c in rule.contexts if not c.on_output for s in (c.left, c.right)]
        required = [e.segments for s in (rule.target, *sides) for e in s.elements if not e.repeat]
        narrowing = [c for c in required if c.among is None and not c.negated and not c.edge]
        partial: list[Bindings] = [{}]
        for variable in variables_in(rule.matched_classes):
            affected = [segments for segments in narrowing if variable in segments.variables]
            extended = (bindings | {variable: value} for bindings in partial for value in "+-")
            partial = [b for b in extended if all(self.before.mask(c, b).any() for c in affected)]
            if len(partial) > limits.VARIABLE_ASSIGNMENTS:
                raise BudgetError(
                    f"The variables of {rule} can take over {limits.VARIABLE_ASSIGNMENTS:,} sets"
                    " of values. Use fewer."
                )
        return partial


def bound(values: Values, bindings: Bindings) -> Values:
    """Return feature values with their variables replaced."""
    return tuple((feature, bind(value, bindings) or value) for feature, value in values)


def layout(rule: Rule, matched: Sequence[str]) -> list[tuple[int | None, int | None]]:
    """Return each written symbol's item of the change, and its source's place in `matched`.

    A + that the target passed over has no item, and an inserted symbol has no place.
    """
    is_blind = not rule.target.names_boundary
    passed = [place for place, symbol in enumerate(matched) if is_blind and symbol == BOUNDARY]
    places = [place for place in range(len(matched)) if place not in passed]
    symbols: list[tuple[int | None, int | None]] = [
        (index, places[rule.source_of(index)] if places else None)
        for index in range(len(rule.change))
    ]
    for earlier, place in reversed(list(enumerate(passed))):
        symbols.insert(place - earlier, (None, place))
    return symbols
