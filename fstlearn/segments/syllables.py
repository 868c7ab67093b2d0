"""Syllables, and what each segment knows of its own.

Every vowel is a nucleus, unless it ends a diphthong. Between two nuclei a syllable begins at the
last dot or other break, and where there is none, at the longest onset that is allowed. A word
with no vowel is an onset and one last coda, so that no role waits on a vowel that may be far off.
The same parse is given here for arrays of words, and by machines/syllabifier.py as a machine.
"""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cache, partial
from itertools import chain, product
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Indices, Integers, distinct_rows
from fstlearn.base.errors import FstlearnError
from fstlearn.segments.classes import SegmentClass
from fstlearn.segments.features import FeatureTable
from fstlearn.segments.packed import PackedWords
from fstlearn.segments.words import BOUNDARY, STRESS_MARKS, TONE_LETTERS, Word

DOT = "."
# A syllable with this many moras beyond its first is superheavy.
SUPERHEAVY = 2

Cluster = tuple[SegmentClass, ...]


class Role(IntEnum):
    """A segment's place in its syllable."""

    NONE = 0
    ONSET = 1
    NUCLEUS = 2
    CODA = 3


def opens_syllable(previous: Role, role: Role) -> bool:
    """Say whether a syllable boundary lies between two segments with these roles."""
    return previous in (Role.NUCLEUS, Role.CODA) and role in (Role.ONSET, Role.NUCLEUS)


class Position(NamedTuple):
    """A segment's role, whether it is first or last in its syllable, and what that is like.

    `weight` is 0 for light, 1 for heavy, and SUPERHEAVY. The default is for a symbol that is in no
    syllable, such as a space: one ends before it, and one begins after it.
    """

    role: Role = Role.NONE
    initial: bool = True
    final: bool = True
    closed: bool = False
    weight: int = 0

    def values(self, features: Iterable[str]) -> tuple[str, ...]:
        """Return its values for some of SYLLABLE_FEATURES."""
        known = {"sylinitial": self.initial, "sylfinal": self.final}
        if self.role:
            known |= {role.name.lower(): role == self.role for role in Role if role}
            known |= {"σ": self.role == Role.NUCLEUS, "superheavy": self.weight == SUPERHEAVY}
            known |= {"closed": self.closed, "open": not self.closed}
            known |= {"heavy": self.weight > 0, "light": not self.weight}
        return tuple("-+"[known[f]] if f in known else "0" for f in features)


_EITHER = (False, True)
POSITIONS = (
    Position(),
    *map(Position._make, product(list(Role)[1:], _EITHER, _EITHER, _EITHER, range(SUPERHEAVY + 1))),
)
ROLE_FEATURES = ("onset", "nucleus", "coda")
# σ is the nucleus again, as it stands for its whole syllable.
SYLLABLE_FEATURES = (
    *ROLE_FEATURES,
    *("σ", "sylinitial", "sylfinal", "open", "closed", "light", "heavy", "superheavy"),
)


