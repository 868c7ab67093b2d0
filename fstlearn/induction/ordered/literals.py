"""Literals: the simple conditions of which a rule's target and context are conjunctions."""

from collections.abc import Iterable, Iterator
from functools import cache

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.base.jit import compiled
from fstlearn.induction.drafts import (
    LEFT,
    LONGEST,
    NEAR_PLACES,
    OWN_POSITION,
    RIGHT,
    TARGET,
    Change,
    Condition,
    Draft,
    Place,
    syllable_places,
)
from fstlearn.induction.inventory import EDGE, LabelArray, SegmentInventory
from fstlearn.induction.ordered.restrictions import Scope
from fstlearn.induction.ordered.tables import RuleTables, can_ask

Holding = NDArray[np.uint8]
# So many sites stay in the cache while every literal is asked of them.
_BLOCK = 48


class Literals:
    """The conditions that a search for contexts may add, numbered from 0, with agreements last.

    For plain replacements, they are just the single segments that one could take in.

    Attributes:
        places, place_numbers: Where the literals look, and the same as the kernels take it.
        at: The two places of each literal. All but agreements have the same one twice.
        bits: The cost of each literal, apart from its places.
        place_bits: The cost of each place, in a rule that has no context yet.
        further_place_bits: The same after each other place. The target's row is infinite.
    """

    def __init__(self, tables: RuleTables, scope: Scope = Scope.VARIABLES) -> None:
        inventory, code = tables.inventory, tables.code
        self._inventory = inventory
        self.places = list(_places(inventory, scope))
        self.place_numbers = np.array([tables.place(place) for place in self.places], np.int64)
        tests = [Condition(p, c) for p in self.places for c in code.catalogue.simple_classes(p)]
        agreements = list(_agreements(inventory)) if scope == Scope.VARIABLES else []
        if scope == Scope.REPLACEMENTS:
            tests = [test for test in tests if test.labels.bit_count() == 1 and test.labels != EDGE]
        self.conditions, self._count = tests + agreements, len(tests)
        self.bits = np.array([code.condition_bits(condition) for condition in self.conditions])
        pairs = [(c.place, c.place) for c in tests] + [(c.place, c.partner) for c in agreements]
        index = {place: number for number, place in enumerate(self.places)}
        self.at = np.array([[index[place] for place in pair] for pair in pairs], np.int64)
        both = [[code.places_bits(frozenset({p, q})) for q in self.places] for p in self.places]
        further = np.array(both) - np.diagonal(both)[:, None]
        self.place_bits = further[0]
        self.further_place_bits = np.vstack([np.full(len(further), np.inf), further[1:]])
        vectors = [inventory.as_mask(condition.labels) for condition in tests]
        codes = {features: inventory.value_codes(features) for features in _agreeing(inventory)}
        self._vectors = np.array(vectors + [codes[c.features] for c in agreements], np.int32)
        self.askable = cache(self._askable)

    def _askable(self, reads: int) -> Flags:
        """Say which literals a change that reads so many segments can have."""
        places = np.array([can_ask(Change(reads), place) for place in self.places])
        return np.asarray(places[self.at].all(axis=1))

    def weigh(self, around: LabelArray, weights: Floats) -> Floats:
        """Return for each literal the total weight of the sites at which it holds."""
        return _weigh(around, weights, self.at, self._vectors, self._count)

    def holding(self, around: LabelArray, chosen: Indices) -> Holding:
        """Return whether each of some literals holds at each site, given the labels around it."""
        return _holding(around, chosen, self.at, self._vectors, self._count)

    def conjoin(self, change: Change, literals: Iterable[int]) -> Draft | None:
        """Return the rule that makes a change where all the literals hold, if there is one."""
        classes = {TARGET: self._inventory.segments}
        agreement = None
        for new in (self.conditions[literal] for literal in literals):
            if not new.features:
                classes[new.place] = classes.get(new.place, new.labels) & new.labels
                continue
            old: Condition = agreement or new
            if (old.place, old.partner) != (new.place, new.partner):
                return None
            agreement = new._replace(features=tuple(sorted({*old.features, *new.features})))
        if not all(classes.values()):
            return None
        draft = Draft(change, classes.pop(TARGET))
        conditions = [Condition(*entry) for entry in classes.items()]
        return draft.with_conditions(conditions + ([agreement] if agreement else []))


