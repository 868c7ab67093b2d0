"""Sets of candidates that are the paths of machines."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices, Integers
from fstlearn.base.errors import FstlearnError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.lattices import Lattices, Walk
from fstlearn.segments.packed import offsets_of

_BLOCK_ARCS = 1 << 14


class Graph(NamedTuple):
    source: Integers
    target: Integers
    starts: Indices
    sizes: Indices

    @staticmethod
    def union(graphs: Sequence["Graph"]) -> Lattices:
        return Lattices.union(
            [
                Arcs.build(
                    source=g.source,
                    ilabel=0 * g.source,
                    olabel=g.source,
                    target=g.target,
                    start=g.starts[0],
                    final=np.bincount(g.source, minlength=g.sizes[0]) == 0,
                )
                for g in graphs
            ]
        )


@dataclass(frozen=True, eq=False)
class PathSums:
    """Candidates as paths. Set i is the paths from lattices.starts[i]; see `sums.Sums`."""

    lattices: Lattices
    violations: Floats

    @cached_property
    def _last_walk(self) -> dict[bytes, Walk | None]:
        return {}

    def __reduce__(self) -> tuple[Any, ...]:
        return PathSums, (self.lattices, self.violations)  # SuperLU's factors do not pickle.

    def _walk(self, weights: Floats) -> Walk | None:
        """The value, gradient and Hessian are wanted at the same weights, so one walk is kept."""
        if (key := weights.tobytes()) not in self._last_walk:
            self._last_walk.clear()
            self._last_walk[key] = self.lattices.walk(self.violations @ weights)
        return self._last_walk[key]

    def log_sums(self, weights: Floats) -> Floats:
        walk = self._walk(weights)
        return walk.log_sums if walk else np.full(len(self.lattices.starts), np.inf)

    def moments(self, weights: Floats, counts: Floats) -> tuple[float, Floats]:
        walk = self._walk(weights)
        if walk is None:
            return np.inf, np.zeros(len(weights))
        return float(counts @ walk.log_sums), walk.mass(counts) @ self.violations

    def simplified(self) -> "PathSums | Floats":
        """If every set is a single path, just the violations of each."""
        if self.lattices.num_arcs > (self.lattices.sizes - 1).sum():
            return self
        return np.add.reduceat(self.violations, offsets_of(self.lattices.sizes - 1)[:-1])

    def _convergent_walk(self, weights: Floats) -> Walk:
        walk = self._walk(weights)
        if walk is None:
            raise divergence_error()
        return walk

    def mass(self, weights: Floats, counts: Floats) -> Floats:
        return self._convergent_walk(weights).mass(counts)

    def deviations(self, weights: Floats, counts: Floats) -> Iterator[tuple[Floats, Floats]]:
        walk, lattices = self._convergent_walk(weights), self.lattices
        mass, ahead = walk.mass(counts), walk.remaining(self.violations)
        counted = np.repeat(counts > 0, lattices.sizes)
        for first in range(0, len(mass), _BLOCK_ARCS):
            arcs = slice(first, first + _BLOCK_ARCS)
            source, target = lattices.source[arcs], lattices.target[arcs]
            deviation = self.violations[arcs] + ahead[target] - ahead[source]
            yield mass[arcs], deviation * counted[source, None]


def divergence_error() -> FstlearnError:
    return FstlearnError(
        "Under these weights the sum over GEN's candidates diverges: insertion is so cheap that "
        "longer candidates outweigh shorter ones for ever. Raise the weight of a constraint "
        "against insertion, such as Dep."
    )
