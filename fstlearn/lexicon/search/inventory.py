"""The segments of a problem as labels, and the shortest way to write each set of them.

Label 0 is the word edge, and the segments follow in order. A set of labels is an integer.
"""

from functools import cached_property
from itertools import product
from math import log2
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.lexicon.paradigms import Paradigms
from fstlearn.rules.compile.matching import bits_of
from fstlearn.segments import BOUNDARY, VARIABLES, SegmentClass, Word, describe, natural_classes
from fstlearn.segments.alignment import GAP_COST, edit_costs
from fstlearn.segments.marks import canonical_name

EDGE = 1

_EDGE_BITS = 2.5
_EDGE_OR_CLASS_BITS = 3.5
# Most rules mention vowels or consonants, so these have short codes.
_MAJOR_CLASS_BITS = 2.5
# The features that the rules of most languages mention, by how much cheaper they are than others.
_DISCOUNTS = {"sonorant": 1.5} | dict.fromkeys(["voice", "nasal", "high", "back", "round"], 0.5)
_ANY_BITS = 3.5
_NAMING_BITS = 1.5
_SET_BITS = 2.0
# In a morpheme, phonotactics makes a segment cheaper than one chosen at random. Without this, rules
# would pay by saving the lexicon segments that are merely common where they stand.
_LEXICAL_SHARE = 0.7
_USUAL_FEATURE_LEAD = 0.2

Values = tuple[tuple[str, str], ...]


class Description(NamedTuple):
    bits: float
    segments: SegmentClass


