"""Between a rule as it is stated and the same rule over exact symbols and features."""

from collections.abc import Callable, Collection, Iterator
from dataclasses import replace

from fstlearn.base.errors import FstlearnError
from fstlearn.rules.pattern import Element, Pattern
from fstlearn.rules.rule import Block, Context, Copy, Rule
from fstlearn.segments.classes import SYLLABLE_EDGE, SegmentClass
from fstlearn.segments.markings import is_hidden
from fstlearn.segments.suprasegmentals import MarkedSegments
from fstlearn.segments.words import STRESS_MARKS

_INITIAL, _FINAL = (("sylinitial", "+"),), (("sylfinal", "+"),)


def expanded(block: Block, marked: MarkedSegments) -> Block:
    """Return a block with no $, in which each symbol is only itself."""
    rules = (_with_names_widened(without_syllable_edges(rule), marked) for rule in block.rules)
    return replace(block, rules=tuple(rules))


def without_syllable_edges(rule: Rule) -> Rule:
    """Return a rule that says each $ of the segment beside it.

    Raises:
        FstlearnError: A $ stands where no one segment is beside it.
    """
    contexts = tuple(part for context in rule.contexts for part in _edgeless(context))
    result = replace(rule, contexts=contexts)
    if "$" in result.features:
        raise FstlearnError("$ can stand only by itself in a context, as in _ $ or V $ _.")
    return result


def _edgeless(context: Context) -> Iterator[Context]:
    sides = []
    for side, near, far in (
        (context.left.reversed(), _INITIAL, _FINAL),
        (context.right, _FINAL, _INITIAL),
    ):
        beyond, elements, pending = Element(SegmentClass(far, edge=True)), list[Element](), False
        if SYLLABLE_EDGE in side.classes and (context.tier or side.names_boundary):
            raise FstlearnError("$ cannot go with a tier or with +. Join two contexts with &.")
        for element in side.elements:
            if element != Element(SYLLABLE_EDGE):
                if pending and element.repeat:
                    raise FstlearnError("$ needs a class beside it that has no * or parentheses.")
                elements.append(_having(element, far) if pending else element)
                pending = False
            elif not elements:
                alone = Context(right=Pattern((beyond,)), on_output=context.on_output)
                yield alone.mirrored() if far is _FINAL else alone
            elif not (pending := bool(elements[-1].repeat)):
                elements[-1] = _having(elements[-1], near)
        sides.append(Pattern((*elements, *[beyond] * pending)))
    yield replace(context, left=sides[0].reversed(), right=sides[1])


def _having(element: Element, values: tuple[tuple[str, str], ...]) -> Element:
    return Element(element.segments.having_also(values))


def _with_names_widened(rule: Rule, marked: MarkedSegments) -> Rule:
    def paired(index: int, item: SegmentClass | Copy) -> SegmentClass | Copy:
        if isinstance(item, Copy) or len(item.among or ()) < 2:
            return item
        sources = [
            s for s in rule.target.classes[rule.source_of(index)].among or () if isinstance(s, str)
        ]
        pairs = zip(sources, item.among or (), strict=True)
        return replace(item, among=tuple(new for old, new in pairs for _ in marked.named_by(old)))

    change = tuple(paired(index, item) for index, item in enumerate(rule.change))
    return _with_classes(rule, marked.widened, change)


def _with_classes(
    rule: Rule, new: Callable[[SegmentClass], SegmentClass], change: tuple[SegmentClass | Copy, ...]
) -> Rule:
    def pattern(old: Pattern) -> Pattern:
        return Pattern(tuple(replace(each, segments=new(each.segments)) for each in old.elements))

    contexts = tuple(
        replace(c, left=pattern(c.left), right=pattern(c.right), tier=c.tier and new(c.tier))
        for c in rule.contexts
    )
    return replace(rule, target=pattern(rule.target), change=change, contexts=contexts)


def stated(rule: Rule, marked: MarkedSegments, attested: Collection[str]) -> Rule:
    """Return a rule in the notation, given one whose symbols are each only themselves.

    A learner's a is then [-stress {a}], and its {a, á} is a. The rule must have no paired sets.

    Args:
        rule: A rule over the symbols of `marked.table`.
        marked: Those symbols.
        attested: The ones on which the two rules must agree.
    """

    def exactly(symbol: str) -> SegmentClass:
        return SegmentClass(marked.level_values(symbol), (marked.plain(symbol),))

    def shows_its_levels(symbol: str) -> bool:
        is_marked = marked.plain(symbol) != symbol and symbol in attested
        reads_back = not is_hidden(symbol) and symbol[0] not in STRESS_MARKS
        return is_marked and reads_back and marked.named_by(symbol) == [symbol]

    def restated(segments: SegmentClass) -> SegmentClass:
        parts: list[str | SegmentClass] = []
        for part in segments.among or ():
            if isinstance(part, SegmentClass):
                parts.append(restated(part))
            else:
                meant = set(marked.named_by(marked.plain(part))).intersection(attested)
                if meant <= {*(segments.among or ())}:
                    parts.append(marked.plain(part))
                else:
                    parts.append(part if shows_its_levels(part) else exactly(part))
        parts = list(dict.fromkeys(parts))
        if len(parts) == 1 and isinstance(only := parts[0], SegmentClass) and not only.negated:
            return replace(segments, values=only.values + segments.values, among=only.among)
        return replace(segments, among=tuple(parts)) if parts else segments

    def written(item: SegmentClass | Copy) -> SegmentClass | Copy:
        if isinstance(item, Copy) or not item.among or shows_its_levels(str(item.among[0])):
            return item
        symbol = exactly(str(item.among[0]))
        if symbol.among == item.among and not may_inherit:
            return item
        return replace(symbol, values=tuple((dict(symbol.values) | dict(item.values)).items()))

    bearers = marked.table.restrict(s for s in attested if marked.plain(s) != s)
    may_inherit = any(
        set(segments.features) - set(bearers.features) or bearers.members(segments)
        for segments in rule.target.classes
    )
    return _with_classes(rule, restated, tuple(map(written, rule.change)))
