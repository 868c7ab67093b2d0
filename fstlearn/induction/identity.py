"""Agreement in so many features that it is identity, which is written [αF]."""

import numpy as np

from fstlearn.base.arrays import Indices, bits_of
from fstlearn.induction.drafts import SAME, TARGET, Condition, Draft, Place
from fstlearn.induction.effects import Effects
from fstlearn.induction.inventory import SegmentInventory

# Fewer variables are easily read, and may tell a small inventory apart by chance.
MANY_FEATURES = 3


def asks_for_identity(draft: Draft, agreement: Condition, inventory: SegmentInventory) -> bool:
    """Say whether the segments that an agreement compares agree just if they are the same."""
    if not _may_be_identity(agreement.features, inventory):
        return False
    one, other = (_at(place, draft, inventory) for place in (agreement.place, agreement.partner))
    codes, plain = inventory.value_codes(agreement.features), _plain(inventory)
    agree = (codes[one, None] == codes[other]) & (codes[other] > 0)
    return bool((agree == (plain[one, None] == plain[other])).all())


def copies_a_segment(draft: Draft, inventory: SegmentInventory) -> bool:
    """Say whether what a rule writes is always the segment whose features it copies."""
    change = draft.change
    writes_one = change.writes == (SAME,) if change.reads else len(change.writes) == 1
    is_copy = writes_one and change.reads < 2 and not (change.values or change.opposite)
    if not (is_copy and _may_be_identity(change.copied, inventory)):
        return False
    plain = _plain(inventory)
    if any(plain[label] != label for label in change.symbols):
        return False
    sources = _at(change.source, draft, inventory)
    targets = _at(TARGET, draft, inventory) if change.reads else [0]
    case, written = Effects(inventory).of(change)
    return bool((plain[written[case[sources]][:, targets, 0]] == plain[sources, None]).all())


def _may_be_identity(features: tuple[str, ...], inventory: SegmentInventory) -> bool:
    """[αF] leaves stress and tone aside, and a table may have an F of its own."""
    is_segmental = inventory.level_features.isdisjoint(features)
    return len(features) >= MANY_FEATURES and is_segmental and not inventory.table.find_feature("F")


def _at(place: Place, draft: Draft, inventory: SegmentInventory) -> list[int]:
    labels = draft.target if place == TARGET else draft.classes.get(place, inventory.segments)
    return bits_of(labels & place.whole(inventory) & inventory.segments)


def _plain(inventory: SegmentInventory) -> Indices:
    """Return each label without any stress or tone."""
    plain = np.arange(inventory.size)
    if inventory.marked:
        for symbol, label in inventory.labels.items():
            plain[label] = inventory.labels.get(inventory.marked.plain(symbol), label)
    return plain
