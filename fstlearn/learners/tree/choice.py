"""Choosing one node: the change and test that most shorten the description of the data."""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Indices
from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import (
    LEFT,
    NEAR_PLACES,
    OWN_POSITION,
    REACH,
    RIGHT,
    SAME,
    TARGET,
    Change,
    Place,
    syllable_places,
)
from fstlearn.induction.inventory import BOUNDARIES, BOUNDARY_LABEL
from fstlearn.induction.proposals import Edits, agreeing_changes, fixed_changes
from fstlearn.induction.sites import Sites
from fstlearn.learners.tree.evidence import FEW_FAILURES
from fstlearn.learners.tree.nodes import NodeTest, intersection
from fstlearn.learners.tree.search import NodeSearch, ScoredTest, TreeCosts, impurity
from fstlearn.learners.tree.tiers import promising_tiers
from fstlearn.segments import SegmentClass

# An exception at fewer than this share of a rule's sites is rare.
_LEAST_SHARE_OF_SITES = 0.02
# What a condition or an exception must save beyond its cost, if only a few pairs call for it.
_DOUBT_BITS = 8.0
# A condition as short as an adjacent vowel, consonant or edge is seldom met by chance.
_NATURAL_BITS = 4.5
# No test on a new tier is cheaper than this, so tiers are sought only where that much could pay.
_CHEAPEST_TIER_TEST_BITS = 20.0
# Seeking tiers takes the cube of the alphabet's size. A larger one is a script, and no phonology.
_MOST_SYMBOLS_FOR_TIERS = 400


class NodeChoice(NamedTuple):
    """A change, its best test, and the bits that the two save."""

    change: Change
    found: ScoredTest
    saving: float


# A change's worth changes little while the number of sites that it would mend stays the same.
KnownChoices = dict[tuple[Change, int], NodeChoice | None]


