"""Stems whose own words leave a segment open, since the rules neutralize it in all of them.

Speakers then guess from the rest of the lexicon (Ernestus & Baayen 2003), and so do phonologists:
if no stem is known to end in /ð/, one that is heard with [ð] ends in /d/ like the others. The best
guides are stems that would be just as open, but for a word that this one lacks.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from itertools import compress, islice, permutations
from math import log2
from operator import ne
from typing import NamedTuple

import numpy as np

from fstlearn.induction.ordered.orderings import surfaces
from fstlearn.induction.ordered.scoring import Hypothesis, LabelString
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.gaps import CellFrame
from fstlearn.segments.classes import FeatureValues

# So many stems are supposed on each side, so that one or two decide little.
_PRIOR_STEMS = 2
# So many vowels and consonants may be open, counting from the affixes.
_DEPTH = 2


class _OpenContrast(NamedTuple):
    """A stem's vowel or consonant at some place, and another that may be heard alike."""

    place: tuple[int, int]
    own: LabelString
    other: LabelString

    @property
    def reversed(self) -> "_OpenContrast":
        return _OpenContrast(self.place, self.other, self.own)


def like_other_stems(scorer: CorpusScorer, best: Hypothesis) -> Hypothesis:
    """Give such stems the segment that most others are known to have, if the odds pay for it."""
    corpus, (_, rules, lexicon) = scorer.corpus, best
    swaps = dict(_swaps(scorer, best))
    pool = corpus.pool_of(lexicon, {m: [lexicon[m], *forms] for m, forms in swaps.items()})
    derived = iter(surfaces(scorer.tables, rules, pool.inputs))
    known, open_forms = Counter[_OpenContrast](), defaultdict[int, list[LabelString]](list)
    # For each change of features, the cells in which it would be heard.
    telling = defaultdict[object, Counter[frozenset[CellFrame]]](Counter)

    @cache
    def change(x: _OpenContrast) -> tuple[tuple[int, int], FeatureValues]:
        return x.place, scorer.inventory.difference(ord(x.own), ord(x.other))

    for stem, forms in pool.candidates().items():
        own, *others = (list(islice(derived, len(corpus.words_of[stem]))) for _ in forms)
        frames = corpus.cells.frames[stem]
        for form, words in zip(forms[1:], others, strict=True):
            if words == own:
                open_forms[stem].append(form)
            else:
                x = swaps[stem][form]
                # Further in, a segment stays as it is heard, unless a gap's peers say otherwise.
                known[x] += x.place[1] in (0, -1)
                telling[change(x)][frozenset(compress(frames, map(ne, own, words)))] += 1
    if not open_forms:
        return best

    def stems_like(stem: int, x: _OpenContrast) -> float:
        prior = (known[x] + _PRIOR_STEMS) / (known[x] + known[x.reversed] + 2 * _PRIOR_STEMS)
        gaps = corpus.cells.gaps.get(stem, ())
        peers = sum(n for cells, n in telling[change(x)].items() if cells.issubset(gaps))
        return peers + _PRIOR_STEMS * prior

    def odds(stem: int, form: LabelString) -> float:
        """Other stems tell better than its price does how likely a long vowel is."""
        x = swaps[stem].get(form)
        bits = log2(stems_like(stem, x.reversed) / stems_like(stem, x)) if x else 0.0
        return bits + corpus.marked_bits(form)

    pool = corpus.pool_of(lexicon, {m: [lexicon[m], *forms] for m, forms in open_forms.items()})
    favour = np.array([odds(m, x) for m, forms in pool.candidates().items() for x in forms] + [0])
    choices = pool.choices._replace(bits=pool.choices.bits + favour.max() - favour)
    return best._replace(lexicon=scorer.baseline(rules, replace(pool, choices=choices)).lexicon)


def _swaps(
    scorer: CorpusScorer, best: Hypothesis
) -> Iterator[tuple[int, dict[LabelString, _OpenContrast]]]:
    """Yield each stem that has a feature which alternates in some stem, with its other forms."""
    corpus, inventory, lexicon = scorer.corpus, scorer.inventory, best.lexicon
    alike = defaultdict[LabelString, set[LabelString]](set)
    derived = scorer.derived(best.rules, lexicon)
    for underlying, heard in corpus.alternations(lexicon, derived):
        alike[underlying].add(heard)
        alike[heard].add(underlying)
    changes = {inventory.difference(ord(x), ord(y)) for x, some in alike.items() for y in some}
    for x, y in permutations(set("".join(corpus.surfaces)), 2):
        if inventory.difference(ord(x), ord(y)) in changes:
            alike[x].add(y)
    ends = corpus.affixed_ends(lexicon)
    for stem in corpus.slots[0]:
        form, found = lexicon[stem], {}
        for tier in inventory.major_classes:
            places = [at for at, x in enumerate(form) if tier >> ord(x) & 1]
            inwards = range(min(_DEPTH, len(places)))
            for index in (~n if end else n for end in ends for n in inwards):
                at = places[index]
                for other in sorted(alike[form[at]]):
                    contrast = _OpenContrast((tier, index), form[at], other)
                    found[form[:at] + other + form[at + 1 :]] = contrast
        plain = found if corpus.stores_stress else corpus.without_stress([*found])
        if found := {x: found[x] for x in plain if x in found}:
            yield stem, found
