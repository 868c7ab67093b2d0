"""The strings of one word's lattice, in order: lightest, then shortest, then alphabetical."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from heapq import heappop, heappush
from itertools import pairwise
from math import inf
from typing import Any, NamedTuple

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.machines.arcs import Arcs, has_property, with_arc_type
from fstlearn.machines.bisimulation import merge_bisimilar_states
from fstlearn.machines.distance import ArcMatrix, DivergenceError
from fstlearn.machines.explorer import Explorer
from fstlearn.machines.graphs import cyclic_arcs
from fstlearn.machines.pool import Pool
from fstlearn.machines.text.tokens import linear_fst
from fstlearn.machines.weights import UNITS, in_units
from fstlearn.segments.packed import Labels

# Some states, each with the least weight of getting there.
Costs = dict[int, float]

_ROUNDING = 1e-14


class Shortlex(NamedTuple):
    """The order of strings that weigh the same. Each label has a length, and a rank from 1."""

    sizes: Sequence[int]
    ranks: Sequence[int]

    @staticmethod
    def of(symbols: Sequence[Any]) -> "Shortlex":
        """Return the order by number of symbols, and then as the symbols sort."""
        ranks = {symbol: rank for rank, symbol in enumerate(sorted(symbols), 1)}
        return Shortlex([0, *[1] * len(symbols)], [0, *map(ranks.__getitem__, symbols)])

    def key(self, string: Labels) -> tuple[int, Labels]:
        """Return what a string sorts by."""
        return sum(self.sizes[x] for x in string), tuple(self.ranks[x] for x in string)


def output_lattice(fst: pynini.Fst, labels: Labels) -> pynini.Fst:
    """Return the acceptor of an input's outputs."""
    return pynini.compose(linear_fst(labels, fst.arc_type()), fst).project("output")


def reduced(lattice: pynini.Fst) -> pynini.Fst:
    """Return a lattice with fewer states, so that it does not grow along a cascade."""
    arc_type = lattice.arc_type()
    if has_property(lattice, pynini.UNWEIGHTED):
        bare = with_arc_type(lattice, "standard")
        return with_arc_type(merge_bisimilar_states(bare.rmepsilon()), arc_type)
    # Weights go into the labels, where OpenFst cannot round them.
    arcs, pairs = Arcs.from_fst(lattice).with_one_end(), Pool([(0, 0.0)])
    codes = np.array(pairs.add_all(zip(arcs.olabel.tolist(), arcs.weight.tolist(), strict=True)))
    coded = replace(arcs, ilabel=codes, olabel=codes, weight=np.zeros(len(codes)))
    arcs = Arcs.from_fst(reduced(coded.to_fst()))
    labels, weights = np.array(pairs.items)[arcs.olabel].T
    return replace(arcs, ilabel=labels, olabel=labels, weight=weights).to_fst(arc_type)


def best_strings(lattice: pynini.Fst, limit: int) -> list[tuple[Labels, float]]:
    """Return the first strings of a trim lattice, with ties in the order of their labels."""
    return Strings(lattice).best(limit)


