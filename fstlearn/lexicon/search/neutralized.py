"""Stems whose own words leave a segment open, since the rules neutralize it in all of them.

Speakers then guess from the rest of the lexicon (Ernestus & Baayen 2003), and so do phonologists:
if no stem is known to end in /ð/, one that is heard with [ð] ends in /d/ like the others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import islice
from math import log2
from typing import NamedTuple

import numpy as np

from fstlearn.induction.ordered.orderings import surfaces
from fstlearn.induction.ordered.scoring import Hypothesis, LabelString
from fstlearn.lexicon.search.corpus import CorpusScorer

# So many stems are supposed on each side, so that one or two decide little.
_PRIOR_STEMS = 2


class _EdgeContrast(NamedTuple):
    """A stem's vowel or consonant nearest its affixes, and another that may be heard alike."""

    edge: tuple[int, int]
    own: LabelString
    other: LabelString


def like_other_stems(scorer: CorpusScorer, best: Hypothesis) -> Hypothesis:
    """Give such stems the segment that most others are known to have, if the odds pay for it."""
    corpus, (_, rules, lexicon) = scorer.corpus, best
    swaps = dict(_swaps(scorer, best))
    pool = corpus.pool_of(lexicon, {m: [lexicon[m], *forms] for m, forms in swaps.items()})
    derived = iter(surfaces(scorer.tables, rules, pool.inputs))
    known, open_forms = Counter[_EdgeContrast](), defaultdict[int, list[LabelString]](list)
    for stem, forms in pool.candidates().items():
        own, *others = (list(islice(derived, len(corpus.words_of[stem]))) for _ in forms)
        for form, words in zip(forms[1:], others, strict=True):
            if words == own:
                open_forms[stem].append(form)
            else:
                known[swaps[stem][form]] += 1
    if not open_forms:
        return best

    def odds(stem: int, form: LabelString) -> float:
        if not (x := swaps[stem].get(form)):
            return 0.0
        theirs = known[_EdgeContrast(x.edge, x.other, x.own)]
        return log2((theirs + _PRIOR_STEMS) / (known[x] + _PRIOR_STEMS))

    pool = corpus.pool_of(lexicon, {m: [lexicon[m], *forms] for m, forms in open_forms.items()})
    favour = np.array([odds(m, x) for m, forms in pool.candidates().items() for x in forms] + [0])
    choices = pool.choices._replace(bits=pool.choices.bits + favour.max() - favour)
    return best._replace(lexicon=scorer.baseline(rules, pool._replace(choices=choices)).lexicon)


def _swaps(
    scorer: CorpusScorer, best: Hypothesis
) -> Iterator[tuple[int, dict[LabelString, _EdgeContrast]]]:
    """Yield each stem that has a segment which alternates in some stem, with its other forms."""
    corpus, lexicon = scorer.corpus, best.lexicon
    alike = defaultdict[LabelString, set[LabelString]](set)
    for underlying, heard in corpus.alternations(lexicon):
        alike[underlying].add(heard)
        alike[heard].add(underlying)
    stems = set(corpus.slots[0])
    words = [[m for m in structure if lexicon[m]] for structure in corpus.structures]
    ends = [end for end in (0, -1) if any(word and word[end] not in stems for word in words)]
    for stem in corpus.slots[0]:
        form, found = lexicon[stem], {}
        for tier in scorer.inventory.major_classes:
            places = [at for at, x in enumerate(form) if tier >> ord(x) & 1]
            for end, at in ((end, places[end]) for end in ends if places):
                for other in sorted(alike[form[at]]):
                    contrast = _EdgeContrast((tier, end), form[at], other)
                    found[form[:at] + other + form[at + 1 :]] = contrast
        plain = found if corpus.stores_stress else corpus.without_stress([*found])
        if found := {x: found[x] for x in plain if x in found}:
            yield stem, found
