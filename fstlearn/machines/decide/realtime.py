"""Real-time form: every arc reads one label and writes a string, and a last arc reads END.

The decision procedures all start from it. An input may have infinitely many outputs, so of the
strings written between two states without reading, only two are kept. That leaves a function as it
is, and leaves several outputs to just those inputs that had several. Weights are dropped.
"""

from dataclasses import dataclass

import numpy as np
import pynini
from numpy.typing import ArrayLike

from fstlearn.base.arrays import Integers, distinct
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import LOOP_STEPS, Resumable
from fstlearn.machines.pool import Pool
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels

END = 0

# For a state: (output, target) of each arc that leaves it without reading.
_Silent = dict[int, list[tuple[Labels, int]]]


@dataclass(frozen=True, eq=False)
class RealTime:
    """A machine whose output labels index `strings`, of which the first is empty.

    Its one final state is the last, and the arcs that read END lead there. Every state but the
    start can reach it.
    """

    arcs: Arcs
    strings: tuple[Labels, ...]

    @classmethod
    def from_subsequential(cls, machine: Subsequential) -> "RealTime":
        """Return the real-time form of a trim subsequential machine, with a new start state."""
        arcs, start, end = machine.arcs, machine.num_states, machine.num_states + 1
        finals = np.flatnonzero(arcs.is_final)
        pool = Pool[Labels]([()])
        number = np.array([pool.add(string) for string in machine.strings], dtype=np.int64)
        columns = (
            np.append(arcs.source, finals),
            np.append(arcs.ilabel, np.full(len(finals), END)),
            number[np.append(arcs.olabel, arcs.final[finals].astype(np.int64))],
            np.append(arcs.target, np.full(len(finals), end)),
        )
        source, label, output, target = (column[columns[0] == arcs.start] for column in columns)
        opening = [pool.add(machine.initial + pool.items[index]) for index in output.tolist()]
        first = np.full(len(source), start), label, np.array(opening, dtype=np.int64), target
        source, label, output, target = map(np.append, columns, first)
        return cls.build(source, label, output, target, start=start, end=end, strings=pool)

    @classmethod
    def build(cls, *columns: ArrayLike, start: int, end: int, strings: Pool[Labels]) -> "RealTime":
        """Make a machine from the source, label, output and target of its arcs."""
        source, label, output, target = columns
        final = np.arange(end + 1) == end
        arcs = Arcs.build(
            source=source, ilabel=label, olabel=output, target=target, final=final, start=start
        )
        return cls(arcs, tuple(strings.items))

    @property
    def end(self) -> int:
        """The final state."""
        return self.arcs.num_states - 1

    def to_subsequential(self) -> Subsequential:
        """Return a deterministic machine with final outputs in place of its END arcs."""
        arcs = self.arcs
        reads = arcs.ilabel != END
        final = np.full(arcs.num_states, -1)
        final[arcs.source[~reads]] = arcs.olabel[~reads]
        return Subsequential.from_arrays(
            source=arcs.source[reads],
            label=arcs.ilabel[reads],
            output=arcs.olabel[reads],
            target=arcs.target[reads],
            final=final,
            strings=self.strings,
            start=arcs.start,
        )


def useful_arcs(fst: pynini.Fst) -> Arcs:
    """Return the arcs and states that lie on an accepting path of finite weight."""
    arcs = Arcs.from_fst(fst.copy().connect())
    if (arcs.weight < np.inf).all():
        return arcs
    return Arcs.from_fst(arcs.select(arcs.weight < np.inf).to_fst(fst.arc_type()).connect())


