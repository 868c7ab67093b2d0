"""The twins test: whether a function is subsequential (Choffrut 1977).

Two states are twins if no input that reaches both and then loops on both changes the delay between
their outputs. A function is subsequential exactly when all its states are twins. The test follows
Béal, Carton, Prieur and Sakarovitch (2003), and takes time polynomial in the squared machine.
"""

from itertools import compress
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import distinct, first_of_each
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import LOOP_STEPS, Resumable
from fstlearn.machines.decide.delays import CLASH, Delay, Visit, advance, search_delays
from fstlearn.machines.decide.realtime import RealTime
from fstlearn.machines.graphs import (
    coaccessible,
    cycle_through,
    cyclic_arcs,
    path_between,
    shortest_input,
)
from fstlearn.machines.product import Product
from fstlearn.segments.packed import Labels


class Drift(NamedTuple):
    """As n grows, the outputs of prefix + n * loop + each ending differ by ever more."""

    prefix: Labels
    loop: Labels
    endings: tuple[Labels, Labels]


def _square(product: Product) -> Resumable[Arcs]:
    """Return the squared machine, with one arc between two pairs, and one more if some arc writes.

    Its two labels are the indices of the machine's own arcs.
    """
    writes = product.first.olabel > 0
    while batch := product.next_batch(product.room):
        origin, first, second, pair = yield from product.leaving(batch)
        pairs, target = distinct(pair)
        kept = first_of_each((origin * len(pairs) + target) * 2 + (writes[first] | writes[second]))
        yield LOOP_STEPS * (len(kept) + 4 * len(batch))
        numbers = product.number(pairs.tolist())
        product.add(origin[kept], first[kept], second[kept], numbers[target[kept]])
    return product.arcs()


def find_drift(machine: RealTime) -> Resumable[Drift | None]:
    """Return inputs whose outputs drift apart, or None if a functional machine has none.

    Only pairs of states that lead to a loop with output matter. There the outputs must not clash,
    the delays must be prefixes of each other, and no loop may change a delay.
    """
    arcs, product = machine.arcs, Product(machine.arcs, machine.arcs)
    square = yield from _square(product)
    outputs = arcs.olabel[square.ilabel], arcs.olabel[square.olabel]
    loops = np.flatnonzero(cyclic_arcs(square) & ((outputs[0] > 0) | (outputs[1] > 0)))
    has_loop = np.bincount(square.source[loops], minlength=square.num_states) > 0
    matters = set(compress(product.states.items, coaccessible(square, has_loop).tolist()))
    found = yield from search_delays(
        machine, machine, lambda pair, _: pair in matters, _breaks_twins
    )
    if found is None:
        return None
    visit, earlier = found

    def drift(prefix: Labels, loop: Labels, pair: int) -> Drift:
        first, second = (shortest_input(arcs, machine.end, state) for state in product.parts(pair))
        return Drift(prefix, loop, (first, second))

    if (ancestor := _same_pair_before(visit)) is not None:
        prefix = ancestor.word()
        return drift(prefix, visit.word()[len(prefix) :], visit.pair)

    approach, state = path_between(square, product.states.add(visit.pair), has_loop)
    loop = cycle_through(square, loops[square.source[loops] == state][-1])

    def read(path: list[int]) -> Labels:
        return tuple(arcs.ilabel[square.ilabel[path]].tolist())

    def after(delay: Delay, path: list[int]) -> Delay:
        for arc in path:
            delay = advance(delay, *(machine.strings[side[arc]] for side in outputs))
        return delay

    def drifts(candidate: Visit) -> bool:
        delay = after(candidate.delay, approach)
        return delay == CLASH or after(delay, loop) != delay

    prefix = next(filter(drifts, [*earlier, visit])).word() + read(approach)
    return drift(prefix, read(loop), product.states.items[state])


def _breaks_twins(visit: Visit, earlier: list[Visit]) -> bool:
    if visit.delay == CLASH:
        return True
    return bool(earlier) and (
        any(
            mine[: len(theirs)] != theirs[: len(mine)]
            for other in earlier
            for mine, theirs in zip(visit.delay, other.delay, strict=True)
        )
        or _same_pair_before(visit) is not None
    )


def _same_pair_before(visit: Visit) -> Visit | None:
    ancestor = visit.parent
    while ancestor is not None and ancestor.pair != visit.pair:
        ancestor = ancestor.parent
    return ancestor
