"""What the rest of the input can do to rival paths.

Two paths are rivals only if one input can complete both. So states are grouped by the right
automaton of a bimachine. Each of its states is a set of co-accessible states: those from which some
rest of an input leads to the end. Costs are whole numbers, held as floats for the sake of infinity.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from fstlearn.base.arrays import Floats, Integers
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import finish
from fstlearn.machines.distance import ArcMatrix
from fstlearn.machines.subsets import ClosedSubsets
from fstlearn.ot.candidates.violations import ViolationArcs

# The budget is in standings. Sets, and visits to arcs and states, are limited in proportion.
_STANDINGS_PER_SET = 8
_VISITS_PER_STANDING = 15_000


@dataclass(frozen=True, eq=False)
class Letter:
    """The arcs of input labels that behave alike. `forward` takes costs so far through them."""

    arcs: Integers
    forward: ArcMatrix


class RightAutomaton:
    """The co-accessible sets of an acceptor whose one column of violations is an arc's cost.

    Set 0 holds only the final state. `barred[state, set]` is 0 if the set holds the state, and
    else infinite. `set_before[letter, set]` is the set from which the letter leads there, or else
    -1. `at_start` is the cost of reaching each state with no input.
    """

    def __init__(self, acceptor: ViolationArcs, reads: Integers, budget: int) -> None:
        """`reads` is the input label of each arc."""
        self._visits_left = budget * _VISITS_PER_STANDING
        self.insertions, *self.letters = _letters(acceptor, reads)
        self.start = acceptor.start
        self.at_start = self.insertions.forward.shortest_distance(
            np.where(np.arange(acceptor.num_states) == self.start, 0, np.inf)
        )
        sets = ClosedSubsets(self._backwards(acceptor), acceptor.end)
        while not sets.is_complete:
            finish(self._visits_left, "looking ahead", sets.grow)
            if len(sets.states) > budget // _STANDINGS_PER_SET:
                raise BudgetError("looking ahead takes too many states")
        arcs, members = sets.arcs(), sets.members()
        self.set_before = np.full((len(self.letters), arcs.num_states), -1)
        self.set_before[arcs.ilabel - 1, arcs.source] = arcs.target
        self.barred = np.full((acceptor.num_states, arcs.num_states), np.inf)
        self.barred[members.labels, members.owners] = 0

    def read(self, letter: Letter, costs: Floats, sets: Integers) -> Floats:
        """Take each column of costs so far through a letter, into the states of its set."""
        arcs = letter.forward.arcs.num_arcs + self.insertions.forward.arcs.num_arcs
        self._visits_left -= costs.size + len(sets) * arcs
        if self._visits_left < 0:
            raise BudgetError("comparing the rivals takes too long")
        return np.asarray(letter.forward.step(costs) + self.barred[:, sets])

    def insert(self, costs: Floats, sets: Integers) -> Floats:
        """Take each column of costs so far through any insertions that stay within its set."""
        return np.asarray(self.insertions.forward.shortest_distance(costs) + self.barred[:, sets])

    def _backwards(self, acceptor: ViolationArcs) -> Arcs:
        """Return the reversed arcs, with label 0 for an insertion and n for the nth letter."""
        parts = [letter.forward.arcs for letter in (self.insertions, *self.letters)]
        label = np.concatenate([part.ilabel for part in parts])
        return Arcs.build(
            source=np.concatenate([part.source for part in parts]),
            ilabel=label,
            olabel=label,
            target=np.concatenate([part.target for part in parts]),
            final=acceptor.final,
        )


def _letters(acceptor: ViolationArcs, reads: Integers) -> Iterator[Letter]:
    """Yield the insertions, and then each group of labels that join the same states at one cost."""
    edges = np.column_stack([reads, acceptor.target, acceptor.source, acceptor.violations[:, 0]])
    edges = edges[np.lexsort(edges.T[::-1])]
    cheapest = edges[np.diff(edges[:, :3], axis=0, prepend=-1).any(axis=1)]
    letter_of = np.zeros(reads.max() + 1, np.int64)
    bounds = cheapest[:, 0].searchsorted(np.arange(len(letter_of) + 1)).tolist()
    alike: dict[bytes | None, tuple[int, Integers]] = {}
    for label, (begin, end) in enumerate(pairwise(bounds)):
        if begin < end or not label:
            own = cheapest[begin:end, 1:]
            key = own.tobytes() if label else None
            letter_of[label] = alike.setdefault(key, (len(alike), own))[0]
    for number, own in alike.values():
        target, source, cost = own.T
        name = np.full(len(own), number)
        turned = Arcs.build(
            source=target,
            ilabel=name,
            olabel=name,
            weight=cost,
            target=source,
            final=acceptor.final,
        )
        yield Letter(np.flatnonzero(letter_of[reads] == number), ArcMatrix(turned))
