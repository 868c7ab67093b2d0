"""The symbols of a problem as labels, with their features.

Label 0 is the word edge, or no segment. Label 1 is the morpheme boundary, and the next few are
positions in a syllable. The segments that the data attests follow, then the table's other segments,
and last a label that no class holds. A set of labels is an integer with a bit for each, so it can
be hashed, and has no limit of size.
"""

from collections.abc import Iterable
from functools import cache, cached_property
from itertools import product

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Indices, bits_of
from fstlearn.induction.positions import FIRST_SEGMENT, POSITION_LABELS, POSITION_SYMBOLS
from fstlearn.rules.nearest import nearest_change
from fstlearn.segments import (
    BOUNDARY,
    VARIABLES,
    Alphabet,
    FeatureTable,
    PackedWords,
    SegmentClass,
    Word,
)
from fstlearn.segments.alignment import EditCosts, edit_costs
from fstlearn.segments.archiphonemes import members_of
from fstlearn.segments.classes import FeatureValues
from fstlearn.segments.marks import add_mark, canonical_name, peel
from fstlearn.segments.packed import Labels
from fstlearn.segments.suprasegmentals import MarkedSegments
from fstlearn.segments.syllables import class_of

BOUNDARY_LABEL = 1
EDGE, BOUNDARIES = 1 << 0, 1 << BOUNDARY_LABEL
# Every label above those and the positions, and so every segment of any inventory.
SEGMENTS = ~(EDGE | BOUNDARIES | POSITION_LABELS)

LabelArray = NDArray[np.int32]


