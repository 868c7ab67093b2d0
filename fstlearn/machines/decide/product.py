"""Two machines reading one input, and how far the output of one runs ahead of the other's.

With a machine and itself this is the squared machine of Béal, Carton, Prieur and Sakarovitch
(2003), "Squaring transducers". It is built only as far as a search goes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Integers, distinct, first_of_each
from fstlearn.machines.decide.budget import BATCH_ARCS, BATCH_STEPS, LOOP_STEPS, Search
from fstlearn.machines.decide.realtime import END, RealTime
from fstlearn.machines.pool import Pool
from fstlearn.segments.packed import Labels, ranges

# What each machine has written beyond their common prefix.
Delay = tuple[Labels, Labels]
NO_DELAY: Delay = ((), ())
# Outputs that differ at some place can never agree again, so all such delays count as one.
CLASH: Delay = ((-1,), (-2,))


def advance(delay: Delay, first: Labels, second: Labels) -> Delay:
    """Return the delay after each machine has written a little more."""
    first, second = delay[0] + first, delay[1] + second
    shared = min(len(first), len(second))
    return (first[shared:], second[shared:]) if first[:shared] == second[:shared] else CLASH


class Moves(NamedTuple):
    """Arcs of a product. `origin` says which of the pairs that were asked about each leaves."""

    origin: Integers
    label: Integers
    outputs: Integers
    target: Integers


class Product:
    """Two real-time machines. A pair of states, like a pair of outputs, is one number."""

    def __init__(self, first: RealTime, second: RealTime) -> None:
        self.first, self.second = first, second
        self._width = second.arcs.num_states
        self.start = first.arcs.start * self._width + second.arcs.start
        self.end = first.end * self._width + second.end
        self.batch = max(1, BATCH_ARCS // max(1, int(first.degrees.max())))

    def states(self, pair: int) -> tuple[int, int]:
        """Return the two states of a pair."""
        return divmod(pair, self._width)

    def strings(self, outputs: int) -> tuple[Labels, Labels]:
        """Return the two strings of a pair of outputs."""
        first, second = divmod(outputs, len(self.second.strings))
        return self.first.strings[first], self.second.strings[second]

    def moves(self, pairs: list[int]) -> Search[Moves]:
        """Return the arcs that leave these pairs."""
        one, other = self.first.arcs, self.second.arcs
        left, right = np.divmod(np.array(pairs, dtype=np.int64), self._width)
        left_arcs = one.leaving(left)
        origin = np.repeat(np.arange(len(pairs)), self.first.degrees[left])
        wanted = right[origin] << 32 | one.ilabel[left_arcs]
        begins = self.second.keys.searchsorted(wanted)
        counts = self.second.keys.searchsorted(wanted, side="right") - begins
        yield BATCH_STEPS + len(wanted) + int(counts.sum())
        left_arcs, right_arcs = np.repeat(left_arcs, counts), ranges(begins, counts)
        outputs = one.olabel[left_arcs] * np.int64(len(self.second.strings))
        return Moves(
            np.repeat(origin, counts),
            one.ilabel[left_arcs].astype(np.int64),
            outputs + other.olabel[right_arcs],
            one.target[left_arcs] * np.int64(self._width) + other.target[right_arcs],
        )


class Visit(NamedTuple):
    """A pair of states with a delay, and the last step of a shortest input that gives both."""

    pair: int
    delay: Delay
    label: int
    parent: "Visit | None"
    length: int

    def word(self) -> Labels:
        """Return that input."""
        labels, visit = [], self
        while visit.parent is not None:
            labels.append(visit.label)
            visit = visit.parent
        return tuple(label for label in reversed(labels) if label != END)


def search_delays(
    product: Product,
    is_wanted: Callable[[int, list[Visit]], bool],
    is_goal: Callable[[Visit, list[Visit]], bool],
    longest: float = math.inf,
) -> Search[tuple[Visit, list[Visit]] | None]:
    """Visit pairs of states with each of their delays, shortest inputs first, until a goal.

    Both tests are given the earlier visits to the pair, and those are returned with the goal.
    """
    delays = Pool([NO_DELAY])
    queue = [Visit(product.start, NO_DELAY, END, None, 0)]
    visits, seen = {product.start: queue[:]}, {(product.start, 0)}

    def advanced(delay: int, outputs: int) -> Delay:
        return advance(delays.items[delay], *product.strings(outputs))

    done = 0
    while batch := queue[done : done + product.batch]:
        done += len(batch)
        moves = yield from product.moves([visit.pair for visit in batch])
        before = np.array([delays.add(visit.delay) for visit in batch])[moves.origin]
        after, cost = delays.combine(advanced, before, moves.outputs)
        chosen = first_of_each(distinct(moves.target)[1] * len(delays) + after)
        lengths = sum(len(visit.delay[0]) + len(visit.delay[1]) for visit in batch)
        yield cost + 2 * LOOP_STEPS * len(chosen) + lengths
        columns = (moves.target, after, moves.label, moves.origin)
        for pair, delay, label, origin in zip(*(c[chosen].tolist() for c in columns), strict=True):
            earlier = visits.setdefault(pair, [])
            if (pair, delay) in seen or not is_wanted(pair, earlier):
                continue
            visit = Visit(pair, delays.items[delay], label, batch[origin], batch[origin].length + 1)
            if is_goal(visit, earlier):
                return visit, earlier
            seen.add((pair, delay))
            earlier.append(visit)
            if visit.length <= longest:
                queue.append(visit)
    return None


def find_disagreement(
    first: RealTime, second: RealTime, longest: float = math.inf
) -> Search[Labels | None]:
    """Return a shortest input to which the machines can give different outputs, up to a length.

    From a pair of states, one continuation cancels at most one delay. So of two delays one already
    shows a disagreement, and a third is never needed: the cost is that of two passes over the
    product.
    """
    product = Product(first, second)
    found = yield from search_delays(
        product,
        lambda _, earlier: len(earlier) < 2,
        lambda visit, _: visit.pair == product.end and visit.delay != NO_DELAY,
        longest,
    )
    return None if found is None else found[0].word()
