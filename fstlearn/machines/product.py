"""Two machines reading one input, followed only as far as a search goes.

OpenFst's composition builds the whole product, and cannot be stopped.
"""

from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Indices
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.budget import BATCH_ARCS, BATCH_STEPS, Resumable
from fstlearn.machines.explorer import Explorer
from fstlearn.segments.packed import ranges


class ArcPairs(NamedTuple):
    """Arcs of a product: which of the pairs asked about each leaves, its two arcs, and its end."""

    origin: Indices
    first: Indices
    second: Indices
    target: Indices


class Product(Explorer[int]):
    """A pair of states is one number. The second machine's arcs must be sorted by input label.

    Label 0 is a label like any other. `room` is how many pairs to follow at once.
    """

    def __init__(self, first: Arcs, second: Arcs) -> None:
        self.first, self.second = first, second
        self.start = self.pair(first.start, second.start)
        self.room = first.states_within(BATCH_ARCS)
        super().__init__(self.start)

    def pair(self, first: int, second: int) -> int:
        """Return the pair of two states."""
        return first * self.second.num_states + second

    def parts(self, pair: int) -> tuple[int, int]:
        """Return the two states of a pair."""
        return divmod(pair, self.second.num_states)

    def leaving(self, pairs: list[int]) -> Resumable[ArcPairs]:
        """Return the arcs that leave these pairs."""
        one, other = self.first, self.second
        left, right = np.divmod(np.array(pairs, dtype=np.int64), other.num_states)
        first = one.leaving(left)
        origin = np.repeat(np.arange(len(pairs)), one.degrees[left])
        begins, counts = other.reading(right[origin], one.ilabel[first])
        yield BATCH_STEPS + len(first) + int(counts.sum())
        first, second = np.repeat(first, counts), ranges(begins, counts)
        target = one.target[first] * np.int64(other.num_states) + other.target[second]
        return ArcPairs(np.repeat(origin, counts), first, second, target)
