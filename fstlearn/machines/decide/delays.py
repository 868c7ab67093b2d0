"""How far the output of one machine runs ahead of another's, as both read one input.

With a machine and itself this is the squared machine of Béal, Carton, Prieur and Sakarovitch
(2003), "Squaring transducers". It is built only as far as a search goes.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import distinct, first_of_each
from fstlearn.machines.budget import LOOP_STEPS, Resumable
from fstlearn.machines.decide.realtime import END, RealTime
from fstlearn.machines.pool import Pool
from fstlearn.machines.product import Product
from fstlearn.segments.packed import Labels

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
    first: RealTime,
    second: RealTime,
    is_wanted: Callable[[int, list[Visit]], bool],
    is_goal: Callable[[Visit, list[Visit]], bool],
    longest: float = math.inf,
) -> Resumable[tuple[Visit, list[Visit]] | None]:
    """Visit pairs of states with each of their delays, shortest inputs first, until a goal.

    Both tests are given the earlier visits to the pair, and those are returned with the goal.
    """
    product, delays = Product(first.arcs, second.arcs), Pool([NO_DELAY])
    queue = [Visit(product.start, NO_DELAY, END, None, 0)]
    visits, seen = {product.start: queue[:]}, {(product.start, 0)}

    def advanced(delay: int, outputs: int) -> Delay:
        one, other = divmod(outputs, len(second.strings))
        return advance(delays.items[delay], first.strings[one], second.strings[other])

    done = 0
    while batch := queue[done : done + product.room]:
        done += len(batch)
        moves = yield from product.leaving([visit.pair for visit in batch])
        before = np.array([delays.add(visit.delay) for visit in batch])[moves.origin]
        outputs = first.arcs.olabel[moves.first] * np.int64(len(second.strings))
        after, cost = delays.combine(advanced, before, outputs + second.arcs.olabel[moves.second])
        chosen = first_of_each(distinct(moves.target)[1] * len(delays) + after)
        lengths = sum(len(visit.delay[0]) + len(visit.delay[1]) for visit in batch)
        yield cost + 2 * LOOP_STEPS * len(chosen) + lengths
        columns = (moves.target, after, first.arcs.ilabel[moves.first], moves.origin)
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
) -> Resumable[Labels | None]:
    """Return a shortest input to which the machines can give different outputs, up to a length.

    From a pair of states, one continuation cancels at most one delay. So of two delays one already
    shows a disagreement, and a third is never needed: the cost is that of two passes over the
    product.
    """
    end = Product(first.arcs, second.arcs).pair(first.end, second.end)
    found = yield from search_delays(
        first,
        second,
        lambda _, earlier: len(earlier) < 2,
        lambda visit, _: visit.pair == end and visit.delay != NO_DELAY,
        longest,
    )
    return None if found is None else found[0].word()
