"""Machines for the weighted rules that look at classes, at tiers or at the output.

Each is an acceptor of rewrites, for a family of rules that look in the same places, so that their
sizes add. It is a bimachine: one automaton knows which left contexts hold, and another, which is
run in reverse by guessing, knows which right ones do. Only one run of it reaches the word's end.
"""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Flags, Floats, Indices, distinct, first_of_each, run_starts
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.matcher import Matcher, too_many_contexts
from fstlearn.machines.pool import Pool
from fstlearn.rules.weighted.competition import (
    EDGE_LABEL,
    NEVER,
    Competition,
    TierSide,
    TierSides,
)
from fstlearn.segments.packed import PackedWords

# Two families are one machine, which is quicker to apply, if that has no more arcs than this.
_ARCS_WORTH_JOINING = 150_000


class SideAutomaton(NamedTuple):
    """An automaton that starts in state 0 at a word's edge, and reads rewrites towards a site."""

    following: Indices
    holding: Flags  # For each state and context.


class Family:
    """Some rules that one bimachine weighs.

    Attributes:
        sides: The left automaton and the right one.
        reads_output: Whether the left one's state depends on more than the letters.
    """

    def __init__(self, rules: Competition, members: Indices) -> None:
        self._rules, self.members = rules, members
        used, context = np.unique(rules.context[members], return_inverse=True)
        wholes = [rules.contexts[number] for number in used.tolist()]
        self.reads_output = any(run.on_output for runs in wholes for run in runs)
        self.sides, self._contexts = [], []
        for is_right in (False, True):
            halves = Pool[TierSides]()
            runs = (tuple(run for run in whole if run.is_right == is_right) for whole in wholes)
            self._contexts.append(np.array(halves.add_all(runs))[context])
            self.sides.append(_side(rules, halves.items))
        self.shape = *(len(side.following) for side in self.sides), len(rules.rewrites)
        if math.prod(self.shape) > limits.WEIGHTED_ARCS:
            raise too_many_contexts()

    def can_join(self, other: "Family") -> bool:
        """Say whether one machine for both would be small, and guess no more than they do."""
        arcs = math.prod(self.shape) * math.prod(other.shape[:2])
        is_alike = self.reads_output == other.reads_output and 1 in (self.shape[1], other.shape[1])
        return is_alike and arcs <= _ARCS_WORTH_JOINING

    @cached_property
    def scores(self) -> Floats:
        """What each rewrite scores between each left state and each right one."""
        rules, (left, right) = self._rules, self.sides
        changes = PackedWords.pack(rules.changes).take(rules.change[self.members])
        behind, ahead = (contexts[changes.owners] for contexts in self._contexts)
        weights, scores = rules.weight[self.members][changes.owners], np.zeros(self.shape)
        for number, holds in enumerate(right.holding.T):
            some = ahead == number
            contexts, row = np.unique(behind[some], return_inverse=True)
            table = np.zeros((len(contexts), len(rules.rewrites)))
            np.add.at(table, (row, changes.labels[some]), weights[some])
            scores[:, holds] += (left.holding[:, contexts] @ table)[:, None]
        return scores

    def machine(self) -> Arcs:
        """Return the acceptor. A state pairs the two automata's between one site and the next."""
        (left, right), (lefts, rights, width) = self.sides, self.shape
        before, after, rewrite = np.indices(self.shape).reshape(3, -1)
        source = 1 + before * rights + right.following[after, rewrite]
        target = 1 + left.following[before, rewrite] * rights + after
        possible = np.flatnonzero(self.scores > NEVER / 2)
        # The start has the arcs of every guess.
        opening = possible[possible < rights * width]
        taken = np.append(opening, possible)
        return Arcs.build(
            source=np.append(0 * opening, source[possible]),
            ilabel=rewrite[taken] + 1,
            olabel=rewrite[taken] + 1,
            target=target[taken],
            weight=_costs(self.scores, self._rules.reads).ravel()[taken],
            final=np.append(True, np.arange(lefts * rights) % rights == 0),
        )


def families(rules: Competition, chosen: Indices) -> list[Family]:
    """Share out some rules. Those that read the output come last, since they make lattices grow."""
    found: list[Family] = []
    for members in _by_places(rules, chosen):
        family = Family(rules, members)
        if partner := next(filter(family.can_join, found), None):
            found.remove(partner)
            family = Family(rules, np.append(partner.members, members))
        found.append(family)
    return sorted(found, key=lambda family: family.reads_output)


