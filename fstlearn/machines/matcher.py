"""A deterministic machine that says, after each label, which of many patterns have just ended.

This is Aho and Corasick's (1975), for patterns whose items are sets of labels. Its states are of
two kinds. One in which it arrives knows what has ended. It then rests in one that knows only what
may go on, of which there are far fewer. Either is a set of the trie's nodes of one depth, with the
state that the shorter matches alone would be in, whose arcs it shares wherever it has none.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Flags, Floats, Indices, Integers, distinct
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.subsets import Subsets
from fstlearn.segments.packed import PackedWords, ranges


class Matcher(NamedTuple):
    """The states at rest and on arrival, each numbered from 0. The first at rest is the start.

    Attributes:
        arrival: For each state at rest and each label, the state in which it arrives.
        rest: For each arrival, the state in which it then rests.
        levels: For the arrivals of each depth in turn, the set of nodes and the shorter state.
        sets, ends: The nodes in each set, and the node at which each pattern ends.
    """

    arrival: Indices
    rest: Indices
    levels: list[tuple[Indices, Indices]]
    sets: PackedWords
    ends: Indices

    @staticmethod
    def of(patterns: PackedWords, masks: Flags, kept: Iterable[int] = ()) -> "Matcher":
        """Make the matcher of some patterns, whose items are rows of `masks`.

        At rest it also knows which of the `kept` rows hold the last label.

        Raises:
            BudgetError: It would be too large.
        """
        trie, ends = _trie(patterns, masks, kept)
        subsets, width = Subsets(trie, [0]), masks.shape[1]
        while not subsets.is_complete:
            for _ in subsets.grow():
                if subsets.num_arcs > limits.WEIGHTED_ARCS:
                    raise too_many_contexts()
        arcs = subsets.arcs()
        is_tick, going_on = arcs.ilabel == width, np.zeros(arcs.num_states, np.int64)
        going_on[arcs.source[is_tick]] = arcs.target[is_tick]

        arrival, rows, levels = np.zeros((0, width), np.int64), np.zeros((1, width), np.int64), []
        rest = resting = np.zeros(1, np.int64)
        while len(resting):
            taken = arcs.leaving(resting)
            cells = np.repeat(np.arange(len(resting)), arcs.degrees[resting]), arcs.ilabel[taken]
            reached, shorter, which = _distinct_pairs(arcs.target[taken], rows[cells])
            rows[cells] = len(rest) + which
            arrival, rests, is_open = (
                np.vstack([arrival, rows]),
                rest[shorter],
                going_on[reached] > 0,
            )
            resting, fallback, which = _distinct_pairs(going_on[reached[is_open]], rests[is_open])
            if (len(arrival) + len(resting)) * width > limits.WEIGHTED_ARCS:
                raise too_many_contexts()
            rests[is_open] = len(arrival) + which
            rest, rows = np.append(rest, rests), arrival[fallback]
            levels.append((reached, shorter))
        return Matcher(arrival, rest, levels, subsets.members(), ends)

    def totals(self, values: Floats) -> Floats:
        """Return for each arrival the sum of the rows of the patterns that have just ended."""
        order = np.argsort(self.ends, kind="stable")
        first, last = (
            self.ends[order].searchsorted(self.sets.labels, s) for s in ("left", "right")
        )
        own = np.zeros((len(self.sets), values.shape[1]))
        patterns = order[ranges(first, last - first)]
        np.add.at(own, np.repeat(self.sets.owners, last - first), values[patterns])
        totals, done = np.zeros((len(self.rest), values.shape[1])), 1
        for reached, shorter in self.levels:
            totals[done : done + len(reached)] = own[reached] + totals[shorter]
            done += len(reached)
        return totals

    def after(self, labels: Iterable[int]) -> int:
        """Return the arrival after one label or more."""
        resting = arrived = 0
        for label in labels:
            arrived = self.arrival[resting, label]
            resting = self.rest[arrived]
        return int(arrived)


def _trie(patterns: PackedWords, masks: Flags, kept: Iterable[int]) -> tuple[Arcs, Indices]:
    """Return the trie and where each pattern ends. A label past the last leads on to a rest."""
    waiting = PackedWords.pack((item,) for item in kept)
    words, size = PackedWords.joined([patterns, waiting]), 1
    nodes, parents, items = np.zeros(len(words), np.int64), [0], [0]
    for depth in range(words.lengths.max(initial=0)):
        longer = np.flatnonzero(words.lengths > depth)
        above, item, which = _distinct_pairs(
            nodes[longer], words.labels[words.offsets[longer] + depth]
        )
        nodes[longer], size = size + which, size + len(item)
        parents += above.tolist()
        items += item.tolist()
    holds = masks[items]
    holds[0] = False
    child, label = np.nonzero(holds)
    # State n rests at node n, and state n + size arrives there.
    inner = np.union1d(parents, nodes[len(patterns) :])
    labels = np.append(label, np.full(len(inner), masks.shape[1]))
    trie = Arcs.build(
        source=np.append(np.take(parents, child), inner + size),
        ilabel=labels,
        olabel=labels,
        target=np.append(child + size, inner),
        final=np.zeros(2 * size, np.bool_),
    )
    return trie, nodes[: len(patterns)] + size


def _distinct_pairs(first: Integers, second: Integers) -> tuple[Indices, Indices, Indices]:
    """Return the two halves of each distinct pair, and where each pair is among them."""
    span = np.int64(second.max(initial=0)) + 1
    keys, which = distinct(first * span + second)
    return keys // span, keys % span, which


def too_many_contexts() -> BudgetError:
    """Return the error for weighted rules that need too large a machine."""
    return BudgetError(
        f"The weighted rules need a machine of over {limits.WEIGHTED_ARCS:,} arcs, the limit."
        " Shorten their contexts, or use fewer classes."
    )
