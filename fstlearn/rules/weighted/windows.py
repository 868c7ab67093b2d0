"""Machines for the weighted rules that name the symbols around their target.

A matcher that had to remember each choice until its context was complete would be huge. So the
choices come late instead. These machines read letters and choices in turn, and in the first of them
each choice stands some letters after its own. A rule that looks just so far ahead ends there, and
its weight goes on the choice. The machine writes each letter one turn later than it read it, so the
next machine serves the rules that look one letter less far. In the last, letters and choices meet.

A choice is only a rank among its letter's rewrites, so that a state which does not know the letter
has few arcs. Every machine is deterministic, and a word's lattice never grows.
"""

from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices, distinct, distinct_rows
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.explorer import explore
from fstlearn.machines.matcher import Matcher
from fstlearn.rules.weighted.competition import (
    EDGE_LABEL,
    NEVER,
    NO_TIER,
    Competition,
    TierSides,
)
from fstlearn.segments.packed import PackedWords

# Each state has an arc for every letter, and there is at least a state for each letter.
MOST_LETTERS = 300
_LONGEST_DELAY = 4


class WindowScorer(NamedTuple):
    """A matcher, where it starts, and for each arrival each rank's score and the target or -1."""

    matcher: Matcher
    start: int
    scores: Floats
    target: Indices


class Windows:
    """The part of a competition that can be weighed by matching its input.

    Attributes:
        letters: The labels that are read, the edge first. Machines number them from 1, and then
            the ranks.
        reach: For each rule, how far ahead it looks, or -1 if it is left to other machines.
        first, counts: The number of each letter's first rewrite, and how many it has.
        scorers: One for each delay, from 0.
    """

    def __init__(self, rules: Competition) -> None:
        self._rules = rules
        self.letters, self.counts = np.unique(
            np.append(EDGE_LABEL, rules.reads), return_counts=True
        )
        self.first = np.cumsum(self.counts) - self.counts - 1
        self.num_ranks = int(self.counts.max())
        self._singles = set(np.flatnonzero(rules.masks.sum(axis=1) == 1).tolist())
        self.reach: Indices = np.array([*map(self._reach, rules.contexts)], np.int64)[rules.context]
        self.scorers = list(map(self._scorer, range(self.reach.max(initial=-1) + 1)))

    def _reach(self, runs: TierSides) -> int:
        sides = {r.is_right: r.classes for r in runs if r.tier == NO_TIER and not r.on_output}
        left, right = sides.get(False, ()), sides.get(True, ())
        if not runs or len(sides) < len(runs) or len(self.letters) > MOST_LETTERS:
            return -1
        # A class matches so often that, in a long window, matches would overlap in too many ways.
        is_rare = self._singles.issuperset(left + right)
        is_short = len(right) <= 1 and len(left) <= 1
        return len(right) if (is_rare or is_short) and len(right) <= _LONGEST_DELAY else -1

    def machines(self) -> Iterator[Arcs]:
        """Yield machines from letters, and an edge for each delay, to rewrites numbered from 1."""
        if self.scorers:
            yield self._offering(len(self.scorers) - 1)
            yield from map(self._weighing, reversed(range(len(self.scorers))))
        else:
            letters = self.letters.searchsorted(self._rules.reads) + 1
            none, offered = 0 * letters, np.arange(len(letters)) + 1
            yield Arcs.build(source=none, ilabel=letters, olabel=offered, target=none, final=[True])

    def _offering(self, delay: int) -> Arcs:
        """Put choices after each letter. It remembers only roughly how many a letter has."""
        width = len(self.letters)
        enough = np.minimum(1 << np.ceil(np.log2(self.counts)).astype(int), self.num_ranks).tolist()

        def moves(pending: tuple[int, ...]) -> list[tuple[int, int, tuple[int, ...]]]:
            if len(pending) > delay:
                return [(0, width + 1 + rank, pending[1:]) for rank in range(pending[0])]
            return [(x, x, (*pending, count)) for x, count in enumerate(enough, 1)]

        arcs, states = explore((1,) * delay, moves)
        arcs.final[[len(pending) == delay for pending in states]] = 0
        return arcs

    @cached_property
    def _masks(self) -> Flags:
        """Which letters each class holds, after a class for each letter alone."""
        alone = np.eye(len(self.letters), dtype=np.bool_)
        return np.concatenate([alone, self._rules.masks[:, self.letters]])

    def _patterns(self, delay: int) -> tuple[PackedWords, Indices, Floats]:
        """Return the windows that end so far ahead, their targets, and each rank's weight."""
        rules, width = self._rules, len(self.letters)
        chosen = np.flatnonzero(self.reach == delay)
        changes = PackedWords.pack(rules.changes).take(rules.change[chosen])
        rule = chosen[changes.owners]
        target = self.letters.searchsorted(rules.reads[changes.labels])
        used, context = distinct(rules.context[rule])
        keys, pattern = distinct(context * width + target)
        windows = PackedWords.pack(_window(rules.contexts[n]) for n in used.tolist())
        windows = windows.take(keys // width)
        # Equal sets must be one item, for the trie to share them.
        first, kind = distinct_rows(self._masks.view(np.uint8))
        items = first[kind][width + windows.labels]
        items[windows.offsets[1:] - 1 - delay] = keys % width
        weights = np.zeros((len(keys), self.num_ranks))
        np.add.at(weights, (pattern, changes.labels - self.first[target]), rules.weight[rule])
        return PackedWords(items.astype(np.int32), windows.offsets), keys % width, weights

    def _scorer(self, delay: int) -> WindowScorer:
        patterns, targets, weights = self._patterns(delay)
        matcher = Matcher.of(patterns, self._masks, kept=range(len(self.letters)))
        # All the windows that end together have one target.
        total, count = matcher.totals(np.stack([targets, np.ones(len(targets))], axis=1)).T
        target = np.where(count > 0, total // np.maximum(count, 1), -1).astype(np.int64)
        start = matcher.rest[matcher.after([0] * patterns.lengths.max(initial=1))]
        return WindowScorer(matcher, int(start), matcher.totals(weights), target)

    def _weighing(self, delay: int) -> Arcs:
        (arrival, rest, *_), start, scores, target = self.scorers[delay]
        width, last = len(self.letters), np.zeros(len(arrival), np.int64)
        last[rest[arrival]] = np.arange(width)
        counts = np.append(self.counts, self.num_ranks)[target if delay else last[rest]]
        source, rank = np.nonzero(
            (np.arange(self.num_ranks) < counts[:, None]) & (scores > NEVER / 2)
        )
        resting, letter = np.divmod(np.arange(arrival.size), width)
        if delay:
            written = last[resting] + 1, width + 1 + rank
        else:
            written = 0 * letter, self.first[last[rest[source]]] + rank + 1
        return Arcs.build(
            source=np.append(resting, len(arrival) + source),
            ilabel=np.append(letter + 1, width + 1 + rank),
            olabel=np.append(*written),
            target=np.append(len(arrival) + arrival, rest[source]),
            weight=np.append(0 * letter, scores.max(axis=1)[source] - scores[source, rank]),
            final=np.arange(len(arrival) + len(rest)) < len(arrival),
            start=start,
        )


def _window(runs: TierSides) -> tuple[int, ...]:
    """Return the classes of a context from left to right, with a place kept for the target."""
    sides = {run.is_right: run.classes for run in runs}
    return *sides.get(False, ())[::-1], 0, *sides.get(True, ())
