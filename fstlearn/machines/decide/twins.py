"""The twins test: whether a function is subsequential (Choffrut 1977).

Two states are twins if no input that reaches both and then loops on both changes the delay between
their outputs. A function is subsequential exactly when all its states are twins. The test follows
Béal, Carton, Prieur and Sakarovitch (2003), and takes time polynomial in the squared machine.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import distinct, first_of_each
from fstlearn.machines.decide.budget import LOOP_STEPS, Search
from fstlearn.machines.decide.product import CLASH, Delay, Product, Visit, advance, search_delays
from fstlearn.machines.decide.realtime import RealTime
from fstlearn.machines.graphs import reaching, shortest_path, strong_components
from fstlearn.machines.pool import Pool
from fstlearn.segments.packed import Labels

# The label and the pair of outputs on an arc of the square.
_Step = tuple[int, int]


class Drift(NamedTuple):
    """As n grows, the outputs of prefix + n * loop + each ending differ by ever more."""

    prefix: Labels
    loop: Labels
    endings: tuple[Labels, Labels]


class _Square:
    """The squared machine, with one arc between two pairs, and one more if some arc writes."""

    def __init__(self, product: Product) -> None:
        self.product = product
        self.pairs = Pool([product.start])
        self.successors: list[list[int]] = []
        self.steps: list[list[_Step]] = []

    def build(self) -> Search[None]:
        """Find every pair that one input reaches."""
        while batch := self.pairs.items[len(self.steps) : len(self.steps) + self.product.batch]:
            moves = yield from self.product.moves(batch)
            targets, target = distinct(moves.target)
            chosen = first_of_each((moves.origin * len(targets) + target) * 2 + (moves.outputs > 0))
            yield LOOP_STEPS * (len(chosen) + 4 * len(batch))
            numbers = np.array([self.pairs.add(pair) for pair in targets.tolist()], dtype=np.int64)
            successors = numbers[target[chosen]].tolist()
            steps = list(
                zip(*(c[chosen].tolist() for c in (moves.label, moves.outputs)), strict=True)
            )
            begin = 0
            for end in np.bincount(moves.origin[chosen], minlength=len(batch)).cumsum().tolist():
                self.successors.append(successors[begin:end])
                self.steps.append(steps[begin:end])
                begin = end

    def moves(self, node: int) -> Iterator[tuple[_Step, int]]:
        """Yield the step and the target of each arc that leaves a pair."""
        return zip(self.steps[node], self.successors[node], strict=True)

    def writing_loops(self, component: list[int]) -> dict[int, tuple[_Step, int]]:
        """Return, for each pair that has one, an arc that writes and that lies on a cycle."""
        return {
            node: (step, target)
            for node, number in enumerate(component)
            for step, target in self.moves(node)
            if step[1] and component[target] == number
        }

    def after(self, delay: Delay, path: list[_Step]) -> Delay:
        """Return what a path makes of a delay."""
        for _, outputs in path:
            delay = advance(delay, *self.product.strings(outputs))
        return delay

    def drift(self, prefix: Labels, loop: Labels, pair: int) -> Drift:
        """Complete a loop on a pair of states with a way from each to the end."""
        first, second = map(self.product.first.ending, self.product.states(pair))
        return Drift(prefix, loop, (first, second))


def find_drift(machine: RealTime) -> Search[Drift | None]:
    """Return inputs whose outputs drift apart, or None if a functional machine has none.

    Only pairs of states that lead to a loop with output matter. There the outputs must not clash,
    the delays must be prefixes of each other, and no loop may change a delay.
    """
    square = _Square(Product(machine, machine))
    yield from square.build()
    component = strong_components(square.successors)
    loops = square.writing_loops(component)
    matters = dict(
        zip(square.pairs.items, reaching(square.successors, component, loops), strict=True)
    )
    found = yield from search_delays(square.product, lambda pair, _: matters[pair], _breaks_twins)
    if found is None:
        return None
    visit, earlier = found
    if (ancestor := _same_pair_before(visit)) is not None:
        prefix = ancestor.word()
        return square.drift(prefix, visit.word()[len(prefix) :], visit.pair)

    approach, node = shortest_path(square.pairs.add(visit.pair), square.moves, loops.__contains__)
    step, target = loops[node]
    loop = [step, *shortest_path(target, square.moves, node.__eq__)[0]]

    def drifts(candidate: Visit) -> bool:
        delay = square.after(candidate.delay, approach)
        return delay == CLASH or square.after(delay, loop) != delay

    prefix = next(filter(drifts, [*earlier, visit])).word() + tuple(label for label, _ in approach)
    return square.drift(prefix, tuple(label for label, _ in loop), square.pairs.items[node])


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
