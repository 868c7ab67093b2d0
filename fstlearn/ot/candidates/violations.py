"""Acceptors whose arcs carry a vector of violations, since OpenFst has no such weight.

The vectors stay in an array. OpenFst intersects, trims and minimizes machines whose labels are
indices into it, so no count is ever rounded.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
import pynini
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.arrays import Integers, distinct_rows
from fstlearn.machines.arcs import NO_STATE, Arcs
from fstlearn.machines.bisimulation import merge_bisimilar_states
from fstlearn.machines.explorer import explore
from fstlearn.segments.packed import Labels, offsets_of, ranges

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True, eq=False, repr=False)
class ViolationArcs(Arcs):
    """An acceptor of strings of moves, in which move i has label i + 1. One state is final."""

    violations: Integers

    columns = (*Arcs.columns, "violations")

    @staticmethod
    def of(arcs: Arcs, move: Integers, violations: Integers) -> "ViolationArcs":
        """Return the acceptor with these states and arcs, and a move and violations on each."""
        label = (move + 1).astype(np.int32, copy=False)
        weight = np.zeros(len(label))
        return ViolationArcs(
            arcs.start, arcs.offsets, label, label, weight, arcs.target, arcs.final, violations
        )

    @staticmethod
    def explore(
        start: State,
        num_moves: int,
        step: Callable[[State, int], Iterable[tuple[State | None, int]]],
    ) -> "ViolationArcs":
        """Build from `step(state, move)`, which gives (target, violations). None is final."""

        def moves(state: State | None) -> Iterator[tuple[int, int, State | None]]:
            if state is not None:
                for move in range(num_moves):
                    yield from ((move, marks, target) for target, marks in step(state, move))

        first: State | None = start
        arcs, states = explore(
            first,
            moves,
            max_arcs=math.inf,
            max_states=limits.CONSTRAINT_STATES,
            refusal=f"It needs over {limits.CONSTRAINT_STATES:,} states. Simplify it.",
        )
        final = np.array([0 if state is None else np.inf for state in states])
        return ViolationArcs.of(replace(arcs, final=final), arcs.ilabel, arcs.olabel[:, None])

    @staticmethod
    def spelling(word: Labels, labels: Integers) -> "ViolationArcs":
        """Return the acceptor of the strings of moves whose labels, 0 left out, spell the word."""
        source, move = np.nonzero((labels == np.array(word)[:, None]) | (labels == 0))
        final, target = np.arange(len(word) + 1) == len(word), source + (labels[move] != 0)
        arcs = Arcs.build(source=source, ilabel=move, olabel=move, target=target, final=final)
        return ViolationArcs.of(arcs, arcs.ilabel, np.zeros((len(move), 0), np.int32))

    @cached_property
    def move(self) -> Integers:
        """The move on each arc."""
        return self.ilabel - 1

    @property
    def end(self) -> int:
        """The final state."""
        return int(self.final.argmin()) if self.num_states else NO_STATE

    def expanded(self, kind: Integers) -> "ViolationArcs":
        """Given arcs labelled with kinds of move, return an arc for each move of that kind."""
        if (kind == np.arange(len(kind))).all():
            return self
        members = np.argsort(kind, kind="stable")
        offsets = offsets_of(np.bincount(kind, minlength=self.move.max(initial=0) + 1))
        sizes = np.diff(offsets)[self.move]
        copies = self.select(np.repeat(np.arange(self.num_arcs), sizes))
        moves = members[ranges(offsets[self.move], sizes)]
        return ViolationArcs.of(copies, moves, copies.violations)

    def intersect(self, other: "ViolationArcs") -> "ViolationArcs":
        """Return the trim intersection, with this one's violations and then the other's."""
        arcs = Arcs.from_fst(pynini.compose(pynini.invert(self._numbered), other._numbered))
        mine, theirs = arcs.ilabel - 1, arcs.olabel - 1
        violations = np.hstack([self.violations[mine], other.violations[theirs]])
        return ViolationArcs.of(arcs, self.move[mine], violations)

    def minimized(self) -> "ViolationArcs":
        """Trim, and merge states that have the same arcs. Every mark stays on its move."""
        first, labels = distinct_rows(np.column_stack([self.move, self.violations]))
        arcs = Arcs.from_fst(merge_bisimilar_states(self.labelled(labels + 1, labels + 1)))
        chosen = first[arcs.ilabel - 1]
        return ViolationArcs.of(arcs, self.move[chosen], self.violations[chosen])

    def unweighted(self) -> "ViolationArcs":
        """Return the minimal deterministic acceptor of the same strings, with one column of 0s."""
        arcs = Arcs.from_fst(pynini.determinize(self.to_fst().connect()).minimize())
        return ViolationArcs.of(arcs, arcs.ilabel - 1, np.zeros((arcs.num_arcs, 1), np.int32))

    def labelled(
        self,
        ilabel: Integers,
        olabel: Integers,
        weight: NDArray[Any] | None = None,
        arc_type: str = "standard",
    ) -> pynini.Fst:
        """Return a pynini machine with the same states and arcs, and these labels and weights."""
        columns: dict[str, Any] = {"ilabel": ilabel, "olabel": olabel}
        relabelled = replace(self, **columns, weight=self.weight if weight is None else weight)
        return relabelled.to_fst(arc_type).arcsort()

    @cached_property
    def _numbered(self) -> pynini.Fst:
        """The transducer from moves to the numbers of the arcs that they take."""
        return self.labelled(self.ilabel, np.arange(1, self.num_arcs + 1))


class Marks(NamedTuple):
    """GEN or a constraint as an acceptor of kinds of move, and the kind of each move."""

    kind: Integers
    acceptor: ViolationArcs

    @property
    def per_move(self) -> Integers | None:
        """The marks on each move, if they do not depend on its context."""
        arcs = self.acceptor
        if arcs.num_states > 2 or not np.array_equal(arcs.move, np.unique(self.kind)):
            return None
        return arcs.violations[:, 0].take(self.kind)

    def within(self, other: "Marks") -> "Marks":
        """Return the acceptor of the strings that both take, with this one's marks."""
        first, kind = distinct_rows(np.column_stack([self.kind, other.kind]))
        mine, theirs = (part.acceptor.expanded(part.kind[first]) for part in (self, other))
        both = mine.intersect(theirs)
        return Marks(kind, replace(both, violations=both.violations[:, :1]))

    def over_moves(self) -> ViolationArcs:
        """Return the acceptor of the moves themselves, with like states merged."""
        return self.acceptor.expanded(self.kind).minimized()
