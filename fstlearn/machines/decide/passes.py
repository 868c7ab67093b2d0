"""Applying any function by deterministic passes over a word.

One pass serves a subsequential function. Any other takes two (Elgot and Mezei 1965): from the
right, to mark each label with the states that are co-accessible on the rest of the word, and from
the left, to follow a path through the marked states.
"""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pynini
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.arrays import Indices, Integers, first_of_each
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import LOOP_STEPS, Resumable, finish
from fstlearn.machines.decide.classification import BothWays
from fstlearn.machines.decide.realtime import END, RealTime, useful_arcs
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.subsets import Arrivals, Subsets
from fstlearn.segments.packed import Labels, PackedWords

# Each arc that is visited is also kept, so this bounds the memory.
_STEPS_PER_ARC = 5


class Passes(NamedTuple):
    """Machines to apply in turn, each with whether it runs from right to left."""

    steps: tuple[tuple[Subsequential, bool], ...]

    def apply(self, labels: Labels) -> Labels | None:
        """Return the output for one input, or None where the function is undefined."""
        for machine, right_to_left in self.steps:
            step = -1 if right_to_left else 1
            if (output := machine.apply(labels[::step])) is None:
                return None
            labels = output[::step]
        return labels

    def apply_all(self, words: PackedWords) -> tuple[PackedWords, NDArray[np.bool_]]:
        """Return the output for each word, and whether it has one."""
        all_defined = np.ones(len(words), dtype=np.bool_)
        for machine, right_to_left in self.steps:
            words, defined = machine.apply_all(words.reversed() if right_to_left else words)
            words = words.reversed() if right_to_left else words
            all_defined &= defined
        return words, all_defined


def find_two_passes(fst: pynini.Fst) -> Passes | None:
    """Return the passes of a functional machine, or None if they would be too large."""
    try:
        machine = BothWays(useful_arcs(fst), limits.DECISION_STEPS).forwards.real_time
        return finish(limits.DECISION_STEPS, "Finding two passes", _two_passes, machine)
    except BudgetError:
        return None


class _MarkingSubsets(Subsets):
    """The right automaton of a bimachine. Each arc writes its own number, from 1, as a mark."""

    steps_per_arc = _STEPS_PER_ARC

    def __init__(self, backwards: Arcs, first: Integers) -> None:
        super().__init__(backwards, first)
        # The arcs of the machine that each mark allows.
        self.marks: list[Indices] = []
        self.allowed: list[Indices] = []

    def _follow(
        self, new_arc: Indices, taken: Indices, members: Integers, counts: Indices
    ) -> Resumable[Arrivals]:
        yield LOOP_STEPS * int(new_arc.max(initial=0))
        # All paths agree, so each state keeps one arc for each mark.
        chosen = first_of_each(new_arc * self._arcs.num_states + self._arcs.target[taken])
        marks = self.num_arcs + 1 + np.arange(len(new_arc))
        self.marks.append(marks[new_arc[chosen]])
        self.allowed.append(taken[chosen])
        return Arrivals(marks, new_arc[chosen], self._arcs.target[taken[chosen]])


def _two_passes(machine: RealTime) -> Resumable[Passes]:
    arcs, backwards = machine.arcs, machine.arcs.reversed()
    is_end = arcs.ilabel == END
    right = _MarkingSubsets(backwards, arcs.source[is_end])
    while not right.is_complete:
        yield from right.grow()
    marker = Subsequential(
        replace(right.arcs(), final=np.zeros(len(right.states))),
        ((), *((mark,) for mark in range(1, right.num_arcs + 1))),
    )
    allowed, final = np.concatenate(right.allowed), np.full(arcs.num_states, -1)
    final[arcs.source[is_end]] = arcs.olabel[is_end]
    writer = Subsequential.from_arrays(
        source=backwards.target[allowed],
        label=np.concatenate(right.marks),
        output=backwards.olabel[allowed],
        target=backwards.source[allowed],
        final=final,
        strings=machine.strings,
        start=arcs.start,
    )
    return Passes(((marker, True), (writer, False)))
