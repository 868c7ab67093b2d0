"""Acceptors whose arcs carry a vector of violations, since OpenFst has no such weight.

The vectors stay in an array. OpenFst intersects, trims and minimizes machines whose labels are
indices into it, so no count is ever rounded.
"""

from collections.abc import Callable, Hashable, Iterable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self, TypeVar

import numpy as np
import pynini
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.arrays import Integers, distinct_rows
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import NO_STATE, Arcs
from fstlearn.machines.bisimulation import merge_bisimilar_states
from fstlearn.machines.pool import Pool
from fstlearn.segments.packed import offsets_of, ranges

State = TypeVar("State", bound=Hashable)


@dataclass(frozen=True, eq=False, repr=False)
class Automaton:
    """An acceptor of strings of moves, with one final state. Arcs are sorted by source."""

    num_states: int
    start: int
    final: int
    source: Integers
    move: Integers
    target: Integers
    violations: Integers

    @staticmethod
    def explore(
        start: State,
        num_moves: int,
        step: Callable[[State, int], Iterable[tuple[State | None, int]]],
    ) -> "Automaton":
        """Build from `step(state, move)`, which gives (target, violations). None is final."""
        states = Pool[State | None]([None, start])
        arcs = []
        for number, state in enumerate(states.items):
            if len(states) > limits.CONSTRAINT_STATES:
                raise BudgetError(
                    f"It needs over {limits.CONSTRAINT_STATES:,} states. Simplify it."
                )
            if state is not None:
                for move in range(num_moves):
                    arcs += [
                        (number, move, states.add(to), marks) for to, marks in step(state, move)
                    ]
        source, moves, target, violations = np.array(arcs, np.int32).reshape(-1, 4).T
        return Automaton(len(states), 1, 0, source, moves, target, violations[:, None])

    @property
    def num_arcs(self) -> int:
        """The number of arcs."""
        return len(self.source)

    def keeping(self, arcs: NDArray[Any]) -> Self:
        """Return the automaton with only these arcs."""
        columns = ("source", "move", "target", "violations")
        return replace(self, **{name: getattr(self, name)[arcs] for name in columns})

    def expanded(self, kind: Integers) -> "Automaton":
        """Given arcs labelled with kinds of move, return an arc for each move of that kind."""
        members = np.argsort(kind, kind="stable")
        offsets = offsets_of(np.bincount(kind, minlength=self.move.max(initial=0) + 1))
        sizes = np.diff(offsets)[self.move]
        copies = self.keeping(np.repeat(np.arange(self.num_arcs), sizes))
        return replace(copies, move=members[ranges(offsets[self.move], sizes)])

    def intersect(self, other: "Automaton") -> "Automaton":
        """Return the trim intersection, with this one's violations and then the other's."""
        arcs = Arcs.from_fst(pynini.compose(pynini.invert(self._numbered), other._numbered))
        mine, theirs = arcs.ilabel - 1, arcs.olabel - 1
        violations = np.hstack([self.violations[mine], other.violations[theirs]])
        return _from_arcs(arcs, self.move[mine], violations)

    def minimized(self) -> "Automaton":
        """Trim, and merge states that have the same arcs. Every mark stays on its move."""
        first, labels = distinct_rows(np.column_stack([self.move, self.violations]))
        arcs = Arcs.from_fst(merge_bisimilar_states(self.labelled(labels + 1, labels + 1)))
        chosen = first[arcs.ilabel - 1]
        return _from_arcs(arcs, self.move[chosen], self.violations[chosen])

    def unweighted(self) -> "Automaton":
        """Return the minimal deterministic acceptor of the same strings, with one column of 0s."""
        labels = self.move + 1
        arcs = Arcs.from_fst(pynini.determinize(self.labelled(labels, labels).connect()).minimize())
        return _from_arcs(arcs, arcs.ilabel - 1, np.zeros((arcs.num_arcs, 1), np.int32))

    def labelled(
        self,
        ilabel: Integers,
        olabel: Integers,
        weight: NDArray[Any] | None = None,
        arc_type: str = "standard",
    ) -> pynini.Fst:
        """Return a pynini machine with the same states and arcs, and these labels and weights."""
        return Arcs.build(
            source=self.source,
            ilabel=ilabel,
            olabel=olabel,
            weight=weight,
            target=self.target,
            final=np.arange(self.num_states) == self.final,
            start=self.start,
        ).to_fst(arc_type)

    @cached_property
    def _numbered(self) -> pynini.Fst:
        """The transducer from moves to the numbers of the arcs that they take."""
        return self.labelled(self.move + 1, np.arange(1, self.num_arcs + 1)).arcsort("ilabel")


def _from_arcs(arcs: Arcs, move: Integers, violations: Integers) -> Automaton:
    final = int(arcs.final.argmin()) if arcs.num_states else NO_STATE
    return Automaton(arcs.num_states, arcs.start, final, arcs.source, move, arcs.target, violations)
