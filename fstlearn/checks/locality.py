"""Strict locality: how many of the last symbols read, or written, it takes to know the state.

The states of the canonical machine are the function's distinct sets of tails, and what it has
written is the prefix function f^p. So a function is k-ISL or k-OSL (Chandlee 2014; Chandlee, Eyraud
and Heinz 2014, 2015) exactly when no k - 1 symbols can lead to two states. Starting from every
state at once, we follow the sets that a word leads to until they hold one state or repeat.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import pynini

from fstlearn.base.arrays import run_starts
from fstlearn.checks.loops import short_loops
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.decide.budget import (
    BATCH_ARCS,
    BATCH_STEPS,
    LOOP_STEPS,
    Search,
    Task,
    finish,
    race,
)
from fstlearn.machines.graphs import reaching, shortest_path, strong_components
from fstlearn.machines.pool import Pool
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels

_JOB = "Testing locality"
_NODE_BYTES = 4
_LEAD_OVER_LOOPS = 2


class Confusion(NamedTuple):
    """Two inputs that lead to different states, though they or their outputs end in `shared`."""

    first: Labels
    second: Labels
    shared: Labels


class Window(NamedTuple):
    """The least k, if any, and what can lead to two states: `loop` any number of times, `rest`."""

    k: int | None
    loop: Labels
    rest: Labels


class Tape:
    """One side of a canonical machine as an automaton, whose output labels are what was read.

    Its first nodes are the machine's states. The others lie within long outputs.
    """

    def __init__(self, machine: Subsequential, on_output: bool, budget: int) -> None:
        self._machine, self._budget = machine, budget
        self.states = machine.num_states
        self.arcs = replace(machine.arcs, olabel=machine.arcs.ilabel)
        self.same_output: Confusion | None = None
        if on_output and self.states > 1:
            endless = replace(machine.arcs, final=np.full(self.states, np.inf))
            spelt = Subsequential(endless, machine.strings, machine.initial).to_fst()
            arcs = Arcs.from_fst(pynini.invert(spelt).arcsort())
            self.arcs = arcs.select(arcs.ilabel > 0)
            self.same_output = self._silent_move(arcs) or finish(budget, _JOB, self._same_output)

    def window(self) -> Window:
        """Find the least k, given that no two states are reached by the same whole output."""
        if self.states <= 1:
            return Window(1, (), ())
        complete, short_cut = Task(self._longest_confusion), Task(self._shared_loop)
        race(self._budget, _JOB, complete, short_cut, lead=_LEAD_OVER_LOOPS)
        return complete.answer if complete.is_done else short_cut.answer

    def confusion(self, shared: Labels, from_start: bool = False) -> Confusion:
        """Return inputs that reach two states, by two paths that end in the same labels."""
        arcs, steps = self.arcs, []
        nodes = np.array([arcs.start]) if from_start else np.arange(arcs.num_states)
        for label in shared:
            taken = arcs.leaving(nodes)
            steps.append(taken[arcs.ilabel[taken] == label])
            nodes = np.unique(arcs.target[steps[-1]])

        def input_to(node: int) -> Labels:
            path = []
            for taken in reversed(steps):
                path.append(int(taken[arcs.target[taken] == node][0]))
                node = int(arcs.source[path[-1]])
            read = arcs.olabel[[*arcs.path_to(node), *reversed(path)]]
            return tuple(read[read > 0].tolist())

        return Confusion(input_to(nodes[0]), input_to(nodes[1]), shared)

    def _silent_move(self, arcs: Arcs) -> Confusion | None:
        """Find an arc that changes the state and writes nothing."""
        silent = np.flatnonzero((arcs.ilabel == 0) & (arcs.source != arcs.target))
        if not len(silent):
            return None
        word = self._machine.arcs.input_to(int(arcs.source[silent[0]]))
        written, _ = self._machine.run(word) or ((), 0)
        return Confusion(word, (*word, int(arcs.olabel[silent[0]])), written)

    def _same_output(self) -> Search[Confusion | None]:
        sets = _NodeSets(self.arcs, np.array([self.arcs.start]), least_size=1)
        while not sets.is_complete:
            known = len(sets)
            yield from sets.grow()
            for number in range(known, len(sets)):
                if sets.has_two_below(number, self.states):
                    word = shortest_path(0, sets.moves, number.__eq__)[0]
                    return self.confusion(tuple(word), from_start=True)
        return None

    def _shared_loop(self) -> Search[Window]:
        for cost, word, looping in short_loops(self.arcs, self.states):
            if len(looping) > 1:
                return Window(None, word, ())
            yield cost
        while True:
            yield self._budget  # Finding none proves nothing, so the other search must finish.

    def _longest_confusion(self) -> Search[Window]:
        # One node cannot lead to two states, or one whole output would.
        sets = _NodeSets(self.arcs, np.arange(self.arcs.num_states), least_size=2)
        while not sets.is_complete:
            yield from sets.grow()
        confused = {n for n in range(len(sets)) if sets.has_two_below(n, self.states)}
        component = strong_components(sets.successors)
        matters = reaching(sets.successors, component, confused)
        for number in filter(matters.__getitem__, range(len(sets))):
            for label, target in sets.moves(number):
                if component[target] == component[number]:
                    loop = (label, *shortest_path(target, sets.moves, number.__eq__)[0])
                    rest = shortest_path(number, sets.moves, confused.__contains__)[0]
                    return Window(None, loop, tuple(rest))
        word = _longest_path(sets, sorted(range(len(sets)), key=component.__getitem__), matters)
        return Window(len(word) + 2, (), word)


class _NodeSets:
    """The sets of nodes that words lead to from a first set, but for those that are too small."""

    def __init__(self, arcs: Arcs, first: np.ndarray, least_size: int) -> None:
        self._arcs, self._least_size = arcs, least_size
        self._sets = Pool([first.astype(np.int32).tobytes()])
        self._degrees = np.diff(arcs.offsets)
        self._batch_bytes = _NODE_BYTES * BATCH_ARCS // max(1, int(self._degrees.max()))
        self._width = int(arcs.ilabel.max(initial=0)) + 1
        self.successors: list[list[int]] = []
        self._labels: list[list[int]] = []

    def __len__(self) -> int:
        return len(self._sets)

    @property
    def is_complete(self) -> bool:
        return len(self.successors) == len(self._sets)

    def moves(self, number: int) -> Iterator[tuple[int, int]]:
        if number < len(self.successors):
            yield from zip(self._labels[number], self.successors[number], strict=True)

    def has_two_below(self, number: int, bound: int) -> bool:
        nodes = memoryview(self._sets.items[number]).cast("i")
        return len(nodes) > 1 and nodes[1] < bound

    def grow(self) -> Search[None]:
        """Find the moves of the next few sets."""
        batch: list[bytes] = []
        arcs, size = self._arcs, 0
        while size <= self._batch_bytes and len(self.successors) + len(batch) < len(self):
            batch.append(self._sets.items[len(self.successors) + len(batch)])
            size += len(batch[-1])
        nodes = np.frombuffer(b"".join(batch), dtype=np.int32)
        counts = self._degrees[nodes]
        yield BATCH_STEPS + int(counts.sum()) // 2
        owner = np.repeat(np.arange(len(batch)), [len(key) // _NODE_BYTES for key in batch])
        taken = arcs.leaving(nodes)
        move = np.repeat(owner * self._width, counts) + arcs.ilabel[taken]
        keys = np.sort(move << 32 | arcs.target[taken])
        keys = keys[run_starts(keys)]
        bounds = np.append(np.flatnonzero(run_starts(keys >> 32)), len(keys))
        kept = np.flatnonzero(np.diff(bounds) >= self._least_size)
        yield LOOP_STEPS * (len(kept) // 2 + 2 * len(batch))
        data = keys.astype(np.int32).tobytes()
        spans = zip(*((_NODE_BYTES * bounds[i]).tolist() for i in (kept, kept + 1)), strict=True)
        targets = [self._sets.add(data[begin:end]) for begin, end in spans]
        owner, label = np.divmod(keys[bounds[kept]] >> 32, self._width)
        labels = label.tolist()
        for begin, end in pairwise(owner.searchsorted(np.arange(len(batch) + 1)).tolist()):
            self.successors.append(targets[begin:end])
            self._labels.append(labels[begin:end])


def _longest_path(sets: _NodeSets, backwards: list[int], matters: list[bool]) -> Labels:
    """Return the longest word that stays among the sets that matter, which have no cycle."""
    best: dict[int, tuple[int, int, int]] = {}
    for number in filter(matters.__getitem__, backwards):
        onward = ((best[t][0] + 1, label, t) for label, t in sets.moves(number) if matters[t])
        best[number] = max(onward, default=(0, 0, 0))
    word, (length, label, number) = [], best[0]
    while length:
        word.append(label)
        length, label, number = best[number]
    return tuple(word)
