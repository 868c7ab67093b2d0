"""Determinization that can be stopped, which OpenFst's cannot.

A new state is a set of old states, each with the output that it still owes (Mohri 1997). The
construction ends exactly when the machine is a subsequential function.
"""

from dataclasses import replace

import numpy as np

from fstlearn.base.arrays import Indices, Integers, distinct
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import BATCH_STEPS, Resumable
from fstlearn.machines.decide.realtime import END, RealTime, real_time
from fstlearn.machines.graphs import shortest_input
from fstlearn.machines.onward import common_prefix
from fstlearn.machines.pool import Pool
from fstlearn.machines.subsets import Arrivals, Subsets
from fstlearn.segments.packed import Labels


class Determinization(Subsets):
    """The part of a deterministic machine that has been built. Its start is state 0."""

    member_type = np.dtype(np.int64)
    steps_per_arc = 1

    def __init__(self, machine: RealTime) -> None:
        super().__init__(machine.arcs, [machine.arcs.start])
        self._strings = Pool(machine.strings)

    def next_endings(self) -> Resumable[list[tuple[int, Labels | None]]]:
        """Give the next few states their arcs, and return those of them where an input can end.

        Each comes with its final output, or with None if it has several.
        """
        source, label, output, target = yield from self.grow()
        strings, sets, one = self._strings.items, self.states.items, self.member_type.itemsize
        return [
            (state, strings[tail] if len(sets[end]) == one else None)
            for state, tail, end in np.c_[source, output, target][label == END].tolist()
        ]

    def machine(self) -> RealTime:
        """Return the arcs built so far."""
        arcs, end = self.arcs(), len(self.states)
        target = np.where(arcs.ilabel == END, end, arcs.target)
        return RealTime.build(
            arcs.source, arcs.ilabel, arcs.olabel, target, start=0, end=end, strings=self._strings
        )

    def _follow(
        self, new_arc: Indices, taken: Indices, members: Integers, counts: Indices
    ) -> Resumable[Arrivals]:
        arcs = self._arcs
        owed = np.repeat(members // arcs.num_states, counts)
        output, owed, cost = self._settle(new_arc, owed, arcs.olabel[taken])
        yield cost
        return Arrivals(output, new_arc, owed * arcs.num_states + arcs.target[taken])

    def _settle(
        self, new_arc: Integers, owed: Integers, written: Integers
    ) -> tuple[Integers, Integers, int]:
        """Return what each new arc can safely write, what each member then owes, and the cost."""
        pool, strings = self._strings, self._strings.items
        whole, joining = pool.combine(lambda a, b: strings[a] + strings[b], owed, written)
        used, position = distinct(whole)
        texts = [strings[index] for index in used.tolist()]
        order = np.array(sorted(range(len(used)), key=texts.__getitem__), dtype=np.int64)
        rank, used = np.argsort(order)[position], used[order]
        # The prefix that many strings share is the one shared by the first and last in order.
        count = int(new_arc.max(initial=-1)) + 1
        least, most = np.full(count, len(used)), np.zeros(count, dtype=np.int64)
        np.minimum.at(least, new_arc, rank)
        np.maximum.at(most, new_arc, rank)
        output, rest = used[least], np.zeros_like(whole)
        is_mixed = least != most
        output[is_mixed], comparing = pool.combine(
            lambda a, b: common_prefix(strings[a], strings[b]),
            output[is_mixed],
            used[most[is_mixed]],
        )
        owes = np.flatnonzero(is_mixed[new_arc])
        rest[owes], cutting = pool.combine(
            lambda a, b: strings[a][len(strings[b]) :], whole[owes], output[new_arc[owes]]
        )
        return output, rest, 2 * (joining + comparing + cutting) + sum(map(len, texts))


def determinize(machine: RealTime) -> Resumable[RealTime | Labels]:
    """Return a deterministic machine for a function, or else a shortest input with two outputs."""
    if machine.arcs.is_deterministic:
        return machine
    subsets = Determinization(machine)
    while not subsets.is_complete:
        for state, tail in (yield from subsets.next_endings()):
            if tail is None:
                return shortest_input(subsets.arcs(), state)
    return subsets.machine()


def real_time_of_merged(arcs: Arcs) -> Resumable[RealTime]:
    """Return the real-time form after merging paths that begin alike, on both sides.

    Without this, the closure of a union of n words has n * n arcs in real time.
    """
    yield BATCH_STEPS + 4 * arcs.num_arcs
    pairs, pair = distinct(arcs.ilabel.astype(np.int64) << 32 | arcs.olabel)
    none = np.zeros_like(arcs.olabel)
    acceptor = yield from real_time(replace(arcs, ilabel=(pair + 1).astype(np.int32), olabel=none))
    subsets = Determinization(acceptor)
    while not subsets.is_complete:
        yield from subsets.grow()
    merged = subsets.machine().to_subsequential().arcs
    ilabel, olabel = (
        side.astype(np.int32) for side in np.divmod(pairs[merged.ilabel - 1], 1 << 32)
    )
    return (yield from real_time(replace(merged, ilabel=ilabel, olabel=olabel)))
