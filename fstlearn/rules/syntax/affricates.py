"""Rules that name a segment, such as tʃ, which words may hold as several.

Solid words are split by what a file declares, and never by what its rules mention. So where tʃ is
not declared, a rule about it stands for a rule about each way in which a word can hold it.
"""

from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import replace
from itertools import product

from fstlearn.base.errors import FstlearnError
from fstlearn.rules.pattern import Element, Pattern, symbols_in
from fstlearn.rules.rule import Block, Copy, Rule
from fstlearn.segments import FeatureTable, SegmentClass
from fstlearn.segments.words import TIE_BARS, spelt_like, split_letters, untied

# Each may be one segment or several, which doubles the rules.
_MOST_IN_A_RULE = 4


def readings(
    rule: Rule, undeclared: Collection[str], may_occur: Callable[[str], bool]
) -> list[Rule]:
    """Return a rule for each way to split or tie the `undeclared` segments that it looks for.

    Raises FstlearnError where one of them cannot be a sequence, as in a set.
    """
    sought = list(dict.fromkeys(s for s in symbols_in(rule.matched_classes) if s in undeclared))
    if not sought:
        return [rule]
    if len(sought) > _MOST_IN_A_RULE:
        raise _must_declare(sought[0])
    choices = product(*([split_letters(symbol), [symbol]] for symbol in sought))
    spellings = [dict(zip(sought, choice, strict=True)) for choice in choices]
    for model in (f"t{TIE_BARS[0]}s", f"t{TIE_BARS[1]}s", "ʦ"):
        if all(may_occur(spelt_like(symbol, model)) for symbol in sought):
            spellings.append({s: [spelt_like(s, model)] for s in rule.symbols if s in undeclared})
    return list(dict.fromkeys(_respelt(rule, spelling) for spelling in spellings))


def as_held(block: Block, segments: Collection[str], table: FeatureTable) -> Block:
    """Return a block for words that have just some segments, and so one reading of each rule.

    Raises FstlearnError where the words split a segment that cannot be a sequence, as in a set.
    """
    spellings = {untied(segment): [segment] for segment in segments}

    def held(symbol: str) -> list[str]:
        letters = split_letters(plain := untied(symbol))
        if symbol in segments or len(letters) < 2:
            return [symbol]
        return spellings.get(plain, letters if {*letters} <= {*segments} else [plain])

    def written(item: SegmentClass | Copy) -> list[SegmentClass | Copy]:
        match item:
            case SegmentClass(among=(str(symbol),)) if held(symbol) != [symbol]:
                made = table.change(untied(symbol), dict(item.values)) if item.values else symbol
                return [SegmentClass.of(part) for part in held(made or symbol)]
        return [item]

    rules, unwanted = [], set()
    for rule in block.rules:
        sought = {s: held(s) for s in symbols_in(rule.matched_classes) if held(s) != [s]}
        rules.append(_respelt(rule, sought) if sought else rule)
        runs = [s for s in rule.symbols if s in spellings and len(split_letters(s)) > 1]
        with suppress(FstlearnError):
            unwanted.update(set(readings(rule, runs, lambda _: False)) - {rule})
    kept = (
        replace(rule, change=tuple(part for item in rule.change for part in written(item)))
        for rule in rules
        if rule not in unwanted
    )
    return replace(block, rules=tuple(dict.fromkeys(kept)))


def _respelt(rule: Rule, spelling: Mapping[str, list[str]]) -> Rule:
    def parts(element: Element) -> list[Element]:
        for symbol in filter(spelling.__contains__, symbols_in([element.segments])):
            if element != Element(SegmentClass.of(symbol)):
                raise _must_declare(symbol)
            return [Element(SegmentClass.of(part)) for part in spelling[symbol]]
        return [element]

    def pattern(old: Pattern) -> Pattern:
        return Pattern(tuple(part for element in old.elements for part in parts(element)))

    for tier in filter(None, (context.tier for context in rule.contexts)):
        parts(Element(tier, "*"))
    contexts = (replace(c, left=pattern(c.left), right=pattern(c.right)) for c in rule.contexts)
    change = _change(rule, [len(parts(element)) for element in rule.target.elements], spelling)
    return replace(rule, target=pattern(rule.target), change=(*change,), contexts=(*contexts,))


def _change(
    rule: Rule, lengths: list[int], spelling: Mapping[str, list[str]]
) -> Iterator[SegmentClass | Copy]:
    """Yield the change for a target whose places now have these lengths."""
    is_longer = sum(lengths) > len(lengths)
    for index, item in enumerate(rule.change):
        place = rule.source_of(index)
        if isinstance(item, SegmentClass) and item.among:
            if is_longer and len(item.among) > 1:
                raise _must_declare(next(iter(spelling)))
            units = {symbol: parts[0] for symbol, parts in spelling.items() if len(parts) == 1}
            yield replace(item, among=tuple(units.get(str(s), s) for s in item.among))
        elif lengths[place] > 1:
            yield SegmentClass(item.values, rule.target.classes[place].among)
        else:
            yield Copy(sum(lengths[: place + 1]), item.values) if is_longer else item


def _must_declare(symbol: str) -> FstlearnError:
    return FstlearnError(
        f"{symbol!r} must be one segment here, but in a solid word it is several. Declare it, as in"
        f" 'segments: (IPA) {symbol}', or write 'spacing: spaced'."
    )
