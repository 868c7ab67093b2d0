"""Affixes with several listed forms, chosen by the stem's edge, its length or its class.

To the search each form is a morpheme of its own. In the analysis the affix is one symbol, such as
i~ka, which rules spell out before the phonology, and a stem's class is a symbol after it.
"""

from collections.abc import Iterator, Mapping
from itertools import count
from typing import NamedTuple

from fstlearn.base.tables.columns import count_of
from fstlearn.induction.drafts import LEFT
from fstlearn.induction.notation import erasure
from fstlearn.lexicon.morphophonology import ALLOMORPHS, Words, class_mark
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.lexicon.search.problem import VARIANT, ParadigmProblem
from fstlearn.rules import Block, Context, Element, Pattern, Rule
from fstlearn.rules.rule import NOTHING
from fstlearn.segments import BOUNDARY, SegmentClass, Word

FormsByName = Mapping[str, str]


class StemShape(NamedTuple):
    """What is beside an affix: one of some labels next to it, or else so many of them in all.

    With `is_parity` the number is 0 for any even count, and 1 for any odd one.
    """

    labels: int
    number: int | None = None
    is_parity: bool = False

    def fits(self, outwards: str) -> bool:
        """Say whether the rest of a word on one side, read away from the affix, is like this."""
        if self.number is None:
            return bool(self.labels >> ord(outwards[:1] or "\0") & 1)
        number = sum(self.labels >> ord(x) & 1 for x in outwards)
        return (number % 2 if self.is_parity else number) == self.number


_NO_STEM, _ANY_STEM = StemShape(0), StemShape(~0)


class Allomorphy(NamedTuple):
    """How the forms of some affixes are chosen. They are numbered, and 0 is the usual one.

    Attributes:
        sides: The side of each of those affixes on which its stem is, from the stem outwards.
        shapes: For some, the shape that calls for each form from 1. The first decides.
        classes: For each class of stems, the commonest first, the form of each of the others.
        members: The class of each stem.
    """

    sides: Mapping[str, int] = {}
    shapes: Mapping[str, tuple[StemShape, ...]] = {}
    classes: tuple[Mapping[str, int], ...] = ()
    members: Mapping[str, int] = {}

    def chosen(self, names: Morphemes, forms: FormsByName) -> Morphemes:
        """Return a word's morphemes with each listed affix named as the form that it takes."""
        chosen = list(names)
        for affix, side in self.sides.items():
            for at in (at for at, name in enumerate(names) if name == affix):
                if affix in self.shapes:
                    rest = beside([forms.get(name, "") for name in chosen], at, side)
                    fitting = (n for n, x in enumerate(self.shapes[affix], 1) if x.fits(rest))
                else:
                    classes = (self.members[name] for name in names if name in self.members)
                    fitting = (self.classes[number][affix] for number in classes)
                chosen[at] = variant(affix, next(fitting, 0))
        return tuple(chosen)

    def unconditional(self) -> Iterator["Allomorphy"]:
        """Yield it with the usual forms for stems of every shape, then the next, and so on."""
        for number in range(1 + max(map(len, self.shapes.values()), default=0)):
            shapes = {
                affix: (_NO_STEM,) * (at - 1) + (_ANY_STEM,) * (at > 0)
                for affix, own in self.shapes.items()
                for at in [min(number, len(own))]
            }
            yield self._replace(shapes=shapes)

    def relabelled(self, words: Words, forms: FormsByName) -> Words:
        """Return words with their morphemes as they are `chosen`."""
        return [(self.chosen(names, forms), form) for names, form in words] if self.sides else words


class Statement(NamedTuple):
    """A lexicon, its symbols that are no segments, the rules that spell those, and their gist."""

    lexicon: dict[str, Word]
    symbols: list[str]
    blocks: list[Block]
    notes: list[str]


def variant(affix: str, number: int) -> str:
    """Return the name of one of an affix's forms."""
    return f"{affix}{VARIANT}{number}" if number else affix


def beside(forms: list[str], at: int, side: int) -> str:
    """Return all that is on one side of one of a word's morphemes, read away from it."""
    return "".join(forms[:at])[::-1] if side == LEFT else "".join(forms[at + 1 :])