class SegmentInventory:
    """The labels of the symbols of a feature table.

    Args:
        table: Features for every symbol. A rule's change is looked up in it.
        texts: The data, as words with the alphabet whose labels they use. They say which segments
            are attested, and which stand side by side.
        nearest: Whether a change that leads to no segment gives the nearest, as in `RuleSystem`.
        marked: If words have syllables, the segments whose table is `table`, or includes it.

    Attributes:
        symbols: The symbol of each label from 1.
        segments, attested: The set of all segments, and of those that the data has.
        width: The number of labels up to the last attested segment.
        unknown: The last label. It stands for a segment outside the table, or past a word's edge.
        values: For each feature in which attested segments differ, the value of each label.
        level_features: The features of whichever stress and tone are read from marks.
        difference: For two labels, the values of the second that the first does not have.
    """

    def __init__(
        self,
        table: FeatureTable,
        *texts: tuple[Alphabet, PackedWords],
        nearest: bool = False,
        marked: MarkedSegments | None = None,
    ) -> None:
        used = {s for alphabet, words in texts for s in alphabet.decode(np.unique(words.labels))}
        attested = sorted(used - {BOUNDARY})
        self.table, self.nearest, self.marked = table, nearest, marked
        self.symbols = tuple(dict.fromkeys([BOUNDARY, *POSITION_SYMBOLS, *attested, *table]))
        self.labels = {symbol: label for label, symbol in enumerate(self.symbols, 1)}
        self.width, self.unknown = FIRST_SEGMENT + len(attested), len(self.symbols) + 1
        self.size = self.unknown + 1
        self.attested = SEGMENTS & (1 << self.width) - 1
        self.segments = SEGMENTS & (1 << self.unknown) - 1
        columns = table.restrict(self.symbols[FIRST_SEGMENT - 1 :]).matrix.T
        self.values = {
            feature: np.array([*"0" * FIRST_SEGMENT, *column, "0"])
            for feature, column in zip(table.features, columns, strict=True)
            if len(set(column[: len(attested)])) > 1
        }
        markings = marked.suprasegmentals.markings if marked else []
        self.level_features = {f for marking in markings for f in marking.features}
        # With one degree of stress, there is one name for it.
        if "stress" in self.level_features and self._is_one_degree(attested):
            self.values.pop("secondary", None)
            self.values.pop("primary", None)
        self._texts = texts
        self.difference = cache(self._difference)
        self._masks: dict[int, Flags] = {}
        self._results: dict[tuple[int, int, FeatureValues], int] = {}

    def _is_one_degree(self, attested: list[str]) -> bool:
        return all(self.table.value(symbol, "secondary") != "+" for symbol in attested)

    def encode(self, word: Word) -> Labels:
        """Return the labels of a word's symbols."""
        return tuple(self.labels[symbol] for symbol in word)

    def decode(self, labels: Iterable[int]) -> Word:
        """Return the symbols of some labels."""
        return tuple(self.symbols[label - 1] for label in labels)

    def relabelled(self, alphabet: Alphabet, words: PackedWords) -> PackedWords:
        """Return words that use the labels of an alphabet with the inventory's instead."""
        return words.relabelled(
            np.array([0, *(self.labels.get(s, self.unknown) for s in alphabet)])
        )

    def as_set(self, chosen: Flags) -> int:
        """Return the labels at which an array is true."""
        return int.from_bytes(np.packbits(chosen, bitorder="little").tobytes(), "little")

    def as_mask(self, labels: int) -> Flags:
        """Say for each label whether it is in a set. The array is shared, so do not change it."""
        if labels not in self._masks:
            known = (labels & (1 << self.unknown) - 1).to_bytes(self.size // 8 + 1, "little")
            bits = np.unpackbits(np.frombuffer(known, np.uint8), count=self.size, bitorder="little")
            self._masks[labels] = bits.view(np.bool_)
        return self._masks[labels]

    def members(self, segments: SegmentClass) -> int:
        """Return the labels of a class."""
        labels = self.encode(self.table.members(segments))
        return sum(1 << label for label in labels) | EDGE * segments.edge

    def having(self, values: FeatureValues) -> int:
        """Return the segments that have all of some feature values."""
        labels = self.segments
        for value in values:
            labels &= self._extensions.get(value, 0)
        return labels

    def is_mixed(self, labels: int) -> bool:
        """Say whether a set has both vowels and consonants that are attested."""
        return sum(bool(labels & self.attested & major) for major in self.major_classes) > 1

    def specified(self, features: Iterable[str]) -> int:
        """Return the segments that are + or - for each of some features, as a variable needs."""
        labels = self.segments
        for feature in features:
            labels &= self._extensions[feature, "+"] | self._extensions[feature, "-"]
        return labels

    def _difference(self, first: int, second: int) -> FeatureValues:
        differing = np.flatnonzero(self._matrix[first] != self._matrix[second]).tolist()
        features, row = list(self.values), self._matrix[second].tolist()
        values = tuple((features[column], row[column]) for column in differing)
        return self._with_levels_named(values, second) if self.level_features else values

    def _with_levels_named(self, values: FeatureValues, label: int) -> FeatureValues:
        """A new stress or tone is said in the same way, whichever the old one was."""
        marked, changed = self.marked, dict(values)
        if not (marked and self.nuclei >> label & 1):
            return values
        named = [value for value in values if value[0] not in self.level_features]
        for marking in marked.suprasegmentals.markings:
            if not changed.keys().isdisjoint(marking.features):
                own = marking.naming(marked.level_of(self.symbols[label - 1], marking))
                named += [
                    (f if f != "primary" or f in self.values else "stress", v) for f, v in own
                ]
        return tuple(named)

    def value_codes(self, features: tuple[str, ...]) -> LabelArray:
        """Number labels alike if they agree in some features, and 0 if one is not + or -."""
        codes = np.ones(self.size, dtype=np.int32)
        for feature in features:
            codes = 2 * codes + (self.values[feature] == "+")
        codes *= self.as_mask(self.specified(features))
        return np.unique(codes, return_inverse=True)[1].astype(np.int32)

    def with_values(self, values: FeatureValues) -> LabelArray:
        """Return what each label becomes when given some values, as the table decides.

        Most changes lead to no segment, and a checksum of values spares asking about those, or
        twice about the same.
        """
        labels = bits_of(self.segments & ~self.having(values))
        results = np.arange(self.size, dtype=np.int32)
        if self.nearest:
            results[labels] = [self.changed(label, dict(values)) for label in labels]
            return results
        levels = tuple(value for value in values if value[0] in self.level_features)
        terms, sums, possible = self._checksums
        others = (_checksum(value) - terms[value[0]] for value in values if value not in levels)
        changed = sum(others, sums).tolist()
        # A nucleus may lose its marks, and an archiphoneme gain values, which no checksum tells.
        doubtful = self.nuclei * bool(self.level_features) | self.archiphonemes
        for label in labels:
            if (checksum := changed[label - FIRST_SEGMENT]) in possible or doubtful >> label & 1:
                if (key := (label, checksum, levels)) not in self._results:
                    self._results[key] = self.changed(label, dict(values))
                results[label] = self._results[key]
        return results

    def changed(self, label: int, values: dict[str, str]) -> int:
        """Return what one segment becomes when given some values."""
        change = nearest_change if self.nearest else FeatureTable.change
        if self.marked and self.level_features:
            made = self.marked.changed(self.symbols[label - 1], values, change)
        else:
            made = change(self.table, self.symbols[label - 1], values)
        return label if made is None else self.labels.get(made, self.unknown)

    @cached_property
    def nuclei(self) -> int:
        """The segments that head syllables, if words have those."""
        return self.members(self.marked.syllabifier.nuclei) if self.marked else 0

    @cached_property
    def diacritics(self) -> int:
        """The symbols such as ⟨PL⟩, which are stored only for rules to ask for."""
        marks = (label for symbol, label in self.labels.items() if symbol[0] + symbol[-1] == "⟨⟩")
        return self.attested & sum(1 << label for label in marks)

    @cached_property
    def liquids(self) -> int:
        """The likes of r and l, for which few tables have one value."""
        values = ("sonorant", "+"), ("consonantal", "+"), ("nasal", "-")
        return self.having(
            tuple((f, x) for name, x in values if (f := self.table.find_feature(name)))
        )

    @cached_property
    def glides(self) -> int:
        """The likes of j and w, which a table calls glides or not consonantal."""
        ways = class_of(self.table, consonantal="-"), class_of(self.table, glide="+")
        weak = next((self.members(way) for way in ways if way), 0)
        return weak & sum(self.major_classes[1:]) & ~self.glottals

    @cached_property
    def glottals(self) -> int:
        """ʔ and h, which tables describe in many ways."""
        return sum(1 << self.labels[symbol] for symbol in "ʔh" if symbol in self.labels)

    @cached_property
    def archiphonemes(self) -> int:
        """The segments, such as {a,e}, that stand for what others share."""
        return sum(1 << label for symbol, label in self.labels.items() if members_of(symbol))

    @cached_property
    def further_values(self) -> list[tuple[str, str]]:
        """The values other than + and - that a class may ask for: blanks."""
        members = (members_of(*self.decode([label])) for label in bits_of(self.archiphonemes))
        differing = [self.table.difference(own[0], own[-1]) for own in members]
        return [(f, "0") for f in self.values if differing and all(f in d for d in differing)]

    @cached_property
    def stressed(self) -> int:
        """The nuclei that have stress, if that is read from marks."""
        return self.having((("stress", "+"),)) if "stress" in self.level_features else 0

    @cached_property
    def labelled_table(self) -> FeatureTable:
        """The table with a row for each label from 1, in order."""
        return self.table.covering(self.symbols).restrict(self.symbols)

    @cached_property
    def _checksums(self) -> tuple[dict[str, Indices], Indices, set[int]]:
        """Each feature's term for every segment, marked or not, and the sums of those terms."""
        segments = self.symbols[FIRST_SEGMENT - 1 :]
        marks = {mark for symbol in segments for _, mark in peel(symbol)}
        marked = [add_mark(symbol, mark) for symbol in segments for mark in marks]
        table = self.table.covering(marked).restrict([*segments, *marked])
        terms = {
            feature: np.array([_checksum((feature, value)) for value in column], np.int64)
            for feature, column in zip(table.features, table.matrix.T.tolist(), strict=True)
            if feature in self.values
        }
        sums = sum(terms.values(), np.zeros(len(table), np.int64))
        return terms, sums, set(sums.tolist())

    @cached_property
    def _extensions(self) -> dict[tuple[str, str], int]:
        pairs = product(self.values, "+-0")
        return {(f, v): self.as_set(self.values[f] == v) & self.segments for f, v in pairs}

    @cached_property
    def _matrix(self) -> NDArray[np.str_]:
        return np.array([*self.values.values()], np.str_).reshape(-1, self.size).T

    @cached_property
    def signs(self) -> NDArray[np.int8]:
        """A row of feature values for each label, as 1, -1 and 0."""
        return np.asarray((self._matrix == "+").astype(np.int8) - (self._matrix == "-"))

    @cached_property
    def distances(self) -> NDArray[np.int32]:
        """The number of features in which each two labels differ."""
        start = np.zeros((self.size, self.size), dtype=np.int32)
        return sum((signs[:, None] != signs for signs in self.signs.T), start)

    @cached_property
    def edit_costs(self) -> EditCosts:
        """The aligner's costs for these labels. An unknown segment is worse than any other."""
        costs = edit_costs(self.labelled_table, self.symbols)
        return np.pad(costs, (0, 1), constant_values=costs.max())

    @cached_property
    def single_values(self) -> list[int]:
        """The classes that one feature value picks out."""
        values = (*product(self.values, "+-"), *self.further_values)
        classes = (self._extensions[value] for value in values)
        return list(dict.fromkeys(filter(None, classes)))

    @cached_property
    def major_feature(self) -> str | None:
        """The feature that tells vowels from consonants: by its name, or as alternating most."""

        def merit(feature: str) -> tuple[bool, int]:
            plus, minus = (self.values[feature][: self.width] == value for value in "+-")
            count = int(self._neighbours[plus][:, minus].sum())
            return count > 0 and canonical_name(feature) in ("syllabic", "vowel"), count

        return max(self.values, key=merit, default=None)

    @cached_property
    def major_classes(self) -> tuple[int, ...]:
        """The vowels and the consonants."""
        feature = self.major_feature
        return tuple(filter(None, (self._extensions[feature, v] for v in "+-"))) if feature else ()

    @cached_property
    def identities(self) -> dict[int, tuple[str, ...]]:
        """For vowels and for consonants, features in which only identical segments agree."""
        found = {labels: self._identifying(labels) for labels in self.major_classes}
        return {labels: features for labels, features in found.items() if features}

    def _identifying(self, labels: int) -> tuple[str, ...]:
        """Return a few features that tell each segment of a class from all other segments."""
        inside, is_segment = (self.as_mask(x)[: self.width] for x in (labels, self.attested))
        # If there are too few variables, pairs that stand side by side matter most.
        alike = (self._neighbours + 1) * np.outer(inside, is_segment)
        differing = {
            feature: signs[:, None] != signs
            for feature, signs in zip(self.values, self.signs[: self.width].T, strict=True)
            if signs[inside].all()
        }
        chosen: list[str] = []
        while differing and len(chosen) < len(VARIABLES):
            best = max(differing, key=lambda feature: alike[differing[feature]].sum())
            if not alike[differing[best]].any():
                break
            chosen.append(best)
            alike = alike * ~differing[best]
        return tuple(sorted(chosen))

    @cached_property
    def _neighbours(self) -> Indices:
        """How often each two attested segments stand side by side, in either order."""
        counts = np.zeros(self.width**2, dtype=np.int64)
        for alphabet, words in self._texts:
            labels, owners = self.relabelled(alphabet, words).labels, words.owners
            pairs = (labels[:-1] * self.width + labels[1:])[owners[:-1] == owners[1:]]
            counts += np.bincount(pairs, minlength=len(counts))
        square = counts.reshape(self.width, self.width)
        return square + square.T


def _checksum(value: tuple[str, str]) -> int:
    return hash(" ".join(value)) % 2**40
