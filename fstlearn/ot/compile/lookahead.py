"""What the rest of the input can do to rival paths.

Two paths are rivals only if one input can complete both. So states are grouped into *futures*: the
sets of states from which some rest of an input leads to the end. Floats are whole numbers,
held as floats for the sake of infinity.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Integers, distinct_rows
from fstlearn.base.errors import BudgetError
from fstlearn.machines.pool import Pool
from fstlearn.ot.compile.automaton import Automaton

# The budget is in standings. Futures, and visits to arcs and states, are limited in proportion.
_STANDINGS_PER_FUTURE = 8
_VISITS_PER_STANDING = 15_000


class Step:
    """Some weighted arcs, as a matrix that multiplies in the tropical semiring."""

    def __init__(self, edges: Integers) -> None:
        """Take rows of source, target and cost, sorted by source."""
        self._target, self._cost = edges[:, 1], edges[:, 2].astype(np.float64)
        self._starts = np.flatnonzero(np.diff(edges[:, 0], prepend=-1))
        self._source = edges[self._starts, 0]

    def __len__(self) -> int:
        return len(self._target)

    def once(self, costs: Floats) -> Floats:
        """Given costs from each state on (axis 0), return the least costs from one arc before."""
        result = np.full_like(costs, np.inf)
        if len(self):
            through = (costs[self._target].T + self._cost).T
            result[self._source] = np.minimum.reduceat(through, self._starts)
        return result

    def repeatedly(self, costs: Floats) -> Floats:
        """Return the least costs from any number of arcs before."""
        while len(self) and ((through := self.once(costs)) < costs).any():
            costs = np.minimum(costs, through)
        return costs


@dataclass(frozen=True, eq=False)
class Letter:
    """The arcs of input labels that behave alike, and their steps in either direction.

    `future_before[f]` is the future from which the letter leads to future f, or else -1.
    """

    arcs: Integers
    backward: Step
    forward: Step
    future_before: list[int] = field(default_factory=list)


class Lookahead:
    """The futures of an automaton, whose one column of violations is the cost of an arc.

    Future 0 holds only the final state. `barred[state, future]` is 0 if the future holds the
    state, and else infinite. `at_start` is the cost of reaching each state with no input.
    """

    def __init__(self, automaton: Automaton, reads: Integers, budget: int) -> None:
        """`reads` is the input label of each arc."""
        self._visits_left = budget * _VISITS_PER_STANDING
        self.insertions = _letter(automaton, np.flatnonzero(reads == 0))
        self.letters = list(_letters(automaton, reads))
        states, self.start = np.arange(automaton.num_states), automaton.start
        self.at_start = self.insertions.forward.repeatedly(_only(states == self.start))
        futures = Pool([_only(states == automaton.final).tobytes()])
        for barred in map(np.frombuffer, futures.items):
            if len(futures) > budget // _STANDINGS_PER_FUTURE:
                raise BudgetError("looking ahead takes too many states")
            for letter in self.letters:
                before = self.insertions.backward.repeatedly(letter.backward.once(barred)) < np.inf
                future = futures.add(_only(before).tobytes()) if before.any() else -1
                letter.future_before.append(future)
        self.barred = np.column_stack([np.frombuffer(barred) for barred in futures.items])

    def read(self, letter: Letter, costs: Floats, futures: Integers) -> Floats:
        """Take each column of costs so far through a letter, into the states of its future."""
        self._visits_left -= costs.size + len(futures) * len(letter.forward)
        self._visits_left -= len(futures) * len(self.insertions.forward)
        if self._visits_left < 0:
            raise BudgetError("comparing the rivals takes too long")
        return letter.forward.once(costs) + self.barred[:, futures]

    def insert(self, costs: Floats, futures: Integers) -> Floats:
        """Take each column of costs so far through any insertions that stay within its future."""
        return self.insertions.forward.repeatedly(costs) + self.barred[:, futures]


def _only(states: Flags) -> Floats:
    return np.where(states, 0, np.inf)


def _edges(automaton: Automaton, arcs: Integers) -> Integers:
    """Return the source, target and cost of the cheapest arc between each two states."""
    source, target, cost = automaton.source, automaton.target, automaton.violations[:, 0]
    edges = np.column_stack([source[arcs], target[arcs], cost[arcs]])
    edges = edges[np.lexsort(edges.T[::-1])]
    return edges[distinct_rows(edges[:, :2])[0]]


def _letter(automaton: Automaton, arcs: Integers) -> Letter:
    edges = _edges(automaton, arcs)
    return Letter(arcs, Step(edges), Step(edges[edges[:, 1].argsort()][:, [1, 0, 2]]))


def _letters(automaton: Automaton, reads: Integers) -> Iterator[Letter]:
    alike: dict[bytes, list[Integers]] = {}
    for label in np.unique(reads[reads > 0]):
        arcs = np.flatnonzero(reads == label)
        alike.setdefault(_edges(automaton, arcs).tobytes(), []).append(arcs)
    return (_letter(automaton, np.concatenate(parts)) for parts in alike.values())
