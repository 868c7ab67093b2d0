"""Choosing the onsets, diphthongs and weights under which some pairs are easiest to predict.

The words alone suggest a syllabifier. Each of its parts is then swapped for others that languages
have, and one is kept if it tells better which segments change, and what stress or tone they get.
"""

from collections.abc import Iterator
from dataclasses import replace
from itertools import product

import numpy as np

from fstlearn.base.arrays import Flags, Indices, Integers
from fstlearn.hierarchy.information import total_entropy
from fstlearn.induction import code_lengths
from fstlearn.induction.positions import LABEL_OF_POSITION
from fstlearn.segments import Alphabet, PackedWords, SegmentClass, describe
from fstlearn.segments.suprasegmentals import PRIMARY, SECONDARY, MarkedSegments
from fstlearn.segments.syllables import (
    POSITIONS,
    SUPERHEAVY,
    Cluster,
    Role,
    Sort,
    Syllabifier,
    class_of,
    vowel_class,
)

_MOST_PAIRS = 2000
# Where pairs are irregular, any change of syllables may save this share of their bits.
_CHANCE_SHARE = 0.03
# Each rival is tried on every segment. So many, with their tones, are a spelling and its sounds.
_MOST_SEGMENTS = 300
_ROLES = np.array([at.role for at in POSITIONS])
_IS_CLOSED = np.array([at.closed for at in POSITIONS])
_WEIGHTS = np.array([at.weight for at in POSITIONS])
# The syllables, counted from its own, whose weights may decide a syllable's stress.
_WINDOWS = ((0, 1, 2, 3), (0, -1, -2), (0, 1, -1))


def fitted_syllabifier(
    marked: MarkedSegments,
    written: tuple[Alphabet, PackedWords],
    inputs: PackedWords,
    outputs: PackedWords,
) -> Syllabifier:
    """Return the syllabifier of `marked`, with whatever changes the pairs call for.

    Args:
        marked: The segments, and the syllabifier to start from.
        written: The inputs with their dots and other signs.
        inputs, outputs: The pairs as `marked` reads them.
    """
    if len(marked.table) > _MOST_SEGMENTS:
        return marked.suprasegmentals.syllabifier
    best, evidence = marked.suprasegmentals.syllabifier, _Aligned(marked, written, inputs, outputs)
    least = evidence.bits(best)
    # Other onsets move only a few segments, and so are worth trying only if positions tell much.
    parts = [_other_onsets] * (least < evidence.change_bits(0) / 2)
    if evidence.has_new_levels:
        parts = [_other_codas, _other_diphthongs, _other_onsets, _other_moras, _other_vowel_moras]
    for others in parts:
        priced = ((evidence.bits(other), other) for other in others(best, evidence))
        bits, rival = min(priced, key=lambda entry: entry[0], default=(least, best))
        if bits + code_lengths.SYLLABIFICATION < (1 - _CHANCE_SHARE) * least:
            least, best = bits, rival
    return best


