"""Implicit machines, whose states are any hashable values and are found breadth first.

    Explorer          numbers the states and keeps the arcs, a batch of states at a time
    explore           all of a machine, given each state's moves
    breadth_first     the states one by one with a shortest path to each, for a search that stops
    shortest_path     the first of those that reaches a goal

`subsets` and `product` have the two explorers that work on arrays.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from fstlearn.base import limits
from fstlearn.base.arrays import Indices
from fstlearn.base.collector import collector_paused
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.pool import Pool

State = TypeVar("State", bound=Hashable)
Edge = TypeVar("Edge")

# How many states a Python loop visits between two looks at its limits.
STATES_AT_ONCE = 64


class Explorer(Generic[State]):
    """The part of a machine that has been found. The first `num_done` states have their arcs."""

    def __init__(self, *starts: State) -> None:
        self.states = Pool(starts)
        self.num_done = self.num_arcs = self._first = self._depth = 0
        self._level_end = len(self.states)
        self._batches = [np.zeros((4, 0), np.int32)]
        self._weights: list[ArrayLike] = []

    @property
    def is_complete(self) -> bool:
        """Whether every state has its arcs."""
        return self.num_done == len(self.states)

    @property
    def depth(self) -> int:
        """The length of the shortest paths to the states that get their arcs next."""
        return self._depth + (self.num_done == self._level_end)

    def next_batch(self, room: int, size: Callable[[State], int] | None = None) -> list[State]:
        """Take the next states, all of one depth: `room` of them, or until sizes add up to that."""
        if self.num_done == self._level_end:
            self._depth, self._level_end = self.depth, len(self.states)
        self._first, states = self.num_done, self.states.items
        if size is None:
            self.num_done = min(self.num_done + room, self._level_end)
        else:
            while room > 0 and self.num_done < self._level_end:
                room -= size(states[self.num_done])
                self.num_done += 1
        return states[self._first : self.num_done]

    def number(self, states: Iterable[State]) -> Indices:
        """Return the numbers of some states, of which any may be new."""
        return np.array(self.states.add_all(states), np.int64)

    def add(
        self,
        origin: ArrayLike,
        ilabel: ArrayLike,
        olabel: ArrayLike,
        target: Indices,
        weight: ArrayLike | None = None,
    ) -> None:
        """Keep arcs that leave the last batch. An origin is a place in that batch.

        Either all of a machine's arcs are given a weight, or none is.
        """
        columns = [np.add(origin, self._first), ilabel, olabel, target]
        self._batches.append(np.array(columns, np.int32))
        if weight is not None:
            self._weights.append(weight)
        self.num_arcs += len(target)

    def arcs(self) -> Arcs:
        """Return the arcs found so far. State 0 is the start, and no state is final."""
        source, ilabel, olabel, target = np.concatenate(self._batches, axis=1)
        weight = np.concatenate(self._weights) if self._weights else None
        final = np.zeros(len(self.states), np.bool_)
        return Arcs.build(
            source=source, ilabel=ilabel, olabel=olabel, target=target, weight=weight, final=final
        )


@collector_paused()
def explore(
    start: State,
    moves: Callable[[State], Iterable[tuple[int, int, State]]],
    *,
    max_arcs: float = limits.EXPLORED_ARCS,
    max_states: float = math.inf,
    refusal: str = "",
) -> tuple[Arcs, list[State]]:
    """Return the arcs that can be reached from a start, and the state that each number stands for.

    `moves(state)` gives the input label, the output label and the target of each arc. Past either
    limit, a BudgetError says the `refusal`.
    """
    explorer = Explorer(start)
    while batch := explorer.next_batch(STATES_AT_ONCE):
        if rows := [(place, *move) for place, state in enumerate(batch) for move in moves(state)]:
            origin, ilabel, olabel, targets = zip(*rows, strict=True)
            explorer.add(origin, ilabel, olabel, explorer.number(targets))
        if explorer.num_arcs > max_arcs or len(explorer.states) > max_states:
            raise BudgetError(
                refusal or f"The machine would have over {max_arcs:,} arcs, the limit."
            )
    return explorer.arcs(), explorer.states.items


def breadth_first(
    start: State, moves: Callable[[State], Iterable[tuple[Edge, State]]]
) -> Iterator[tuple[State, Callable[[State], tuple[Edge, ...]]]]:
    """Yield each state, nearest first, and a function that gives the edges of the way to it."""
    came_from: dict[State, tuple[Edge, State] | None] = {start: None}

    def path_to(state: State) -> tuple[Edge, ...]:
        edges = []
        while (step := came_from[state]) is not None:
            edge, state = step
            edges.append(edge)
        return tuple(edges[::-1])

    queue = [start]
    for state in queue:
        yield state, path_to
        for edge, following in moves(state):
            if following not in came_from:
                came_from[following] = edge, state
                queue.append(following)


def shortest_path(
    start: State,
    moves: Callable[[State], Iterable[tuple[Edge, State]]],
    is_goal: Callable[[State], bool],
) -> tuple[tuple[Edge, ...], State]:
    """Return the edges of a shortest path to a goal, and the goal, or raise a LookupError."""
    for state, path_to in breadth_first(start, moves):
        if is_goal(state):
            return path_to(state), state
    raise LookupError("no goal can be reached")
