"""Words' candidate machines, set out side by side so that all are summed at once."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Floats
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.machines.lattices import Lattices, Walk
from fstlearn.maxent.sums import divergence_error
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.system.system import System
from fstlearn.segments import Word
from fstlearn.segments.packed import offsets_of

_BLOCK_ARCS = 1 << 14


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


def require_unambiguous(system: System) -> None:
    if not system.unambiguous:
        raise FstlearnError(
            "A constraint's acceptor has several paths for one candidate, which a sum would count "
            "several times. Give a deterministic acceptor."
        )


def candidates_of(
    system: System, requests: Iterable[tuple[Word, Word | None]]
) -> list[CandidateMachine]:
    """The machine of each input: all its candidates, or only those that have a given output."""
    require_unambiguous(system)
    machines, size = list[CandidateMachine](), 0
    for word, output in requests:
        machine = system.candidates(word, output=output)
        if not machine.num_states:
            wanted = "any output" if output is None else repr(system.alphabet.join(output))
            raise FstlearnError(
                f"GEN cannot make {wanted} from {system.alphabet.join(word)!r}. Correct the pair, "
                "or let GEN make the changes that it needs."
            ).about(word if output is None else (word, output))
        if (size := size + machine.violations.size) > limits.LATTICE_VIOLATION_COUNTS:
            raise BudgetError(
                f"The candidate machines of the first {len(machines):,} words pass the limit of "
                f"{limits.LATTICE_VIOLATION_COUNTS:,} arcs times constraints. Use fewer words."
            )
        machines.append(machine)
    return machines


def path_sums(machines: Sequence[CandidateMachine]) -> PathSums:
    """One set of paths for each machine, with the arcs in the machines' own order."""
    violations = np.concatenate([one.violations for one in machines], dtype=np.float64)
    return PathSums(Lattices.union([one.arcs for one in machines]), violations)