@dataclass(frozen=True)
class Syllabifier:
    """How a language makes syllables. `for_table` gives the usual way.

    Attributes:
        nuclei: The vowels, and any other segments that head a syllable.
        onsets: The clusters that may begin a syllable inside a word. So may any one consonant,
            unless some entry has a single class.
        heavy: The segments that each add a mora to their syllable. It may mention their roles, and
            holds of no onset unless it does so.
        diphthongs: The pairs of vowels that share a syllable. The second is in the coda, and does
            not close it.
        extrametrical: The consonants that add no mora as the last segment of a word.
    """

    nuclei: SegmentClass
    onsets: tuple[Cluster, ...]
    heavy: SegmentClass
    diphthongs: tuple[Cluster, ...] = ()
    extrametrical: SegmentClass | None = None

    @classmethod
    def for_table(cls, table: FeatureTable, nuclei: SegmentClass | None = None) -> "Syllabifier":
        """Return the default, as far as the table has the features to state it.

        An onset may be an obstruent and then a liquid or glide, but not tl or dl. A syllable is
        heavy if it has a long vowel or a coda.

        Raises:
            FstlearnError: No `nuclei` are given, and the table does not say what is syllabic.
        """
        nuclei = nuclei or usual_nuclei(table)
        if nuclei is None:
            raise FstlearnError(
                "The feature table does not say what is syllabic. Add that feature, or a line such"
                " as 'nuclei: {a, i, u}'."
            )
        others = class_of(table, son="+", nasal="-", lat="-") or class_of(table, son="+", nasal="-")
        pairs = [
            (class_of(table, son="-"), others),
            (class_of(table, son="-", cor="-"), class_of(table, son="+", lat="+")),
            (class_of(table, son="-", cont="+"), class_of(table, son="+", lat="+")),
        ]
        heavy, long = SegmentClass((("coda", "+"),)), class_of(table, long="+")
        if long:
            heavy = SegmentClass(among=(SegmentClass((("nucleus", "+"), *long.values)), heavy))
        return cls(nuclei, tuple((one, two) for one, two in pairs if one and two), heavy)

    def classes(self, table: FeatureTable) -> list[SegmentClass]:
        """Return every class that makes a difference to the parse."""
        clusters = (
            segments for cluster in (*self.onsets, *self.diphthongs) for segments in cluster
        )
        others = filter(None, (self.extrametrical, *_prosodic_classes(table)))
        return [self.nuclei, self.heavy, *clusters, *others]

    def parse(self, words: PackedWords, table: FeatureTable) -> Indices:
        """Return each label's number in POSITIONS. Label n is the table's nth segment, from 1."""
        return Phonotactics(self, table).parse(words)


def usual_nuclei(table: FeatureTable) -> SegmentClass | None:
    """Return the vowels and any syllabic consonants."""
    syllabic, vowels = class_of(table, syllabic="+"), vowel_class(table)
    if syllabic and vowels and syllabic != vowels and table.members(syllabic):
        return SegmentClass(among=(vowels, syllabic))
    return vowels


def vowel_class(table: FeatureTable, value: str = "+") -> SegmentClass | None:
    """Return the vowels, or with - the consonants, if a table tells them apart."""
    return SegmentClass(((table.vowel_feature, value),)) if table.vowel_feature else None


def class_of(table: FeatureTable, **values: str) -> SegmentClass | None:
    """Return a natural class under a table's names, or None if it lacks one of the features."""
    named = [(table.find_feature(feature) or "", value) for feature, value in values.items()]
    return SegmentClass(tuple(named)) if all(feature for feature, _ in named) else None


def _prosodic_classes(table: FeatureTable) -> tuple[SegmentClass | None, SegmentClass | None]:
    return class_of(table, long="+"), class_of(table, stress="+")


class Sort(IntEnum):
    """What a symbol is to the syllabifier."""

    IGNORED = 0
    BREAK = 1
    # A break, except between a consonant and a vowel, where it is written for the vowel.
    STRESS_MARK = 2
    CONSONANT = 3
    VOWEL = 4


