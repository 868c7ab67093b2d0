"""How each feature divides any subset of an inventory, and which divisions tie exactly.

Every segment is a category of its own, so cutting n segments into parts of sizes n1, n2, ...
gains log n - log(n1^n1 * n2^n2 * ...) / n bits. The product is an integer, called the `residue`
here: the smaller it is, the greater the gain, and two features tie exactly when their residues
are equal. That also finds ties between unlike cuts, such as 4+1+1+1+1 and 2+2+2+2.

A set of segments is an integer whose bit i stands for the inventory's segment i.
"""

from collections.abc import Iterable, Mapping
from functools import lru_cache

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError, suggest
from fstlearn.hierarchy.information import entropy
from fstlearn.hierarchy.inventory import (
    InventoryLike,
    OrderLike,
    as_inventory,
    as_order,
    as_segments,
)
from fstlearn.segments import FeatureTable

SegmentsByFeature = Mapping[str, str | Iterable[str] | None] | Iterable[str] | str
"""Segments for each feature, as in {"cg": "ɓ ɗ"}. None, or a bare feature, means all segments."""

Parts = dict[str, int]
"""The set of segments that has each value of a feature: +, -, 0, and then contours."""

Contrast = tuple[str, int, tuple[int, ...]]
"""A feature, the set with its first value, and those with all later values but the last.

The size of the last part follows from the others. The inner loop unpacks plain tuples fastest.
"""

_CONTOUR = ","
_AS_BINARY = {
    value: bytes(ord("1" if code == ord(value) else "0") for code in range(256)) for value in "+-0"
}


class Contrasts:
    """An inventory as sets of segments, one for each value of each feature.

    `order` lists every feature: first those of the order given, then the rest in column order.
    """

    def __init__(self, inventory: InventoryLike, order: OrderLike = ()) -> None:
        self.table = table = as_inventory(inventory)
        self.order = tuple(dict.fromkeys((*as_order(order, table), *table.features)))
        self.segments = table.segments
        if len(self.segments) > limits.INVENTORY_SEGMENTS:
            raise BudgetError(
                f"An inventory may have {limits.INVENTORY_SEGMENTS:,} segments, and this one has"
                f" {len(self.segments):,}. Use a part of it."
            )
        self.everything = (1 << len(self.segments)) - 1
        self._self_powers = _self_powers(len(self.segments))
        self._classes = _classes_by_value(table)
        self.candidates: list[Contrast] = []
        for feature in self.order:
            if feature in self._classes:
                sets = tuple(self._classes[feature].values())
                self.candidates.append((feature, sets[0], sets[1:-1]))
        if min(len(self.segments), len(self._classes)) > limits.HIERARCHY_DEPTH:
            raise BudgetError(
                f"An inventory of more than {limits.HIERARCHY_DEPTH} segments may differ in at"
                " most "
                f"{limits.HIERARCHY_DEPTH} features, and this one differs in {len(self._classes)}. "
                "Leave out some features."
            )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Contrasts):
            return NotImplemented
        return (self.segments, self._classes) == (other.segments, other._classes)

    def __hash__(self) -> int:
        return hash(self.segments)

    def weigh(self, members: int, candidates: list[Contrast]) -> tuple[list[Contrast], list[int]]:
        """Return those of `candidates` that divide `members`, and the residue of each."""
        powers, size = self._self_powers, members.bit_count()
        dividing, residues = [], []
        for candidate in candidates:
            _, first, middle = candidate
            part = (first & members).bit_count()
            if part == size:
                continue
            residue, rest = powers[part], size - part
            for having_value in middle:
                part = (having_value & members).bit_count()
                if part == size:
                    break
                residue *= powers[part]
                rest -= part
            else:
                if rest != size:
                    dividing.append(candidate)
                    residues.append(residue * powers[rest])
        return dividing, residues

    def first_dividing(self, members: int, candidates: list[Contrast]) -> str | None:
        """Return the first of `candidates` that divides `members`."""
        for feature, first, middle in candidates:
            if 0 < first & members < members:
                return feature
            for having_value in middle:
                if 0 < having_value & members < members:
                    return feature
        return None

    def divide(self, members: int, feature: str) -> Parts:
        """Return the parts into which `feature` cuts `members`."""
        parts = {}
        for value, having_value in self._classes[feature].items():
            if part := having_value & members:
                parts[value] = part
        return parts

    def divides(self, members: int, feature: str) -> bool:
        """Say whether the members differ in `feature`."""
        return feature in self._classes and len(self.divide(members, feature)) > 1

    def gain(self, members: int, feature: str) -> float:
        """Return the information gain in bits. It is for reading: choices compare residues."""
        # With one segment to a category, the gain is the entropy of the sizes of the parts.
        return float(entropy([part.bit_count() for part in self.divide(members, feature).values()]))

    def segments_in(self, members: int) -> tuple[str, ...]:
        """Return the members of a set, in the inventory's order."""
        segments = []
        while members:
            segments.append(self.segments[(members & -members).bit_length() - 1])
            members &= members - 1
        return tuple(segments)

    def sets_by_feature(self, stated: SegmentsByFeature) -> dict[str, int]:
        """Look up the features and segments that a user names."""
        if not isinstance(stated, Mapping):
            stated = dict.fromkeys(as_order(stated, self.table))
        sets: dict[str, int] = {}
        for name, segments in stated.items():
            feature = self.table.feature_named(name)
            members = self.everything if segments is None else self._set_of(segments)
            sets[feature] = sets.get(feature, 0) | members
        return sets

    def _set_of(self, segments: str | Iterable[str]) -> int:
        members = 0
        for segment in as_segments(segments):
            if segment not in self.segments:
                raise FstlearnError(
                    f"The segment {segment!r} is not in the inventory, which has "
                    f"{' '.join(self.segments)}.{suggest(segment, self.segments)}"
                )
            members |= 1 << self.segments.index(segment)
        return members


@lru_cache(maxsize=256)
def _self_powers(largest: int) -> tuple[int, ...]:
    return tuple(size**size for size in range(largest + 1))


def _classes_by_value(table: FeatureTable) -> dict[str, Parts]:
    """Map each feature in which some segments differ to the set that has each of its values."""
    # With a character for each cell and the last segment first, a column of the text is a set
    # written in binary, once the wanted value is turned into 1 and the others into 0.
    text, contours = _as_characters(table)
    numerals = [(value, text.translate(digits)) for value, digits in _AS_BINARY.items()]
    width, size = len(table.features), len(table.segments)
    classes = {}
    for column, feature in enumerate(table.features):
        if feature not in contours and text[column::width].count(text[column]) == size:
            continue
        parts = {}
        for value, digits in numerals:
            if having_value := int(digits[column::width], 2):
                parts[value] = having_value
        if feature in contours:
            parts.update(sorted(contours[feature].items()))
        if len(parts) > 1:
            classes[feature] = parts
    return classes


def _as_characters(table: FeatureTable) -> tuple[bytes, dict[str, Parts]]:
    """Return the rows as text, from last to first, and the contours that do not fit in it."""
    lines = []
    contours: dict[str, Parts] = {}
    for index, row in enumerate(map(table.row, table.segments)):
        line = "".join(row)
        if _CONTOUR in line:
            cells = list(row)
            for column, value in enumerate(row):
                if _CONTOUR in value:
                    parts = contours.setdefault(table.features[column], {})
                    parts[value] = parts.get(value, 0) | 1 << index
                    cells[column] = _CONTOUR
            line = "".join(cells)
        lines.append(line)
    return "".join(reversed(lines)).encode(), contours