class NodeChooser:
    """Finds nodes for the segments, or for the gaps."""

    def __init__(self, sites: Sites, reads: int, costs: TreeCosts) -> None:
        self._sites, self._costs, self._code = sites, costs, costs.code
        self._evidence = costs.evidence
        self._searched: dict[Hashable, tuple[NodeSearch, ScoredTest]] = {}
        self.keep = Change(reads, (SAME,) * reads)
        # A gap has no target, and comes after any +.
        places = [p for p in NEAR_PLACES if reads or p not in (TARGET, Place(RIGHT, BOUNDARIES))]
        self._places = [p for p in places if p.tier != BOUNDARIES or BOUNDARY_LABEL in sites[p]]
        # Of two contexts that do as well, the one that follows is the likelier trigger.
        self._places.sort(key=lambda p: (p.tier == BOUNDARIES, abs(p.offset), p.side != RIGHT))
        self._places += [
            place._replace(on_output=True)
            for place in self._places
            if 0 < abs(place.offset) < REACH and place.tier != BOUNDARIES
        ]
        self._places += [OWN_POSITION] * bool(reads and sites.inventory.marked)

    def adopt(self, test: NodeTest) -> bool:
        """Keep a test's tiers at hand, and its direction. Say whether that changes any cost."""
        distant = (place for place in test if place.is_long_distance and not place.counts_syllables)
        twins = (place._replace(on_output=tape) for place in distant for tape in (False, True))
        self._places = list(dict.fromkeys([*self._places, *twins]))
        return self._costs.adopt(test)

    def is_right(self, change: Change, sites: Indices) -> Flags:
        """Say at which sites a change gives what the data has."""
        return self._sites.is_right(change, self._code.effects, sites)

    def reached(self, test: NodeTest, change: Change, default: Change, sites: Indices) -> Indices:
        """Return the sites that pass a test, at which a change may differ from the default."""
        altered = {TARGET: self._code.altered(change, default)} if change.reads else {}
        return self._sites.passing(intersection(test, altered), sites)

    def best(
        self, sites: Indices, default: Change, depth: int, known: KnownChoices
    ) -> NodeChoice | None:
        """Return the change and test that save the most at some sites, if any saves anything."""
        errors = sites[~self.is_right(default, sites)]
        if not len(errors):
            return None
        edits = Edits(self._sites, errors)
        changes = fixed_changes(edits)
        counts = {change: int(self.is_right(change, errors).sum()) for change in changes}
        best = None
        self._searched.clear()
        for change, count in sorted(counts.items(), key=lambda entry: -entry[1]):
            ceiling = self._ceiling(change, count, self._total(sites, depth))
            if count <= bool(depth) or self._costs.budget.is_spent:
                break
            if ceiling <= (best.saving if best else 0):
                continue
            if (change, count) not in known:
                search = self._search(change, default, sites, depth)
                known[change, count] = self._choice(change, search, depth)
                self._costs.budget.report("finding rules")
            choice = known[change, count]
            if choice is not None and (best is None or choice.saving > best.saving):
                best = choice
        return best and self._with_agreement(best, default, sites, edits, depth)

    def _search(self, change: Change, default: Change, sites: Indices, depth: int) -> NodeSearch:
        reached = self.reached(self.with_source(change, {}), change, default, sites)
        is_right = self.is_right(change, reached)
        mended = reached[is_right]
        return NodeSearch(
            sites=self._sites,
            costs=self._costs,
            places=tuple(
                dict.fromkeys(
                    [*self._places_for(change, mended), *[change.source] * bool(change.copied)]
                )
            ),
            positives=mended[~self.is_right(default, mended)],
            negatives=reached[~is_right],
            total=self._total(sites, depth),
            required=change.source,
            is_exception=default != self.keep,
        )

    def _places_for(self, change: Change, mended: Indices) -> Sequence[Place]:
        """Syllables are counted only from a nucleus."""
        inventory = self._code.inventory
        are_nuclei = (
            change.reads and inventory.as_mask(inventory.nuclei)[self._sites.targets[mended]]
        )
        sides = (LEFT, RIGHT) if inventory.marked and np.all(are_nuclei) else ()
        return [*self._places, *(p for side in sides for p in syllable_places(inventory, side))]

    def _ceiling(self, change: Change, count: int, total: int, test_bits: float = 0) -> float:
        """Return what a node would save if a test of so many bits mended some sites faultlessly."""
        gain = float(impurity(count, total - count)) + code_lengths.WRONG_SITE * count
        return gain - self._evidence.share_paid(count) * (self.change_bits(change) + test_bits)

    def _total(self, sites: Indices, depth: int) -> int:
        """Return the number of sites among which errors would have to be pointed out."""
        return len(sites) if depth else len(self._sites)

    def _choice(self, change: Change, search: NodeSearch, depth: int) -> NodeChoice | None:
        count, total = len(search.positives), search.total
        with_tiers = (
            count > 2
            and self._ceiling(change, count, total, _CHEAPEST_TIER_TEST_BITS) > 0
            and self._code.inventory.width <= _MOST_SYMBOLS_FOR_TIERS
        )
        # A change of features and a change to a symbol are often right at the same sites.
        key = search.positives.tobytes(), search.negatives.tobytes(), with_tiers
        if key not in self._searched:
            self._searched[key] = _best_test(search, with_tiers)
        search, found = self._searched[key]
        if self._ceiling(change, found.positives, total, found.bits / self._costs.weight) <= 0:
            return None
        return self._priced(change, search, _widened(search, _purified(search, found)), depth)

    def _priced(
        self, change: Change, search: NodeSearch, found: ScoredTest, depth: int
    ) -> NodeChoice | None:
        """Return a choice if it mends more than it breaks, and pays for itself."""
        bits = found.bits / self._costs.weight + self.change_bits(change)
        support = len(self._sites.pairs_of(self._sites.passing(found.test, search.positives)))
        saving = found.gain - self._evidence.share_paid(support) * bits
        is_useful = found.positives > max(found.negatives, bool(depth))
        if not is_useful or saving <= 0:
            return None
        if found.test.keys() - {TARGET} and self._evidence.may_be_chance(support):
            return None
        if change == self.keep and found.gain < bits + _DOUBT_BITS:
            obeying = len(self._sites.pairs_of(search.negatives))
            if self._evidence.may_be_irregular(support, obeying):
                return None
        if search.is_exception and _spells_a_stem(search, found):
            return None
        test = search.narrowed(found)
        if change.reads:
            test = self._with_attested_target(change, test, search)
        return NodeChoice(change, found._replace(test=test), saving)

    def _with_attested_target(self, change: Change, test: NodeTest, search: NodeSearch) -> NodeTest:
        """Keep a drastic change from segments that are unlike those it was seen to affect.

        A change of several features that only one segment shows is that segment's alone. A segment
        is replaced outright only if it has all that the attested targets share.
        """
        if not change.symbols and len(change.values) < 2:
            return test
        inventory, table = self._code.inventory, self._code.inventory.table
        labels = np.unique(self._sites.targets[self._sites.passing(test, search.positives)])
        first, *others = inventory.decode(labels)
        if not others:
            return test | {TARGET: 1 << int(labels[0])}
        if not change.symbols:
            return test
        shared = [
            (feature, value)
            for feature, value in table[first].items()
            if value != "0" and all(table.value(other, feature) == value for other in others)
        ]
        return {TARGET: inventory.members(SegmentClass.having(shared))} | test

    def _with_agreement(
        self, choice: NodeChoice, default: Change, sites: Indices, edits: Edits, depth: int
    ) -> NodeChoice:
        """Try a choice with α in place of its values, so that one rule serves for both."""
        errors, test, best = edits.chosen, choice.found.test, choice
        mended = int(self.is_right(choice.change, errors).sum())
        distant = (
            p for p in self._places if p.is_long_distance and p.side == self._costs.direction
        )
        tested = (
            place
            for place in test
            if place.offset and place.tier != BOUNDARIES and not place.holds_position
        )
        for source in dict.fromkeys([*tested, Place(LEFT), Place(RIGHT), *distant]):
            for change in agreeing_changes(edits, choice.change, source):
                if mended == len(errors) or self._mends_no_more(change, choice.change, errors):
                    continue
                search = self._search(change, default, sites, depth)
                start = {place: labels for place, labels in test.items() if place != source}
                found = _widened(search, _purified(search, search.climb(start)))
                rival = self._priced(change, search, found, depth)
                is_wider = found.positives > choice.found.positives
                if rival is not None and is_wider and rival.saving > best.saving:
                    best = rival
        return best

    def _mends_no_more(self, change: Change, other: Change, errors: Indices) -> bool:
        mended, before = (self.is_right(one, errors) for one in (change, other))
        return not (mended & ~before).any() or 2 * (mended & before).sum() < before.sum()

    def with_source(self, change: Change, test: NodeTest) -> NodeTest:
        """Add the condition that an agreement's source has values to agree with."""
        source = {change.source: self._code.inventory.specified(change.copied)}
        return intersection(test, source) if change.copied else test

    def change_bits(self, change: Change) -> float:
        """Return the cost of a node, apart from its test."""
        return code_lengths.RULE + self._code.change_bits(change)


