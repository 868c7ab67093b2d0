"""A language's syllables, stress and tone, and the segments that bear them."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Indices
from fstlearn.base.errors import FstlearnError
from fstlearn.segments.alphabet import Alphabet
from fstlearn.segments.classes import FeatureValues, SegmentClass
from fstlearn.segments.features import FeatureTable
from fstlearn.segments.markings import ACCENTED, TONE_ACCENTS, Marking, is_hidden
from fstlearn.segments.marks import mark_values
from fstlearn.segments.packed import PackedWords
from fstlearn.segments.syllables import (
    DOT,
    POSITIONS,
    Phonotactics,
    Role,
    Sort,
    Syllabifier,
    is_sign,
)

# What outputs have: the dots of the input; one at each boundary, or each with no ˈ or ˌ; or none.
DOTS = ("kept", "everywhere", "unless stressed", "none")
UNSTRESSED, PRIMARY, SECONDARY = range(3)
# What people type for ˈ, and for ˌ.
TYPED_MARKS = (("'", "’"), (",",))

Changer = Callable[[FeatureTable, str, Mapping[str, str]], str | None]
# A nucleus's level in each marking.
_NucleusLevels = tuple[int, ...]


@dataclass(frozen=True)
class Suprasegmentals:
    """How words are made of syllables, and how their stress, tone and `dots` are written.

    Any `marks` are what words have in place of ˈ, and then of ˌ.
    """

    syllabifier: Syllabifier
    stress: Marking | None = None
    tone: Marking | None = None
    dots: str = DOTS[0]
    marks: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        if self.dots not in DOTS:
            raise FstlearnError(f"Dots cannot be {self.dots!r}. Use {', '.join(DOTS)}.")
        is_apart = self.stress and self.stress.notation.startswith("before")
        allowed = product(*TYPED_MARKS[: len(self.marks)])
        if self.marks and not (is_apart and self.marks in allowed):
            raise FstlearnError(
                "The marks can be an apostrophe, and then a comma, for stress that is written"
                " before the syllable or the vowel."
            )
        marks = [level.mark for marking in self.markings for level in marking.levels[1:]]
        if len(set(marks)) < len(marks):
            raise FstlearnError(
                "One mark has two meanings. Write stress and each tone differently."
            )

    @property
    def markings(self) -> list[Marking]:
        """Those of tone and stress that words have, the inner mark first."""
        return [marking for marking in (self.tone, self.stress) if marking]

    @property
    def signs(self) -> list[str]:
        """The symbols, other than segments, that are read or written."""
        signs = [sign for marking in self.markings for sign in marking.signs]
        return signs + [*self.marks] + [DOT] * (self.dots != DOTS[0])

    def unmarked(self, symbol: str) -> tuple[str, _NucleusLevels]:
        """Return a symbol without its marks, and its levels, supposing that it is a nucleus."""
        levels: _NucleusLevels = ()
        for marking in reversed(self.markings):
            symbol, level = marking.unmarked(symbol)
            levels = (level, *levels)
        return symbol, levels


class ReadWords(NamedTuple):
    """Words as rules see them, with no dots or other signs, and each label's place in POSITIONS."""

    words: PackedWords
    positions: Indices


