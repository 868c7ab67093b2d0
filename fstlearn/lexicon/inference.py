"""The underlying form of a new morpheme, from a few of its words.

The phonology is run backwards on each word, and the answers are intersected, which gives exactly
the forms that would derive them all. Where the rules neutralize a contrast there are several. The
one chosen is most like the other stems, by a bigram model, and most like the words themselves.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from math import log2

import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.lexicon.morphophonology import Morphophonology
from fstlearn.lexicon.paradigms import Morphemes
from fstlearn.machines import paths
from fstlearn.machines.text.tokens import linear_fst
from fstlearn.segments import BOUNDARY, Alphabet, Word
from fstlearn.segments.alignment import edit_distances

_MAX_CANDIDATES = 500
_EDIT_BITS = 4.0

Words = Sequence[tuple[Morphemes, Word]]


def infer_form(analysis: Morphophonology, name: str, words: Words) -> Word:
    """Return the likeliest form for the one morpheme of some words that the lexicon lacks."""
    segments = analysis.phonology.input_alphabet
    possible = _any_morpheme(segments)
    for morphemes, surface in words:
        possible = pynini.intersect(
            possible.arcsort("olabel"), _sources(analysis, name, morphemes, surface)
        )
    found = paths.best_strings(possible.rmepsilon(), _MAX_CANDIDATES)
    candidates = [segments.decode(labels) for labels, _ in found]
    if _may_be_empty(analysis, name, words):
        candidates.append(())
    if not candidates:
        forms = " and ".join(repr(analysis.paradigms.alphabet.join(w, True)) for _, w in words)
        raise FstlearnError(
            f"No underlying form of {name} gives {forms} by these rules. If the forms are right,"
            " add them to the data and learn again."
        ).about(*words)
    bits = _phonotactic_bits(analysis, candidates)
    for morphemes, surface in words:
        joined = [
            sum((analysis.lexicon.get(m, form) for m in morphemes), ()) for form in candidates
        ]
        edits = edit_distances(
            segments.encode_all(joined), segments.encode_all([surface] * len(joined))
        )
        bits = [
            old + _EDIT_BITS * new / len(words)
            for old, new in zip(bits, edits.tolist(), strict=True)
        ]
    return min(zip(bits, candidates, strict=True))[1]


def _may_be_empty(analysis: Morphophonology, name: str, words: Words) -> bool:
    """An empty morpheme brings no boundary with it, so it is tried apart from the other forms."""
    others = [tuple(m for m in morphemes if m != name) for morphemes, _ in words]
    derived = analysis.phonology.apply_all(list(map(analysis.underlying, others)))
    return derived == [surface for _, surface in words]


def _any_morpheme(segments: Alphabet) -> pynini.Fst:
    single = [linear_fst(segments.encode((s,))) for s in segments if s != BOUNDARY]
    return pynini.union(*single).closure(1).optimize()


def _sources(
    analysis: Morphophonology, name: str, morphemes: Morphemes, surface: Word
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
    sources = phonology.searcher.lattice(phonology.outputs.encode(surface), backwards=True)
    frame = left + _any_morpheme(segments) + right
    return pynini.compose(frame.arcsort("olabel"), sources).project("input").rmepsilon()


def _phonotactic_bits(analysis: Morphophonology, forms: Sequence[Word]) -> list[float]:
    """Price forms by the bigrams of the lexicon's stems, backing off to single segments."""
    stems = [analysis.lexicon[m] for m in analysis.paradigms.slots[0] if m in analysis.lexicon]
    pairs = Counter(pair for stem in stems for pair in pairwise(("", *stem, "")))
    singles = Counter(segment for stem in stems for segment in (*stem, ""))
    size = len(analysis.phonology.input_alphabet)
    total = singles.total() + size

    def bits(first: str, second: str) -> float:
        expected = size * (singles[second] + 1) / total
        return log2((singles[first] + size) / (pairs[first, second] + expected))

    return [sum(bits(*pair) for pair in pairwise(("", *form, ""))) for form in forms]
