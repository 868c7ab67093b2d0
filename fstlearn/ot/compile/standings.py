"""Determinization over the differences in cost between rival paths, with a proof that it is exact.

A *standing* says, after some input, how far the best path to each state lags behind the leader.
Paths that lag by more than a limit are dropped, so the standings are finite in number. That is only
a guess, but it can be checked: following the dropped paths beside the standings is a shortest-path
problem, which tells whether any of them, on any input, ends level with the winner or ahead.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Integers, batches
from fstlearn.base.errors import BudgetError
from fstlearn.machines.pool import Pool
from fstlearn.ot.compile.lookahead import Letter, Lookahead


class Transitions(NamedTuple):
    """Steps between standings on one letter, each with what it adds to the leader's cost."""

    letter: Letter
    source: Integers
    target: Integers
    cost: Floats


class Standings:
    """The standings with no lag over `limit`. `lags[state, standing]` is infinite for no path.

    The first `num_initial` standings are those before any input, one for each possible future.
    """

    def __init__(self, lookahead: Lookahead, limit: int, budget: int) -> None:
        self._lookahead, self._limit, self._budget = lookahead, limit, budget
        self._pool = Pool[tuple[int, bytes]]()
        for future in np.flatnonzero(lookahead.barred[lookahead.start] == 0).tolist():
            self._pool.add((future, (lookahead.at_start + lookahead.barred[:, future]).tobytes()))
        self.num_initial = len(self._pool)
        found: dict[Letter, list[tuple[Integers, Integers, Floats]]] = {}
        done = 0
        while done < len(self._pool):
            futures, lags = self._unpack(done)
            for letter in lookahead.letters:
                for source, target, cost in self._follow(letter, futures, lags):
                    found.setdefault(letter, []).append((source + done, target, cost))
            done += len(futures)
        self._futures, self.lags = self._unpack(0)
        self.transitions = [
            Transitions(letter, source[batch], target[batch], cost[batch])
            for letter, parts in found.items()
            for source, target, cost in [map(np.concatenate, zip(*parts, strict=True))]
            for batch in batches(len(source), len(letter.arcs) + len(self.lags))
        ]

    def _unpack(self, first: int) -> tuple[Integers, Floats]:
        futures, lags = zip(*self._pool.items[first:], strict=True)
        return np.array(futures), np.frombuffer(b"".join(lags)).reshape(len(lags), -1).T

    def _follow(
        self, letter: Letter, futures: Integers, lags: Floats
    ) -> Iterator[tuple[Integers, Integers, Floats]]:
        """Read a letter in some standings. Yield which of them, where they lead, and the costs."""
        sources, afters = np.nonzero(futures[:, None] == letter.future_before)
        for batch in batches(len(sources), len(letter.arcs) + len(lags)):
            if len(self._pool) > self._budget:
                raise BudgetError(
                    f"the differences between rivals need over {self._budget:,} states"
                )
            costs = self._lookahead.read(letter, lags[:, sources[batch]], afters[batch])
            least = costs.min(axis=0)
            kept = np.where(costs - least > self._limit, np.inf, costs - least)
            kept = self._lookahead.insert(kept, afters[batch])
            reached = zip(afters[batch].tolist(), map(np.ndarray.tobytes, kept.T), strict=True)
            yield sources[batch], np.array(list(map(self._pool.add, reached))), least

    def is_exact(self) -> bool:
        """Say whether every dropped path loses, whatever the rest of the input is.

        This is Bellman and Ford's algorithm. It ends: a cycle on which a path gains without
        limit would soon let that path win.
        """
        lookahead, least, is_final = self._lookahead, self.lags.copy(), self._futures == 0
        changed: Flags = np.ones(len(is_final), np.bool_)
        while changed.any() and not (least[:, is_final] < 0).any():
            before = least.copy()
            for letter, source, target, cost in self.transitions:
                if (stale := changed[source]).any():
                    futures = self._futures[target[stale]]
                    lags = lookahead.read(letter, least[:, source[stale]], futures) - cost[stale]
                    # A dropped path gets half a mark's start, so that a tie shows as a win.
                    lags = np.where(lags > self._limit, np.ceil(lags) - 0.5, lags)
                    np.minimum.at(least.T, target[stale], lookahead.insert(lags, futures).T)
            changed = np.asarray((least < before).any(axis=0))
        return not (least[:, is_final] < 0).any()
