"""The subset construction (Rabin and Scott 1959), in a form that can be stopped.

OpenFst's cannot be, and does not say which states a set holds. This one works on many sets at a
time, in arrays, shortest inputs first. On a reversed machine it finds the sets of co-accessible
states, which are the right automaton of a bimachine.
"""

from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fstlearn.base.arrays import Flags, Indices, Integers, distinct, run_starts
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import BATCH_ARCS, BATCH_STEPS, Resumable
from fstlearn.machines.explorer import Explorer
from fstlearn.segments.packed import PackedWords, offsets_of

_STEPS_PER_NEW_ARC = 3
# A key has the number of a set, and in these bits one of its members.
_MEMBER = 0xFFFFFFFF


class Arrivals(NamedTuple):
    """What each new arc writes, and pairs of a new arc and a member of the set that it enters."""

    output: Integers
    new_arc: Indices
    member: Integers


class Growth(NamedTuple):
    """Arcs between sets that have just been found."""

    source: Indices
    label: Indices
    output: Integers
    target: Indices


class Subsets(Explorer[bytes]):
    """The sets of states that inputs lead to from a first set, as sorted arrays of members.

    Label 0 is a label like any other. Sets with fewer than `least_size` members are left out. In a
    subclass, a member may add a multiple of the number of states to its state.
    """

    member_type: ClassVar[np.dtype[np.signedinteger]] = np.dtype(np.int32)
    steps_per_arc: ClassVar[float] = 0.5

    def __init__(self, arcs: Arcs, first: ArrayLike, least_size: int = 1) -> None:
        super().__init__(np.unique(np.asarray(first, self.member_type)).tobytes())
        self._arcs, self._least_size = arcs, least_size
        self._labels, self._label_rank = distinct(arcs.ilabel)
        self._room = self.member_type.itemsize * arcs.states_within(BATCH_ARCS)

    def members(self, begin: int = 0, end: int | None = None) -> PackedWords:
        """Return the members of a range of sets."""
        sets = self.states.items[begin:end]
        sizes = np.fromiter(map(len, sets), np.int64, len(sets)) // self.member_type.itemsize
        return PackedWords(np.frombuffer(b"".join(sets), self.member_type), offsets_of(sizes))

    def grow(self) -> Resumable[Growth]:
        """Give the next few sets their arcs."""
        first, arcs, width = self.num_done, self._arcs, max(1, len(self._labels))
        self.next_batch(self._room, len)
        batch = self.members(first, self.num_done)
        states = batch.labels % arcs.num_states
        counts = arcs.degrees[states]
        yield BATCH_STEPS + int(self.steps_per_arc * counts.sum())
        taken = arcs.leaving(states)
        keys, new_arc = distinct(np.repeat(batch.owners * width, counts) + self._label_rank[taken])
        output, new_arc, member = yield from self._follow(new_arc, taken, batch.labels, counts)
        kept, sets = self._grouped(new_arc, member)
        yield _STEPS_PER_NEW_ARC * len(kept)
        origin, rank = np.divmod(keys[kept], width)
        growth = Growth(first + origin, self._labels[rank], output[kept], self.number(sets))
        self.add(origin, *growth[1:])
        return growth

    def _follow(
        self, new_arc: Indices, taken: Indices, members: Integers, counts: Indices
    ) -> Resumable[Arrivals]:
        """Each old arc that is taken is part of a new one. `counts` of them leave each member."""
        yield from ()
        return Arrivals(np.zeros_like(new_arc), new_arc, self._arcs.target[taken])

    def _grouped(self, new_arc: Indices, member: Integers) -> tuple[Indices, list[bytes]]:
        """Return the new arcs that enter a set of the least size or more, and those sets."""
        values, rank = distinct(member)
        keys = _sorted_set(new_arc << 32 | rank)
        data = values.astype(self.member_type)[keys & _MEMBER].tobytes()
        bounds = np.append(np.flatnonzero(run_starts(keys >> 32)), len(keys))
        kept = np.flatnonzero(np.diff(bounds) >= self._least_size)
        begins, ends = ((self.member_type.itemsize * bounds[i]).tolist() for i in (kept, kept + 1))
        return keys[bounds[kept]] >> 32, [data[b:e] for b, e in zip(begins, ends, strict=True)]


class ClosedSubsets(Subsets):
    """Subsets of a machine in which label 0 is epsilon. A set holds all that epsilons lead to.

    If only some states are `important`, the others are passed through and then left out.
    """

    def __init__(self, arcs: Arcs, first: int, important: Flags | None = None) -> None:
        self._silent = arcs.select(arcs.ilabel == 0)
        self._important = np.ones(arcs.num_states, np.bool_) if important is None else important
        super().__init__(arcs.select(arcs.ilabel != 0), self._closed(np.array([first])))

    def _follow(
        self, new_arc: Indices, taken: Indices, members: Integers, counts: Indices
    ) -> Resumable[Arrivals]:
        keys = self._closed(new_arc << 32 | self._arcs.target[taken])
        yield len(keys)
        return Arrivals(np.zeros_like(new_arc), keys >> 32, keys & _MEMBER)

    def _closed(self, keys: Indices) -> Indices:
        """Add the keys of the states that epsilons lead to."""
        silent, fresh = self._silent, (keys := _sorted_set(keys))
        while len(taken := silent.leaving(states := fresh & _MEMBER)):
            reached = (fresh - states).repeat(silent.degrees[states]) + silent.target[taken]
            is_known = keys.take(keys.searchsorted(reached), mode="clip") == reached
            fresh = _sorted_set(reached[~is_known])
            keys = np.sort(np.concatenate([keys, fresh]), kind="stable")
        return keys.compress(self._important[keys & _MEMBER])


def _sorted_set(keys: Indices) -> Indices:
    keys = np.sort(keys)
    return keys[run_starts(keys)]
