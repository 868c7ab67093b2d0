"""The underlying form of a new morpheme, from a few of its words.

The phonology is run backwards on each word, and the answers are intersected, which gives exactly
the forms that would derive them all. Where the rules neutralize a contrast there are several. The
one chosen is most like the other stems, by a bigram model, and most like the words themselves.
"""

from collections.abc import Sequence
from itertools import combinations, count, pairwise, takewhile
from math import log2

import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar.inversion import all_sources
from fstlearn.lexicon.morphophonology import COPY, Morphophonology, Words, class_mark
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.machines import paths
from fstlearn.machines.text.tokens import linear_fst, words_fst
from fstlearn.segments import BOUNDARY, Word
from fstlearn.segments.alignment import edit_distances
from fstlearn.segments.archiphonemes import members_of
from fstlearn.segments.syllables import is_sign

_MAX_CANDIDATES = 500
_EDIT_BITS = 4.0
# A form that is so much less likely than the best is no serious rival to it.
_MARGIN_BITS = 10.0


def likely_forms(analysis: Morphophonology, name: str, words: Words) -> list[Word]:
    """Return the forms of a morpheme that would give some words and are likely, the best first.

    Raises:
        FstlearnError: There is none.
        BudgetError: The rules delete and merge too much to be run backwards.
    """
    segments = analysis.phonology.input_alphabet
    plain = [w for w in words if not any(COPY in analysis.lexicon.get(m, ()) for m in w[0])]
    candidates = _inverted(analysis, name, plain) if plain else _copied(analysis, name, *words[0])
    words = plain or words
    if not candidates:
        forms = " and ".join(repr(analysis.paradigms.alphabet.join(w, True)) for _, w in words)
        raise FstlearnError(
            f"No underlying form of {name} gives {forms} by these rules. If the forms are right,"
            " add them to the data and learn again."
        ).about(*words)
    bits = _phonotactic_bits(analysis, candidates)
    for morphemes, surface in words:
        joined = [
            sum((form if m == name else analysis.lexicon[m] for m in morphemes), ())
            for form in candidates
        ]
        edits = edit_distances(
            segments.encode_all(joined), segments.encode_all([surface] * len(joined))
        )
        bits = [
            old + _EDIT_BITS * new / len(words)
            for old, new in zip(bits, edits.tolist(), strict=True)
        ]
    ranked = sorted(zip(bits, candidates, strict=True))
    return [form for cost, form in ranked if cost < ranked[0][0] + _MARGIN_BITS]


def _inverted(analysis: Morphophonology, name: str, words: Words) -> list[Word]:
    possible = morpheme = _any_morpheme(analysis)
    for morphemes, surface in words:
        sources = _sources(analysis, name, morpheme, morphemes, surface)
        possible = pynini.intersect(possible.arcsort("olabel"), sources)
    found = paths.best_strings(possible.rmepsilon(), _MAX_CANDIDATES)
    forms = [analysis.phonology.input_alphabet.decode(labels) for labels, _ in found]
    return forms + [()] * _may_be_empty(analysis, name, words)


def _copied(analysis: Morphophonology, name: str, names: Morphemes, surface: Word) -> list[Word]:
    """No machine undoes the copying of a stem, so each part of the word is tried as the stem."""
    parts = sorted({surface[a:z] for a, z in combinations(range(len(surface) + 1), 2)})
    derived = analysis.supposing(name, parts, names)
    return [part for part, form in zip(parts, derived, strict=True) if form == surface]


def _may_be_empty(analysis: Morphophonology, name: str, words: Words) -> bool:
    """An empty morpheme brings no boundary with it, so it is tried apart from the other forms."""
    others = [tuple(m for m in morphemes if m != name) for morphemes, _ in words]
    return analysis.regular(others) == [surface for _, surface in words]


def _any_morpheme(analysis: Morphophonology) -> pynini.Fst:
    """Return the acceptor of any segments, and then perhaps the mark of a class."""
    symbols, system = analysis.phonology.input_alphabet, analysis.phonology.cascade.rules
    marks = list(takewhile(symbols.__contains__, map(class_mark, count(2))))
    # What is in an affix, is never heard and has no features is a symbol for rules to spell out.
    affixes = (analysis.lexicon.get(m, ()) for slot in analysis.paradigms.slots[1:] for m in slot)
    unheard = {s for form in affixes for s in form}.difference(analysis.paradigms.alphabet)
    features = analysis.phonology.features or analysis.paradigms.features
    others = {BOUNDARY, *marks, *(s for s in unheard if not features.covering([s]).has_features(s))}
    others.update(filter(members_of, symbols))
    if system is not None and system.suprasegmentals:
        others.update(filter(is_sign, symbols))
    single, marked = (
        words_fst(symbols.encode_all(words))
        for words in ([(s,) for s in symbols if s not in others], [(), *zip(marks)])
    )
    return (single.closure(1) + marked).optimize()


def _sources(
    analysis: Morphophonology, name: str, morpheme: pynini.Fst, morphemes: Morphemes, surface: Word
) -> pynini.Fst:
    """Return the acceptor of the forms of one morpheme with which a word comes out right."""
    if morphemes.count(name) > 1:
        raise FstlearnError(
            f"{name} is in {'-'.join(morphemes)} twice. Give another of its words."
        ).about(morphemes)
    phonology, segments = analysis.phonology.cascade, analysis.phonology.input_alphabet
    if not all(segment in phonology.outputs for segment in surface):
        return pynini.Fst()
    at, boundary = morphemes.index(name), (BOUNDARY,) * (BOUNDARY in segments)
    before, after = analysis.underlying(morphemes[:at]), analysis.underlying(morphemes[at + 1 :])
    left, right = (
        pynini.cross(linear_fst(()), linear_fst(segments.encode(side)))
        for side in (before and before + boundary, after and boundary + after)
    )
    sources = all_sources(
        phonology, surface, "Add the words to the data, and learn again."
    ).arcsort()
    frame = left + morpheme + right
    return pynini.compose(frame.arcsort("olabel"), sources).project("input").rmepsilon()


def _phonotactic_bits(analysis: Morphophonology, forms: Sequence[Word]) -> list[float]:
    """Price forms by the bigrams of the lexicon's stems, backing off to single segments."""
    pairs, singles = analysis.bigrams
    size = len(analysis.phonology.input_alphabet)
    total = singles.total() + size

    def bits(first: str, second: str) -> float:
        expected = size * (singles[second] + 1) / total
        return log2((singles[first] + size) / (pairs[first, second] + expected))

    return [sum(bits(*pair) for pair in pairwise(("", *form, ""))) for form in forms]