class Phonotactics:
    """A syllabifier's classes as arrays over a table's labels. + and `ignored` are passed over.

    Attributes:
        sort: The Sort of each label. Any symbol that is no letter and no sound is a break.
        longer: An automaton that reads an onset backwards, as longer[state, label], from state 1.
            State 0 is where no onset can follow.
        is_onset: Whether what each state has read is an onset.
        is_diphthong: For a first and a second label, whether they make one.
        moras: For a role and a label, 1 if that adds weight.
        is_geminate: Whether a label is a long consonant, which closes the syllable before it too.
        is_extrametrical: Whether a label adds no weight at the end of a word.
    """

    def __init__(
        self, syllabifier: Syllabifier, table: FeatureTable, ignored: Collection[str] = ()
    ) -> None:
        @cache
        def mask(segments: SegmentClass | None) -> Flags:
            return np.append(False, table.mask(segments or SegmentClass.of()))

        major = np.isin(table.features, [*map(table.feature_named, syllabifier.nuclei.features)])
        are_sounds = (table.matrix[:, major] != "0").any(axis=1)
        sorts = [Sort.IGNORED, *map(partial(_sort_of, ignored=ignored), table, are_sounds.tolist())]
        self.sort = np.where(mask(syllabifier.nuclei), Sort.VOWEL, sorts)
        is_vowel, is_consonant = self.sort == Sort.VOWEL, self.sort == Sort.CONSONANT
        onsets = [[mask(c) & is_consonant for c in cluster] for cluster in syllabifier.onsets]
        onsets += [[is_consonant]] * all(len(onset) > 1 for onset in onsets)
        self.longer, self.is_onset = _backwards(onsets, len(sorts))
        long, stressed = map(mask, _prosodic_classes(table))
        self.is_geminate = long & is_consonant
        self.is_extrametrical = mask(syllabifier.extrametrical) & is_consonant
        self.is_diphthong = np.zeros((len(sorts),) * 2, np.bool_)
        for first, second in syllabifier.diphthongs:
            self.is_diphthong |= np.outer(
                mask(first) & is_vowel, mask(second) & is_vowel & ~stressed
            )
        self.moras = np.array(
            [mask(_in_role(syllabifier.heavy, role, table)) for role in Role], np.int64
        )
        self.moras[Role.ONSET] *= "onset" in syllabifier.heavy.features

    def kinds(self) -> Indices:
        """Return a number for each label, which is the same for those that it cannot tell apart."""
        pairs = self.is_diphthong
        columns = [self.sort, self.is_geminate, self.longer.T, self.moras.T, pairs, pairs.T]
        return distinct_rows(np.column_stack([*columns, self.is_extrametrical]))[1]

    def parse(self, words: PackedWords) -> Indices:
        """Return the number in POSITIONS of each label of some words."""
        numbers = np.zeros(len(words.labels), np.int64)
        run = self.segments_of(words)
        if not len(run.labels):
            return numbers
        role = self._roles(run)
        initial = run.is_first | ((role != Role.CODA) & (np.roll(role, 1) != Role.ONSET))
        syllable, is_coda = np.cumsum(initial) - 1, (role == Role.CODA) & ~run.is_vowel
        closed = np.bincount(syllable, is_coda)
        counts = ~(self.is_extrametrical[run.labels] & np.roll(run.is_first, -1))
        weight = np.bincount(syllable, self.moras[role, run.labels] * counts)
        shared = initial & ~run.is_first & self.is_geminate[run.labels]
        closed[syllable[shared] - 1] += 1
        weight[syllable[shared] - 1] += self.moras[Role.CODA, run.labels[shared]]
        weight = np.minimum(weight, SUPERHEAVY).astype(np.int64)
        parts = role - 1, initial, np.roll(initial, -1), closed[syllable] > 0, weight[syllable]
        numbers[run.places] = 1 + np.ravel_multi_index(parts, (3, 2, 2, 2, SUPERHEAVY + 1))
        return numbers

    def segments_of(self, words: PackedWords) -> "SegmentRun":
        """Return the vowels and consonants of some words, end to end."""
        sort = self.sort[words.labels]
        places = np.flatnonzero(sort >= Sort.CONSONANT)
        is_first = np.diff(words.owners[places], prepend=-1) > 0
        is_vowel = sort[places] == Sort.VOWEL
        after_break, after_mark = (
            np.diff(np.cumsum(sort == kind)[places], prepend=0) > 0
            for kind in (Sort.BREAK, Sort.STRESS_MARK)
        )
        is_broken = after_break | (after_mark & ~(is_vowel & ~np.roll(is_vowel, 1)))
        return SegmentRun(places, words.labels[places], is_first, is_vowel, is_broken & ~is_first)

    def _roles(self, run: "SegmentRun") -> Indices:
        index = np.arange(len(run.labels))
        joins = (
            self.is_diphthong[np.roll(run.labels, 1), run.labels] & ~run.is_first & ~run.is_broken
        )
        # In a run of vowels that could each join the last, every other one does.
        nuclei = np.flatnonzero(run.is_vowel & ((index - _latest(~joins)) % 2 == 0))
        cluster, latest_break = run.cluster_starts[nuclei], _latest(run.is_broken)[nuclei]
        start, state = nuclei.copy(), np.ones(len(nuclei), np.int64)
        for length in range(1, len(self.longer)):
            if not state.any():
                break
            place = np.maximum(nuclei - length, 0)
            state = self.longer[state, run.labels[place]] * (nuclei - length >= cluster)
            start = np.where(self.is_onset[state], place, start)
        start = np.where(latest_break >= cluster, latest_break, start)
        start = np.where(run.is_first[cluster], cluster, start)
        edges = np.bincount(start, minlength=len(index)) - np.bincount(nuclei, minlength=len(index))
        role = np.where(np.cumsum(edges) > 0, Role.ONSET, Role.CODA)
        role[run.is_first[run.cluster_starts] & ~np.roll(run.is_first, -1)] = Role.ONSET
        role[nuclei] = Role.NUCLEUS
        return role


