"""The bits that it takes to write a rule. What phonologists often write has a short code."""

from collections.abc import Set

import numpy as np
from numpy.typing import NDArray

from fstlearn.lexicon.search.drafts import (
    Agreement,
    Change,
    Draft,
    Place,
    constant_values,
    passed_offsets,
)
from fstlearn.lexicon.search.inventory import Inventory
from fstlearn.rules.compile.matching import bits_of

_RULE_BITS = 4.0
_DELETION_BITS = 2.5
_INSERTION_BITS = 4.0
_BOUNDARY_BITS = 5.0
# Assimilation is the commonest kind of process.
_ASSIMILATION_DISCOUNT = 1.5
# A variable that can have only one value makes a rule look like an assimilation when it is none.
_SHAM_ASSIMILATION_BITS = 4.0
_ITERATION_BITS = 1.0
_AGREEMENT_BITS = 5.0
# Features that go together in the inventory cost less together in a rule.
_MOST_DISCOUNT = 0.7
_IDENTITY_BITS = 7.0
# Bits past this length count for more: one long rule is less likely than two short ones.
_USUAL_BITS, _LONG_RULE_SURCHARGE = 32.0, 0.6
_LOCAL_BITS = (0.0, 1.0, 2.0, 5.0)
_MAJOR_TIER_BITS = (0.0, 3.5, 4.0)
_OTHER_TIER_BITS = 5.0
_FURTHER_TIER_BITS = 4.0
# A symbol costs more to write for segments that are unlike it.
_DISTANCE_BITS = 1.5
# A change that its target class cannot all undergo reads as more general than it is.
_GAP_BITS, _MOST_GAP_BITS = 0.8, 7.0


def _place_bits(place: Place, inventory: Inventory) -> float:
    """Return the cost of mentioning a place."""
    distance = abs(place.offset)
    if place.tier == inventory.segments:
        return _LOCAL_BITS[distance]
    if place.tier == 1 << inventory.boundary:
        return _BOUNDARY_BITS
    if place.tier in inventory.major_classes:
        return _MAJOR_TIER_BITS[distance]
    return _OTHER_TIER_BITS + inventory.describe(place.tier, inventory.segments).bits


def class_bits(place: Place, labels: int, inventory: Inventory) -> float:
    """Return the cost of the class at a place."""
    is_boundary = labels == 1 << inventory.boundary
    return 0.0 if is_boundary else inventory.describe(labels, place.tier).bits


def _features_bits(features: Set[str], inventory: Inventory) -> float:
    if not features:
        return 0.0
    shares = [
        1 - _MOST_DISCOUNT * max(inventory.correlations[f, other] for other in features - {f})
        for f in sorted(features)
        if len(features) > 1
    ]
    listed = inventory.value_bits * (1 + sum(sorted(shares)[:-1]))
    is_identity = tuple(sorted(features)) in inventory.identities.values()
    return min(listed, _IDENTITY_BITS) if is_identity else listed


def agreement_bits(agreement: Agreement, inventory: Inventory) -> float:
    """Return the cost of an agreement."""
    return _AGREEMENT_BITS + _features_bits(set(agreement.features), inventory)


def change_bits(change: Change, inventory: Inventory) -> float:
    """Return the cost of a change."""
    if change == Change():
        return _DELETION_BITS
    bits = _INSERTION_BITS * change.inserts + _features_bits(change.features, inventory)
    bits -= _ASSIMILATION_DISCOUNT * (bool(change.copied) and not change.inserts)
    if change.symbol:
        bits += inventory.describe(1 << change.symbol, inventory.segments).bits
    return bits


def least_bits(draft: Draft, inventory: Inventory) -> float:
    """Return the length of a rule without its classes."""
    return _RULE_BITS + change_bits(draft.change, inventory) + frame_bits(draft.places, inventory)


def draft_bits(draft: Draft, gaps: int, inventory: Inventory) -> float:
    """Return the length of a rule. `gaps` are the segments that its change has no result for."""
    change = draft.change
    bits = least_bits(draft, inventory)
    bits += sum(class_bits(place, labels, inventory) for place, labels in draft.tests)
    untested = draft.places - dict(draft.tests).keys()
    bits += sum(class_bits(place, place.tier, inventory) for place in sorted(untested))
    if not change.inserts:
        bits += inventory.describe(draft.target, inventory.segments).bits
        bits += min(_GAP_BITS * (draft.target & gaps).bit_count(), _MOST_GAP_BITS)
    if change.copied not in inventory.identities.values():
        bits += _SHAM_ASSIMILATION_BITS * len(constant_values(draft, inventory))
    if change.symbol and not change.inserts:
        bits += _DISTANCE_BITS * inventory.distances[change.symbol, bits_of(draft.target)].mean()
    bits += agreement_bits(draft.agreement, inventory) if draft.agreement else 0
    return float(surcharged(bits + _ITERATION_BITS * abs(draft.direction)))


def surcharged(bits: float | NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the cost of rules whose parts come to so many bits."""
    return np.asarray(bits + _LONG_RULE_SURCHARGE * np.maximum(bits - _USUAL_BITS, 0))


def frame_bits(places: Set[Place], inventory: Inventory) -> float:
    """Return the cost of a context's places. One passed over costs what any segment there would."""
    named = {place for place in places if place.offset}
    passed = {Place(nearer, p.tier) for p in named for nearer in passed_offsets(p.offset)} - named
    tiers = {place.tier & inventory.segments or inventory.segments for place in named}
    return (
        sum(_place_bits(place, inventory) for place in sorted(named | passed))
        + sum(class_bits(place, place.tier, inventory) for place in sorted(passed))
        + _FURTHER_TIER_BITS * max(len(tiers) - 1, 0)
    )
