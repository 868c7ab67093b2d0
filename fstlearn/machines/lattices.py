"""Sums of exp(-weight) over all the paths of machines, which may be infinitely many.

They are shortest distances over the real numbers, so divergence is found, not waited for. Each
state's least weight is factored out first, so that high weights do not underflow.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.distance import ArcMatrix, Closure, DivergenceError
from fstlearn.segments.packed import offsets_of, ranges

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Up to this many paths for each arc, a list of paths is quicker to sum than the machine.
_PATHS_PER_ARC = 4


@dataclass(frozen=True, eq=False)
class Lattices(Arcs):
    """Trim machines side by side, each with a start, and with `sizes` consecutive states.

    A final state has no arcs and no weight, as `with_one_end` ensures.
    """

    starts: Indices
    sizes: Indices

    @staticmethod
    def union(machines: Sequence[Arcs]) -> "Lattices":
        """Set out machines whose final states are like that, with the arcs in their own order."""
        sizes = np.array([machine.num_states for machine in machines])
        shifts = offsets_of(sizes)[:-1]
        joined = {
            name: np.concatenate([getattr(machine, name) for machine in machines])
            for name in (*Arcs.columns, "final", "degrees")
        }
        joined["target"] += shifts.repeat([machine.num_arcs for machine in machines])
        offsets = offsets_of(joined.pop("degrees"))
        starts = shifts + np.array([machine.start for machine in machines], np.int64)
        return Lattices(int(starts[0]), offsets, **joined, starts=starts, sizes=sizes)

    @cached_property
    def matrix(self) -> ArcMatrix:
        """The arcs as a matrix."""
        return ArcMatrix(self)

    def walk(self, weight: Floats) -> "Walk | None":
        """Return the distribution over paths as a Markov chain, or None if a sum diverges."""
        try:
            best = self.matrix.shortest_distance(self.final, weight, longest=int(self.sizes.max()))
            terms = np.exp(best[self.source] - best[self.target] - weight)
            closure = self.matrix.closure(terms)
        except DivergenceError:
            return None
        sums = closure.backward(self.is_final.astype(np.float64))
        if not (np.isfinite(sums) & (sums > 0)).all():
            return None
        chances = terms * sums[self.target] / sums[self.source]
        return Walk(self, chances, (np.log(sums) - best)[self.starts], sums, closure)

    def list_paths(self) -> "tuple[csr_array[np.float64], Indices] | None":
        """A row of arcs for each path, and each machine's offset among them; None if too many."""
        from scipy.sparse import csr_array

        counted = self.walk(np.zeros(self.num_arcs))
        if counted is None or np.exp(counted.log_sums).sum() > _PATHS_PER_ARC * self.num_arcs:
            return None
        # A finished path takes a dummy arc, which keeps it in its place among the others.
        dummy, fanout = self.num_arcs, np.maximum(self.degrees, 1)
        first_arcs = np.where(self.is_final, dummy, self.offsets[:-1])
        targets = np.append(self.target, self.is_final.argmax()).astype(np.int64)
        states, taken = self.starts, np.empty((len(self.starts), 0), dtype=np.int64)
        while not self.is_final[states].all():
            arcs = ranges(first_arcs[states], fanout[states])
            taken = np.column_stack([taken.repeat(fanout[states], axis=0), arcs])
            states = targets[arcs]
        paths, steps = np.nonzero(taken != dummy)
        uses = csr_array((np.ones(len(paths)), (paths, taken[paths, steps])), (len(taken), dummy))
        return uses, offsets_of(np.exp(counted.log_sums).round().astype(np.int64))


@dataclass(frozen=True, eq=False)
class Walk:
    """`chances` is each arc's probability given its source; `log_sums` has one sum a start."""

    lattices: Lattices
    chances: Floats
    log_sums: Floats
    _sums: Floats
    _closure: Closure

    def mass(self, counts: Floats) -> Floats:
        """How often each arc is expected to be taken, in counts[i] walks from start i."""
        entering = np.bincount(self.lattices.starts, counts, self.lattices.num_states) / self._sums
        visits = np.maximum(self._closure.forward(entering), 0) * self._sums
        return np.asarray(visits[self.lattices.source] * self.chances)

    def remaining(self, values: Floats) -> Floats:
        """The expected total of each column of arc values, from each state to the end."""
        from scipy.sparse import csr_array

        source, scale = self.lattices.source, self._sums[:, None]
        shape = self.lattices.num_states, len(source)
        next_arc = csr_array((self.chances, (source, np.arange(len(source)))), shape=shape)
        return self._closure.backward(np.asarray(next_arc @ values) * scale) / scale
