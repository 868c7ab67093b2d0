"""Rule inversion: storing what a rule made, so that another rule must run the other way.

An insertion after vowels and a deletion after consonants may fit one suffix equally well, and only
the second turns out to serve other suffixes too. No small step leads from one to the other.
"""

from collections.abc import Iterator

import numpy as np

from fstlearn.induction.ordered.revisions import without
from fstlearn.induction.ordered.scoring import Drafts, Hypothesis, Lexicon
from fstlearn.lexicon.search.corpus import CorpusScorer


def inversions(scorer: CorpusScorer, origin: Hypothesis, slot: int) -> Iterator[Hypothesis]:
    """Yield a grammar without each rule, and with a slot's forms as they sound where it applied.

    All the insertions are also taken together, and so are the deletions.
    """
    _, rules, lexicon = origin
    changed = scorer.changed(rules, lexicon)
    learned = [at for at, rule in enumerate(rules) if not rule.trusted]
    insertions = tuple(at for at in learned if not rules[at].change.reads)
    deletions = tuple(at for at in learned if not rules[at].change.writes)
    for group in dict.fromkeys(filter(None, [*zip(learned), insertions, deletions])):
        rest, words = without(rules, *group), {w for at in group for w in changed[at].tolist()}
        if (inverted := _as_heard_in(words, scorer, rest, lexicon, slot)) != lexicon:
            yield Hypothesis(np.inf, rest, inverted)


def _as_heard_in(
    words: set[int], scorer: CorpusScorer, rules: Drafts, lexicon: Lexicon, slot: int
) -> Lexicon:
    """Give a slot's morphemes the forms that best fit some words. Their others only break ties."""
    forms = list(lexicon)
    for morpheme, candidates, bits in scorer.candidate_errors(rules, lexicon, slot):
        counts = np.array([word in words for word in scorer.corpus.words_of[morpheme]])
        if counts.any():
            forms[morpheme] = candidates[np.lexsort((bits.sum(axis=1), bits @ counts))[0]]
    return tuple(forms)
