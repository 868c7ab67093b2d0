"""Determinization over the differences in cost between rival paths, with a proof that it is exact.

A *standing* says, after some input, how far the best path to each state lags behind the leader.
Paths that lag by more than a limit are dropped, so the standings are finite in number. That is only
a guess, but it can be checked: following the dropped paths beside the standings is a shortest-path
problem, which tells whether any of them, on any input, ends level with the winner or ahead.
"""

from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Integers, batches
from fstlearn.base.errors import BudgetError
from fstlearn.machines.explorer import Explorer
from fstlearn.ot.compile.coaccessible import Letter, RightAutomaton


class Transitions(NamedTuple):
    """Steps between standings on one letter, each with what it adds to the leader's cost."""

    letter: Letter
    source: Integers
    target: Integers
    cost: Floats


class Standings:
    """The standings with no lag over `limit`. `lags[state, standing]` is infinite for no path.

    The first `num_initial` standings are those before any input, one for each co-accessible set.
    """

    def __init__(self, right: RightAutomaton, limit: int, budget: int) -> None:
        self._right, self._limit, self._budget = right, limit, budget
        sets = np.flatnonzero(right.barred[right.start] == 0)
        self._explorer = explorer = Explorer(
            *_packed(sets, right.at_start[:, None] + right.barred[:, sets])
        )
        self.num_initial = len(sets)
        while batch := explorer.next_batch(budget):
            sets, lags = _unpacked(batch)
            for number in range(len(right.letters)):
                self._follow(number, sets, lags)
        self._sets, self.lags = _unpacked(explorer.states.items)
        arcs = explorer.arcs()
        self.transitions = [
            Transitions(letter, arcs.source[own[b]], arcs.target[own[b]], arcs.weight[own[b]])
            for number, letter in enumerate(right.letters)
            for own in [np.flatnonzero(arcs.ilabel == number)]
            for b in batches(len(own), len(letter.arcs) + len(self.lags))
        ]

    def _follow(self, number: int, sets: Integers, lags: Floats) -> None:
        """Read one letter in a batch of standings."""
        right, explorer = self._right, self._explorer
        letter = right.letters[number]
        sources, afters = np.nonzero(sets[:, None] == right.set_before[number])
        for batch in batches(len(sources), len(letter.arcs) + len(lags)):
            if len(explorer.states) > self._budget:
                raise BudgetError(
                    f"the differences between rivals need over {self._budget:,} states"
                )
            costs = right.read(letter, lags[:, sources[batch]], afters[batch])
            least = costs.min(axis=0)
            kept = np.where(costs - least > self._limit, np.inf, costs - least)
            reached = explorer.number(_packed(afters[batch], right.insert(kept, afters[batch])))
            label = np.full(len(reached), number)
            explorer.add(sources[batch], label, label, reached, least)

    def is_exact(self) -> bool:
        """Say whether every dropped path loses, whatever the rest of the input is.

        These are Bellman and Ford's rounds, on a product too large to build. They end: a cycle on
        which a path gains without limit would soon let that path win.
        """
        right, least, is_final = self._right, self.lags.copy(), self._sets == 0
        changed: Flags = np.ones(len(is_final), np.bool_)
        while changed.any() and not (least[:, is_final] < 0).any():
            before = least.copy()
            for letter, source, target, cost in self.transitions:
                if (stale := changed[source]).any():
                    sets = self._sets[target[stale]]
                    lags = right.read(letter, least[:, source[stale]], sets) - cost[stale]
                    # A dropped path gets half a mark's start, so that a tie shows as a win.
                    lags = np.where(lags > self._limit, np.ceil(lags) - 0.5, lags)
                    np.minimum.at(least.T, target[stale], right.insert(lags, sets).T)
            changed = np.asarray((least < before).any(axis=0))
        return not (least[:, is_final] < 0).any()


def _packed(sets: Integers, lags: Floats) -> list[bytes]:
    """Return standings as states: the bytes of a co-accessible set and of a column of lags."""
    rows = np.ascontiguousarray(np.vstack([sets, lags]).T)
    return list(rows.view(f"V{rows.shape[1] * rows.itemsize}").ravel().tolist())


def _unpacked(standings: list[bytes]) -> tuple[Integers, Floats]:
    columns = np.frombuffer(b"".join(standings)).reshape(len(standings), -1).T
    return columns[0].astype(np.int64), columns[1:]
