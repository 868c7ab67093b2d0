"""The catalogue of natural classes: the cheapest way to write each set of labels, and its cost."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import product
from math import inf, log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Floats, Indices, bits_of
from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import TARGET, Place
from fstlearn.induction.inventory import (
    BOUNDARIES,
    BOUNDARY_LABEL,
    EDGE,
    SEGMENTS,
    SegmentInventory,
)
from fstlearn.induction.positions import NUCLEI, POSITION_CLASSES, POSITION_LABELS, position_class
from fstlearn.segments import BOUNDARY, SegmentClass, describe
from fstlearn.segments.class_search import in_order_of_preference
from fstlearn.segments.classes import FeatureValues
from fstlearn.segments.marks import canonical_name

_MAX_VALUES = 3


class PricedClass(NamedTuple):
    """A class as it is written, its labels, and the bits that it takes to write."""

    bits: float
    labels: int
    segments: SegmentClass


class Catalogue:
    """The classes of an inventory.

    Classes that the attested segments do not tell apart are listed once, by the cheapest. Its set
    has the unattested segments too, which is how a rule reaches them.
    """

    def __init__(self, inventory: SegmentInventory) -> None:
        self.inventory = inventory
        self.segment_bits = log2(inventory.attested.bit_count() + 1)
        self.value_bits = log2(2 * len(inventory.values) + 2)
        self.feature_bits = {f: self._price_feature(f) for f in inventory.table.features}
        self._described: dict[int, dict[int, PricedClass]] = {}

    def describe(self, labels: int, among: int) -> PricedClass:
        """Return the cheapest class that has just `labels` of the segments in the set `among`."""
        if among not in self._described:
            dearest_first = reversed(self.segment_classes)
            self._described[among] = {entry.labels & among: entry for entry in dearest_first}
            self._described[among] |= {entry.labels: entry for entry in self._other_classes}
        known, labels = self._described[among], labels & (among | ~SEGMENTS)
        if labels not in known:
            known[labels] = self._new_description(labels, among)
        return known[labels]

    def class_bits(self, place: Place, labels: int) -> float:
        """Return the cost of asking for a class at a place."""
        return self.describe(labels, place.whole(self.inventory) & self.inventory.attested).bits

    def tier_bits(self, tier: int) -> float:
        """Return the cost of describing a tier. Skipping one segment claims less than any class."""
        if (self.inventory.attested & ~tier).bit_count() == 1 or tier == self.inventory.liquids:
            return self.value_bits
        return self.class_bits(TARGET, tier)

    def list_bits(self, count: int) -> float:
        """Return the cost of a class that lists so many symbols."""
        return count * (self.segment_bits + code_lengths.NAMING) + code_lengths.MARK * (count > 1)

    @cached_property
    def segment_classes(self) -> list[PricedClass]:
        """Single segments, classes of up to three values, and a few negations, cheapest first."""
        inventory = self.inventory
        # A class of one is written as its segment, even where a feature would be shorter.
        found = [
            entry
            for entry in self._natural_classes()
            if (entry.labels & inventory.attested).bit_count() > 1 or not entry.segments.values
        ]
        for label in bits_of(inventory.attested):
            segments = SegmentClass.of(*inventory.decode([label]))
            found.append(PricedClass(self.list_bits(1), 1 << label, segments))
        found += [
            PricedClass(bits + code_lengths.MARK, others, replace(segments, negated=True))
            for bits, labels, segments in found
            if segments.size == 1 and (others := inventory.segments & ~labels) & inventory.attested
        ]
        cheapest: dict[int, PricedClass] = {}
        for entry in sorted(found, key=lambda entry: entry.bits):
            cheapest.setdefault(entry.labels & inventory.attested, entry)
        return list(cheapest.values())

    @cached_property
    def classes(self) -> list[PricedClass]:
        """Segments, positions, the edge, the boundary, and each short class with the edge."""
        short = [e for e in self.segment_classes if e.segments.size - e.segments.negated <= 1]
        positions = list(
            map(self._position_class, POSITION_CLASSES if self.inventory.marked else ())
        )
        short += [entry for entry in positions if entry.segments.size <= 2]
        found = [*self._other_classes, *self.segment_classes, *positions, *map(_with_edge, short)]
        return sorted(found, key=lambda entry: entry.bits)

    @cached_property
    def masks(self) -> Flags:
        """For each of `classes`, whether it holds each label that the data has."""
        inventory, length = self.inventory, self.inventory.size // 8 + 1
        packed = b"".join(entry.labels.to_bytes(length, "little") for entry in self.classes)
        rows = np.frombuffer(packed, np.uint8).reshape(-1, length)
        return np.unpackbits(rows, 1, inventory.width, "little").view(np.bool_)

    @cached_property
    def bits(self) -> Floats:
        """The cost of each of `classes`."""
        return np.array([entry.bits for entry in self.classes])

    @cached_property
    def sizes(self) -> Indices:
        """How many values, symbols and marks each of `classes` takes to write."""
        return np.array([entry.segments.size for entry in self.classes])

    @cached_property
    def matrix(self) -> NDArray[np.float32]:
        """What turns a count for each label into a count for each of `classes`, by a product."""
        return self.masks.T.astype(np.float32)

    def askable(self, place: Place) -> Flags:
        """Say which of `classes` a rule can ask for at a place."""
        if place.tier == BOUNDARIES:
            return self.masks[:, BOUNDARY_LABEL]
        return self._askable[place.holds_position, place.offset != 0, place.counts_syllables]

    @cached_property
    def _askable(self) -> dict[tuple[bool, ...], Flags]:
        """By whether a place holds a position, may be the edge, and counts syllables."""
        found = {}
        for key in product((False, True), repeat=3):
            holds_position, has_edge, counts_syllables = key
            positions = NUCLEI if counts_syllables else POSITION_LABELS
            allowed = (positions if holds_position else SEGMENTS) | EDGE * has_edge
            found[key] = np.array([not entry.labels & ~allowed for entry in self.classes])
        return found

    def simple_classes(self, place: Place) -> list[int]:
        """Return the classes from which a search builds up the one at a place, by intersection."""
        inventory, whole = self.inventory, place.whole(self.inventory)
        if place.holds_position:
            listed = (self.classes[n].labels for n in np.flatnonzero(self.askable(place)))
            return list(
                dict.fromkeys(
                    labels & (whole | EDGE) for labels in listed if labels & (whole | EDGE)
                )
            )
        natural = [labels & whole for labels in inventory.single_values]
        classes = [*natural, *(1 << label for label in bits_of(whole))]
        if place != TARGET and whole & SEGMENTS:
            with_edge = natural if abs(place.offset) == 1 else inventory.major_classes
            classes += [EDGE, whole, *(c | EDGE for c in with_edge if not place.is_long_distance)]
        return list(dict.fromkeys(filter(None, classes)))

    @cached_property
    def _other_classes(self) -> list[PricedClass]:
        return [
            PricedClass(code_lengths.MAJOR_CLASS, EDGE, SegmentClass.word_edge()),
            # Where a rule can ask for the boundary, it can ask for nothing else.
            PricedClass(0.0, BOUNDARIES, SegmentClass.of(BOUNDARY)),
        ]

    def _natural_classes(self) -> Iterator[PricedClass]:
        """Yield the cheapest bundle of values for each set of attested segments that has one."""
        inventory, attested = self.inventory, self.inventory.attested
        steps = [
            ((feature, value), inventory.having(((feature, value),)), self.feature_bits[feature])
            for feature in sorted(
                in_order_of_preference(inventory.values), key=self.feature_bits.__getitem__
            )
            for value in (*"+-", *(v for f, v in inventory.further_values if f == feature))
        ]
        found: dict[int, tuple[float, int, FeatureValues]] = {attested: (0, inventory.segments, ())}
        frontier = dict(found)
        for _ in range(_MAX_VALUES):
            longer = {}
            for bits, labels, values in frontier.values():
                for value, extension, more in steps:
                    members = labels & extension & attested
                    if members and bits + more < found.get(members, (inf,))[0] - 1e-9:
                        longer[members] = bits + more, labels & extension, (*values, value)
                        found[members] = longer[members]
            frontier = longer
        for bits, labels, values in found.values():
            yield PricedClass(bits or code_lengths.ANY_SEGMENT, labels, SegmentClass(values))

    def _new_description(self, labels: int, among: int) -> PricedClass:
        inventory = self.inventory
        if labels & EDGE:
            return _with_edge(self.describe(labels - EDGE, among))
        if labels & POSITION_LABELS:
            return self._position_class(labels)
        inside, unseen = (
            inventory.decode(bits_of(s)) for s in (labels, inventory.segments & ~among)
        )
        segments = describe(inventory.table, inside, unseen)
        return PricedClass(self._price(segments), inventory.members(segments), segments)

    def _position_class(self, labels: int) -> PricedClass:
        segments = position_class(labels)
        bits = code_lengths.MAJOR_CLASS + code_lengths.SYLLABLE_VALUE * (segments.size - 1)
        bits += code_lengths.MARK * any(v == "-" or f == "superheavy" for f, v in segments.values)
        return PricedClass(bits, labels, segments)

    def _price(self, segments: SegmentClass | str) -> float:
        if isinstance(segments, str):
            return self.list_bits(1)
        parts = segments.among or ()
        return (
            sum(self.feature_bits[feature] for feature, _ in segments.values)
            + sum(map(self._price, parts))
            + code_lengths.MARK * (len(parts) > 1)
            + code_lengths.MARK * segments.negated
        )

    def _price_feature(self, feature: str) -> float:
        is_stress = feature == "stress" and self.inventory.stressed
        if feature == self.inventory.major_feature or is_stress:
            return code_lengths.MAJOR_CLASS
        discount = code_lengths.SONORANT_DISCOUNT * (canonical_name(feature) == "sonorant")
        return max(self.value_bits - discount, code_lengths.MAJOR_CLASS)


def _with_edge(entry: PricedClass) -> PricedClass:
    bits, labels, segments = entry
    return PricedClass(
        bits + code_lengths.MAJOR_CLASS + code_lengths.MARK,
        labels | EDGE,
        replace(segments, edge=True),
    )
