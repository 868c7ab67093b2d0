"""Applying any function by deterministic passes over a word.

One pass serves a subsequential function. Any other takes two (Elgot and Mezei 1965): from the
right, to mark each label with the states that could read the rest of the word, and from the left,
to follow a path through the marked states.
"""

from typing import NamedTuple

import numpy as np
import pynini
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.arrays import run_starts
from fstlearn.base.errors import BudgetError
from fstlearn.machines.decide.budget import BATCH_STEPS, Search, finish
from fstlearn.machines.decide.classification import Readings
from fstlearn.machines.decide.realtime import END, RealTime, useful_arcs
from fstlearn.machines.pool import Pool
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels, PackedWords, offsets_of, ranges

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
        machine = Readings(useful_arcs(fst), limits.DECISION_STEPS).forwards.real_time
        return finish(limits.DECISION_STEPS, "Finding two passes", _two_passes, machine)
    except BudgetError:
        return None


def _two_passes(machine: RealTime) -> Search[Passes]:
    """Determinize from the right. A mark is the number of the arc that writes it."""
    arcs = machine.arcs
    by_target = np.argsort(arcs.target, kind="stable")
    counts = np.bincount(arcs.target, minlength=arcs.num_states)
    entering, is_end = offsets_of(counts), arcs.ilabel == END
    sets = Pool([arcs.source[is_end].tobytes()])
    marking: list[tuple[int, int, Labels, int]] = []
    chosen, marks = [], []
    for source, key in enumerate(sets.items):
        states = np.frombuffer(key, dtype=np.int32)
        yield BATCH_STEPS + _STEPS_PER_ARC * int(counts[states].sum())
        into = by_target[ranges(entering[states], counts[states])]
        # All paths agree, so each state keeps one arc for each label.
        keys = arcs.ilabel[into].astype(np.int64) << 32 | arcs.source[into]
        into = into[np.unique(keys, return_index=True)[1]]
        is_first = run_starts(arcs.ilabel[into])
        chosen.append(into)
        marks.append(len(marking) + np.cumsum(is_first))
        for group in np.split(into, np.flatnonzero(is_first))[1:]:
            target = sets.add(arcs.source[group].tobytes())
            marking.append((source, int(arcs.ilabel[group[0]]), (len(marking) + 1,), target))

    taken, final = np.concatenate(chosen), np.full(arcs.num_states, -1)
    final[arcs.source[is_end]] = arcs.olabel[is_end]
    writer = Subsequential.from_arrays(
        source=arcs.source[taken],
        label=np.concatenate(marks),
        output=arcs.olabel[taken],
        target=arcs.target[taken],
        final=final,
        strings=machine.strings,
        start=arcs.start,
    )
    marker = Subsequential.from_transitions(marking, dict.fromkeys(range(len(sets)), ()))
    return Passes(((marker, True), (writer, False)))
