"""EVAL: the cheapest paths of a word through the candidate machine, by Dijkstra's algorithm.

A ranking or a set of weights turns each vector of violations into one Python integer, with room
for each stratum in digits of its own. So the comparison is exact, however many constraints and
violations there are. The word is not composed with the machine, and most states are never met.
"""

import heapq
from collections import defaultdict
from collections.abc import Sequence
from fractions import Fraction
from math import gcd, lcm
from operator import mul

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.candidate import Candidate, candidates_into
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.tableaux.strata import Strata
from fstlearn.segments.packed import Labels

Levels = tuple[tuple[int, ...], ...]
_Cell = tuple[int, int]

# No path that fits in memory has this many marks.
_DIGITS_PER_STRATUM = 96


def levels_of(grammar: Strata | dict[str, float], constraints: Sequence[str]) -> Levels:
    """Return whole-number weights for each stratum, highest first. Weights make one stratum."""
    if not isinstance(grammar, dict):
        return tuple(tuple(int(name in stratum) for name in constraints) for stratum in grammar)
    if negative := [name for name in constraints if grammar[name] < 0]:
        raise FstlearnError(f"The weight of {negative[0]} is negative. Give 0 or more.")
    # Weights are taken as the decimals that they print as, so 0.1 + 0.2 ties with 0.3.
    exact = [Fraction(repr(grammar[name])) for name in constraints]
    scale = lcm(*(weight.denominator for weight in exact))
    whole = [int(weight * scale) for weight in exact]
    return (tuple(weight // (gcd(*whole) or 1) for weight in whole),)


class Evaluator:
    """Finds the optima of words under one grammar."""

    def __init__(self, machine: CandidateMachine, levels: Levels) -> None:
        self._machine = machine
        self._weights = [
            sum(weight << _DIGITS_PER_STRATUM * rank for rank, weight in enumerate(column[::-1]))
            for column in zip(*levels, strict=True)
        ]
        self._arcs: dict[_Cell, list[tuple[int, int, int]]] = {}

    def _leaving(self, state: int, label: int) -> list[tuple[int, int, int]]:
        """Return the number, target and cost of each arc that reads a label from a state."""
        if (state, label) not in self._arcs:
            machine, (first, last) = self._machine, self._machine.arcs.offsets[state : state + 2]
            arcs = first + np.flatnonzero(machine.reads[first:last] == label)
            costs = [sum(map(mul, row, self._weights)) for row in machine.violations[arcs].tolist()]
            found = zip(arcs.tolist(), machine.arcs.target[arcs].tolist(), costs, strict=True)
            self._arcs[state, label] = list(found)
        return self._arcs[state, label]

    def optima(self, word: Labels) -> list[Candidate]:
        """Return every optimal candidate, one for each surface form."""
        labels = (*word, self._machine.moves.end)
        start, goal = (0, self._machine.arcs.start), (len(labels), self._machine.arcs.end)
        best, queue = {start: 0}, [(0, start)]
        entering: defaultdict[_Cell, list[tuple[_Cell, int]]] = defaultdict(list)
        while queue and (goal not in best or queue[0][0] <= best[goal]):
            cost, node = heapq.heappop(queue)
            position, state = node
            if cost > best[node] or position == len(labels):
                continue
            for label, reached in ((0, position), (labels[position], position + 1)):
                for arc, target, step in self._leaving(state, label):
                    following, total = (reached, target), cost + step
                    known = best.get(following)
                    if known is None or total < known:
                        best[following], entering[following] = total, [(node, arc)]
                        heapq.heappush(queue, (total, following))
                    elif total == known:
                        entering[following].append((node, arc))
        ends = [goal] if goal in best else []
        return candidates_into(ends, entering.__getitem__, self._machine)