class _Aligned:
    """Some pairs whose sides are equally long, and so need no aligning."""

    def __init__(
        self,
        marked: MarkedSegments,
        written: tuple[Alphabet, PackedWords],
        inputs: PackedWords,
        outputs: PackedWords,
    ) -> None:
        chosen = np.flatnonzero(inputs.lengths == outputs.lengths)
        chosen = chosen[:: len(chosen) // _MOST_PAIRS + 1]
        self.marked, self.symbols = marked, Alphabet(marked.table.segments)
        self.words = marked.encoded(written[0], written[1].take(chosen))
        self._is_kept = marked.is_segment[self.words.labels]
        self._inputs, self._outputs = inputs.take(chosen), outputs.take(chosen).labels
        levels = np.zeros(len(self.symbols) + 1, np.int64)
        for marking in marked.suprasegmentals.markings:
            levels = levels * (len(marking.levels) + 1) + marked.levels(marking)
        self._levels = levels[self._outputs]
        # Main stress is the better evidence of weight, so it counts again where there are others.
        degrees = marked.degrees[self._outputs]
        self._outcomes = [self._levels, *[degrees == PRIMARY] * (SECONDARY in degrees)]
        self.has_new_levels = bool((levels[self._inputs.labels] != self._levels).any())
        is_vowel = self._inputs.relabelled(levels).labels > 0
        are_adjacent = is_vowel[1:] & is_vowel[:-1] & (np.diff(self._inputs.owners) == 0)
        # With no consonants each symbol is a syllable, and a diphthong would be a foot in disguise.
        self.has_hiatus = are_adjacent.any() and not is_vowel.all()
        plain = np.array([0, *(self.symbols.labels.get(marked.plain(s), 0) for s in self.symbols)])
        self._plain = plain[self._inputs.labels]
        self._is_changed = self._plain != plain[self._outputs]

    def change_bits(self, positions: Integers | int) -> float:
        """Return the cost of saying which segments change, given the labels of their positions."""
        own = positions * (len(self.symbols) + 1) + self._plain
        # Segments that never change would cost something for each position that they can have.
        may_change = np.isin(self._plain, self._plain[self._is_changed])
        return _code_length(own[may_change], self._is_changed[may_change])

    def bits(self, syllabifier: Syllabifier) -> float:
        """Return the cost of saying which segments change, and each one's level."""
        numbers = self._positions(syllabifier)
        bits = self.change_bits(LABEL_OF_POSITION[numbers])
        if not self.has_new_levels:
            return bits
        nuclei = np.flatnonzero(_ROLES[numbers] == Role.NUCLEUS)
        owners, weights = self._inputs.owners[nuclei], _WEIGHTS[numbers[nuclei]]
        costs, is_vowel = [], self._levels > 0
        # Weight would otherwise stand in for whatever goes with these.
        others = weights == SUPERHEAVY, np.diff(owners, prepend=-1) > 0
        for window, other in product(_WINDOWS, (np.zeros(len(nuclei), np.bool_), *others)):
            contexts = np.zeros(len(numbers), np.int64)
            contexts[nuclei] = other
            for step in window:
                is_inside = np.roll(owners, -step) == owners
                seen = np.roll(weights > 0, -step) * (abs(step) < 3)
                contexts[nuclei] = 4 * contexts[nuclei] + 1 + is_inside * (1 + seen)
            costs.append([_code_length(contexts[is_vowel], x[is_vowel]) for x in self._outcomes])
        # Either of two classes would serve as the heavy one, so it is that which draws stress.
        is_marked, is_heavy = self._levels[nuclei] > self._levels[is_vowel].min(), weights > 0
        repels = (is_marked & is_heavy).sum() * len(nuclei) < is_marked.sum() * is_heavy.sum()
        values = syllabifier.heavy.size + bool(syllabifier.extrametrical)
        bits += code_lengths.SYLLABLE_VALUE * values
        return bits + float(np.min(costs, 0).sum()) + bool(repels)

    def initial_clusters(self) -> Iterator[Cluster]:
        """Yield the consonants with which words begin, where there are several."""
        sort = self.marked.tactics.sort
        ends = np.flatnonzero(np.append(sort[self._inputs.labels] != Sort.CONSONANT, True))
        starts = self._inputs.offsets[:-1]
        stops = np.minimum(ends[np.searchsorted(ends, starts)], self._inputs.offsets[1:])
        spans = np.c_[starts, stops][stops > starts + 1].tolist()
        for labels in sorted({tuple(self._inputs.labels[a:z].tolist()) for a, z in spans}):
            yield tuple(map(SegmentClass.of, self.symbols.decode(labels)))

    def vowels_by_stress(self, syllabifier: Syllabifier) -> list[str]:
        """Return the vowels, from that most often marked for its place in the word and its coda."""
        numbers = self._positions(syllabifier)
        nuclei = np.flatnonzero(_ROLES[numbers] == Role.NUCLEUS)
        cells = 2 * edge_distances(self._inputs.owners[nuclei]) + _IS_CLOSED[numbers[nuclei]]
        is_marked = self._levels[nuclei] > self._levels[nuclei].min(initial=self._levels.max())
        usual = np.bincount(cells, is_marked)[cells] / np.bincount(cells)[cells]
        excess, variance = (
            np.bincount(self._plain[nuclei], each, len(self.symbols) + 1)
            for each in (is_marked - usual, usual * (1 - usual))
        )
        return sorted(
            self.vowels(), key=lambda s: (-excess / (variance + 1))[self.symbols.labels[s]]
        )

    def _positions(self, syllabifier: Syllabifier) -> Indices:
        marked, is_own = self.marked, syllabifier == self.marked.suprasegmentals.syllabifier
        tactics = marked.tactics if is_own else marked.phonotactics(marked.table, syllabifier)
        return tactics.parse(self.words)[self._is_kept]

    def vowels(self) -> list[str]:
        """Return the vowels of the inputs, without their marks."""
        nuclei = self.marked.bare.members(self.marked.suprasegmentals.syllabifier.nuclei)
        return [
            s for s in self.symbols.decode(np.unique(self._plain[self._plain > 0])) if s in nuclei
        ]


def edge_distances(owners: Indices) -> Indices:
    """Number syllables by how near they are to each edge of their word, where stress counts."""
    first, after = (np.searchsorted(owners, owners, side) for side in ("left", "right"))
    index = np.arange(len(owners))
    return np.asarray(4 * np.minimum(index - first, 2) + np.minimum(after - 1 - index, 3))


def _code_length(contexts: Indices, outcomes: Indices | Flags) -> float:
    """Return the bits for some outcomes, with a distribution to be paid for in each context."""
    if not len(contexts):
        return 0.0
    rows, columns = (np.unique(each, return_inverse=True)[1] for each in (contexts, outcomes))
    counts = np.zeros((rows.max() + 1, columns.max() + 1))
    np.add.at(counts, (rows, columns), 1)
    return float(total_entropy(counts, axis=1).sum() + np.log2(1 + counts.sum(axis=1)).sum() / 2)


def _other_codas(syllabifier: Syllabifier, evidence: _Aligned) -> Iterator[Syllabifier]:
    """A consonant that adds no weight may be an onset, a coda with no mora, or extrametrical."""
    yield from _other_onsets(syllabifier, evidence)
    yield from _other_moras(syllabifier, evidence)
    if consonants := vowel_class(evidence.marked.bare, "-"):
        yield replace(syllabifier, extrametrical=consonants)


def _other_onsets(syllabifier: Syllabifier, evidence: _Aligned) -> Iterator[Syllabifier]:
    rising = Syllabifier.for_table(evidence.marked.bare, syllabifier.nuclei).onsets
    own, initial = syllabifier.onsets, tuple(evidence.initial_clusters())
    for onsets in dict.fromkeys([(), rising, (*own, *initial), (*rising, *initial)]):
        if (unique := tuple(dict.fromkeys(onsets))) != own:
            yield replace(syllabifier, onsets=unique)


def _other_diphthongs(syllabifier: Syllabifier, evidence: _Aligned) -> Iterator[Syllabifier]:
    """A vowel written twice, one that closes towards a high vowel, both of those, or any two."""
    if not evidence.has_hiatus:
        return
    table, vowels = evidence.marked.bare, syllabifier.nuclei
    doubled = tuple((SegmentClass.of(vowel),) * 2 for vowel in evidence.vowels())
    high, other = (class_of(table, high=value) for value in "+-")
    firsts = other, vowels, class_of(table, low="+")
    closing = [((first, high),) for first in firsts if first and high]
    for diphthongs in (doubled, *closing, *(doubled + c for c in closing), ((vowels, vowels),)):
        joined = replace(syllabifier, diphthongs=diphthongs)
        for codas in (SegmentClass(), vowels):
            yield from _weighing(joined, class_of(table, long="+"), codas)


def _other_moras(syllabifier: Syllabifier, evidence: _Aligned) -> Iterator[Syllabifier]:
    """Codas may all count, or only the more sonorous, and length may not."""
    long = class_of(evidence.marked.bare, long="+")
    for vowels, codas in product(dict.fromkeys([long, None]), _codas(evidence)):
        yield from _weighing(syllabifier, vowels, codas)


def _other_vowel_moras(syllabifier: Syllabifier, evidence: _Aligned) -> Iterator[Syllabifier]:
    """Vowels may be heavy by their quality: if tense, or low, or not reduced."""
    vowels = evidence.vowels_by_stress(syllabifier)
    table = evidence.marked.bare.restrict(vowels)
    classes = [describe(table, vowels[:count]) for count in range(1, len(vowels))]
    classes += [SegmentClass.having({f: value}) for f in table.features for value in "+-"]
    distinct = {table.members(segments): segments for segments in reversed(classes)}
    for members, heavy in distinct.items():
        # The order of two vowels may be by chance, but not which comes first and which last.
        for codas in (
            (None, SegmentClass()) if vowels[0] in members and vowels[-1] not in members else ()
        ):
            yield from _weighing(syllabifier, heavy, codas)


def _codas(evidence: _Aligned) -> list[SegmentClass | None]:
    table = evidence.marked.bare
    sonorous = class_of(table, son="+", cons="-"), class_of(table, son="+")
    return [SegmentClass(), None, *filter(None, (vowel_class(table), *sonorous))]


def _weighing(
    syllabifier: Syllabifier, vowels: SegmentClass | None, codas: SegmentClass | None
) -> Iterator[Syllabifier]:
    roles = (vowels, "nucleus"), (codas, "coda")
    parts = tuple(segments.having_also(((role, "+"),)) for segments, role in roles if segments)
    if parts:
        yield replace(syllabifier, heavy=SegmentClass(among=parts) if parts[1:] else parts[0])
