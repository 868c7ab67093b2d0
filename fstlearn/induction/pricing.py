"""The bits that it takes to write a rule, as the sum of its parts in `code_lengths`."""

from collections.abc import Set
from functools import cache, cached_property
from itertools import product
from statistics import fmean

import numpy as np

from fstlearn.base.arrays import bits_of
from fstlearn.induction import code_lengths
from fstlearn.induction.catalogue import Catalogue
from fstlearn.induction.drafts import OWN_POSITION, TARGET, Change, Condition, Draft, Place
from fstlearn.induction.effects import Effects
from fstlearn.induction.inventory import BOUNDARIES, SEGMENTS, SegmentInventory
from fstlearn.induction.positions import NUCLEI
from fstlearn.segments.classes import FeatureValues


class RuleCode:
    """The code in which rules over an inventory are written. What is often written is short.

    Attributes:
        catalogue, effects: The inventory's classes, and what changes do to it.
        change_bits, condition_bits, places_bits: The cost of those parts of a rule, remembered.
        altered, lacking_results: Those methods of `effects`, remembered.
    """

    def __init__(self, inventory: SegmentInventory) -> None:
        self.inventory = inventory
        self.catalogue = Catalogue(inventory)
        self.effects = Effects(inventory)
        self.change_bits = cache(self._change_bits)
        self.condition_bits = cache(self._condition_bits)
        self.places_bits = cache(self._places_bits)
        self.lacking_results = cache(self.effects.lacking_results)
        self.altered = cache(self.effects.altered)

    def _condition_bits(self, condition: Condition) -> float:
        """Return the cost of what a condition asks, apart from where it looks."""
        if condition.features:
            return code_lengths.AGREEMENT + self._features_bits(set(condition.features))
        return self.catalogue.class_bits(condition.place, condition.labels)

    def least_bits(self, draft: Draft) -> float:
        """Return the length of a rule without its classes."""
        places = frozenset(draft.places)
        return code_lengths.RULE + self.change_bits(draft.change) + self.places_bits(places)

    def draft_bits(self, draft: Draft) -> float:
        """Return the length of a rule."""
        bits = self._parts_bits(draft)
        return surcharged(bits, code_lengths.USUAL_RULE, code_lengths.LONG_RULE_SHARE)

    def _parts_bits(self, draft: Draft) -> float:
        inventory, catalogue, change = self.inventory, self.catalogue, draft.change
        bits = self.least_bits(draft) + sum(map(self.condition_bits, draft.conditions))
        bits += self._unasked_bits(draft.places - draft.classes.keys())
        if change.reads:
            bits += catalogue.class_bits(TARGET, draft.target)
            lacking = (draft.target & self.lacking_results(change)).bit_count()
            bits += min(code_lengths.LACKING_RESULT * lacking, code_lengths.MOST_LACKING)
            inner = [
                draft.classes.get(p, SEGMENTS) & inventory.segments for p in change.inner_places
            ]
            for label in change.symbols:
                # A symbol with no features is a stand-in, and is no further from one than another.
                distances = inventory.distances[label] * inventory.signs.any(axis=1)
                distances *= inventory.signs[label].any()
                distance = min(distances[bits_of(x)].mean() for x in (draft.target, *inner))
                bits += code_lengths.DISTANCE * float(distance)
        if change.copied not in inventory.identities.values():
            bits += code_lengths.SHAM_ASSIMILATION * len(constant_values(draft, inventory))
        return bits

    def _unasked_bits(self, places: Set[Place]) -> float:
        anything = (Condition(place, place.whole(self.inventory)) for place in sorted(places))
        return sum(map(self.condition_bits, anything))

    def _change_bits(self, change: Change) -> float:
        """Return the cost of a change."""
        bits = code_lengths.INSERTION_OR_DELETION * (change.reads != len(change.writes))
        bits += self._features_bits(change.features)
        if max(change.reads, len(change.writes)) > 1:
            bits += code_lengths.KEPT_SEGMENT * (len(change.writes) - len(change.symbols))
        bits -= code_lengths.ASSIMILATION_DISCOUNT * bool(change.copied and change.reads)
        if change.pairs:
            distance = fmean(self.inventory.distances[pair] for pair in change.pairs)
            bits += code_lengths.DISTANCE * distance
            bits += 2 * len(change.pairs) * self.catalogue.segment_bits
        return bits + sum(self.catalogue.class_bits(TARGET, 1 << x) for x in change.symbols)

    def _places_bits(self, places: frozenset[Place], known: frozenset[int] = frozenset()) -> float:
        """Return the cost of a context's places. One passed over costs what any segment would.

        The `known` tiers have been described already, as the vowels and consonants always have.
        """
        named = places - {TARGET}
        passed = {nearer for place in named for nearer in place.nearer} - named
        around = named - {OWN_POSITION}
        tiers = {place.written_tier(self.inventory) for place in around} - {BOUNDARIES}
        tiers |= {SEGMENTS for place in around if place.tier == BOUNDARIES}
        on_both_tapes = len(around) - len({(place.offset, place.tier) for place in around})
        return (
            sum(self._place_bits(place, known) for place in sorted(named | passed))
            + self._unasked_bits(passed)
            + code_lengths.FURTHER_CONTEXT * (max(len(tiers) - 1, 0) + on_both_tapes)
            + code_lengths.TIER * (NUCLEI in tiers or OWN_POSITION in named)
            + code_lengths.ITERATION * any(place.on_output for place in named)
        )

    def _place_bits(self, place: Place, known: frozenset[int]) -> float:
        if place.tier in (SEGMENTS, NUCLEI):
            return code_lengths.STEP * abs(place.offset)
        if place.tier == BOUNDARIES:
            return code_lengths.BOUNDARY
        if place.written_tier(self.inventory) in (NUCLEI, *known, *self.inventory.major_classes):
            return code_lengths.TIER
        return code_lengths.TIER + self.catalogue.tier_bits(place.tier)

    def _features_bits(self, features: Set[str]) -> float:
        if not features:
            return 0.0
        shares = [
            1
            - code_lengths.CORRELATED_SHARE * max(self._correlations[f, g] for g in features - {f})
            for f in sorted(features)
            if len(features) > 1
        ]
        listed = self.catalogue.value_bits * (1 + sum(sorted(shares)[:-1]))
        is_identity = (
            len(features) > 1 and tuple(sorted(features)) in self.inventory.identities.values()
        )
        return min(listed, code_lengths.IDENTITY) if is_identity else listed

    @cached_property
    def _correlations(self) -> dict[tuple[str, str], float]:
        """How far each two features go together, from 0 to 1, overall or in a major class."""
        inventory = self.inventory
        most = np.zeros((len(inventory.values),) * 2)
        for labels in (inventory.attested, *inventory.major_classes):
            if members := bits_of(labels & inventory.attested):
                plus = inventory.signs[members].T > 0
                centred = plus - plus.mean(axis=1, keepdims=True)
                unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
                most = np.maximum(most, np.abs(unit @ unit.T).round(4))
        return dict(
            zip(product(inventory.values, inventory.values), most.ravel().tolist(), strict=True)
        )


def surcharged(bits: float, usual: float, share: float) -> float:
    """Return the cost of a rule whose parts come to so many bits, with more for an unusual one."""
    return bits + share * max(bits - usual, 0.0)


def constant_values(draft: Draft, inventory: SegmentInventory, among: int = 0) -> FeatureValues:
    """Return the values that a rule copies from segments that all have them.

    Only attested segments count, or else those `among`.
    """
    source = draft.change.source
    labels = draft.classes.get(source, source.tier) & (among or inventory.attested)
    copied = product(draft.change.copied, "+-")
    return tuple(value for value in copied if labels and not labels & ~inventory.having((value,)))
