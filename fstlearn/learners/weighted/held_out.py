"""Comparing grammars on inputs that a learner has not seen."""

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.grammar import Grammar, Mismatch
from fstlearn.grammar.evaluation import segment_errors
from fstlearn.learners.sample import Sample

# A lead of so many standard errors is no accident.
CLEARLY = 2.0

_FOLDS = 5
_MOST_INPUTS = 10_000


class HeldOut:
    """A fifth of a sample's inputs, as `test`, and the others, as `train`."""

    def __init__(self, sample: Sample) -> None:
        ranks = sample.inputs.ranks()
        count = int(ranks.max()) + 1
        is_held = np.random.default_rng(0).permutation(count) < min(count // _FOLDS, _MOST_INPUTS)
        self.test = sample.take(np.flatnonzero(is_held[ranks]))
        self.train = sample.take(np.flatnonzero(~is_held[ranks]))

    def scores(self, grammar: Grammar) -> Floats:
        """Return for each test input minus the edits from the grammar's best output to its own.

        Edits tell two grammars apart even where both get most words wrong.
        """
        inputs, outputs = self.test.words
        edits = segment_errors(list(map(Mismatch, inputs, outputs, grammar.apply_all(inputs))))
        return -np.bincount(self.test.inputs.ranks(), self.test.shares * edits).astype(np.float64)

    @staticmethod
    def lead(scores: Floats, others: Floats) -> float:
        """Return by how many standard errors some scores are ahead of others, as in a sign test."""
        gains = scores - others
        return float(gains.sum() / (np.linalg.norm(gains) or 1))
