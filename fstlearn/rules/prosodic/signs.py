"""Reading and writing the marks that stand apart from their vowels, by ordinary blocks of rules.

Reading leaves the marks in the word, where they still show the edges of syllables. Rules pass over
them, and writing replaces them with those that the vowels then need.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import product

from fstlearn.rules.pattern import Element, Pattern
from fstlearn.rules.rule import Block, Context, Rule
from fstlearn.segments import BOUNDARY, SegmentClass
from fstlearn.segments.markings import ACCENTED, VOWEL_TO_SYLLABLE, Level, Marking
from fstlearn.segments.suprasegmentals import MarkedSegments
from fstlearn.segments.syllables import DOT, ROLE_FEATURES, attached_marks, is_sign
from fstlearn.segments.words import STRESS_MARKS, TONE_LETTERS

_of, _having = SegmentClass.of, SegmentClass.having

_NUCLEUS = _having({"nucleus": "+"})
_SEGMENT = SegmentClass(among=tuple(_having({role: "+"}) for role in ROLE_FEATURES))
_FIRST, _LAST = (_SEGMENT.having_also(((edge, "+"),)) for edge in ("sylinitial", "sylfinal"))


def reading_blocks(marked: MarkedSegments) -> Iterator[Block]:
    """Yield the blocks that put stress and tone on the nuclei, as `MarkedSegments.read` does."""
    stress, tone = marked.suprasegmentals.stress, marked.suprasegmentals.tone
    vowels = marked.syllabifier.nuclei
    if typed := marked.suprasegmentals.marks:
        yield _respelling(typed, STRESS_MARKS)
    if attached := _attached(marked):
        yield _taking_apart(attached)
    if stress and stress.signs:
        onset, target = _any_but(vowels, *stress.signs), _having({"stress": "-"})
        rules = [_rule(target, _giving(x), _after(_of(x.sign), onset)) for x in _signed(stress)]
        if stress.is_read_on_vowel:
            rules.append(_rule(_of(*stress.signs), None, _before(_any_but(vowels), vowels)))
        yield Block(tuple(rules))
    if tone and tone.signs:
        coda, target = _any_but(_NUCLEUS, *tone.signs), _nucleus({"tone": "-"})
        yield Block(
            tuple(_rule(target, _giving(x), _before(coda, _of(x.sign))) for x in _signed(tone))
        )


def writing_blocks(
    marked: MarkedSegments, listed: Collection[str], rules: Iterable[Rule]
) -> Iterator[Block]:
    """Yield the blocks that write a word as the notation has it, given its symbols and rules."""
    habits = marked.suprasegmentals
    levels = {feature for marking in habits.markings for feature in marking.features}
    are_dots_right = habits.dots == "kept" and all(
        len(rule.target) == len(rule.change) == 1
        and rule.change[0]
        == _having(value for value in rule.change[0].values if value[0] in levels)
        for rule in rules
    )
    if DOT in marked.table and habits.dots != "none" and not are_dots_right:
        yield _dots(marked)
    if habits.tone and habits.tone.signs:
        yield _tone_letters(habits.tone, marked.syllabifier.nuclei)
    notation = habits.stress and habits.stress.notation
    if habits.stress and notation in ("before syllable", "any", VOWEL_TO_SYLLABLE):
        yield from _stress_marks(habits.stress, marked.syllabifier.nuclei)
    if habits.stress and notation == "before vowel" and (habits.marks or _are_marks_apart(listed)):
        yield _taking_apart(marked.table.members(_having({"stress": "+"})))
    if habits.stress and notation == "digit":
        yield _zeros(marked, habits.stress)
    if habits.dots == "unless stressed":
        yield Block((_rule(_of(DOT), None, _before(_of(*STRESS_MARKS))),))
    if habits.dots == "none":
        yield Block((_rule(_of(DOT), None),))
    if habits.marks:
        yield _respelling(STRESS_MARKS, habits.marks)
    if attached := _attached(marked):
        marks = sorted({symbol[0] for symbol in attached})
        firsts = [s for s in marked.written if s[0] not in STRESS_MARKS and not is_sign(s)]
        pairs = product(marks, firsts)
        yield Block(tuple(Rule(Pattern.of(_of(m), _of(s)), (_of(m + s),)) for m, s in pairs))


def _attached(marked: MarkedSegments) -> Collection[str]:
    """Return the symbols such as ˈp, if a syllable's mark is joined to its first segment."""
    is_before_syllable = marked.suprasegmentals.stress == Marking("before syllable")
    return attached_marks(marked.table) if is_before_syllable else ()


def _taking_apart(symbols: Iterable[str]) -> Block:
    return Block(tuple(Rule(Pattern.of(_of(s)), (_of(s[0]), _of(s[1:]))) for s in symbols))