def stated(listing: Allomorphy, problem: ParadigmProblem, forms: FormsByName) -> Statement:
    """Return the lexicon and the first rules of an analysis with some forms."""
    lexicon = {name: problem.spelt(form) for name, form in forms.items() if VARIANT not in name}
    marks = [class_mark(number + 1) for number in range(1, len(listing.classes))]
    symbols, by_class, by_shape, notes = list(marks), list[Block](), list[Block](), []
    for stem, number in listing.members.items():
        lexicon[stem] += tuple(marks[number - 1 : number] if number else ())
    for affix, side in listing.sides.items():
        cases = [
            (problem.spelt(forms[variant(affix, number)]), condition, words)
            for number, condition, words in _conditions(listing, affix, problem)
            if variant(affix, number) in forms
        ]
        # The last form that any word has serves wherever the others do not.
        *special, (usual, *_) = cases
        spellings = dict.fromkeys("".join(x) or NOTHING for x in (usual, *(x for x, *_ in special)))
        if len(spellings) == 1:
            lexicon[affix] = usual
            continue
        names = (ALLOMORPHS.join(spellings) + "′" * primes for primes in count())
        symbols.append(symbol := next(name for name in names if name not in symbols))
        lexicon[affix] = (symbol,)
        (by_shape if affix in listing.shapes else by_class).extend(
            _spelling(symbol, side, form, condition)
            for form, condition, _ in (*special, (usual, None, ""))
        )
        told = [f"/{_text(problem, form)}/ {words}" for form, _, words in special]
        notes.append(f"{affix} is listed: {', '.join(told)}, and else /{_text(problem, usual)}/.")
    erasing = [erasure(*marks)] if marks else []
    return Statement(lexicon, symbols, [*by_class, *erasing, *by_shape], notes)


def _conditions(
    listing: Allomorphy, affix: str, problem: ParadigmProblem
) -> Iterator[tuple[int, Context | None, str]]:
    """Yield each form's number, and its context, which is also put into words."""
    catalogue, inventory = problem.tables.code.catalogue, problem.tables.inventory
    side = listing.sides[affix]
    where, edge = "after" if side == LEFT else "before", Element(SegmentClass(among=(), edge=True))

    def outwards(*elements: Element, tier: SegmentClass | None = None) -> Context:
        pattern = Pattern(elements[::side])
        return (
            Context(left=pattern, tier=tier) if side == LEFT else Context(right=pattern, tier=tier)
        )

    for number, (labels, vowels, is_parity) in enumerate(listing.shapes.get(affix, ()), 1):
        segments = catalogue.describe(labels, inventory.segments).segments
        if vowels is None:
            yield number, outwards(Element(segments)), f"{where} {segments}"
        elif is_parity:
            pairs = [Element(segments, "*", group=1)] * 2
            context = outwards(*[Element(segments)] * vowels, *pairs, edge, tier=segments)
            yield number, context, f"{where} an {('even', 'odd')[vowels]} number of syllables"
        else:
            others = catalogue.describe(inventory.segments & ~labels, inventory.segments).segments
            syllables = (Element(others, "*"), Element(segments)) * vowels
            whole = outwards(*syllables, Element(others, "*"), edge)
            yield number, whole, f"{where} {count_of(vowels, 'syllable')}"
    numbers = [forms[affix] for forms in listing.classes if affix in forms]
    for number in sorted(set(numbers) - {*numbers[:1]}):
        marks = [class_mark(n) for n, own in enumerate(numbers, 1) if own == number]
        context = outwards(Element(SegmentClass(), "*"), Element(SegmentClass.of(*marks)))
        yield number, context, f"in class {' or '.join(marks)}"
    yield next(iter(numbers), 0), None, ""


def _spelling(symbol: str, side: int, form: Word, context: Context | None) -> Block:
    """An empty form takes its boundary with it, as an empty morpheme has none."""
    target = [symbol, *[BOUNDARY] * (not form)][::side]
    contexts = (context,) if context else ()
    change = tuple(map(SegmentClass.of, form))
    return Block((Rule(Pattern.of(*map(SegmentClass.of, target)), change, contexts),))


def _text(problem: ParadigmProblem, form: Word) -> str:
    return problem.paradigms.alphabet.join(form, spaced=True) or NOTHING