def _best_test(search: NodeSearch, with_tiers: bool) -> tuple[NodeSearch, ScoredTest]:
    """Return the best test, and the search with any new tiers that it tried."""
    found = search.best()
    is_cheap = found.bits <= _CHEAPEST_TIER_TEST_BITS * search.costs.weight
    if not with_tiers or (search.is_perfect(found) and is_cheap) or search.costs.budget.is_spent:
        return search, found
    if tiers := [p for p in promising_tiers(search, found.test) if p not in search.places]:
        search = replace(search, places=(*search.places, *tiers))
        found = max(found, search.climb(found.test), search.best(), key=lambda s: s.saving)
    return search, found


def _spells_a_stem(search: NodeSearch, found: ScoredTest) -> bool:
    """Say whether an exception to a rule is an intricate and imperfect test for a few sites.

    One irregular stem recurs in many words, which description length takes for fresh evidence.
    """
    places, reached = found.test.keys() - {TARGET}, len(search.positives) + len(search.negatives)
    is_intricate = len(places) > 2 or any(place.is_long_distance for place in places)
    is_rare = found.positives < _LEAST_SHARE_OF_SITES * reached
    return is_intricate and is_rare and not search.is_perfect(found)


def _widened(search: NodeSearch, found: ScoredTest) -> ScoredTest:
    """Return a shorter test that lets through only a few more pairs, which may be irregular.

    Among many classes, some will shut out any few words by chance. So a longer test never stands
    for one pair's sake, and for a few only if it saves clearly more at the full price.
    """
    sites, costs = search.sites, search.costs
    support = len(sites.pairs_of(sites.passing(found.test, search.positives)))
    if not costs.evidence.may_be_irregular(1, support):
        return found
    failing = len(sites.pairs_of(sites.passing(found.test, search.negatives)))
    for wider in sorted(search.wider(found, FEW_FAILURES), key=lambda scored: scored.bits):
        saved = (found.bits - wider.bits) / costs.weight
        is_adjacent = all(
            abs(place.offset) <= 1 for place, _ in found.test.items() - wider.test.items()
        )
        if saved <= _NATURAL_BITS * is_adjacent:
            continue
        failures = len(sites.pairs_of(sites.passing(wider.test, search.negatives))) - failing
        is_doubtful = failures == 1 or found.gain - wider.gain < saved + _DOUBT_BITS
        if is_doubtful and costs.evidence.may_be_irregular(failures, support):
            return _widened(search, wider)
    return found


def _purified(search: NodeSearch, found: ScoredTest) -> ScoredTest:
    """Narrow a test that lumps two environments together. The other gets a node of its own."""
    while found.negatives and found.positives > 1:
        inner = search.within(found.test).best_part()
        left_out = found.positives - inner.positives, found.negatives - inner.negatives
        if inner.saving <= 0 or left_out[0] >= 2 * left_out[1]:
            break
        test = intersection(found.test, inner.test)
        found = search.climb(test, max_negatives=inner.negatives)
    return found
