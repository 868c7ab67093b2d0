"""Sums of exp(-harmony) over all the paths of machines, which may be infinitely many.

With A the matrix of exp(-harmony) between states, the sums from every state solve (I - A) x = b.
The solution is positive exactly when the series converges, so divergence is found, not waited
for. OpenFst's shortest distance would iterate, never return on a divergent sum, and give no
gradient. Each state's best harmony is factored out first, so that high weights do not underflow.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Floats, Indices
from fstlearn.base.errors import FstlearnError
from fstlearn.segments.packed import offsets_of, ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_BLOCK_ARCS = 1 << 14
# Up to this many paths for each arc, a list of paths is quicker to sum than the machine.
_PATHS_PER_ARC = 4


@dataclass(frozen=True, eq=False)
class Closure:
    """The matrix I + A + A² + ..., kept as SuperLU's factors of its inverse."""

    _factors: Any

    def backward(self, values: Floats) -> Floats:
        """For each state, the total of the values at the states that it leads to."""
        return np.asarray(self._factors.solve(values))

    def forward(self, values: Floats) -> Floats:
        """For each state, the total of the values at the states that lead to it."""
        return np.asarray(self._factors.solve(values, trans="T"))


@dataclass(frozen=True, eq=False)
class Graph:
    """Machines side by side, each with one start, and with `sizes` consecutive states.

    Arcs are sorted by source. A path ends at a state that has no arcs, and every state is on one.
    """

    source: NDArray[np.integer]
    target: NDArray[np.integer]
    starts: Indices
    sizes: Indices

    @staticmethod
    def union(graphs: Sequence["Graph"]) -> "Graph":
        shifts = offsets_of([graph.num_states for graph in graphs])
        shifted = list(zip(graphs, shifts, strict=False))
        return Graph(
            np.concatenate([graph.source + shift for graph, shift in shifted]),
            np.concatenate([graph.target + shift for graph, shift in shifted]),
            np.concatenate([graph.starts + shift for graph, shift in shifted]),
            np.concatenate([graph.sizes for graph in graphs]),
        )

    @cached_property
    def num_states(self) -> int:
        return int(self.sizes.sum())

    @cached_property
    def offsets(self) -> Indices:
        """The arcs of state q are those from offsets[q] up to offsets[q + 1]."""
        return offsets_of(np.bincount(self.source, minlength=self.num_states))

    @cached_property
    def is_end(self) -> NDArray[np.bool_]:
        return np.asarray(np.diff(self.offsets) == 0)

    def least_harmony(self, harmony: Floats) -> Floats | None:
        """The best harmony from each state to an end, or None if some cycle lowers it."""
        states = np.flatnonzero(~self.is_end)
        first_arcs = self.offsets[states]
        best = np.where(self.is_end, 0.0, np.inf)
        for _ in range(self.sizes.max() + 1):
            lowered = np.minimum.reduceat(harmony + best[self.target], first_arcs)
            if np.array_equal(lowered, best[states]):
                return best
            best[states] = lowered
        return None

    @cached_property
    def _pattern(self) -> tuple[Indices, Indices, Indices]:
        """The compressed columns of I - A, and the cell of each arc and then of each state's 1."""
        size, states = self.num_states, np.arange(self.num_states)
        keys = np.append(self.target, states) * size + np.append(self.source, states)
        distinct, cells = np.unique(keys, return_inverse=True)
        return distinct % size, offsets_of(np.bincount(distinct // size)), cells

    def closure(self, terms: Floats) -> "Closure":
        """Sum every number of steps, where each arc has a term. Raises RuntimeError if singular."""
        from scipy.sparse import csc_array
        from scipy.sparse.linalg import splu

        rows, columns, cells = self._pattern
        values = np.bincount(cells, np.append(-terms, np.ones(self.num_states)))
        # Composition numbers states by input position, so the matrix is near triangular already.
        matrix = csc_array((values, rows, columns), shape=(self.num_states, self.num_states))
        return Closure(splu(matrix, "NATURAL", diag_pivot_thresh=0, relax=1, panel_size=1))

    def walk(self, harmony: Floats) -> "Walk | None":
        """The distribution over paths as a Markov chain, or None if a sum diverges."""
        best = self.least_harmony(harmony)
        if best is None:
            return None
        terms = np.exp(best[self.source] - best[self.target] - harmony)
        try:
            closure = self.closure(terms)
        except RuntimeError:  # Singular: some cycle costs exactly nothing.
            return None
        sums = closure.backward(self.is_end.astype(np.float64))
        if not (np.isfinite(sums) & (sums > 0)).all():
            return None
        chances = terms * sums[self.target] / sums[self.source]
        return Walk(self, chances, (np.log(sums) - best)[self.starts], sums, closure)

    def list_paths(self) -> "tuple[csr_array[np.float64], Indices] | None":
        """A row of arcs for each path, and each machine's offset among them; None if too many."""
        from scipy.sparse import csr_array

        counted = self.walk(np.zeros(len(self.source)))
        if counted is None or np.exp(counted.log_sums).sum() > _PATHS_PER_ARC * len(self.source):
            return None
        # A finished path takes a dummy arc, which keeps it in its place among the others.
        dummy, fanout = len(self.source), np.maximum(np.diff(self.offsets), 1)
        first_arcs = np.where(self.is_end, dummy, self.offsets[:-1])
        targets = np.append(self.target, self.is_end.argmax())
        states, taken = self.starts, np.empty((len(self.starts), 0), dtype=np.int64)
        while not self.is_end[states].all():
            arcs = ranges(first_arcs[states], fanout[states])
            taken = np.column_stack([taken.repeat(fanout[states], axis=0), arcs])
            states = targets[arcs]
        paths, steps = np.nonzero(taken != dummy)
        uses = csr_array((np.ones(len(paths)), (paths, taken[paths, steps])), (len(taken), dummy))
        return uses, offsets_of(np.exp(counted.log_sums).round().astype(np.int64))


@dataclass(frozen=True, eq=False)
class Walk:
    """`chances` is each arc's probability given its source; `log_sums` has one sum a start."""

    graph: Graph
    chances: Floats
    log_sums: Floats
    _sums: Floats
    _closure: Closure

    def mass(self, counts: Floats) -> Floats:
        """How often each arc is expected to be taken, in counts[i] walks from start i."""
        entering = np.bincount(self.graph.starts, counts, self.graph.num_states) / self._sums
        visits = np.maximum(self._closure.forward(entering), 0) * self._sums
        return np.asarray(visits[self.graph.source] * self.chances)

    def remaining(self, values: Floats) -> Floats:
        """The expected total of each column of arc values, from each state to the end."""
        from scipy.sparse import csr_array

        source, scale = self.graph.source, self._sums[:, None]
        shape = self.graph.num_states, len(source)
        next_arc = csr_array((self.chances, (source, np.arange(len(source)))), shape=shape)
        return self._closure.backward(np.asarray(next_arc @ values) * scale) / scale


@dataclass(frozen=True, eq=False)
class PathSums:
    """Candidates as paths. Set i is the paths from graph.starts[i]; see `sums.Sums`."""

    graph: Graph
    violations: Floats

    @cached_property
    def _last_walk(self) -> dict[bytes, Walk | None]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return PathSums, (self.graph, self.violations)  # SuperLU's factors do not pickle.

    def _walk(self, weights: Floats) -> Walk | None:
        """The value, gradient and Hessian are wanted at the same weights, so one walk is kept."""
        if (key := weights.tobytes()) not in self._last_walk:
            self._last_walk.clear()
            self._last_walk[key] = self.graph.walk(self.violations @ weights)
        return self._last_walk[key]

    def log_sums(self, weights: Floats) -> Floats:
        walk = self._walk(weights)
        return walk.log_sums if walk else np.full(len(self.graph.starts), np.inf)

    def moments(self, weights: Floats, counts: Floats) -> tuple[float, Floats]:
        walk = self._walk(weights)
        if walk is None:
            return np.inf, np.zeros(len(weights))
        return float(counts @ walk.log_sums), walk.mass(counts) @ self.violations

    def simplified(self) -> "PathSums | Floats":
        """If every set is a single path, just the violations of each."""
        if len(self.graph.source) > (self.graph.sizes - 1).sum():
            return self
        return np.add.reduceat(self.violations, offsets_of(self.graph.sizes - 1)[:-1])

    def _convergent_walk(self, weights: Floats) -> Walk:
        walk = self._walk(weights)
        if walk is None:
            raise divergence_error()
        return walk

    def mass(self, weights: Floats, counts: Floats) -> Floats:
        return self._convergent_walk(weights).mass(counts)

    def deviations(self, weights: Floats, counts: Floats) -> Iterator[tuple[Floats, Floats]]:
        walk, graph = self._convergent_walk(weights), self.graph
        mass, ahead = walk.mass(counts), walk.remaining(self.violations)
        counted = np.repeat(counts > 0, graph.sizes)
        for first in range(0, len(mass), _BLOCK_ARCS):
            arcs = slice(first, first + _BLOCK_ARCS)
            source, target = graph.source[arcs], graph.target[arcs]
            deviation = self.violations[arcs] + ahead[target] - ahead[source]
            yield mass[arcs], deviation * counted[source, None]


def divergence_error() -> FstlearnError:
    return FstlearnError(
        "Under these weights the sum over GEN's candidates diverges: insertion is so cheap that "
        "longer candidates outweigh shorter ones for ever. Raise the weight of a constraint "
        "against insertion, such as Dep."
    )
