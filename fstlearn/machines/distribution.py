"""The distribution over one word's outputs, with every alignment of an output added together.

The best path need not spell the most probable output, and finding that output is NP-hard in
general. The search here extends prefixes best first (de la Higuera & Oncina 2013), bounding each by
the most that one continuation could be worth. Of prefixes with the same continuations, only the
best n go on (Mohri & Riley 2002). It is exact, and quick unless many alignments of many outputs are
close; past a budget it stops.
"""

import heapq
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Floats, Integers
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.distance import Closure
from fstlearn.machines.lattices import Lattices, Walk
from fstlearn.machines.paths import Shortlex
from fstlearn.segments.packed import Labels

_MAX_STORED_NUMBERS = 50_000_000
_BOUND_ROUNDS = 200
# Log probabilities that agree to this many decimals are tied.
_DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Distribution:
    """What a walk from one start writes."""

    walk: Walk

    @staticmethod
    def of(machine: Arcs) -> "Distribution | None":
        """Return the distribution of a trim machine with some path, or None if its sum diverges."""
        lattice = Lattices.union([machine.with_one_end()])
        walk = lattice.walk(lattice.weight)
        return None if walk is None else Distribution(walk)

    @property
    def log_sum(self) -> float:
        """The logarithm of the sum of exp(-weight) over all paths."""
        return float(self.walk.log_sums[0])

    @property
    def _labels(self) -> Integers:
        return self.walk.lattices.olabel

    @cached_property
    def _silent(self) -> Closure:
        """Solves for any number of steps that write nothing."""
        return self.walk.lattices.matrix.closure(self.walk.chances * (self._labels == 0))

    @cached_property
    def _opening(self) -> Floats:
        """The probability of reaching each state with nothing written."""
        lattice = self.walk.lattices
        start = np.bincount(lattice.starts, minlength=lattice.num_states).astype(np.float64)
        return self._silent.forward(start)

    def _write(self, reached: Floats, label: int) -> Floats:
        lattice, arcs = self.walk.lattices, np.flatnonzero(self._labels == label)
        flow = reached[lattice.source[arcs]] * self.walk.chances[arcs]
        after = np.bincount(lattice.target[arcs], flow, lattice.num_states).astype(np.float64)
        return self._silent.forward(after)

    def _ended(self, reached: Floats) -> float:
        return min(float(reached[self.walk.lattices.is_final].sum()), 1.0)

    def probability(self, output: Labels) -> float:
        """Return the probability of an output."""
        reached = self._opening
        for label in output:
            reached = self._write(reached, label)
        return self._ended(reached)

    @cached_property
    def _promise(self) -> Floats:
        """For each arc, an upper bound on the chance of any one output that begins with it."""
        lattice, width = self.walk.lattices, int(self._labels.max()) + 1
        cells = lattice.source * np.int64(width) + self._labels
        bound = np.ones(lattice.num_states)
        # Every round gives a valid bound, and a tighter one than the last.
        for _ in range(_BOUND_ROUNDS):
            promise = self.walk.chances * bound[lattice.target]
            by_label = np.bincount(cells, promise, lattice.num_states * width).reshape(-1, width)
            by_label[:, 0] = lattice.is_final
            bound, previous = self._silent.backward(by_label.astype(np.float64)).max(axis=1), bound
            if np.allclose(bound, previous, rtol=1e-13, atol=0):
                break
        return np.asarray(promise)

    def best(self, size: int, order: Shortlex | None = None) -> list[tuple[Labels, float]]:
        """The most probable outputs, with their probabilities. Those that tie are in `order`."""
        lattice, agenda = (
            self.walk.lattices,
            _Agenda(order or Shortlex.of(range(self._labels.max()))),
        )
        budget = min(limits.N_BEST_PREFIXES, _MAX_STORED_NUMBERS // lattice.num_states)
        found: list[tuple[Labels, float]] = []
        visits = Counter[bytes]()
        agenda.push(1.0, (), self._opening)
        while agenda.heap and len(found) < size:
            prefix, payload = agenda.pop()
            if isinstance(payload, float):
                found.append((prefix, payload))
                continue
            reached = self._write(payload, prefix[-1]) if prefix else payload
            # Prefixes that leave the same odds among states have the same continuations.
            visits[odds := _odds(reached)] += 1
            if visits[odds] > size:
                continue
            if (budget := budget - 1) < 0:
                raise BudgetError(
                    "The search for the most probable outputs passed its limit: too many are "
                    "almost equally likely. Ask for fewer, or draw samples."
                )
            ended = self._ended(reached)
            agenda.push(ended, prefix, ended)
            worths = np.bincount(self._labels, reached[lattice.source] * self._promise)
            for label, worth in enumerate(worths[1:].tolist(), 1):
                agenda.push(worth, (*prefix, label), reached)
        return found

    def sample(self, size: int, random: "np.random.Generator") -> list[Labels]:
        """Draw outputs independently."""
        lattice = self.walk.lattices
        cumulative = np.append(0, np.cumsum(self.walk.chances))
        outputs: list[list[int]] = [[] for _ in range(size)]
        walkers, states = np.arange(size), np.full(size, lattice.start)
        for _ in range(limits.SAMPLE_STEPS):
            if not len(walkers):
                return [tuple(filter(None, output)) for output in outputs]
            points = cumulative[lattice.offsets[states]] + random.random(len(states))
            arcs = np.searchsorted(cumulative, points, side="right") - 1
            arcs = np.minimum(arcs, lattice.offsets[states + 1] - 1)
            for walker, label in zip(walkers.tolist(), self._labels[arcs].tolist(), strict=True):
                outputs[walker].append(label)
            going = ~lattice.is_final[lattice.target[arcs]]
            walkers, states = walkers[going], lattice.target[arcs][going]
        raise BudgetError(
            f"A sampled output passed {limits.SAMPLE_STEPS:,} segments. Raise the weights against "
            "insertion."
        )


class _Agenda:
    """Finished outputs with their probabilities, and prefixes with their parents' states."""

    def __init__(self, order: Shortlex) -> None:
        self.heap: list[tuple[float, tuple[int, Labels], Labels, Floats | float]] = []
        self._order = order

    def push(self, worth: float, prefix: Labels, payload: Floats | float) -> None:
        if worth > 0:
            priority = -round(math.log(worth), _DECIMALS)
            heapq.heappush(self.heap, (priority, self._order.key(prefix), prefix, payload))

    def pop(self) -> tuple[Labels, Floats | float]:
        return heapq.heappop(self.heap)[2:]


def _odds(reached: Floats) -> bytes:
    """A key for the proportions among the states reached."""
    states = np.flatnonzero(reached > 0)
    logs = np.log(reached[states])
    return np.append(states, (logs - logs[:1]).round(_DECIMALS) + 0.0).tobytes()
