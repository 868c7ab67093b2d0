"""What a corpus shows of its syllables, and of how it writes stress and tone."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from functools import cache, cached_property
from itertools import chain
from operator import contains

import numpy as np

from fstlearn.segments.alphabet import Alphabet
from fstlearn.segments.classes import SegmentClass
from fstlearn.segments.features import FeatureTable
from fstlearn.segments.markings import ACUTE, GRAVE, TONE_ACCENTS, Marking
from fstlearn.segments.packed import Labels, PackedWords
from fstlearn.segments.suprasegmentals import TYPED_MARKS, Suprasegmentals
from fstlearn.segments.syllables import (
    DOT,
    Cluster,
    Phonotactics,
    Sort,
    Syllabifier,
    class_of,
    is_sign,
    usual_nuclei,
)
from fstlearn.segments.words import STRESS_MARKS, TONE_LETTERS, decomposed

# Beside accents of stress, it marks length.
_MACRON = "\u0304"
_ON_THE_VOWEL = Marking("digit"), Marking("accent"), Marking("before vowel")
# What holds of this share of a corpus is its habit.
_NEARLY_ALL = 0.9
_MOST_WORDS = 5000
# So many clusters of one shape, such as a stop and a lateral, stand for all of that shape.
_CLUSTERS_FOR_A_SHAPE = 3
# Each step of sonority, from the least, and the ways to be on it.
_SONORITY: list[list[dict[str, str]]] = [
    [{"son": "-", "cont": "-"}, {"son": "-", "cont": "+"}, {"son": "-"}],
    [{"son": "+", "nasal": "+"}],
    [{"son": "+", "lat": "+"}, {"son": "+", "cons": "+", "nasal": "-", "lat": "-"}],
    [{"son": "+", "cons": "-"}, {"son": "+", "nasal": "-"}],
]


def find_suprasegmentals(
    table: FeatureTable, *texts: tuple[Alphabet, PackedWords]
) -> Suprasegmentals | None:
    """Return how some words are syllabified and marked, or None if they have no vowels.

    Args:
        table: Features for all their symbols.
        texts: The inputs and then the outputs, each with the alphabet whose labels they use. The
            notation is that of the last that has marks.
    """
    usual = usual_nuclei(table)
    vowels = usual if usual and table.members(usual) else _stress_bearers(table, *texts[-1])
    if not table.members(vowels):
        return None
    sides = _vowelled(table, vowels, texts)
    if vowels != usual and not _stress(sides):
        return None
    if vowels.among is None and all(side.has_glide_y() for side in sides) and _stress(sides):
        vowels = replace(vowels, among=(SegmentClass(among=("y",), negated=True),))
        sides = _vowelled(table, vowels, texts)
    default, stress = Syllabifier.for_table(table, vowels), _stress(sides)
    has_accents = not (stress and stress.notation == "accent")
    tone = _tone(sides, has_accents)
    shown = Suprasegmentals(default, stress, tone, sides[-1].dots(sides[0]))
    diphthongs = ((vowels, vowels),) if sides[0].is_divided else sides[-1].diphthongs(shown)
    return replace(
        shown,
        syllabifier=replace(default, onsets=_onsets(sides, default.onsets), diphthongs=diphthongs),
    )


def _vowelled(
    table: FeatureTable, vowels: SegmentClass, texts: tuple[tuple[Alphabet, PackedWords], ...]
) -> list["_VowelledWords"]:
    plain = table.members(vowels)
    stressed = (symbol for symbol in table if _without_stress(symbol) in plain)
    syllabifier = Syllabifier.for_table(table, SegmentClass(among=(vowels, *stressed)))
    tactics = Phonotactics(syllabifier, table)
    return [_VowelledWords(table, tactics, *text) for text in texts]


def _without_stress(symbol: str) -> str:
    for marking in _ON_THE_VOWEL:
        symbol, _ = marking.unmarked(symbol)
    return symbol


def _stress_bearers(table: FeatureTable, alphabet: Alphabet, words: PackedWords) -> SegmentClass:
    """Return the nuclei of words that have no known vowel, such as `L H1 L`, `LˈHL` and `вода́`."""
    bearers = {plain for s in table if (plain := _without_stress(s)) != s and plain in table}
    is_mark = np.isin(words.labels[:-1], [alphabet.labels.get(mark, 0) for mark in STRESS_MARKS])
    # What follows a mark is no mere onset if every symbol may do so.
    following = {*alphabet.decode(np.unique(words.labels[1:][is_mark]))}
    are_syllables = all(s in following or is_sign(s) for s in alphabet)
    return SegmentClass.of(*sorted(bearers or (following if are_syllables else ())))


def typed_marks(inputs: Alphabet, outputs: tuple[Alphabet, PackedWords]) -> tuple[str, ...]:
    """Return any apostrophe that stands for ˈ in some outputs, and then any comma for ˌ.

    It may be a glottal stop or the mark of an ejective instead. So it is stress only if no input
    has one, while nearly every output has, and never at its end.
    """
    alphabet, words = outputs
    primary, secondary = (
        [s for s in some if s in alphabet and s not in inputs] for some in TYPED_MARKS
    )
    if len(primary) != 1 or any(s[0] in STRESS_MARKS for s in (*inputs, *alphabet)):
        return ()
    places = np.flatnonzero(words.labels == alphabet.labels[primary[0]])
    is_usual = len(np.unique(words.owners[places])) >= _NEARLY_ALL * len(words)
    is_ever_last = np.isin(places + 1, words.offsets).any()
    return (*primary, *secondary) if is_usual and not is_ever_last else ()


def _examples(words: PackedWords) -> PackedWords:
    """Return enough words to show the habits of them all, among which is each label."""
    owner = np.zeros(words.labels.max(initial=0) + 1, np.int64)
    owner[words.labels] = words.owners
    spread = np.arange(0, len(words), len(words) // _MOST_WORDS + 1)
    return words.take(np.union1d(spread, owner)) if len(words) > _MOST_WORDS else words


class _VowelledWords:
    """Some words over a table's labels, and their vowels and consonants."""

    def __init__(
        self, table: FeatureTable, tactics: Phonotactics, alphabet: Alphabet, words: PackedWords
    ) -> None:
        self.table, self.symbols = table, Alphabet(table.segments)
        self.words = _examples(words).relabelled(
            np.array([0, *(self.symbols.labels.get(s, 0) for s in alphabet)])
        )
        self.run, self.sort = tactics.segments_of(self.words), tactics.sort[self.words.labels]
        self.used = self.symbols.decode(np.unique(self.words.labels))
        self.vowels = self.symbols.decode(np.unique(self.run.labels[self.run.is_vowel]))

    def neighbours(self, symbols: Collection[str], step: int) -> Counter[int]:
        """Count the sorts of what stands next to some symbols. The edge of a word is a break."""
        chosen = [self.symbols.labels[s] for s in symbols if s in self.symbols]
        places, owners = np.flatnonzero(np.isin(self.words.labels, chosen)), self.words.owners
        is_inside = np.append(owners, -1)[places + step] == owners[places]
        return Counter(
            np.where(is_inside, np.append(self.sort, 0)[places + step], Sort.BREAK).tolist()
        )

    def stress(self, inputs: "_VowelledWords") -> Marking | None:
        if any(vowel[0] in STRESS_MARKS for vowel in self.vowels):
            return Marking("before vowel")
        if after := self.neighbours(STRESS_MARKS, 1):
            is_on_vowel = after[Sort.VOWEL] > _NEARLY_ALL * after.total()
            follows_onsets = self.neighbours(STRESS_MARKS, -1)[Sort.CONSONANT] > 0
            return Marking("before vowel" if is_on_vowel and follows_onsets else "before syllable")
        digits = {vowel[-1] for vowel in self.vowels}
        if digits & set("12"):
            return Marking("digit" if "0" in digits else "digit without 0")
        return Marking("accent") if self._has_stress_accents(inputs) else None

    def has_glide_y(self) -> bool:
        """Whether y, a vowel in the IPA, is never stressed and always beside another vowel."""
        if [vowel for vowel in self.vowels if _without_stress(vowel)[0] == "y"] != ["y"]:
            return False
        run = self.run
        is_y = run.labels == self.symbols.labels["y"]
        is_other = run.is_vowel & ~is_y
        follows, precedes = (
            np.roll(is_other, 1) & ~run.is_first,
            np.roll(is_other & ~run.is_first, -1),
        )
        return bool((follows | precedes)[is_y].all())

    def accents(self) -> list[str]:
        found = set(decomposed("".join(self.vowels)))
        return [accent for accent in TONE_ACCENTS if accent in found]

    def _has_stress_accents(self, inputs: "_VowelledWords") -> bool:
        """Unlike a high tone, stress is in every word, and not in two syllables running.

        Stresses may be adjacent if no input has an accent, and no word at all is without.
        """
        if not {ACUTE} <= {*self.accents()} <= {ACUTE, GRAVE, _MACRON}:
            return False
        owners = self.words.owners[self.run.places[self.run.is_vowel]]
        has_acute = np.array([False, *(ACUTE in decomposed(symbol) for symbol in self.symbols)])
        is_high = has_acute[self.run.labels[self.run.is_vowel]]
        clashes = owners[1:][is_high[1:] & is_high[:-1] & (owners[1:] == owners[:-1])]
        regular = np.setdiff1d(owners[is_high], clashes)
        # Short words may go unstressed.
        longer = np.flatnonzero(np.bincount(owners) > 1)
        is_assigned = not inputs.accents() and any(v == _without_stress(v) for v in self.vowels)
        if is_assigned and np.isin(longer, owners[is_high]).all():
            return True
        return bool(np.isin(longer, regular).sum() >= _NEARLY_ALL * len(longer))

    def clusters(self) -> Iterator[tuple[Labels, bool, int | None]]:
        """Yield the consonants before each vowel, if they begin the word, and any marked onset."""
        run, labels = self.run, self.run.labels.tolist()
        ends = np.flatnonzero(run.is_vowel)
        starts = run.cluster_starts[ends]
        breaks = np.maximum.accumulate(np.where(run.is_broken, np.arange(len(labels)), -1))[ends]
        columns = (starts, ends, breaks, run.is_first[starts])
        for start, end, cut, is_first in zip(
            *(c[ends > starts + 1].tolist() for c in columns), strict=True
        ):
            yield tuple(labels[start:end]), is_first, end - cut if cut >= start else None

    @cached_property
    def is_divided(self) -> bool:
        """Whether nearly every boundary that has a consonant is marked."""
        run = self.run
        ends = np.flatnonzero(run.is_vowel & ~np.roll(run.is_vowel, 1))
        ends = ends[~run.is_first[run.cluster_starts[ends]]]
        breaks = np.cumsum(run.is_broken)
        marked = np.count_nonzero(breaks[ends] > breaks[run.cluster_starts[ends] - 1])
        has_divider = any(is_sign(symbol) and symbol not in STRESS_MARKS for symbol in self.used)
        return has_divider and int(marked) > _NEARLY_ALL * len(ends)

    def dots(self, inputs: "_VowelledWords") -> str:
        if DOT not in self.used and DOT in inputs.used and inputs.is_divided:
            return "none"
        if DOT not in self.used or not self.is_divided:
            return "kept"
        before = self.neighbours(STRESS_MARKS, -1)
        if before[Sort.VOWEL] and not self.neighbours([DOT], 1)[Sort.STRESS_MARK]:
            return "unless stressed"
        return "kept" if DOT in inputs.used else "everywhere"

    def diphthongs(self, shown: Suprasegmentals) -> tuple[Cluster, ...]:
        """Return the vowels that stand together with no break, where breaks are always marked."""
        run = self.run
        seconds = np.flatnonzero(
            run.is_vowel & np.roll(run.is_vowel, 1) & ~run.is_first & ~run.is_broken
        )
        pairs = np.unique(np.c_[run.labels[seconds - 1], run.labels[seconds]], axis=0).tolist()
        plain = {tuple(shown.unmarked(s)[0] for s in self.symbols.decode(pair)) for pair in pairs}
        return tuple(tuple(map(SegmentClass.of, pair)) for pair in sorted(plain) if self.is_divided)


