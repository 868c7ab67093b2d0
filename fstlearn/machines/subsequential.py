"""Subsequential transducers: deterministic, with a string on each arc and at each end of a word.

`onward` and `minimize` follow Mohri (2000) and Choffrut (2003): once every output is written as
early as it can be, states with the same tails are equal as acceptors, and OpenFst merges them.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TypeVar

import numpy as np
import pynini
from numpy.typing import ArrayLike, NDArray

from fstlearn.base import limits
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.explorer import explore
from fstlearn.machines.graphs import accessible
from fstlearn.machines.onward import push_outputs
from fstlearn.machines.pool import Pool
from fstlearn.machines.walk import Walker
from fstlearn.segments.packed import Labels, PackedWords

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True, eq=False)
class Subsequential:
    """A function on strings of labels, perhaps partial.

    In `arcs`, an output label is an index into `strings`, and so is a final weight. Minimal
    machines are equal exactly when their functions are.
    """

    arcs: Arcs
    strings: tuple[Labels, ...]
    initial: Labels = ()
    is_minimal: bool = False

    @classmethod
    def from_arrays(
        cls,
        *,
        source: ArrayLike,
        label: ArrayLike,
        output: ArrayLike,
        target: ArrayLike,
        final: ArrayLike,
        strings: Iterable[Labels],
        initial: Labels = (),
        start: int = 0,
    ) -> "Subsequential":
        """Make a machine whose `output` and `final` index `strings`; -1 marks a state not final."""
        finals = np.where(np.asarray(final) < 0, np.inf, np.asarray(final))
        arcs = Arcs.build(
            source=source, ilabel=label, olabel=output, target=target, final=finals, start=start
        )
        return cls(arcs, tuple(strings), tuple(initial))

    @classmethod
    def from_transitions(
        cls,
        transitions: Iterable[tuple[int, int, Sequence[int], int]],
        finals: Mapping[int, Sequence[int]],
        initial: Sequence[int] = (),
    ) -> "Subsequential":
        """Make a machine, starting in state 0, from (source, label, output, target) transitions."""
        pool = Pool[Labels]([()])
        rows = [
            (source, label, pool.add(tuple(output)), target)
            for source, label, output, target in transitions
        ]
        source, label, output, target = np.array(rows, dtype=np.int64).reshape(-1, 4).T
        last = max([source.max(initial=0), target.max(initial=0), *finals])
        final = np.full(last + 1, -1)
        final[list(finals)] = [pool.add(tuple(tail)) for tail in finals.values()]
        return cls.from_arrays(
            source=source,
            label=label,
            output=output,
            target=target,
            final=final,
            strings=pool.items,
            initial=tuple(initial),
        )

    @classmethod
    def explore(
        cls,
        start: State,
        labels: Iterable[int],
        step: Callable[[State, int], tuple[Sequence[int], State] | None],
        finish: Callable[[State], Sequence[int] | None],
        initial: Sequence[int] = (),
        max_arcs: int = limits.EXPLORED_ARCS,
    ) -> "Subsequential":
        """Build the machine of the states that `step` reaches from `start`.

        `step(state, label)` gives the output and the next state, and `finish(state)` the final
        output; either gives None where the function is undefined.
        """
        alphabet, strings = list(labels), Pool[Labels]([()])

        def moves(state: State) -> Iterator[tuple[int, int, State]]:
            for label in alphabet:
                if (move := step(state, label)) is not None:
                    yield label, strings.add(tuple(move[0])), move[1]

        arcs, states = explore(start, moves, max_arcs=max_arcs)
        tails = map(finish, states)
        final = [np.inf if tail is None else strings.add(tuple(tail)) for tail in tails]
        arcs = replace(arcs, final=np.array(final, np.float64))
        return cls(arcs, tuple(strings.items), tuple(initial))

    @property
    def num_states(self) -> int:
        """The number of states; none, once minimal, for a function that is nowhere defined."""
        return self.arcs.num_states

    def transitions(self) -> Iterator[tuple[int, int, Labels, int]]:
        """Yield each (source, label, output, target)."""
        arcs = self.arcs
        outputs = map(self.strings.__getitem__, arcs.olabel.tolist())
        return zip(
            arcs.source.tolist(), arcs.ilabel.tolist(), outputs, arcs.target.tolist(), strict=True
        )

    @cached_property
    def finals(self) -> dict[int, Labels]:
        """The final output of each final state."""
        states = np.flatnonzero(self.arcs.is_final)
        indices = self.arcs.final[states].astype(np.int64).tolist()
        return dict(zip(states.tolist(), map(self.strings.__getitem__, indices), strict=True))

    def moves(self, state: int) -> dict[int, tuple[Labels, int]]:
        """Return the output and the target of each label that a state reads."""
        if state not in self._visited:
            arcs = self.arcs
            span = slice(arcs.offsets[state], arcs.offsets[state + 1])
            columns = (array[span].tolist() for array in (arcs.ilabel, arcs.olabel, arcs.target))
            self._visited[state] = {
                label: (self.strings[output], target)
                for label, output, target in zip(*columns, strict=True)
            }
        return self._visited[state]

    def step(self, state: int, label: int) -> tuple[Labels, int] | None:
        """Return the output and the target of an arc, or None if the state has no such arc."""
        return self.moves(state).get(label)

    def run(self, labels: Iterable[int]) -> tuple[Labels, int] | None:
        """Return what is written on reading `labels`, short of the final output, and the state."""
        try:
            written, state = self.walk(self.arcs.start, labels)
        except KeyError:
            return None
        return (self.initial + written, state) if self.num_states else None

    def walk(self, state: int, labels: Iterable[int]) -> tuple[Labels, int]:
        """Return what is written from a state, and the state reached, or raise a KeyError."""
        written: list[int] = []
        for label in labels:
            output, state = self.moves(state)[label]
            written += output
        return tuple(written), state

    def tail(self, state: int, labels: Iterable[int]) -> Labels | None:
        """Return all that is written from a state if the word ends after `labels`, or None."""
        try:
            written, state = self.walk(state, labels)
        except KeyError:
            return None
        return written + self.finals[state] if state in self.finals else None

    def apply(self, labels: Iterable[int]) -> Labels | None:
        """Return the output for one input, or None where the function is undefined."""
        tail = self.tail(self.arcs.start, labels)
        return None if tail is None else self.initial + tail

    def apply_all(self, words: PackedWords) -> tuple[PackedWords, NDArray[np.bool_]]:
        """Return the output for each word, and whether it has one."""
        return self._walker.apply(words)

    def onward(self) -> "Subsequential":
        """Return the machine without useless states, and with outputs as early as they can be."""
        if self.is_minimal:
            return self
        useful = Arcs.from_fst(self.arcs.to_fst().connect())
        return Subsequential(*push_outputs(useful, self.strings, self.initial))

    def minimize(self) -> "Subsequential":
        """Return the canonical machine: onward, minimal, and numbered breadth first."""
        if self.is_minimal:
            return self
        onward = self.onward()
        mapper = pynini.EncodeMapper("standard", encode_labels=True, encode_weights=True)
        merged = onward.arcs.to_fst().encode(mapper).minimize().decode(mapper).arcsort()
        return replace(onward, arcs=Arcs.from_fst(merged))._renumbered()

    def relabelled(self, inputs: Sequence[int], outputs: Sequence[int]) -> "Subsequential":
        """Return the machine with each label replaced by its entry in `inputs` or `outputs`."""
        arcs = self.arcs
        moved = Arcs.build(
            source=arcs.source,
            ilabel=np.asarray(inputs)[arcs.ilabel],
            olabel=arcs.olabel,
            target=arcs.target,
            final=arcs.final,
            start=arcs.start,
        )
        initial, *strings = (
            tuple(outputs[label] for label in string) for string in (self.initial, *self.strings)
        )
        return Subsequential(moved, tuple(strings), initial)

    def to_fst(self) -> pynini.Fst:
        """Return the machine with one label an arc. States after its own spell long outputs."""
        arcs = self.arcs
        if not self.num_states:
            return pynini.Fst()
        # A state is named by what it has yet to write and where it then goes; END is a last state.
        end = -1
        spelling: dict[tuple[Labels, int], int] = {}
        extra: list[tuple[int, int, int]] = []

        def state_for(rest: Labels, target: int) -> int:
            if target == end:
                target = spelling.setdefault(((), end), self.num_states + len(spelling))
            for label in reversed(rest):
                key = ((label,), target)
                if key not in spelling:
                    spelling[key] = self.num_states + len(spelling)
                    extra.append((spelling[key], label, target))
                target = spelling[key]
            return target

        first = np.array([string[0] if string else 0 for string in self.strings], dtype=np.int32)
        is_long = np.array([len(string) > 1 for string in self.strings], dtype=np.bool_)
        target = arcs.target.copy()
        for arc in np.flatnonzero(is_long[arcs.olabel]).tolist():
            target[arc] = state_for(self.strings[arcs.olabel[arc]][1:], int(target[arc]))
        for state, tail in self.finals.items():
            if tail:
                extra.append((state, tail[0], state_for(tail[1:], end)))
        start = state_for(self.initial, arcs.start)

        final = np.zeros(self.num_states + len(spelling), dtype=np.bool_)
        final[[state for state, tail in self.finals.items() if not tail]] = True
        final[[state for (rest, _), state in spelling.items() if not rest]] = True
        sources, olabels, targets = np.array(extra, dtype=np.int32).reshape(-1, 3).T
        return Arcs.build(
            source=np.concatenate([arcs.source, sources]),
            ilabel=np.concatenate([arcs.ilabel, np.zeros_like(sources)]),
            olabel=np.concatenate([first[arcs.olabel], olabels]),
            target=np.concatenate([target, targets]),
            final=final,
            start=start,
        ).to_fst()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Subsequential) and self._key == other._key

    def __hash__(self) -> int:
        return hash(self._key)

    def __reduce__(self) -> tuple[type["Subsequential"], tuple[object, ...]]:
        return Subsequential, (self.arcs, self.strings, self.initial, self.is_minimal)

    @property
    def _key(self) -> Hashable:
        arcs = self.arcs
        arrays = (arcs.offsets, arcs.ilabel, arcs.olabel, arcs.target, arcs.final)
        return (arcs.start, self.initial, self.strings, *(array.tobytes() for array in arrays))

    @cached_property
    def _walker(self) -> Walker:
        return Walker(self.arcs, self.strings, self.initial)

    @cached_property
    def _visited(self) -> dict[int, dict[int, tuple[Labels, int]]]:
        return {}

    def _renumbered(self) -> "Subsequential":
        """Number states breadth first and strings in sorted order, so that the form is unique."""
        arcs = self.arcs
        order = accessible(arcs, [arcs.start] if self.num_states else [])
        number = np.argsort(order)
        final = np.where(arcs.is_final, arcs.final, -1).astype(np.int64)[order]
        used = np.union1d(arcs.olabel, final[final >= 0]).tolist()
        used.sort(key=self.strings.__getitem__)
        index = np.full(len(self.strings) + 1, -1)
        index[used] = np.arange(len(used))
        renumbered = Subsequential.from_arrays(
            source=number[arcs.source],
            label=arcs.ilabel,
            output=index[arcs.olabel],
            target=number[arcs.target],
            final=index[final],
            strings=map(self.strings.__getitem__, used),
            initial=self.initial if order else (),
        )
        return replace(renumbered, is_minimal=True)
