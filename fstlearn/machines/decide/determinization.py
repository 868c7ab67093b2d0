"""Determinization that can be stopped, which OpenFst's cannot.

A new state is a set of old states, each with the output that it still owes (Mohri 1997). The
construction ends exactly when the machine is a subsequential function. It works on many sets at a
time, in arrays, shortest inputs first.
"""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fstlearn.base.arrays import Integers, distinct, run_starts
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.decide.budget import BATCH_ARCS, BATCH_STEPS, Search
from fstlearn.machines.decide.realtime import END, RealTime, real_time
from fstlearn.machines.onward import common_prefix
from fstlearn.machines.pool import Pool
from fstlearn.segments.packed import Labels

# A member of a set is one number: its state, then this many bits for the string that it owes.
_STRING_BITS = 32
_MEMBER_BYTES = 8
_STEPS_PER_NEW_ARC = 3


class Subsets:
    """The part of a deterministic machine that has been built. Its start is state 0."""

    def __init__(self, machine: RealTime) -> None:
        self._machine = machine
        self._labels, self._label_rank = distinct(machine.arcs.ilabel.astype(np.int64))
        self._sets = Pool([np.int64(machine.arcs.start << _STRING_BITS).tobytes()])
        self._batch_bytes = _MEMBER_BYTES * BATCH_ARCS // max(1, int(machine.degrees.max()))
        self._strings = Pool(machine.strings)
        self._columns: list[tuple[Integers, Integers, Integers, Integers]] = []
        self.num_done, self._level_end = 0, 1
        # The length of the shortest inputs to the states that get their arcs next.
        self.next_length = 0

    @property
    def is_complete(self) -> bool:
        """Whether every state has its arcs."""
        return self.num_done == len(self._sets)

    def grow(self) -> Search[list[tuple[int, Labels | None]]]:
        """Give the next few states their arcs, and return those of them where an input can end.

        Each comes with its final output, or with None if it has several.
        """
        first, batch = self.num_done, self._next_batch()
        members = np.frombuffer(b"".join(batch), dtype=np.int64)
        states, owed = members >> _STRING_BITS, members & (1 << _STRING_BITS) - 1
        counts = self._machine.degrees[states]
        yield BATCH_STEPS + int(counts.sum())
        arcs, taken = self._machine.arcs, self._machine.arcs.leaving(states)
        owner = np.repeat(np.arange(len(batch)), [len(key) // _MEMBER_BYTES for key in batch])
        keys, new_arc = distinct(
            np.repeat(owner * len(self._labels), counts) + self._label_rank[taken]
        )
        output, owed, cost = self._settle(new_arc, np.repeat(owed, counts), arcs.olabel[taken])
        yield cost + _STEPS_PER_NEW_ARC * len(keys)
        sets = _group(new_arc, arcs.target[taken].astype(np.int64), owed)
        source, rank = np.divmod(keys, max(1, len(self._labels)))
        target = np.fromiter(map(self._sets.add, sets), np.int64, len(sets))
        self._columns.append((first + source, self._labels[rank], output, target))
        if self.num_done == self._level_end:
            self._level_end, self.next_length = len(self._sets), self.next_length + 1
        ends = np.flatnonzero(self._labels[rank] == END)
        return [
            (first + state, self._strings.items[tail] if len(sets[arc]) == _MEMBER_BYTES else None)
            for arc, state, tail in np.c_[ends, source[ends], output[ends]].tolist()
        ]

    def machine(self) -> RealTime:
        """Return the arcs built so far."""
        source, label, output, target = map(np.concatenate, zip(*self._columns, strict=True))
        end = len(self._sets)
        target = np.where(label == END, end, target)
        return RealTime.build(
            source, label, output, target, start=0, end=end, strings=self._strings
        )

    def word_to(self, state: int) -> Labels:
        """Return a shortest input that reaches a state."""
        return self.machine().arcs.input_to(state)

    def _next_batch(self) -> list[bytes]:
        first, size = self.num_done, 0
        while size <= self._batch_bytes and self.num_done < self._level_end:
            size += len(self._sets.items[self.num_done])
            self.num_done += 1
        return self._sets.items[first : self.num_done]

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


def _group(new_arc: Integers, states: Integers, owed: Integers) -> list[bytes]:
    """Return the members that each new arc leads to, in order and without repeats."""
    width = int(owed.max(initial=0)) + 1
    values, member = distinct(states * np.int64(width) + owed)
    members = values // width << _STRING_BITS | values % width
    keys = np.sort(new_arc * len(members) + member)
    new_arc, member = np.divmod(keys[run_starts(keys)], max(1, len(members)))
    data = members[member].tobytes()
    starts = np.flatnonzero(run_starts(new_arc)) * _MEMBER_BYTES
    return [data[begin:end] for begin, end in pairwise([*starts.tolist(), len(data)])]


def determinize(machine: RealTime) -> Search[RealTime | Labels]:
    """Return a deterministic machine for a function, or else a shortest input with two outputs."""
    if machine.is_deterministic:
        return machine
    subsets = Subsets(machine)
    while not subsets.is_complete:
        for state, tail in (yield from subsets.grow()):
            if tail is None:
                return subsets.word_to(state)
    return subsets.machine()


def real_time_of_merged(arcs: Arcs) -> Search[RealTime]:
    """Return the real-time form after merging paths that begin alike, on both sides.

    Without this, the closure of a union of n words has n * n arcs in real time.
    """
    yield BATCH_STEPS + 4 * arcs.num_arcs
    pairs, pair = distinct(arcs.ilabel.astype(np.int64) << 32 | arcs.olabel)
    none = np.zeros_like(arcs.olabel)
    acceptor = yield from real_time(replace(arcs, ilabel=(pair + 1).astype(np.int32), olabel=none))
    subsets = Subsets(acceptor)
    while not subsets.is_complete:
        yield from subsets.grow()
    merged = subsets.machine().to_subsequential().arcs
    ilabel, olabel = (
        side.astype(np.int32) for side in np.divmod(pairs[merged.ilabel - 1], 1 << 32)
    )
    return (yield from real_time(replace(merged, ilabel=ilabel, olabel=olabel)))
