"""What a change writes, for every target and source at once."""

from functools import cache
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import bits_of
from fstlearn.induction.drafts import SAME, TARGET, Change
from fstlearn.induction.inventory import LabelArray, SegmentInventory

_KEEP = Change()
_OPPOSITES = {"+": "-", "-": "+"}


class Effect(NamedTuple):
    """A change writes the labels written[case[source], target], among which 0 is nothing.

    Sources with the same values for the copied features are one case, so the table grows with the
    alphabet and not with its square. A target of 0 is a gap. Where several segments are read, each
    item is looked up by the one that it is made from.
    """

    case: LabelArray
    written: LabelArray


class Effects:
    """The effects of changes on one inventory, each worked out once.

    A change leaves its target alone if no segment has the new values, or if the source has no
    value to copy.
    """

    def __init__(self, inventory: SegmentInventory) -> None:
        self._inventory = inventory
        self._tabulated = cache(self._tabulate)
        self._with_values = cache(inventory.with_values)

    def of(self, change: Change) -> Effect:
        """Return what a change writes."""
        return self._tabulated(change._replace(source=TARGET) if change.copied else change)

    def altered(self, change: Change, other: Change = _KEEP) -> int:
        """Return the targets that a change can treat unlike another, which by default keeps all."""
        if change.reads > 1:
            return self._inventory.segments
        first, second = self.of(change).written, self.of(other).written
        shared = min(first.shape[2], second.shape[2])
        differs = (first[:, None, :, :shared] != second[:, :, :shared]).any(axis=(0, 1, 3))
        for written in (first, second):
            differs |= written[:, :, shared:].any(axis=(0, 2))
        return self._inventory.as_set(differs)

    def lacking_results(self, change: Change) -> int:
        """Return the segments for which a change of features has no exact result."""
        inventory = self._inventory
        if change.writes != (SAME,) or change.pairs:
            return 0
        vacuous = 0 if change.copied else inventory.having(change.values)
        written, altered = self.of(change).written[:, :, 0], self.altered(change)
        if inventory.nearest:
            others = inventory.signs[:, [f not in change.features for f in inventory.values]]
            is_exact = (others[written] == others).all(axis=2)
            altered = inventory.as_set((is_exact & (written != range(inventory.size))).any(axis=0))
        unheard = inventory.as_set((written == inventory.unknown).any(axis=0))
        return inventory.segments & (~altered & ~vacuous | unheard)

    def _tabulate(self, change: Change) -> Effect:
        inventory = self._inventory
        case, sources = np.zeros(inventory.size, np.int32), {0: 0}
        if change.copied:
            case = inventory.value_codes(change.copied)
            sources = {int(case[x]): x for x in bits_of(inventory.specified(change.copied))}
        written = np.zeros((int(case.max()) + 1, inventory.size, len(change.writes) or 1), np.int32)
        written[:, :, 0] = np.arange(inventory.size)
        targets = slice(1, inventory.unknown) if change.reads else slice(0, 1)
        for number, source in sources.items():
            copied = [
                (feature, str(inventory.values[feature][source])) for feature in change.copied
            ]
            copied = [(f, _OPPOSITES[value] if change.opposite else value) for f, value in copied]
            changed = self._with_values((*change.values, *copied))
            for item, label in enumerate(change.writes or (0,)):
                written[number, targets, item] = changed[targets if label < 0 else label]
        for old, new in change.pairs:
            written[0, old] = new
        return Effect(case, written)