class Strings:
    """The strings of a trim acceptor, each at the weight of its best path. It is renumbered.

    Epsilons are followed here, since OpenFst would round the weights in removing them.
    """

    def __init__(self, lattice: pynini.Fst, order: Shortlex | None = None) -> None:
        self._is_cyclic = has_property(lattice, pynini.CYCLIC)
        self._lattice, self._order = lattice if self._is_cyclic else lattice.topsort(), order

    @cached_property
    def is_infinite(self) -> bool:
        """Whether there is no end to the strings."""
        return self._is_cyclic and bool(self._arcs.olabel[cyclic_arcs(self._arcs)].any())

    def listed(self, limit: int | None, owner: str, noun: str) -> list[tuple[Labels, float]]:
        """Return all the strings, or the best few. `owner` and `noun` word any refusal."""
        if limit is None and self.is_infinite:
            raise FstlearnError(f"{owner} infinitely many {noun}. Give a limit.")
        found = self.best(limits.OUTPUTS + 1 if limit is None else limit)
        if limit is None and len(found) > limits.OUTPUTS:
            raise BudgetError(f"{owner} over {limits.OUTPUTS:,} {noun}. Give a limit.")
        return found

    def best(self, limit: int, only_tied: bool = False) -> list[tuple[Labels, float]]:
        """Return the first `limit` strings and their weights; if `only_tied`, just the lightest.

        The search is A* over prefixes, so the lattice is determinized only as far as it is read.
        OpenFst's would not stop on some cycles.
        """
        if not self._lattice.num_states() or limit < 1:
            return []
        if (only := self._only_path()) is not None:
            return [(only, 0.0)]
        (sizes, ranks), ahead, final = self._shortlex, self._ahead, self._arcs.final.tolist()
        label_of = {ranks[label]: label for label in set(self._arcs.olabel.tolist())}
        found: list[tuple[Labels, float]] = []
        # What a prefix may come to, its ranks, its length, and its states. A whole string has none.
        queue: list[tuple[float, int, Labels, bool, int, Costs]] = [
            (0.0, 0, (), True, 0, {self._arcs.start: 0.0})
        ]
        # Beyond the range in which sums are exact, the best path must still not be cut off.
        least = ahead[self._arcs.start][0]
        heaviest = least + abs(least) * _ROUNDING if only_tied else inf
        for _ in range(limits.OUTPUT_PREFIXES):
            if not queue or len(found) >= limit:
                return found
            weight, _, prefix, _, size, states = heappop(queue)
            if not states:
                found.append((tuple(map(label_of.__getitem__, prefix)), weight / UNITS))
                continue
            following = self._following(states, heaviest)
            whole = min([cost + final[state] for state, cost in states.items()])
            if whole < inf and whole <= heaviest:
                heappush(queue, (whole, size, prefix, False, size, {}))
            for label, reached in following.items():
                best, rest = min([(c + ahead[q][0], ahead[q][1]) for q, c in reached.items()])
                longer, length = (*prefix, ranks[label]), size + sizes[label]
                heappush(queue, (best, length + rest, longer, True, length, reached))
        raise BudgetError(
            f"The outputs were not listed within {limits.OUTPUT_PREFIXES:,} steps. Ask for fewer."
        )

    def determinized(self) -> Arcs:
        """Return the lattice with only one path for each string.

        This is weighted determinization (Mohri 1997), with a limit: on some cycles it never ends.
        """
        arcs = self._arcs
        if has_property(self._lattice, pynini.I_DETERMINISTIC | pynini.NO_EPSILONS):
            return replace(arcs, weight=arcs.weight / UNITS, final=arcs.final / UNITS)
        final, ends = arcs.final.tolist(), []
        explorer = Explorer[tuple[tuple[int, float], ...]](((arcs.start, 0.0),))
        while batch := explorer.next_batch(1):
            following = self._following(states := dict(batch[0]))
            ends.append(min(cost + final[state] for state, cost in states.items()))
            least = [min(reached.values()) for reached in following.values()]
            targets = explorer.number(
                tuple(sorted((state, cost - best) for state, cost in reached.items()))
                for reached, best in zip(following.values(), least, strict=True)
            )
            labels = list(following)
            explorer.add(0 * targets, labels, labels, targets, np.array(least) / UNITS)
            if len(explorer.states) > limits.N_BEST_PREFIXES:
                raise BudgetError(
                    f"The outputs' probabilities were not found within {limits.N_BEST_PREFIXES:,}"
                    " states. List the best with outputs(word, limit)."
                )
        return replace(explorer.arcs(), final=np.array(ends) / UNITS)

    def _only_path(self) -> Labels | None:
        """Return the one path of an unweighted function, which needs no search."""
        if not has_property(self._lattice, pynini.UNWEIGHTED | pynini.ACYCLIC):
            return None
        paths = self._lattice.paths()
        only, weight = tuple(filter(None, paths.olabels())), float(paths.weight())
        paths.next()
        return only if paths.done() and not weight else None

    @cached_property
    def _arcs(self) -> Arcs:
        arcs, arc_type = Arcs.from_fst(self._lattice), self._lattice.arc_type()
        weight, final = (in_units(weights, arc_type) for weights in (arcs.weight, arcs.final))
        return replace(arcs, weight=weight, final=final)

    @cached_property
    def _shortlex(self) -> Shortlex:
        labels = range(int(self._arcs.olabel.max(initial=0)) + 1)
        return self._order or Shortlex([min(label, 1) for label in labels], labels)

    @cached_property
    def _ahead(self) -> list[tuple[float, int]]:
        """For each state the least weight to the end, and the least length at that weight."""
        arcs, sizes = self._arcs, self._shortlex.sizes
        if not self._is_cyclic:
            ahead = [(final, 0) for final in arcs.final.tolist()]
            for state in reversed(range(arcs.num_states)):
                for label, step, target in self._rows[state]:
                    weight, length = ahead[target]
                    ahead[state] = min(ahead[state], (step + weight, sizes[label] + length))
            return ahead
        # Complex numbers are ordered by their real parts first.
        steps = arcs.weight + 1j * np.asarray(sizes)[arcs.olabel]
        try:
            distances = ArcMatrix(arcs).shortest_distance(arcs.final + 0j, steps)
        except DivergenceError:
            raise FstlearnError(
                "The machine has a cycle of negative weight, so no output is best."
            ) from None
        return list(zip(distances.real.tolist(), distances.imag.astype(int).tolist(), strict=True))

    @cached_property
    def _rows(self) -> list[list[tuple[int, float, int]]]:
        """The label, weight and target of each state's arcs."""
        arcs = self._arcs
        rows = [*zip(arcs.olabel.tolist(), arcs.weight.tolist(), arcs.target.tolist(), strict=True)]
        return [rows[begin:end] for begin, end in pairwise(arcs.offsets.tolist())]

    def _following(self, states: Costs, heaviest: float = inf) -> dict[int, Costs]:
        """Add the states that epsilons lead to, and return those that each label leads to."""
        following: dict[int, Costs] = {0: states}
        queue, rows, ahead = list(states.items()), self._rows, self._ahead
        for state, cost in queue:
            for label, step, target in rows[state] if cost == states[state] else ():
                if (whole := cost + step + ahead[target][0]) > heaviest or whole == inf:
                    continue
                reached = following.setdefault(label, {})
                if cost + step < reached.get(target, inf):
                    reached[target] = cost + step
                    if not label:
                        queue.append((target, cost + step))
        del following[0]
        return following