def _stress(sides: list[_VowelledWords]) -> Marking | None:
    return next(filter(None, (side.stress(sides[0]) for side in sides[::-1])), None)


def _tone(sides: list[_VowelledWords], may_have_accents: bool) -> Marking | None:
    letters = sorted({s for side in sides for s in side.used if not s.strip(TONE_LETTERS)})
    if letters:
        follows_coda = any(side.neighbours(letters, -1)[Sort.CONSONANT] for side in sides)
        has_coda = any(
            (side.sort[side.words.offsets[1:] - 1] == Sort.CONSONANT).any() for side in sides
        )
        return Marking(
            "after vowel" if has_coda and not follows_coda else "after syllable", (*letters,)
        )
    accents = tuple(a for a in TONE_ACCENTS if any(a in side.accents() for side in sides))
    return Marking("accent", accents) if accents and may_have_accents else None


def _onsets(sides: list[_VowelledWords], usual: tuple[Cluster, ...]) -> tuple[Cluster, ...]:
    """A cluster is an onset if marks mostly say so, or else if it begins words and rises.

    One onset of a `usual` kind stands for them all, unless another seems to be no onset.
    """
    votes, initial = _onset_evidence(sides)
    table, (shapes, ranks) = sides[0].table, _shapes(sides[0].table)
    members = cache(lambda segments: {*(1 + np.flatnonzero(table.mask(segments))).tolist()})

    def rises(cluster: Labels) -> bool:
        steps = [ranks.get(label, -1) for label in cluster]
        return min(steps) >= 0 and steps == sorted(set(steps))

    def is_among(kinds: Collection[Cluster], cluster: Labels) -> bool:
        alike = (kind for kind in kinds if len(kind) == len(cluster))
        return any(all(map(contains, map(members, kind), cluster)) for kind in alike)

    shape_of = {c: tuple(shapes.get(label, SegmentClass()) for label in c) for c in sorted(votes)}
    found = defaultdict(list)
    for cluster, shape in shape_of.items():
        if votes[cluster] > 0 or (not votes[cluster] and cluster in initial and rises(cluster)):
            found[shape].append(cluster)
    refused = [c for c, shape in shape_of.items() if votes[c] < 0 or shape not in found]
    shown = (kind for kind in usual if any(is_among([kind], c) for c in chain(*found.values())))
    allowed = [kind for kind in shown if not any(is_among([kind], c) for c in refused)]
    onsets = list(allowed)
    for shape, clusters in found.items():
        is_likely = len(clusters) >= _CLUSTERS_FOR_A_SHAPE or is_among(usual, clusters[0])
        is_general = (
            is_likely and all(map(rises, clusters)) and shape not in map(shape_of.get, refused)
        )
        new = [cluster for cluster in clusters if not is_among(allowed, cluster)]
        listed = (tuple(map(SegmentClass.of, sides[0].symbols.decode(c))) for c in new)
        onsets += [shape] if is_general and new else listed
    return tuple(onsets)


def _onset_evidence(sides: list[_VowelledWords]) -> tuple[Counter[Labels], set[Labels]]:
    """Return the marks for less those against each end of a cluster, and those that begin words."""
    votes, initial = Counter[Labels](), set[Labels]()
    counts = Counter(cluster for side in sides for cluster in side.clusters())
    for (cluster, is_first, onset), count in counts.items():
        for tail in (cluster[start:] for start in range(len(cluster) - 1)):
            has_say = onset is not None and not is_first and len(tail) >= onset
            votes[tail] += has_say * (count if len(tail) == onset else -count)
            if is_first:
                initial.add(tail)
    return votes, initial


def _shapes(table: FeatureTable) -> tuple[dict[int, SegmentClass], dict[int, int]]:
    """Return each label's class on the scale of sonority, and its step."""
    shapes, ranks = {}, {}
    for rank, ways in enumerate(_SONORITY):
        for segments in filter(None, (class_of(table, **values) for values in ways)):
            for label in (1 + np.flatnonzero(table.mask(segments))).tolist():
                if label not in shapes:
                    shapes[label], ranks[label] = segments, rank
    return shapes, ranks