def real_time(arcs: Arcs) -> Resumable[RealTime]:
    """Return the real-time form of a trim machine. A deterministic one stays deterministic."""
    end, start = max(arcs.num_states, 1), max(arcs.start, 0)
    reading, finals = np.flatnonzero(arcs.ilabel), np.flatnonzero(arcs.is_final)
    labels, output = distinct(np.append(0, arcs.olabel[reading]).astype(np.int64))
    pool = Pool[Labels]((label,) if label else () for label in labels.tolist())
    nothing = np.zeros(len(finals), dtype=np.int64)
    source, label = (
        np.append(arcs.source[reading], finals),
        np.append(arcs.ilabel[reading], nothing),
    )
    output = np.append(output[1:], nothing)
    target: Integers = np.append(arcs.target[reading], nothing + end)
    if len(reading) == arcs.num_arcs:
        return RealTime.build(source, label, output, target, start=start, end=end, strings=pool)

    def join(first: int, second: int) -> Labels:
        return pool.items[first] + pool.items[second]

    silent = _silent_arcs(arcs)
    written, onward = yield from _follow_chains(
        silent, np.bincount(source, minlength=end + 1), pool
    )
    output = pool.combine(join, output, written[target])[0]
    direct = RealTime.build(
        source, label, output, onward[target], start=start, end=end, strings=pool
    )
    entered = distinct(np.append(direct.arcs.target, start).astype(np.int64))[0]
    origin, before, via = yield from _closures(silent, entered, pool)
    counts = direct.arcs.degrees[via]
    yield int(counts.sum())
    taken = direct.arcs.leaving(via)
    output = pool.combine(join, np.repeat(before, counts), direct.arcs.olabel[taken])[0]
    columns = (
        np.repeat(origin, counts),
        direct.arcs.ilabel[taken],
        output,
        direct.arcs.target[taken],
    )
    return RealTime.build(*columns, start=start, end=end, strings=pool)


def _silent_arcs(arcs: Arcs) -> _Silent:
    silent: _Silent = {}
    columns = (
        column[arcs.ilabel == 0].tolist() for column in (arcs.source, arcs.olabel, arcs.target)
    )
    for source, label, target in zip(*columns, strict=True):
        silent.setdefault(source, []).append(((label,) if label else (), target))
    return silent


def _follow_chains(
    silent: _Silent, other_moves: Integers, pool: Pool[Labels]
) -> Resumable[tuple[Integers, Integers]]:
    """Return what each state must write before it has any choice, and the state that it reaches."""
    has_choice = other_moves.tolist()
    forced = {s: moves[0] for s, moves in silent.items() if len(moves) == 1 and not has_choice[s]}
    ends: dict[int, tuple[Labels, int]] = {}
    for state in forced:
        if state in ends:
            continue
        chain = []
        while state in forced and state not in ends:
            chain.append(state)
            state = forced[state][1]
        string, state = ends.get(state, ((), state))
        yield len(chain) * (len(chain) + len(string))
        for link in reversed(chain):
            string = forced[link][0] + string
            ends[link] = string, state
    written, onward = np.zeros_like(other_moves), np.arange(len(other_moves))
    written[list(ends)] = [pool.add(string) for string, _ in ends.values()]
    onward[list(ends)] = [state for _, state in ends.values()]
    return written, onward


def _closures(
    silent: _Silent, states: Integers, pool: Pool[Labels]
) -> Resumable[tuple[Integers, Integers, Integers]]:
    """Return each (state, output, state reached) of the paths that read nothing."""
    rows = []
    for origin in filter(silent.__contains__, states.tolist()):
        found: dict[int, list[Labels]] = {origin: [()]}
        queue: list[tuple[Labels, int]] = [((), origin)]
        for string, state in queue:
            for output, target in silent.get(state, ()):
                known = found.setdefault(target, [])
                if len(known) < 2 and string + output not in known:
                    known.append(string + output)
                    queue.append((known[-1], target))
        rows += [(origin, pool.add(string), state) for string, state in queue[1:]]
        yield LOOP_STEPS * len(queue)
    origins, outputs, reached = np.array(rows, dtype=np.int64).reshape(-1, 3).T
    return np.append(states, origins), np.append(0 * states, outputs), np.append(states, reached)