class MarkedSegments:
    """The segments of a table and any `others`, with each nucleus at every level.

    Attributes:
        bare: The segments without their stress and tone, and without features for those.
        table: All of them, with those features, which are 0 but in a nucleus. The table's own
            segments come first, and the signs of the notation are among the rest.
    """

    def __init__(
        self, suprasegmentals: Suprasegmentals, table: FeatureTable, others: Iterable[str] = ()
    ) -> None:
        self.suprasegmentals, self._markings = suprasegmentals, suprasegmentals.markings
        symbols = list(dict.fromkeys([*table, *others, *suprasegmentals.signs]))
        guesses = {symbol: suprasegmentals.unmarked(symbol) for symbol in symbols}
        known = self._without_levels(table, guesses)
        nuclei = set(known.members(suprasegmentals.syllabifier.nuclei))
        self._none = (0,) * len(self._markings)
        self._parts = {s: g if g[0] in nuclei else (s, self._none) for s, g in guesses.items()}
        plain = list(dict.fromkeys(vowel for vowel, _ in self._parts.values()))
        self.bare = known.covering([*known, *plain]).restrict(plain)
        self._nuclei = nuclei.intersection(plain)
        self._spellings = {parts: symbol for symbol, parts in reversed(self._parts.items())}
        self._every_level = list(product(*(range(len(m.levels)) for m in self._markings)))
        for parts in product(filter(nuclei.__contains__, plain), self._every_level):
            self._parts.setdefault(self._spelt(*parts), parts)
        features = [*self.bare.features, *(f for m in self._markings for f in m.features)]
        rows = {
            s: self.bare[vowel] | self._values(vowel, at) for s, (vowel, at) in self._parts.items()
        }
        self.table = FeatureTable(features, rows)

    def _without_levels(
        self, table: FeatureTable, guesses: Mapping[str, tuple[str, _NucleusLevels]]
    ) -> FeatureTable:
        """An accent that marks stress is no longer the feature that it would be otherwise."""
        names = [f for marking in self._markings for f in marking.features]
        marks = [level.mark for marking in self._markings for level in marking.levels]
        names += [f for mark in marks if mark in TONE_ACCENTS for f in mark_values(mark)]
        dropped = set(map(table.find_feature, names))
        rows = {symbol: table[symbol] for symbol in table}
        for symbol in table:
            rows.setdefault(guesses[symbol][0], rows[symbol])
        known = FeatureTable([f for f in table.features if f not in dropped], rows)
        return known.covering([*known, *(vowel for vowel, _ in guesses.values())])

    def _values(self, vowel: str, levels: _NucleusLevels) -> dict[str, str]:
        chosen = zip(self._markings, levels, strict=True) if vowel in self._nuclei else ()
        return {f: v for marking, level in chosen for f, v in marking.levels[level].values.items()}

    def _spelt(self, vowel: str, levels: _NucleusLevels) -> str:
        symbol = vowel
        for marking, level in zip(self._markings, levels, strict=True):
            symbol = marking.marked(symbol, level)
        return self._spellings.get((vowel, levels), symbol)

    @property
    def written(self) -> list[str]:
        """The symbols that a word may have."""
        return [symbol for symbol in self.table if not is_hidden(symbol)]

    def changed(
        self, segment: str, values: Mapping[str, str], change: Changer = FeatureTable.change
    ) -> str | None:
        """Return a segment with new values, or None. What ceases to be a nucleus loses its marks.

        `change` finds the segment for the values that are not of stress or tone.
        """
        named = {self.table.feature_named(feature): value for feature, value in values.items()}
        own = {f: value for f, value in named.items() if f in self.bare.features}
        old, levels = self._parts[segment]
        if (new := change(self.bare, old, own) if own else old) is None:
            return None
        wider = self.bare.with_symbol(new)
        if new not in wider.members(self.suprasegmentals.syllabifier.nuclei):
            return new if own or not named else None
        found = [m.changed(level, named) for m, level in zip(self._markings, levels, strict=True)]
        if (new, (*found,)) == (old, levels):
            return segment
        return None if None in found else self._spelt(new, tuple(level or 0 for level in found))

    def plain(self, symbol: str) -> str:
        """Return a symbol without any stress or tone."""
        return self._parts[symbol][0] if symbol in self._parts else symbol

    def level_values(self, symbol: str) -> FeatureValues:
        """Return the fewest values that tell a nucleus from itself at other levels."""
        vowel, levels = self._parts.get(symbol, (symbol, self._none))
        chosen = zip(self._markings, levels, strict=True) if vowel in self._nuclei else ()
        return tuple(value for marking, level in chosen for value in marking.naming(level))

    def named_by(self, symbol: str) -> list[str]:
        """Return what a rule means by a symbol: itself at any level that it does not mark."""
        vowel, levels = self._parts.get(symbol, (symbol, self._none))
        marked = (m.levels[n].values for m, n in zip(self._markings, levels, strict=True) if n)
        stated = {(f, v) for values in marked for f, v in values.items() if f != ACCENTED}
        alike = (
            s
            for s, at in self._variants.get(vowel, ())
            if stated <= self._values(vowel, at).items()
        )
        return list(dict.fromkeys([symbol, *alike]))

    def widened(self, segments: SegmentClass) -> SegmentClass:
        """Return a class with all that its symbols name."""
        if not segments.among:
            return segments
        parts = (
            [self.widened(p)] if isinstance(p, SegmentClass) else self.named_by(p)
            for p in segments.among
        )
        return replace(segments, among=tuple(one for part in parts for one in part))

    @cached_property
    def _variants(self) -> dict[str, list[tuple[str, _NucleusLevels]]]:
        variants: dict[str, list[tuple[str, _NucleusLevels]]] = {}
        for symbol, (vowel, levels) in self._parts.items():
            variants.setdefault(vowel, []).append((symbol, levels))
        return variants

    def levels(self, marking: Marking) -> Indices:
        """Return for each label of `table` its level from 1, or 0 if it is no nucleus."""
        found = (
            (self.plain(s) in self._nuclei) * (self.level_of(s, marking) + 1) for s in self.table
        )
        return np.array([0, *found])

    @cached_property
    def degrees(self) -> Indices:
        """For each label of `table`, UNSTRESSED, PRIMARY or SECONDARY."""
        degrees = np.zeros(len(self.table) + 1, np.int64)
        if self.suprasegmentals.stress:
            for degree, feature in ((PRIMARY, "primary"), (SECONDARY, "secondary")):
                degrees[1:][self.table.mask(SegmentClass(((feature, "+"),)))] = degree
        return degrees

    def level_of(self, symbol: str, marking: Marking) -> int:
        """Return the index of a symbol's level in one of the markings."""
        return self._parts[symbol][1][self._markings.index(marking)]

    @cached_property
    def syllabifier(self) -> Syllabifier:
        """The syllabifier, whose vowels are the same whatever marks they bear."""
        return self._at_all_levels(self.suprasegmentals.syllabifier)

    def _at_all_levels(self, stated: Syllabifier) -> Syllabifier:
        onsets, diphthongs = (
            tuple(tuple(map(self.widened, cluster)) for cluster in clusters)
            for clusters in (stated.onsets, stated.diphthongs)
        )
        nuclei, heavy = self.widened(stated.nuclei), self.widened(stated.heavy)
        return replace(stated, nuclei=nuclei, onsets=onsets, heavy=heavy, diphthongs=diphthongs)

    def phonotactics(self, table: FeatureTable, other: Syllabifier | None = None) -> Phonotactics:
        """Return the syllabifier, or another, for a table with the features of `self.table`."""
        tone = self.suprasegmentals.tone
        ignored = tone.signs if tone and tone.notation == "after vowel" else ()
        return Phonotactics(
            self._at_all_levels(other) if other else self.syllabifier, table, ignored
        )

    def encoded(self, alphabet: Alphabet, words: PackedWords) -> PackedWords:
        """Return words with label n for the nth segment of `table`. A digit 0 is left off."""
        stress, labels = self.suprasegmentals.stress, Alphabet(self.table.segments).labels
        has_zeros = stress and stress.notation == "digit"
        symbols = (
            s[:-1] if has_zeros and s[-1] == "0" and self.plain(s) != s else s for s in alphabet
        )
        return words.relabelled(np.array([0, *(labels.get(symbol, 0) for symbol in symbols)]))

    def read(self, alphabet: Alphabet, words: PackedWords) -> ReadWords:
        """Return words as a first rule sees them. Label n is the nth segment of `table`, from 1."""
        words = self._with_levels(alphabet, words)
        kept = self.is_segment[words.labels]
        return ReadWords(words.keeping(kept), self.tactics.parse(words)[kept])

    def segments_of(self, alphabet: Alphabet, words: PackedWords) -> PackedWords:
        """Return the words that `read` does, without their positions."""
        words = self._with_levels(alphabet, words)
        return words.keeping(self.is_segment[words.labels])

    @cached_property
    def is_segment(self) -> Flags:
        """For each label of `table`, whether it is no sign."""
        return ~np.array([False, *map(is_sign, self.table)])

    @cached_property
    def tactics(self) -> Phonotactics:
        """The syllabifier over the labels of `table`."""
        return self.phonotactics(self.table)

    def _with_levels(self, alphabet: Alphabet, words: PackedWords) -> PackedWords:
        words = self.encoded(alphabet, words)
        for marking in reversed(self._markings):
            if marking.signs:
                words = self._with_signs_read(words, marking)
        return words

    def _with_signs_read(self, words: PackedWords, marking: Marking) -> PackedWords:
        """A stress mark is for the vowel after it, and tone letters for the nucleus before them."""
        symbols, tactics = Alphabet(self.table.segments), self.tactics
        labels, owners, signs = words.labels.copy(), words.owners, marking.signs
        is_vowel = tactics.sort[labels] == Sort.VOWEL
        if marking.tones:
            is_vowel = np.array([at.role == Role.NUCLEUS for at in POSITIONS])[tactics.parse(words)]
        places = np.flatnonzero(is_vowel | np.isin(labels, list(map(symbols.label, signs))))
        vowels, marks = (places[:-1], places[1:])[:: 1 if marking.tones else -1]
        are_paired = is_vowel[vowels] & (owners[vowels] == owners[marks])
        tier = self._markings.index(marking)
        for level, sign in enumerate(signs, 1):
            raised = [0]
            for symbol, (vowel, at) in self._parts.items():
                is_free = vowel in self._nuclei and not at[tier]
                new = (
                    self._spelt(vowel, (*at[:tier], level, *at[tier + 1 :])) if is_free else symbol
                )
                raised.append(symbols.labels[new])
            chosen = vowels[are_paired & (labels[marks] == symbols.labels[sign])]
            labels[chosen] = np.take(raised, labels[chosen])
        return PackedWords(labels, words.offsets)
