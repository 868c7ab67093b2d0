"""Variable rules (Labov 1969): a few changes, each with a rate in each of a few contexts.

Sites are split by the test that best tells where some change is made, for as long as that shortens
the description of the data. Each group that is left has the rates that are seen in it. The groups
are then one block of rules, the narrowest first.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import starmap
from math import log2
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.hierarchy.information import total_entropy
from fstlearn.induction import code_lengths
from fstlearn.induction.budget import WORK_PER_SECOND, Budget
from fstlearn.induction.drafts import (
    LEFT,
    NEAR_PLACES,
    OWN_POSITION,
    RIGHT,
    SAME,
    TARGET,
    Change,
    Condition,
    Draft,
    Place,
    syllable_places,
)
from fstlearn.induction.inventory import BOUNDARIES, BOUNDARY_LABEL
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.induction.notation import as_rule
from fstlearn.induction.pricing import RuleCode
from fstlearn.induction.proposals import Edits, fixed_changes
from fstlearn.induction.sites import Sites, aligned_tapes, gap_sites, segment_sites
from fstlearn.learners.sample import Sample
from fstlearn.rules import Block, RuleSystem

# With more groups than this, the mapping is not a few variable rules.
_MOST_GROUPS = 40
# Nor is it if so many segments are each lost or gained by this share of the pairs.
_MOST_EDITS, _COMMON_SHARE, _PAIRS_COUNTED = 20, 0.02, 2000
# Nor if it takes more seconds' worth of work than this, and this for each pair, as noise does.
_LEAST_SECONDS, _SECONDS_PER_PAIR = 10.0, 0.003
_CHANGES_TRIED = 6
# A handful of pairs is chosen to show a pattern, so rules cost less until there are this many.
_PAIRS_FOR_FULL_COST = 300
# A word's variants are worth at most so many words, however often they were heard.
_MOST_EVIDENCE = 3.0
# For a test that picks out where a change is rarer, since a rule should say where it applies.
_NEGATIVE_BITS = 4.0
# For each segment of a target that is never changed.
_IDLE_BITS = 2.0
# For naming a syllable, so that a final segment is not called a coda where that says no more.
_SYLLABLE_BITS = 4.0

_Classes = dict[Place, int]


class _Group(NamedTuple):
    """The sites that pass a test and no earlier one, and the rate of each change there."""

    test: _Classes
    rates: dict[Change, float]


class _Partition(NamedTuple):
    saving: float
    test: _Classes


def variable_rules(sample: Sample, pairs: MarkedPairs, budget: Budget) -> RuleSystem | None:
    """Return the block of variable rules for a sample's pairs as read, or None if it is long."""
    inventory = pairs.inventory
    code, (inputs, outputs) = RuleCode(inventory), pairs.labelled(inventory)
    heard = np.median(np.bincount(sample.inputs.ranks(), sample.counts))
    evidence = float(np.clip(heard, 1, _MOST_EVIDENCE)) if (sample.shares < 1).any() else 1.0
    lenience = min(log2(1 + len(sample)) / log2(_PAIRS_FOR_FULL_COST), 1.0) ** 2
    limit = budget.used + WORK_PER_SECOND * (_LEAST_SECONDS + _SECONDS_PER_PAIR * len(sample))
    rivals = []
    for tapes in aligned_tapes(inputs, outputs, inventory):
        found, placed = [], tapes.with_positions(pairs.positions)
        for sites, reads in ((gap_sites(tapes), 0), (segment_sites(placed), 1)):
            shares = sample.shares[tapes.ends.searchsorted(sites.ends) - 1] * ~_are_unclear(sites)
            search = _RateSearch(sites, reads, shares * evidence / lenience, code, budget, limit)
            if (groups := search.groups()) is None:
                break
            found.append(groups)
        if len(found) < 2:
            break
        rivals.append(found)
    if not rivals:
        return None
    (_, insertions), (_, changes) = min(rivals, key=lambda rival: rival[0][0] + rival[1][0])
    rules = []
    for groups_of_kind, reads in ((insertions, 0), (changes, 1)):
        for test, rates in _needed(groups_of_kind):
            context = starmap(Condition, ((p, c) for p, c in test.items() if p != TARGET))
            draft = Draft(Change(), test.get(TARGET, inventory.segments)).with_conditions(context)
            for change, rate in (rates or {Change(reads, (SAME,) * reads): 1.0}).items():
                rule = as_rule(draft._replace(change=change), code.catalogue)
                rules.append(rule if rate == 1 else replace(rule, optional=True, rate=rate))
    return pairs.system((Block(tuple(rules)),) if rules else ())


