"""Short cuts for large machines: two states that loop on the same short word.

Such a pair often refutes a claim whose proof would visit every pair of states. These searches only
ever refute, with a witness as good as any other, and leave the rest to the complete methods.
"""

from collections import deque
from collections.abc import Iterator
from itertools import combinations, islice

import numpy as np

from fstlearn.base.arrays import Indices, distinct
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import BATCH_STEPS
from fstlearn.machines.decide.delays import CLASH, NO_DELAY, advance
from fstlearn.machines.decide.twins import Drift
from fstlearn.machines.explorer import shortest_path
from fstlearn.machines.graphs import shortest_input
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels, ranges

_WORDS_TRIED = 200
_STATES_TRIED = 4
_ENDINGS_TRIED = 500


def short_loops(arcs: Arcs, states: int) -> Iterator[tuple[int, Labels, list[int]]]:
    """Yield a cost, a word and which of the first `states` loop on it, for the shortest words.

    The arcs must be sorted by input label.
    """
    labels = distinct(arcs.ilabel.astype(np.int64))[0].tolist()
    queue: deque[tuple[Labels, Indices, Indices]] = deque()
    queue.append(((), np.arange(states), np.arange(states)))

    def longer() -> Iterator[tuple[int, Labels, list[int]]]:
        while queue:
            word, origins, reached = queue.popleft()
            for label in labels:
                begins, counts = arcs.reading(reached, label)
                if counts.sum() > 4 * arcs.num_states:
                    continue
                origin = np.repeat(origins, counts)
                target = arcs.target[ranges(begins, counts)].astype(np.int64)
                if len(origin) > 1:
                    queue.append(((*word, label), origin, target))
                looping = np.unique(origin[origin == target]).tolist()
                yield BATCH_STEPS + len(reached), (*word, label), looping

    return islice(longer(), _WORDS_TRIED)


def find_backward_drift(machine: Subsequential) -> Drift | None:
    """Look for inputs that show that a function is not subsequential from its other end."""
    for loop, states in _candidates(machine):
        for pair in combinations(states[:_STATES_TRIED], 2):
            if (ending := _common_ending(machine, *pair)) is None:
                continue
            first, second = ((machine.tail(state, ending) or ())[::-1] for state in pair)
            delay = advance(NO_DELAY, first, second)
            first, second = (machine.walk(state, loop)[0][::-1] for state in pair)
            if (first or second) and (delay == CLASH or advance(delay, first, second) != delay):
                first, second = (shortest_input(machine.arcs, state)[::-1] for state in pair)
                return Drift(ending[::-1], loop[::-1], (first, second))
    return None


def _candidates(machine: Subsequential) -> Iterator[tuple[Labels, list[int]]]:
    for _, word, states in short_loops(machine.arcs, machine.num_states):
        yield word, states
    # A machine that counts has no short loops, but every state of a long cycle loops on it.
    for label in machine.moves(machine.arcs.start):
        visited: dict[int, int] = {}
        state = machine.arcs.start
        while state not in visited and (move := machine.step(state, label)) is not None:
            visited[state] = len(visited)
            state = move[1]
        cycle = list(visited)[visited.get(state, len(visited)) :]
        yield (label,) * len(cycle), cycle


def _common_ending(machine: Subsequential, first: int, second: int) -> Labels | None:
    allowance = iter(range(_ENDINGS_TRIED))

    def moves(pair: tuple[int, int]) -> Iterator[tuple[int, tuple[int, int]]]:
        if next(allowance, None) is not None:
            one, other = map(machine.moves, pair)
            yield from ((x, (one[x][1], other[x][1])) for x in one if x in other)

    try:
        path, _ = shortest_path(
            (first, second), moves, lambda pair: machine.finals.keys() >= {*pair}
        )
    except LookupError:
        return None
    return path
