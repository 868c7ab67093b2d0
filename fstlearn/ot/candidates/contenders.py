"""Contenders: every candidate that wins under some ranking (Riggle 2004).

The best path under a ranking is also the best way to each state that it passes. So the word is read
from left to right, and each state keeps only the vectors of violations that some ranking prefers
to all its others. These sets are finite although the candidates are not. The cost is linear in the
length of the word and the size of the machine, and at worst quadratic in the number kept.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Flags, Indices, Integers
from fstlearn.base.errors import BudgetError
from fstlearn.ot.candidates.bounding import BOUNDED, survivors
from fstlearn.ot.candidates.candidate import Candidate, candidates_into, in_order_of_marks
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.candidates.violations import ViolationArcs
from fstlearn.ot.tableaux.harmonic import harmonic_contenders
from fstlearn.segments.packed import Labels


class _Layer(NamedTuple):
    """Partial candidates that have read the same input: their numbers, states and violations."""

    node: Integers
    state: Integers
    vectors: Integers

    def take(self, chosen: Flags) -> "_Layer":
        return _Layer(*(column.compress(chosen, axis=0) for column in self))

    def joined(self, other: "_Layer") -> "_Layer":
        return _Layer(*map(np.concatenate, zip(self, other, strict=True)))


class ContenderSearch:
    """Finds the contenders of words in one machine: under rankings or, if `harmonic`, weights."""

    def __init__(self, machine: CandidateMachine, harmonic: bool = False) -> None:
        self.machine, self.harmonic = machine, harmonic
        self._arcs: dict[int, tuple[Indices, ViolationArcs]] = {}
        self.equals: dict[int, list[int]] = {}

    def reading(self, label: int) -> tuple[Indices, ViolationArcs]:
        """Return the arcs that read a label, as indices and as a machine.

        An arc is left out if a parallel one bounds it, or equals it: that is noted in `equals`.
        """
        if label not in self._arcs:
            whole, arcs = self.machine.arcs, np.flatnonzero(self.machine.reads == label)
            ends = whole.source[arcs].astype(np.int64) * whole.num_states + whole.target[arcs]
            first = survivors(ends, whole.violations[arcs], self.harmonic)
            equals = defaultdict(list)
            for row in np.flatnonzero((first != BOUNDED) & (first != np.arange(len(arcs)))):
                equals[arcs.item(first[row])].append(arcs.item(row))
            self.equals.update(equals)
            arcs = arcs[first == np.arange(len(arcs))]
            self._arcs[label] = arcs, whole.select(arcs)
        return self._arcs[label]

    def contenders(self, word: Labels, ties: bool = True) -> list[Candidate]:
        """Return the contenders, fewest violations first. Without `ties`, one for each vector."""
        if not self.machine.num_states:
            return []
        sweep = _Sweep(self)
        layer = sweep.start()
        for label in (*word, self.machine.moves.end):
            layer = sweep.read(sweep.insert(layer), label)
        if self.harmonic and len(layer.node):
            _check(len(layer.node), limits.CONTENDER_LINEAR_PROGRAMS, "linear programs")
            layer = layer.take(harmonic_contenders(layer.vectors))
        found = candidates_into(layer.node.tolist(), sweep.entering(), self.machine, ties)
        return in_order_of_marks(found)


def _check(needed: int, limit: int, what: str) -> None:
    if needed > limit:
        raise BudgetError(
            f"The search for contenders needs more than {limit:,} {what}. Use a shorter word or "
            "fewer constraints, or evaluate the word under one grammar."
        )


class _Sweep:
    """One pass over a word. It numbers the partial candidates, and keeps the edges between them."""

    def __init__(self, search: ContenderSearch) -> None:
        self._search = search
        self._edges: list[tuple[Integers, Integers, Integers]] = []
        self._numbered, self._comparisons = 1, 0

    def start(self) -> _Layer:
        machine = self._search.machine
        vectors = np.zeros((1, len(machine.constraints)), np.int32)
        return _Layer(np.zeros(1, np.int64), np.array([machine.arcs.start]), vectors)

    def read(self, layer: _Layer, label: int) -> _Layer:
        return self._extend(layer, label, layer.take(np.zeros(0, np.bool_)))

    def insert(self, layer: _Layer) -> _Layer:
        """Add insertions until they give nothing new that can win."""
        fresh = layer
        while len(fresh.node) and len(self._search.reading(0)[0]):
            numbered = self._numbered
            layer = self._extend(fresh, 0, layer)
            fresh = layer.take(layer.node >= numbered)
        return layer

    def _extend(self, layer: _Layer, label: int, rivals: _Layer) -> _Layer:
        """Follow a label from a layer, and return what survives of the results and the rivals."""
        indices, arcs = self._search.reading(label)
        sizes = arcs.degrees[layer.state]
        count = int(sizes.sum())
        _check(count, limits.CANDIDATES_AT_ONCE, "partial candidates at once")
        _check(self._numbered + count, limits.PARTIAL_CANDIDATES, "partial candidates")
        taken = arcs.leaving(layer.state)
        vectors = np.repeat(layer.vectors, sizes, axis=0) + arcs.violations.take(taken, axis=0)
        grown = _Layer(
            np.arange(self._numbered, self._numbered + count), arcs.target[taken], vectors
        )
        self._numbered += count
        is_challenged = np.isin(rivals.state, grown.state, kind="table")
        safe, rivals = rivals.take(~is_challenged), rivals.take(is_challenged)
        pool = rivals.joined(grown)
        self._comparisons += int(np.square(np.bincount(pool.state)).sum())
        _check(self._comparisons, limits.CONTENDER_COMPARISONS, "comparisons")
        first = survivors(pool.state, pool.vectors, self._search.harmonic)
        reached = first[len(rivals.node) :]
        kept = np.flatnonzero(reached != BOUNDED)
        before = np.repeat(layer.node, sizes)[kept]
        self._edges.append((pool.node[reached[kept]], before, indices[taken[kept]]))
        return safe.joined(pool.take(first == np.arange(len(first))))

    def entering(self) -> Callable[[int], Iterator[tuple[int, int]]]:
        """Return the function that gives a node's predecessors, each with its arc."""
        after, before, arcs = map(np.concatenate, zip(*self._edges, strict=True))
        order = np.argsort(after, kind="stable")
        after = after[order]

        def edges_into(node: int) -> Iterator[tuple[int, int]]:
            for edge in order[after.searchsorted(node) : after.searchsorted(node + 1)].tolist():
                arc = arcs.item(edge)
                for equal in (arc, *self._search.equals.get(arc, ())):
                    yield before.item(edge), equal

        return edges_into