def is_dense(sample: Sample) -> bool:
    """Say whether many different segments are each lost or gained in a fair share of the pairs."""
    shared, keys = sample.input_alphabet.extended(sample.output_alphabet), []
    size, outputs = len(shared) + 1, np.array([0, *map(shared.labels.get, sample.output_alphabet)])
    some = np.arange(0, len(sample), len(sample) // _PAIRS_COUNTED + 1)
    for words in (sample.inputs.take(some), sample.outputs.take(some).relabelled(outputs)):
        keys.append(words.owners * size + words.labels)
    cells, which = np.unique(np.concatenate(keys), return_inverse=True)
    surplus = np.bincount(which, np.repeat([1, -1], list(map(len, keys))))
    counts = np.bincount(2 * (cells % size) + (surplus > 0), surplus != 0)
    # In a large script no one letter is common, but most are lost.
    is_mostly_lost = 2 * surplus[surplus > 0].sum() > len(keys[0])
    return bool((counts > _COMMON_SHARE * len(some) * (not is_mostly_lost)).sum() > _MOST_EDITS)


def _are_unclear(sites: Sites) -> Flags:
    """Mark the halves of geminates, where either may be the one lost, unless only they are lost."""
    targets, size = sites.targets, sites.inventory.size
    is_half = (targets > 0) & ((sites[Place(LEFT)] == targets) | (sites[Place(RIGHT)] == targets))
    is_lost = sites.outcomes == 0
    inside, outside = (np.bincount(targets, is_lost & some, size) for some in (is_half, ~is_half))
    return np.asarray(is_half & (outside > inside)[targets])


def _needed(groups: list[_Group]) -> list[_Group]:
    """A group in which nothing happens is needed only to keep a later one from its sites."""
    kept: list[_Group] = []
    for group in reversed(groups):
        if group.rates or any(all(_both(group.test, later.test).values()) for later in kept):
            kept.append(group)
    return kept[::-1]


def _shortened(tests: list[_Classes]) -> Iterator[list[_Classes]]:
    """Yield the list without each test, and without each condition in one test or in all."""
    for at, test in enumerate(tests):
        yield tests[:at] + tests[at + 1 :]
        for condition in (c for c in test.items() if c[0] != TARGET):
            without = [dict(c for c in other.items() if c != condition) for other in tests]
            yield from (without, [*tests[:at], without[at], *tests[at + 1 :]])


def _both(first: _Classes, second: _Classes) -> _Classes:
    return first | {place: labels & first.get(place, labels) for place, labels in second.items()}


def _impurity(made: Floats | float, unmade: Floats | float) -> Floats:
    return total_entropy(np.maximum(np.array([made, unmade]), 0), axis=0)


class _RateSearch:
    """The search for the groups of the segments, or of the gaps."""

    def __init__(
        self,
        sites: Sites,
        reads: int,
        weights: Floats,
        code: RuleCode,
        budget: Budget,
        limit: float,
    ) -> None:
        self._sites, self._reads, self._weights = sites, reads, weights
        self._code, self._budget, self._limit = code, budget, limit
        self._is_changed = sites.outcomes != sites.targets
        self._room = _MOST_GROUPS
        self._known: dict[bytes, tuple[float, dict[Change, float]]] = {}
        # A gap has no target, and comes after any +.
        places = [p for p in NEAR_PLACES if reads or p not in (TARGET, Place(RIGHT, BOUNDARIES))]
        self._places = [p for p in places if p.tier != BOUNDARIES or BOUNDARY_LABEL in sites[p]]
        for vowels in code.inventory.major_classes[:1]:
            self._places += [Place(LEFT, vowels), Place(RIGHT, vowels)]
        if reads and code.inventory.marked:
            counted = syllable_places(code.inventory) if code.inventory.level_features else []
            self._places += [OWN_POSITION, *(place for place in counted if place.holds_position)]

    def groups(self) -> tuple[float, list[_Group]] | None:
        """Return the groups and their length with the data's, or None if there would be many."""
        is_boundary = self._sites.targets == BOUNDARY_LABEL
        tests = [*self._tests(np.flatnonzero(~is_boundary & (self._weights > 0)), None)]
        if is_boundary.any():
            tests[:0] = self._tests(np.flatnonzero(is_boundary), {TARGET: BOUNDARIES})
        if self._is_long:
            return None
        # A condition that helped to set a rule's sites apart may be idle once they are split.
        best = self._described(tests)
        while not (self._is_long or self._budget.is_spent):
            shorter = map(self._described, _shortened([group.test for group in best[1]]))
            if (rival := min(shorter, key=lambda found: found[0], default=best))[0] >= best[0]:
                break
            best = rival
        return best

    @property
    def _is_long(self) -> bool:
        return self._room < 0 or self._budget.used > self._limit

    def _tests(self, sites: Indices, test: _Classes | None) -> Iterator[_Classes]:
        """Yield the tests that split some sites, and last any of the rule that they are in."""
        while not (self._is_long or self._budget.is_spent):
            splits = (self._split(c, sites, test is not None) for c in self._changes(sites))
            best = max(splits, key=lambda split: split.saving, default=None)
            if best is None or best.saving <= 0:
                break
            self._room -= 1
            inside = self._sites.passing(best.test, sites)
            sites = np.setdiff1d(sites, inside, assume_unique=True)
            yield from self._tests(inside, _both(test or {}, best.test))
        if test is not None:
            yield test

    def _described(self, tests: list[_Classes]) -> tuple[float, list[_Group]]:
        """Give each site to the first test that it passes. What rules share is paid for once."""
        is_left, groups = self._weights > 0, []
        conditions = {condition for test in tests for condition in test.items()}
        bits = code_lengths.RULE * len(tests) + sum(
            self._test_bits(dict([c])) for c in sorted(conditions)
        )
        for test in tests:
            sites = self._sites.passing(test, np.flatnonzero(is_left))
            is_left[sites] = False
            if (key := sites.tobytes()) not in self._known:
                self._known[key] = self._rates(sites)
            groups.append(_Group(test, self._known[key][1]))
            bits += self._known[key][0] + len(test)
        self._budget.spend(len(is_left) * len(tests), calls=3 * len(tests))
        return bits + self._listing_bits(np.flatnonzero(is_left)), groups

    def _changes(self, sites: Indices) -> list[Change]:
        """Return the changes that are most often made at some sites."""
        changed = sites[self._is_changed[sites]]
        if not len(changed):
            return []
        changes = fixed_changes(Edits(self._sites, changed, self._weights[changed]))
        made = {change: self._made(change, changed) for change in changes}
        self._budget.spend(len(changed) * len(changes), calls=10 * len(changes))
        distinct: dict[bytes, Change] = {}
        for change in sorted(changes, key=self._code.change_bits):
            distinct.setdefault(made[change].tobytes(), change)
        likeliest = sorted(distinct.values(), key=lambda c: -self._weights[changed] @ made[c])
        return [change for change in likeliest[:_CHANGES_TRIED] if made[change].any()]

    def _made(self, change: Change, sites: Indices) -> Flags:
        is_right = self._sites.is_right(change, self._code.effects, sites)
        return np.asarray(is_right & self._is_changed[sites])

    def _open_to(self, change: Change, sites: Indices) -> Indices:
        altered = {TARGET: self._code.altered(change)} if self._reads else {}
        return self._sites.passing(altered, sites)

    def _rates(self, sites: Indices) -> tuple[float, dict[Change, float]]:
        """Return the length of a group's sites, and the changes that pay for themselves there."""
        total, rates, left, weights = 0.0, dict[Change, float](), sites, self._weights
        while changes := self._changes(left):
            change, is_made = changes[0], self._made(changes[0], left)
            made, chances = weights[left] @ is_made, weights[self._open_to(change, sites)].sum()
            unmade = weights[self._open_to(change, left)].sum() - made
            bits = self._code.change_bits(change) + float(_impurity(made, unmade))
            if bits + self._listing_bits(left[~is_made]) >= self._listing_bits(left):
                break
            rate = made / chances
            rates[change] = round(float(rate), 2 if 0.01 < rate < 0.99 else 3)
            total, left = total + bits, left[~is_made]
        return total + self._listing_bits(left), rates

    def _listing_bits(self, sites: Indices) -> float:
        """Return the cost of listing the changes at some sites as exceptions."""
        missed = float(self._weights[sites] @ self._is_changed[sites])
        others = self._weights[sites].sum() - missed
        return float(_impurity(missed, others)) + missed * self._code.catalogue.segment_bits

    def _split(self, change: Change, sites: Indices, is_rule: bool) -> _Partition:
        """Climb to the test that says most about a change, altering one place at a time."""
        candidates = self._open_to(change, sites)
        is_made = np.zeros(len(self._sites), np.bool_)
        is_made[candidates] = self._made(change, candidates)
        made = self._weights[is_made].sum()
        total = self._weights[candidates].sum() if is_rule else self._weights.sum()
        unpaid = code_lengths.RULE + (0 if is_rule else self._code.change_bits(change))
        catalogue, width = self._code.catalogue, self._sites.inventory.width
        before = _impurity(made, total - made) - unpaid

        # A new rule's target must not take in segments that the change is never seen to affect.
        inventory, needs_target = self._sites.inventory, bool(self._reads) and not is_rule
        affected = np.bincount(self._sites.targets[is_made], minlength=width)[:width] > 0
        unmoved = inventory.as_mask(inventory.having(change.values) if change.values else 0)[:width]
        idle = _IDLE_BITS * needs_target * (~affected & ~unmoved)

        def cost(test: _Classes) -> float:
            return self._test_bits(test) + float(
                idle @ inventory.as_mask(test.get(TARGET, 0))[:width]
            )

        def savings(inside: NDArray[Any], others: NDArray[Any]) -> Floats:
            after = _impurity(inside, others) + _impurity(made - inside, total - made - others)
            is_rarer = inside * total < made * (inside + others) * (1 - 1e-9)
            penalty = np.where(is_rarer, _NEGATIVE_BITS if is_rule else np.inf, 0)
            return np.asarray(
                before - after - penalty + inside * catalogue.segment_bits * (not is_rule)
            )

        def moves(test: _Classes) -> Iterator[_Partition]:
            for place in self._places if test or not needs_target else [TARGET]:
                rest = {other: labels for other, labels in test.items() if other != place}
                passed = self._sites.passing(rest, candidates)
                cells = 2 * self._sites[place][passed].astype(np.int64) + is_made[passed]
                counts = np.bincount(cells, self._weights[passed], 2 * self._sites.inventory.size)
                others, inside = counts.reshape(-1, 2).T
                self._budget.spend(len(candidates) + 10 * len(catalogue.bits), calls=8)
                if (place in test or not test) and not (needs_target and place == TARGET):
                    whole = savings(inside.sum(), others.sum())
                    yield _Partition(float(whole) - cost(rest), rest)
                saved = savings(
                    inside[:width] @ catalogue.matrix, others[:width] @ catalogue.matrix
                )
                bits = catalogue.bits + (idle @ catalogue.matrix if place == TARGET else 0)
                column = np.where(catalogue.askable(place), saved - bits, -np.inf).argmax()
                longer = rest | {place: catalogue.classes[column].labels}
                yield _Partition(float(saved[column]) - cost(longer), longer)

        best = _Partition(-np.inf, {})
        while (move := max(moves(best.test), key=lambda m: m.saving)).saving > best.saving + 1e-6:
            best = move
        return best

    def _test_bits(self, test: _Classes) -> float:
        classes = sum(starmap(self._code.catalogue.class_bits, test.items()))
        classes += _SYLLABLE_BITS * sum(place.holds_position for place in test)
        return classes + self._code.places_bits(frozenset(test))