class Inventory:
    """The segments that occur in some paradigms. Rules make no others."""

    def __init__(self, paradigms: Paradigms) -> None:
        self.symbols = paradigms.alphabet.symbols
        if len(self.symbols) > limits.PARADIGM_SEGMENTS:
            raise BudgetError(
                f"The forms have {len(self.symbols)} different segments, and the limit is"
                f" {limits.PARADIGM_SEGMENTS}. Check that they are transcriptions, split into"
                " segments."
            )
        self.table = paradigms.features.restrict(self.symbols)
        self.labels = paradigms.alphabet.labels
        self.boundary = len(self.symbols) + 1
        # Stands for whatever no rule can match: a segment outside the inventory, or past the edge.
        self.unknown = self.boundary + 1
        self.size = self.unknown + 1
        self.segments = (1 << self.boundary) - 1 - EDGE
        self.values = {
            feature: np.array(["0", *column, "0", "0"])
            for feature, column in zip(self.table.features, self.table.matrix.T, strict=True)
            if len(set(column)) > 1
        }
        self.segment_bits = log2(len(self.symbols) + 1)
        self.lexical_bits = _LEXICAL_SHARE * self.segment_bits
        self.value_bits = log2(2 * len(self.values) + 2)
        self._neighbours = self._count_neighbours(paradigms)
        self.major_feature = max(self.values, key=self._alternation, default="")
        self.feature_bits = {
            feature: self._feature_bits(feature) for feature in self.table.features
        }
        self._descriptions: dict[int, dict[int, Description]] = {}

    def encode(self, word: Word) -> bytes:
        return bytes(self.labels.get(segment, self.boundary) for segment in word)

    def decode(self, word: bytes) -> Word:
        return tuple(self.symbols[x - 1] if x < self.boundary else BOUNDARY for x in word)

    def as_set(self, chosen: NDArray[np.bool_]) -> int:
        """Return the labels at which an array is true."""
        return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")

    def as_array(self, labels: int) -> NDArray[np.uint8]:
        """Return a 1 for each label of a set, and a 0 for every other."""
        packed = np.frombuffer(labels.to_bytes(self.size // 8 + 1, "little"), np.uint8)
        return np.unpackbits(packed, count=self.size, bitorder="little")

    def having(self, feature: str, value: str) -> int:
        """Return the segments with a feature value."""
        return self._extensions[feature, value]

    @cached_property
    def _extensions(self) -> dict[tuple[str, str], int]:
        pairs = product(self.values, "+-0")
        return {(f, v): self.as_set(self.values[f] == v) & self.segments for f, v in pairs}

    @cached_property
    def major_classes(self) -> tuple[int, ...]:
        """Vowels and consonants, told apart by the feature that alternates most along words."""
        feature = self.major_feature
        return tuple(filter(None, (self.having(feature, v) for v in "+-"))) if feature else ()

    @cached_property
    def identities(self) -> dict[int, tuple[str, ...]]:
        """For vowels and for consonants, features in which only identical segments agree."""
        found = {labels: self._identifying(labels) for labels in self.major_classes}
        return {labels: features for labels, features in found.items() if features}

    @cached_property
    def single_values(self) -> list[int]:
        """The classes that one feature value picks out."""
        classes = (self.having(feature, value) for feature in self.values for value in "+-")
        return list(dict.fromkeys(filter(None, classes)))

    @cached_property
    def edit_costs(self) -> NDArray[np.int32]:
        """The aligner's costs for these labels. An unknown segment is worse than any other."""
        symbols = (*self.symbols, BOUNDARY)
        costs = edit_costs(self.table.covering(symbols), symbols)
        return np.pad(costs, (0, 1), constant_values=costs.max())

    def edit_bits(self, gap_bits: float) -> NDArray[np.float64]:
        """Return the price of each edit, given that of inserting or deleting a segment."""
        return self.edit_costs.astype(np.float64) * (gap_bits / GAP_COST)

    @cached_property
    def signs(self) -> NDArray[np.int8]:
        """A row of feature values for each label, as 1, -1 and 0."""
        values = np.array([*self.values.values()], np.str_).reshape(-1, self.size).T
        return np.asarray((values == "+").astype(np.int8) - (values == "-"))

    @cached_property
    def distances(self) -> NDArray[np.int64]:
        """The number of features in which each two labels differ."""
        start = np.zeros((self.size, self.size), dtype=np.int64)
        return sum((values[:, None] != values for values in self.values.values()), start)

    @cached_property
    def correlations(self) -> dict[tuple[str, str], float]:
        """How far each two features go together, from 0 to 1, overall or in a major class."""
        found = dict.fromkeys(product(self.values, self.values), 0.0)
        for labels in (self.segments, *self.major_classes):
            plus = np.array([values[bits_of(labels)] == "+" for values in self.values.values()])
            centred = plus - plus.mean(axis=1, keepdims=True)
            unit = centred / np.maximum(np.linalg.norm(centred, axis=1, keepdims=True), 1e-9)
            for pair, value in zip(found, np.abs(unit @ unit.T).ravel().tolist(), strict=True):
                found[pair] = max(found[pair], round(value, 4))
        return found

    def difference(self, first: int, second: int) -> Values:
        """Return the values of the second segment that the first does not have."""
        return tuple((f, str(v[second])) for f, v in self.values.items() if v[first] != v[second])

    def describe(self, labels: int, tier: int) -> Description:
        """Return the cheapest class that has just these labels among those of a tier."""
        known = self.classes_on(tier)
        if labels not in known:
            known[labels] = self._new_description(labels, tier)
        return known[labels]

    def classes_on(self, tier: int) -> dict[int, Description]:
        """Return the classes described so far on a tier, which include all the short ones."""
        if tier not in self._descriptions:
            known = {EDGE: Description(_EDGE_BITS, SegmentClass.word_edge())}
            for labels, description in self.short_classes:
                known.setdefault(labels & tier, description)
            self._descriptions[tier] = known
        return self._descriptions[tier]

    @cached_property
    def short_classes(self) -> list[tuple[int, Description]]:
        """Single segments and the classes of up to three values, cheapest first."""
        classes, members = natural_classes(self.table, 3)
        found = [(self.as_set(row) << 1, c) for c, row in zip(classes, members, strict=True)]
        # A class of one is written as its segment, even where a feature would be shorter.
        found = [(labels, c) for labels, c in found if labels.bit_count() > 1 or not c.values]
        found += [(1 << label, SegmentClass.of(symbol)) for symbol, label in self.labels.items()]
        found += self._within_major_classes(found)
        priced = [(labels, Description(self._bits(c), c)) for labels, c in found]
        return sorted(priced, key=lambda entry: entry[1].bits)

    def _within_major_classes(
        self, classes: list[tuple[int, SegmentClass]]
    ) -> list[tuple[int, SegmentClass]]:
        """Return the classes narrowed to vowels and to consonants, which may be cheaper ways."""
        narrowed = []
        for value in "+-" if self.major_feature else "":
            major = self.having(self.major_feature, value)
            narrowed += [
                (labels & major, SegmentClass(((self.major_feature, value), *c.values)))
                for labels, c in classes
                if (labels & major).bit_count() > 1 and len(c.values) < 3
            ]
        return narrowed

    def _new_description(self, labels: int, tier: int) -> Description:
        if labels & EDGE:
            bits, inner = self.describe(labels - EDGE, tier)
            with_edge = SegmentClass(inner.values, inner.among, inner.negated, edge=True)
            return Description(bits + _EDGE_OR_CLASS_BITS, with_edge)
        inside, unseen = (self.decode(bytes(bits_of(s))) for s in (labels, self.segments & ~tier))
        segments = describe(self.table, inside, unseen)
        return Description(self._bits(segments), segments)

    def _bits(self, segments: SegmentClass | str) -> float:
        if isinstance(segments, str):
            return self.segment_bits + _NAMING_BITS
        if segments == SegmentClass():
            return _ANY_BITS
        parts = segments.among or ()
        return (
            sum(self.feature_bits[feature] for feature, _ in segments.values)
            + sum(map(self._bits, parts))
            + _SET_BITS * ((len(parts) > 1) + segments.negated)
        )

    def _feature_bits(self, feature: str) -> float:
        if feature == self.major_feature:
            return _MAJOR_CLASS_BITS
        return max(self.value_bits - _DISCOUNTS.get(canonical_name(feature), 0), _MAJOR_CLASS_BITS)

    def _identifying(self, labels: int) -> tuple[str, ...]:
        """Return a few features that tell each segment of a class from all other segments."""
        inside, is_segment = self.as_array(labels) > 0, self.as_array(self.segments) > 0
        # If there are too few variables, pairs that stand side by side matter most.
        alike = (self._neighbours + self._neighbours.T + 1) * np.outer(inside, is_segment)
        differing = {
            feature: values[:, None] != values
            for feature, values in self.values.items()
            if set(values[inside]) <= {"+", "-"}
        }
        chosen: list[str] = []
        while differing and len(chosen) < len(VARIABLES):
            best = max(differing, key=lambda feature: alike[differing[feature]].sum())
            if not alike[differing[best]].any():
                break
            chosen.append(best)
            alike = alike * ~differing[best]
        return tuple(sorted(chosen))

    def _count_neighbours(self, paradigms: Paradigms) -> NDArray[np.int64]:
        text = np.frombuffer(b"\0".join(self.encode(f) for _, f in paradigms.words), np.uint8)
        counts = np.zeros((self.size, self.size), dtype=np.int64)
        np.add.at(counts, (text[:-1], text[1:]), 1)
        return counts

    def _alternation(self, feature: str) -> tuple[float, bool]:
        plus, minus = (self.values[feature] == value for value in "+-")
        is_usual = canonical_name(feature) in ("syllabic", "vowel")
        count = int((self._neighbours + self._neighbours.T)[plus][:, minus].sum())
        return count * (1 + _USUAL_FEATURE_LEAD * is_usual), is_usual