def _respelling(old: Sequence[str], new: Sequence[str]) -> Block:
    return Block(tuple(_rule(_of(a), _of(b)) for a, b in zip(old, new, strict=False)))


def _are_marks_apart(symbols: Collection[str]) -> bool:
    """Say whether ˈ before a vowel is a symbol of its own, as in solid words."""
    marked = [symbol for symbol in symbols if symbol[0] in STRESS_MARKS]
    return bool(marked) and all(len(symbol) == 1 for symbol in marked)


def _dots(marked: MarkedSegments) -> Block:
    """A dot is out of date if a change has left it inside a syllable, or beside another."""
    inner = _SEGMENT.having_also((("sylfinal", "-"),))
    rules = [
        _rule(_of(DOT), None, _after(before, _any_but(_SEGMENT))) for before in (inner, _of(DOT))
    ]
    if marked.suprasegmentals.dots != "kept":
        tones = _of(*(symbol for symbol in marked.table if not symbol.strip(TONE_LETTERS)))
        left, right = (
            _after(_LAST, Element(tones, "*")),
            _before(Element(_of(*STRESS_MARKS), "*"), _FIRST),
        )
        rules.append(_rule(None, _of(DOT), left, right))
    return Block(tuple(rules))


def _stress_marks(stress: Marking, vowels: SegmentClass) -> Iterator[Block]:
    signs, levels = _of(*stress.signs), _signed(stress)
    stays = stress.notation == "any"
    if stays:
        # A mark is corrected where it stands, and a new one is put only where there is none.
        onset = _any_but(vowels, *stress.signs)
        degrees = [_having({f: v for f, v in x.values.items() if f != ACCENTED}) for x in levels]
        pairs = zip(stress.signs, degrees, strict=True)
        yield Block(
            (*(_rule(signs, _of(s), _before(onset, d)) for s, d in pairs), _rule(signs, None))
        )
        has_none = [_after(SegmentClass(among=(vowels,), edge=True), onset)]
    else:
        onset, has_none = _any_but(_NUCLEUS), []
    rules = [
        _rule(None, _of(x.sign), _before(_FIRST), _before(onset, _nucleus(x.values)), *has_none)
        for x in levels
    ]
    yield Block((*rules, *[_rule(signs, None)] * (not stays), *_clearing(stress)))


def _tone_letters(tone: Marking, vowels: SegmentClass) -> Block:
    signs, rest, place = _of(*tone.signs), _any_but(_NUCLEUS), _LAST
    conditions = []
    if tone.notation == "after vowel":
        offglide = vowels.having_also((("coda", "+"),))
        rest, place = Element(offglide, "*"), vowels
        conditions.append(_before(SegmentClass(among=(offglide,), negated=True, edge=True)))
    # Naming + puts the letters before one.
    conditions.append(_after(Element(_of(BOUNDARY), "?"), place))
    rules = [
        _rule(None, _of(x.sign), _after(_nucleus(x.values), rest), *conditions)
        for x in _signed(tone)
    ]
    # Only the first of several was read.
    is_first = _after(SegmentClass(among=signs.among, negated=True, edge=True))
    return Block((*rules, _rule(signs, None, is_first), *_clearing(tone)))


def _zeros(marked: MarkedSegments, stress: Marking) -> Block:
    unstressed = marked.table.members(_having({"stress": "-"}))
    bare = [symbol for symbol in unstressed if not stress.unmarked(symbol)[1]]
    return Block(tuple(_rule(_of(symbol), _of(f"{symbol}0")) for symbol in bare))


def _signed(marking: Marking) -> list[Level]:
    return [level for level in marking.levels if level.sign]


def _clearing(marking: Marking) -> list[Rule]:
    return [_rule(_having(level.values), _giving(marking.levels[0])) for level in _signed(marking)]


def _giving(level: Level) -> SegmentClass:
    return _having(level.values)


def _nucleus(values: Mapping[str, str]) -> SegmentClass:
    return _NUCLEUS.having_also(tuple(values.items()))


def _any_but(*parts: SegmentClass | str) -> Element:
    return Element(SegmentClass(among=parts, negated=True), "*")


def _before(*parts: SegmentClass | Element) -> Context:
    return Context(right=Pattern(tuple(p if isinstance(p, Element) else Element(p) for p in parts)))


def _after(*parts: SegmentClass | Element) -> Context:
    return Context(left=_before(*parts).right)


def _rule(target: SegmentClass | None, change: SegmentClass | None, *contexts: Context) -> Rule:
    return Rule(Pattern.of(*filter(None, [target])), (*filter(None, [change]),), contexts)
