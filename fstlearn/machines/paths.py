"""Listing the outputs of a machine for one input."""

from dataclasses import replace
from heapq import heappop, heappush
from itertools import pairwise

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.machines.arcs import Arcs, count_arcs
from fstlearn.machines.bisimulation import merge_bisimilar_states
from fstlearn.machines.distance import ArcMatrix, DivergenceError
from fstlearn.machines.explorer import Explorer
from fstlearn.machines.text.tokens import linear_fst
from fstlearn.segments.packed import Labels

# Weights are float32, so sums that differ by less than this are taken as equal.
_DIGITS = 4

# The label, weight and target of each arc of each state.
_ArcsByState = list[list[tuple[int, float, int]]]


def output_lattice(fst: pynini.Fst, labels: Labels) -> pynini.Fst:
    """Return the acceptor of an input's outputs, with tropical weights and no epsilons."""
    return without_epsilons(
        pynini.compose(linear_fst(labels, fst.arc_type()), fst).project("output")
    )


def without_epsilons(lattice: pynini.Fst) -> pynini.Fst:
    """Return a lattice with tropical weights and no epsilons. One that is tropical is changed."""
    if lattice.arc_type() != "standard":
        lattice = pynini.arcmap(lattice, map_type="to_std")
    if is_infinite(lattice) and ((arcs := Arcs.from_fst(lattice)).weight < 0).any():
        _distances_to_end(arcs)  # OpenFst would never return from a negative cycle.
    return lattice.rmepsilon()


def reduced(lattice: pynini.Fst) -> pynini.Fst:
    """Return a tropical lattice with fewer states, so that it does not grow along a cascade."""
    lattice = without_epsilons(lattice)
    is_unweighted = lattice.properties(pynini.UNWEIGHTED, True) == pynini.UNWEIGHTED
    return merge_bisimilar_states(lattice) if is_unweighted else lattice


def best_paths(lattice: pynini.Fst) -> Arcs:
    """Return a lattice with only one path for each string, at the weight of its best.

    This is weighted determinization (Mohri 1997), with a limit, since on some cycles it never ends.
    """
    arcs = Arcs.from_fst(lattice.arcsort())
    if arcs.is_deterministic:
        return arcs
    rows, final = _rows(arcs), arcs.final.tolist()
    explorer = Explorer[tuple[tuple[int, float], ...]](((arcs.start, 0.0),))
    while batch := explorer.next_batch(1):
        following = _following(dict(batch[0]), rows)
        least = [min(reached.values()) for reached in following.values()]
        targets = explorer.number(
            tuple(
                sorted((state, round(cost - best, 2 * _DIGITS)) for state, cost in reached.items())
            )
            for reached, best in zip(following.values(), least, strict=True)
        )
        explorer.add(0 * targets, list(following), list(following), targets, least)
        if len(explorer.states) > limits.N_BEST_PREFIXES:
            raise BudgetError(
                f"The outputs' probabilities were not found within {limits.N_BEST_PREFIXES:,}"
                " states. List the best with outputs(word, limit)."
            )
    ends = [min(cost + final[state] for state, cost in one) for one in explorer.states.items]
    return replace(explorer.arcs(), final=np.array(ends))


def is_infinite(lattice: pynini.Fst) -> bool:
    """Say whether a lattice has infinitely many strings."""
    return bool(lattice.properties(pynini.CYCLIC, True) == pynini.CYCLIC)


def listed_strings(lattice: pynini.Fst, limit: int | None, owner: str, noun: str) -> list[Labels]:
    """Return all the strings of a lattice, or the best few. `owner` and `noun` word any refusal."""
    if limit is not None and limit < 0:
        raise FstlearnError(f"The limit is {limit}. Give how many {noun} you want.")
    if limit is None and is_infinite(lattice):
        raise FstlearnError(f"{owner} infinitely many {noun}. Give a limit.")
    found = best_strings(lattice, limits.OUTPUTS + 1 if limit is None else limit)
    if limit is None and len(found) > limits.OUTPUTS:
        raise BudgetError(f"{owner} over {limits.OUTPUTS:,} {noun}. Give a limit.")
    return [string for string, _ in found]


def best_strings(lattice: pynini.Fst, limit: int) -> list[tuple[Labels, float]]:
    """Return at most `limit` distinct strings, each with the weight of its best path.

    They come lightest first, then shortest, then by label. The search is A* over prefixes, so the
    lattice is determinized only as far as it is read; OpenFst's would not stop on some cycles.
    """
    if not lattice.num_states() or limit < 1:
        return []
    if count_arcs(lattice) == lattice.num_states() - 1:
        # A tree, and nearly always the one path of a function, which needs no search.
        strings = lattice.paths()
        only = tuple(strings.olabels()), round(float(strings.weight()), _DIGITS)
        strings.next()
        if strings.done() and only[1] < np.inf:
            return [only]
    arcs = Arcs.from_fst(lattice)
    ahead = _distances_to_end(arcs)
    rows, final = _rows(arcs), arcs.final.tolist()
    found: list[tuple[Labels, float]] = []
    # An entry with no states is a whole string.
    queue: list[tuple[float, int, Labels, bool, dict[int, float]]] = [
        (0.0, 0, (), True, {arcs.start: 0.0})
    ]
    for _ in range(limits.OUTPUT_PREFIXES):
        if not queue or len(found) >= limit:
            return found
        weight, _, prefix, _, states = heappop(queue)
        if not states:
            found.append((prefix, weight))
            continue
        whole = min(cost + final[state] for state, cost in states.items())
        if whole < np.inf:
            heappush(queue, (round(whole, _DIGITS), len(prefix), prefix, False, {}))
        for label, reached in _following(states, rows).items():
            best, length = min(
                (round(cost + ahead[state][0], _DIGITS), ahead[state][1])
                for state, cost in reached.items()
            )
            heappush(queue, (best, len(prefix) + 1 + length, (*prefix, label), True, reached))
    raise BudgetError(
        f"The outputs were not listed within {limits.OUTPUT_PREFIXES:,} steps. Ask for fewer."
    )


def _rows(arcs: Arcs) -> _ArcsByState:
    rows = list(zip(arcs.olabel.tolist(), arcs.weight.tolist(), arcs.target.tolist(), strict=True))
    return [rows[begin:end] for begin, end in pairwise(arcs.offsets.tolist())]


def _following(states: dict[int, float], rows: _ArcsByState) -> dict[int, dict[int, float]]:
    """Return the states that each label leads to, with the least weight of getting there."""
    following: dict[int, dict[int, float]] = {}
    for state, cost in states.items():
        for label, step, target in rows[state]:
            reached = following.setdefault(label, {})
            reached[target] = min(reached.get(target, np.inf), cost + step)
    return following


def _distances_to_end(arcs: Arcs) -> list[tuple[float, int]]:
    """Return for each state the least weight to the end, and the fewest arcs at that weight."""
    try:
        weight = ArcMatrix(arcs).shortest_distance(arcs.final, slack=10.0**-_DIGITS / 100)
    except DivergenceError:
        raise FstlearnError(
            "The machine has a cycle of negative weight, so no output is best."
        ) from None
    through = arcs.weight + weight[arcs.target]
    tight = arcs.select(np.isclose(through, weight[arcs.source], rtol=0, atol=10.0**-_DIGITS))
    ends = np.where(arcs.is_final & (arcs.final <= weight), 0, arcs.num_states)
    length = ArcMatrix(tight).shortest_distance(ends, np.ones_like(tight.target))
    return list(zip(weight.tolist(), length.tolist(), strict=True))
