"""Fitting straight from pairs, with GEN's whole candidate set summed on the machine.

The probability of a pair is the sum over the input's paths that spell the output, over the sum
over all its paths. Alignments and syllable structure are hidden. Both sums are exact, and one
evaluation takes time in proportion to the arcs of the distinct words' machines.
"""

from collections.abc import Iterable
from functools import cached_property
from typing import Any

import numpy as np

from fstlearn.base.tables import Records, naming_lines
from fstlearn.maxent.data import Data
from fstlearn.maxent.fitting import fit
from fstlearn.maxent.lattices import PairsLike, candidates_of, count_pairs, inputs_of, path_sums
from fstlearn.maxent.likelihood import Likelihood
from fstlearn.maxent.result import Fit
from fstlearn.ot.system.system import System


class PairData(Data):
    """Pairs and the system that gives their candidates. It goes wherever tableaux go.

    A pair counts once each time that it occurs, unless a third item gives its frequency.
    """

    def __init__(self, system: System, pairs: PairsLike) -> None:
        self.system = system
        self._source = pairs[:] if isinstance(pairs, Records) else None
        with naming_lines(pairs):
            self._counts = count_pairs(system, pairs)

    @property
    def constraints(self) -> tuple[str, ...]:
        return self.system.names

    @property
    def faithfulness(self) -> tuple[bool, ...]:
        return self.system.faithfulness

    @cached_property
    def likelihood(self) -> Likelihood:
        inputs, offsets = inputs_of(self._counts)
        with naming_lines(self._source):
            parses = path_sums(candidates_of(self.system, self._counts)).simplified()
        possible = path_sums(candidates_of(self.system, inputs))
        return Likelihood(possible, parses, offsets, np.array(list(self._counts.values())))

    def forms(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        inputs, outputs = zip(*self._counts, strict=True)
        spaced = any(len(segment) > 1 for segment in self.system.segments)
        join = (" " if spaced else "").join
        return tuple(map(join, inputs)), tuple(map(join, outputs))

    def without(self, names: Iterable[str]) -> "PairData":
        return PairData(self.system.without(names), self._source or self._counts)


def fit_pairs(system: System, pairs: PairsLike, **options: Any) -> Fit:
    """Fit a system's weights to (input, output) pairs, with the options of `fit`."""
    return fit(PairData(system, pairs), **options)