def _places(inventory: SegmentInventory, scope: Scope) -> Iterator[Place]:
    if scope == Scope.REPLACEMENTS:
        yield from (Place(offset) for offset in sorted(range(1 - LONGEST, LONGEST), key=abs))
        return
    yield from NEAR_PLACES
    if inventory.marked and scope != Scope.CLASSES:
        yield from (OWN_POSITION, *(p for p in syllable_places(inventory) if p.holds_position))
    for tier in inventory.major_classes[: 1 if scope == Scope.CLASSES else None]:
        yield from (Place(offset, tier) for offset in (-1, 1, -2, 2))
    if scope == Scope.CLASSES:
        return
    # Umlaut looks for a diacritic across consonants.
    for consonants in inventory.major_classes[1:] if inventory.diacritics else ():
        yield from (Place(side, inventory.segments & ~consonants) for side in (LEFT, RIGHT))
    # Long-distance processes run on small tiers: sibilants, nasals, liquids, stressed vowels.
    for major in inventory.major_classes:
        tiers = dict.fromkeys(
            labels & major
            for labels in (*inventory.single_values, inventory.liquids)
            if labels.bit_count() * 2 <= inventory.segments.bit_count()
        )
        for tier in tiers:
            if 0 < 2 * tier.bit_count() <= major.bit_count():
                yield from (Place(side, tier) for side in (LEFT, RIGHT))


def _agreeing(inventory: SegmentInventory) -> list[tuple[str, ...]]:
    singles = [(feature,) for feature in inventory.values]
    return list(dict.fromkeys([*singles, *inventory.identities.values()]))


def _agreements(inventory: SegmentInventory) -> Iterator[Condition]:
    left, right = Place(LEFT), Place(RIGHT)
    pairs = [(TARGET, left), (TARGET, right), (left, right)]
    pairs += [(TARGET, Place(s, tier)) for tier in inventory.major_classes for s in (LEFT, RIGHT)]
    for place, partner in pairs:
        for features in _agreeing(inventory):
            yield Condition(place, inventory.segments, features, partner)


@compiled
def _holding(
    around: LabelArray, chosen: Indices, at: Indices, vectors: LabelArray, tests: int
) -> Holding:
    holds = np.empty((len(around), len(chosen)), np.uint8)
    for start in range(0, len(around), _BLOCK):
        for column in range(len(chosen)):
            literal = chosen[column]
            first, second = at[literal, 0], at[literal, 1]
            # Unsigned indices spare the check for negative ones, which would take most of the time.
            for site in range(np.uint64(start), np.uint64(min(start + _BLOCK, len(around)))):
                code = vectors[literal, np.uint32(around[site, first])]
                if literal >= tests:
                    other = vectors[literal, np.uint32(around[site, second])]
                    code = (code != 0) & (code == other)
                holds[site, column] = code
    return holds


@compiled
def _weigh(
    around: LabelArray, weights: Floats, at: Indices, vectors: LabelArray, tests: int
) -> Floats:
    by_label = np.zeros((around.shape[1], vectors.shape[1]))
    for site in range(len(around)):
        for place in range(around.shape[1]):
            by_label[place, around[site, place]] += weights[site]
    totals = np.zeros(len(vectors))
    for literal in range(len(vectors)):
        first, second, total = at[literal, 0], at[literal, 1], 0.0
        if literal < tests:
            for label in range(vectors.shape[1]):
                total += by_label[first, label] * vectors[literal, label]
        else:
            for site in range(len(around)):
                code = vectors[literal, around[site, first]]
                agrees = (code != 0) & (code == vectors[literal, around[site, second]])
                total += weights[site] * agrees
        totals[literal] = total
    return totals
