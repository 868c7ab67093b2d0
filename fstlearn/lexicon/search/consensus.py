"""Which of several grammars of nearly the same length to trust with the gaps.

The shortest may win by a bit or two with a rule that picks words out by accident, and then changes
a gap as no other grammar would. The one that agrees most with the rest has the fewest expected
errors: it is the choice of minimum Bayes risk.
"""

from collections.abc import Sequence

import numpy as np

from fstlearn.induction.ordered.orderings import surfaces
from fstlearn.induction.ordered.scoring import Hypothesis, LabelString, pack
from fstlearn.lexicon.morphophonology import in_frame
from fstlearn.lexicon.search.corpus import CorpusScorer
from fstlearn.lexicon.search.explaining import near_grammars
from fstlearn.lexicon.search.neutralized import like_other_stems

# Code lengths are rough, so a grammar's vote is halved only by so many bits.
_HALVING_BITS = 2.0
_MOST_VOTERS, _MOST_GAPS = 12, 500


def by_consensus(scorer: CorpusScorer, best: Hypothesis, seen: Sequence[Hypothesis]) -> Hypothesis:
    """Return the best grammar, or one with no more rules whose gaps the others agree with more."""
    corpus = scorer.corpus
    gaps = [
        in_frame(stem, frame) for stem, frames in corpus.cells.gaps.items() for frame in frames
    ][:_MOST_GAPS]
    if not gaps:
        return best

    def forms(hypothesis: Hypothesis) -> tuple[LabelString, ...]:
        underlying = pack([corpus.joined(hypothesis.lexicon, word) for word in gaps])
        return tuple(surfaces(scorer.tables, hypothesis.rules, underlying))

    derived, voters = scorer.derived(best.rules, best.lexicon), {(best.lexicon, forms(best)): best}
    for other in sorted(near_grammars(scorer, best, seen), key=lambda other: other.bits):
        if len(voters) < _MOST_VOTERS and scorer.derived(other.rules, other.lexicon) == derived:
            voters.setdefault((other.lexicon, forms(other)), other)
    grammars = list(voters.values())
    guesses = np.array([forms(like_other_stems(scorer, x)) for x in grammars], object)
    weights = 2 ** (np.array([min(best.bits - x.bits, 0) for x in grammars]) / _HALVING_BITS)
    agreement = (guesses[:, None] == guesses).sum(axis=2) @ weights
    is_open = [len(x.rules) <= len(best.rules) for x in grammars]
    return grammars[int(np.argmax(agreement * is_open))]
