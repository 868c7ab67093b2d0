"""Comparing grammars on inputs that a learner has not seen, and telling when that is idle."""

import numpy as np

from fstlearn.base.arrays import Floats, distinct
from fstlearn.grammar import Grammar, Mismatch
from fstlearn.grammar.evaluation import segment_errors
from fstlearn.learners.sample import Sample
from fstlearn.segments import PackedWords
from fstlearn.segments.alignment import align_all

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


def patterned_share(grammar: Grammar, sample: Sample) -> float:
    """Return the share of a grammar's wrong segments that its other mistakes would foretell.

    One is foretold if the same mistake is made at most of the other places that have its segment
    and a neighbour, or the segment alone.
    """
    inputs, expected = sample.words
    symbols = grammar.output_alphabet.extended(sample.output_alphabet)
    actual = (output or () for output in grammar.apply_all(inputs))
    sides = (PackedWords.pack(map(symbols.encode, side)) for side in (actual, expected))
    size = len(symbols) + 1
    aligned = align_all(next(sides), next(sides), 1 - np.eye(size, dtype=np.int32))
    given, wanted = aligned.inputs.labels.astype(np.int64), aligned.outputs.labels
    is_foretold = np.zeros(len(given), np.bool_)
    padded = np.insert(given, aligned.inputs.offsets, 0)
    places = np.arange(len(given)) + aligned.inputs.owners + 1
    for step in (-1, 0, 1):
        context = distinct(given * size + padded[places + step])[1]
        outcome = distinct(context * size + wanted)[1]
        is_foretold |= 2 * (np.bincount(outcome)[outcome] - 1) > np.bincount(context)[context] - 1
    return float((is_foretold & (given != wanted)).sum() / max((given != wanted).sum(), 1))
