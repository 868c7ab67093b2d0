"""The distribution over one word's outputs, with every alignment of an output added together.

The best path need not spell the most probable output, and finding that output is NP-hard in
general. The search here extends prefixes best first (de la Higuera & Oncina 2013), bounding each by
the most that one continuation could be worth. Of prefixes with the same future, only the best n go
on (Mohri & Riley 2002). It is exact, and quick unless many alignments of many outputs are close;
past a budget it stops.
"""

import heapq
import math
from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Floats, Indices
from fstlearn.base.errors import BudgetError
from fstlearn.maxent.paths import Closure, Walk
from fstlearn.segments.packed import Labels

_MAX_STORED_NUMBERS = 50_000_000
_BOUND_ROUNDS = 200
# Log probabilities that agree to this many decimals are tied.
_DECIMALS = 9


@dataclass(frozen=True, eq=False)
class Distribution:
    """A walk from one start, and the label that each arc writes (0 for none)."""

    walk: Walk
    labels: Indices

    @cached_property
    def _silent(self) -> Closure:
        """Solves for any number of steps that write nothing."""
        return self.walk.graph.closure(self.walk.chances * (self.labels == 0))

    @cached_property
    def _opening(self) -> Floats:
        """The probability of reaching each state with nothing written."""
        graph = self.walk.graph
        start = np.bincount(graph.starts, minlength=graph.num_states).astype(np.float64)
        return self._silent.forward(start)

    def _write(self, reached: Floats, label: int) -> Floats:
        graph, arcs = self.walk.graph, np.flatnonzero(self.labels == label)
        flow = reached[graph.source[arcs]] * self.walk.chances[arcs]
        after = np.bincount(graph.target[arcs], flow, graph.num_states).astype(np.float64)
        return self._silent.forward(after)

    def _ended(self, reached: Floats) -> float:
        return min(float(reached[self.walk.graph.is_end].sum()), 1.0)

    def probability(self, output: Labels) -> float:
        reached = self._opening
        for label in output:
            reached = self._write(reached, label)
        return self._ended(reached)

    @cached_property
    def _promise(self) -> Floats:
        """For each arc, an upper bound on the chance of any one output that begins with it."""
        graph, width = self.walk.graph, int(self.labels.max()) + 1
        cells = graph.source * width + self.labels
        bound = np.ones(graph.num_states)
        # Every round gives a valid bound, and a tighter one than the last.
        for _ in range(_BOUND_ROUNDS):
            promise = self.walk.chances * bound[graph.target]
            by_label = np.bincount(cells, promise, graph.num_states * width).reshape(-1, width)
            by_label[:, 0] = graph.is_end
            bound, previous = self._silent.backward(by_label.astype(np.float64)).max(axis=1), bound
            if np.allclose(bound, previous, rtol=1e-13, atol=0):
                break
        return np.asarray(promise)

    def best(self, size: int) -> list[tuple[Labels, float]]:
        """The most probable outputs, with their probabilities."""
        graph, agenda = self.walk.graph, _Agenda()
        budget = min(limits.N_BEST_PREFIXES, _MAX_STORED_NUMBERS // graph.num_states)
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
            worths = np.bincount(self.labels, reached[graph.source] * self._promise)
            for label, worth in enumerate(worths[1:].tolist(), 1):
                agenda.push(worth, (*prefix, label), reached)
        return found

    def sample(self, size: int, random: np.random.Generator) -> list[Labels]:
        """Draw outputs independently."""
        graph = self.walk.graph
        cumulative = np.append(0, np.cumsum(self.walk.chances))
        outputs: list[list[int]] = [[] for _ in range(size)]
        walkers, states = np.arange(size), np.full(size, graph.starts[0])
        for _ in range(limits.SAMPLE_STEPS):
            if not len(walkers):
                return [tuple(filter(None, output)) for output in outputs]
            points = cumulative[graph.offsets[states]] + random.random(len(states))
            arcs = np.searchsorted(cumulative, points, side="right") - 1
            arcs = np.minimum(arcs, graph.offsets[states + 1] - 1)
            for walker, label in zip(walkers.tolist(), self.labels[arcs].tolist(), strict=True):
                outputs[walker].append(label)
            going = ~graph.is_end[graph.target[arcs]]
            walkers, states = walkers[going], graph.target[arcs][going]
        raise BudgetError(
            f"A sampled output passed {limits.SAMPLE_STEPS:,} segments. Raise the weights against "
            "insertion."
        )


class _Agenda:
    """Finished outputs with their probabilities, and prefixes with their parents' states."""

    def __init__(self) -> None:
        self.heap: list[tuple[float, int, int, Labels, Floats | float]] = []
        self._order = count()

    def push(self, worth: float, prefix: Labels, payload: Floats | float) -> None:
        if worth > 0:
            # Among ties the longest prefix goes first, so that a flat distribution is quick.
            priority = -round(math.log(worth), _DECIMALS)
            heapq.heappush(self.heap, (priority, -len(prefix), next(self._order), prefix, payload))

    def pop(self) -> tuple[Labels, Floats | float]:
        return heapq.heappop(self.heap)[3:]


def _odds(reached: Floats) -> bytes:
    """A key for the proportions among the states reached."""
    states = np.flatnonzero(reached > 0)
    logs = np.log(reached[states])
    return np.append(states, (logs - logs[:1]).round(_DECIMALS) + 0.0).tobytes()