def _by_places(rules: Competition, chosen: Indices) -> list[Indices]:
    """Group rules by where they look, and whether for classes or for so many single symbols."""
    is_single = ((rules.masks[:, 1:].sum(axis=1) == 1) & ~rules.masks[:, EDGE_LABEL]).tolist()

    def places_of(run: TierSide) -> list[tuple[int, ...]]:
        singles = sum(is_single[number] for number in run.classes)
        return [(*run[:3], count) for count in range(bool(singles), singles + 1)]

    kinds = Pool[frozenset[tuple[int, ...]]]()
    used, context = np.unique(rules.context[chosen], return_inverse=True)
    looks = (
        frozenset(place for run in rules.contexts[n] for place in places_of(run))
        for n in used.tolist()
    )
    kind = np.array(kinds.add_all(looks), np.int64)[context]
    widest = sorted(kinds.items, key=lambda places: (-len(places), sorted(places)))
    host = [next(n for n, wide in enumerate(widest) if places <= wide) for places in kinds.items]
    family = np.array(host, np.int64)[kind]
    return [chosen[family == number] for number in sorted(set(host))]


def _costs(scores: Floats, reads: Indices) -> Floats:
    """Return how far each score is below the best of its letter, which no choice can alter."""
    starts = run_starts(reads)
    best = np.maximum.reduceat(scores.max(axis=0), np.flatnonzero(starts), axis=1)
    return np.asarray(best[:, np.cumsum(starts) - 1] - scores)


def _side(rules: Competition, contexts: list[TierSides]) -> SideAutomaton:
    """Return the product of a matcher for each tier and tape on which some contexts look."""
    tracks: dict[tuple[int, bool], Pool[TierSide]] = {}
    for run in (run for runs in contexts for run in runs):
        tracks.setdefault((run.tier, run.on_output), Pool()).add(run)
    matched = [_track(rules, runs.items) for runs in tracks.values()]
    following, parts = _product(matched, len(rules.rewrites))
    holds = {
        run: column
        for runs, (_, side), part in zip(tracks.values(), matched, parts, strict=True)
        for run, column in zip(runs.items, side.holding[part].T, strict=True)
    }
    always = np.ones(len(following), np.bool_)
    holding = [np.all([always, *(holds[run] for run in runs)], axis=0) for runs in contexts]
    return SideAutomaton(following, np.array(holding).T)


def _product(automata: list[tuple[int, SideAutomaton]], width: int) -> tuple[Indices, Indices]:
    """Run automata together from their starts. Return the moves, and each one's part in a state."""
    parts = np.array([start for start, _ in automata], np.int64).reshape(-1, 1)
    rows, done = [], 0
    while done < (known := parts.shape[1]):
        if known * width > limits.WEIGHTED_ARCS:
            raise too_many_contexts()
        found = np.zeros((len(automata), known + (known - done) * width), np.int64)
        keys = np.zeros(found.shape[1], np.int64)
        for (_, side), part, row in zip(automata, parts, found, strict=True):
            row[:] = np.append(part, side.following[part[done:]])
            keys = distinct(keys * len(side.following) + row)[1]
        first = first_of_each(keys)
        rows.append(np.argsort(keys[first])[keys[known:]])
        parts, done = found[:, first], known
    return np.concatenate(rows).reshape(done, width), parts


def _track(rules: Competition, runs: list[TierSide]) -> tuple[int, SideAutomaton]:
    """Return the matcher of runs on one tier and tape, and the state that it starts in."""
    _, tier, on_output, _ = runs[0]
    matcher = Matcher.of(PackedWords.pack(run.classes[::-1] for run in runs), rules.masks)
    step, count = matcher.arrival[matcher.rest], len(matcher.rest)
    following = np.tile(np.arange(count), (len(rules.rewrites), 1))
    for row, rewrite in zip(following, rules.rewrites, strict=True):
        for label in rewrite.writes if on_output else (rewrite.reads,):
            if rules.masks[tier, label]:
                row[:] = step[row, label]
    holding = matcher.totals(np.eye(len(runs))) > 0
    start = matcher.after([EDGE_LABEL] * max(len(run.classes) for run in runs))
    return start, SideAutomaton(following.T, holding)
