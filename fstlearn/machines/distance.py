"""Shortest distance: from each state, the sum over all paths of the product of their weights.

A machine's arcs are a sparse matrix A over a semiring, and the distances are (I + A + A² + ...) b
(Mohri 2002). Where a sum picks one of its terms, they are found by Bellman and Ford's rounds. Over
the real numbers they solve (I - A) x = b. OpenFst's version has only scalar weights, and never
returns from a negative cycle or a divergent sum.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Floats, Indices
from fstlearn.machines.arcs import Arcs
from fstlearn.segments.packed import offsets_of


class Semiring(NamedTuple):
    """How to add the weights of rival paths, how to extend one, and the weight of no path."""

    plus: np.ufunc
    times: np.ufunc
    zero: Any


TROPICAL = Semiring(np.minimum, np.add, np.inf)
ARCTIC = Semiring(np.maximum, np.add, -np.inf)


class DivergenceError(ArithmeticError):
    """The distances do not exist: some cycle improves a path for ever, or a sum is infinite."""


@dataclass(frozen=True, eq=False)
class Closure:
    """The real matrix I + A + A² + ..., kept as SuperLU's factors of its inverse."""

    _factors: Any

    def backward(self, values: Floats) -> Floats:
        """For each state, the total of the values at the states that it leads to."""
        return np.asarray(self._factors.solve(values))

    def forward(self, values: Floats) -> Floats:
        """For each state, the total of the values at the states that lead to it."""
        return np.asarray(self._factors.solve(values, trans="T"))


class ArcMatrix:
    """A machine's arcs as a matrix. For distances from the start, give it the reversed arcs.

    Values have a row for each state. With a second axis, each is a vector.
    Where `weight` is left out, it is the arcs' own.
    """

    def __init__(self, arcs: Arcs, semiring: Semiring = TROPICAL) -> None:
        self.arcs, self._semiring = arcs, semiring
        self._sources = np.flatnonzero(arcs.degrees)
        self._first_arcs = arcs.offsets[self._sources]

    def step(self, values: NDArray[Any]) -> NDArray[Any]:
        """Given a value at each state, return the distance to the values by exactly one arc."""
        result = np.full_like(values, self._semiring.zero)
        result[self._sources] = self._through(values, self.arcs.weight)
        return result

    def shortest_distance(
        self,
        values: NDArray[Any],
        weight: NDArray[Any] | None = None,
        *,
        longest: int | None = None,
        slack: float = 0,
    ) -> NDArray[Any]:
        """Given a value at each state, return the distance to the values by any number of arcs.

        The semiring's sum must be idempotent. A path is no better unless it is still so with
        `slack` more weight. If one is better after `longest` arcs, which by default is as many as
        there are states, DivergenceError is raised.
        """
        plus, times, _ = self._semiring
        weight = self.arcs.weight if weight is None else weight
        values = values.copy()
        if not len(weight):
            return values
        for _ in range((self.arcs.num_states if longest is None else longest) + 1):
            known, through = values[self._sources], self._through(values, weight)
            better = plus(known, through)
            if ((plus(known, times(through, slack)) if slack else better) == known).all():
                return values
            values[self._sources] = better
        raise DivergenceError

    def closure(self, weight: Floats) -> Closure:
        """Return the sum of any number of steps over the real numbers.

        Raises DivergenceError if it is singular. Otherwise, with positive weights, the series
        converges exactly when the distances come out positive.
        """
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        (rows, columns, cells), size = self._pattern, self.arcs.num_states
        values = np.bincount(cells, np.append(-weight, np.ones(size)))
        matrix = csc_array((values, rows, columns), shape=(size, size))
        try:
            # Composition numbers states by input position, so the matrix is near triangular.
            return Closure(splu(matrix, "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1))
        except RuntimeError:
            raise DivergenceError from None

    def _through(self, values: NDArray[Any], weight: NDArray[Any]) -> NDArray[Any]:
        """Return the distance by one arc from each state that has any."""
        plus, times, _ = self._semiring
        ahead = times(weight.T, values.take(self.arcs.target, axis=0).T).T
        return np.asarray(plus.reduceat(ahead, self._first_arcs))

    @cached_property
    def _pattern(self) -> tuple[Indices, Indices, Indices]:
        """The compressed columns of I - A, and the cell of each arc and then of each state's 1."""
        size, states = self.arcs.num_states, np.arange(self.arcs.num_states)
        keys = np.append(self.arcs.target, states) * size + np.append(self.arcs.source, states)
        filled, cells = np.unique(keys, return_inverse=True)
        return filled % size, offsets_of(np.bincount(filled // size)), cells