class SegmentRun(NamedTuple):
    """Segments: each one's place among the words' labels, and if a word or a break begins there."""

    places: Indices
    labels: Integers
    is_first: Flags
    is_vowel: Flags
    is_broken: Flags

    @property
    def cluster_starts(self) -> Indices:
        """For each segment, the first of the consonants just before it, or else itself."""
        return _latest(self.is_first | np.roll(self.is_vowel, 1))


def _latest(flags: Flags) -> Indices:
    """Return for each place the last one up to it that has a flag, or -1."""
    return np.maximum.accumulate(np.where(flags, np.arange(len(flags)), -1))


def _in_role(segments: SegmentClass, role: Role, table: FeatureTable) -> SegmentClass:
    """Return what a class that may mention roles comes to, for segments that have one role."""
    known = zip(ROLE_FEATURES, Position(role).values(ROLE_FEATURES), strict=True)
    own = {feature: value for feature, value in known if feature not in table.features}
    parts = (
        _in_role(x, role, table) if isinstance(x, SegmentClass) else x for x in segments.among or ()
    )
    if any(own.get(feature, value) != value for feature, value in segments.values):
        return SegmentClass(among=(), negated=segments.negated)
    values = tuple(value for value in segments.values if value[0] not in own)
    return replace(segments, values=values, among=segments.among and tuple(parts))


def _sort_of(symbol: str, is_sound: bool, ignored: Collection[str]) -> Sort:
    if symbol == BOUNDARY or symbol in ignored:
        return Sort.IGNORED
    if symbol in STRESS_MARKS:
        return Sort.STRESS_MARK
    is_letter = symbol[0].isalnum() and symbol[0] not in STRESS_MARKS
    return Sort.CONSONANT if is_sound or is_letter else Sort.BREAK


def is_sign(symbol: str) -> bool:
    """Say whether a symbol is a dot, a stress mark, or the tone letters of a syllable."""
    return symbol in (DOT, *STRESS_MARKS) or not symbol.strip(TONE_LETTERS)


def attached_marks(table: FeatureTable) -> dict[str, Word]:
    """Return the parts of each symbol such as ˈp or ˈa, if some such symbol is a consonant's."""
    parts = {s: (s[0], s[1:]) for s in table if s[0] in STRESS_MARKS and s[1:] in table}
    consonants = parts and table.members(vowel_class(table, "-") or SegmentClass.of())
    return {**parts} if any(segment in consonants for _, segment in parts.values()) else {}


def _backwards(onsets: list[list[Flags]], labels: int) -> tuple[Indices, Flags]:
    """A state is what is left to read of each onset that fits so far."""
    states: list[frozenset[tuple[int, int]]] = [frozenset()]
    states.append(frozenset((number, len(onset)) for number, onset in enumerate(onsets)))
    numbers, rows = {state: number for number, state in enumerate(states)}, []
    # Labels that are in the same classes are followed once.
    columns = np.column_stack([np.zeros(labels, np.bool_), *chain.from_iterable(onsets)])
    examples, kinds = distinct_rows(columns)
    for state in states:
        row = []
        for label in examples:
            after = frozenset(
                (n, left - 1) for n, left in state if left and onsets[n][left - 1][label]
            )
            if after not in numbers:
                numbers[after] = len(states)
                states.append(after)
            row.append(numbers[after])
        rows.append(row)
    return np.array(rows)[:, kinds], np.array(
        [any(not left for _, left in state) for state in states]
    )
