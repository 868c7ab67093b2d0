"""The classes that weighted rules ask about, and the rewrites that they treat alike.

Letters have no features, so they are classed by the sounds that they write, unless they are IPA.
"""

import re
from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from functools import cached_property

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices, Integers, bits_of, run_starts
from fstlearn.induction.inventory import SegmentInventory
from fstlearn.learners.weighted.chunks import Chunked
from fstlearn.machines.pool import Pool
from fstlearn.rules.weighted.competition import (
    EDGE_LABEL,
    NO_TIER,
    Rewrite,
    listed_class,
)
from fstlearn.segments.markings import Marking
from fstlearn.segments.packed import PackedWords
from fstlearn.segments.words import STRESS_MARKS

# A letter that writes nothing so often is a sign, such as a space or an accent.
_SILENT_SHARE = 0.9
_ONLY_IPA, _KNOWN_SHARE = re.compile("[ɐ-ʯˈˌː]"), 0.9
_ALTERNATIONS_TRIED = 12
_MARKINGS = [Marking(notation) for notation in ("before vowel", "accent", "digit")]


class LetterClasses:
    """Partitions of the labels and tiers, under the letters by which frames call them.

    Attributes:
        classes: Every class so far, the edge first.
        partitions: For each label, the number of its class.
        tiers: The number of each tier's class.
    """

    def __init__(self, inventory: SegmentInventory, words: PackedWords, chunked: Chunked) -> None:
        self._inventory, self._words, self._observed = inventory, words, chunked.observed
        self._rewrites = rewrites = chunked.rewrites
        self._uses = np.bincount(chunked.observed, minlength=len(rewrites))
        self._reads = chunked.reads
        self._written = PackedWords.pack(rewrite.writes for rewrite in rewrites)
        self.classes = Pool([listed_class((), edge=True)])
        self._names = set(inventory.symbols)

        vowel = self._vowels()
        son, voice = map(self._having, ("sonorant", "voice"))
        sound = np.select([vowel, son, voice], ["Vowel", "Sonorant", "Voiced"], "Voiceless")
        letters, segments = np.unique(self._reads), np.unique(self._written.labels)
        kind, manner = self._kinds_and_manners(letters, vowel)
        self.partitions = {
            "x": self._partition(np.union1d(letters, segments)),
            "k": self._partition(letters, np.char.add(kind, "Letter")),
            "m": self._partition(letters, np.char.add(manner, "Letter")),
            "K": self._partition(segments, np.where(vowel, "Vowel", "Consonant")),
            "S": self._partition(segments, sound),
        }
        self.tiers = {"": NO_TIER}
        for tier, name in {"v": "VowelLetter", "s": "SilentLetter", "V": "Vowel"}.items():
            named = (n for n, c in enumerate(self.classes.items) if c.name.rstrip("'") == name)
            self.tiers |= dict.fromkeys(tier, n) if (n := next(named, None)) else {}
        if stressed := list(filter(_has_main_stress, inventory.decode(segments.tolist()))):
            self.tiers["P"] = self.classes.add(
                listed_class(stressed, name=self._new_name("Stressed"))
            )
        for tier, labels in zip("12", self._alternations(), strict=False):
            self.tiers[tier] = self.classes.add(listed_class(inventory.decode(labels)))

    def labels_on(self, tier: str) -> Flags:
        """Say which labels are on a tier."""
        inventory, number = self._inventory, self.tiers[tier]
        symbols = inventory.symbols if number == NO_TIER else self.classes.items[number].among
        return np.isin(np.arange(inventory.size), inventory.encode(tuple(map(str, symbols or ()))))

    def likenesses(self, sharing: str) -> Indices:
        """Number the rewrites so that those of different letters that are alike have one number.

        They write the same ("w"), or differ from their letters' commonest in the same way ("d").
        """
        keys: Iterable[Hashable] = self._rewrites
        if sharing == "w":
            keys = (rewrite.writes for rewrite in self._rewrites)
        elif sharing == "d":
            keys = map(self._difference, self._rewrites)
        elif sharing == "s":
            vowel = self.partitions["K"]
            keys = (tuple(vowel[list(r.writes)].tolist()) for r in self._rewrites)
        found, seen = Pool[Hashable](), Counter[Hashable]()
        numbers = []
        for key, (reads, writes) in zip(keys, self._rewrites, strict=True):
            seen[reads, key] += 1
            numbers.append(found.add((key, len(writes), seen[reads, key])))
        return np.array(numbers, np.int64)

    def _kinds_and_manners(self, letters: Indices, vowel: Flags) -> tuple[np.ndarray, np.ndarray]:
        """Name the classes of the labels, by their own features or else by what they write."""
        features = list(map(self._having, ("sonorant", "nasal", "voice", "back")))
        is_silent, is_vowel = np.zeros_like(vowel), vowel
        if not self._are_sounds(letters):
            written = self._written
            silent = self._share(written.lengths == 0)
            has_vowel = np.bincount(written.owners, vowel[written.labels], len(written))
            is_silent, is_vowel = (
                silent > _SILENT_SHARE,
                3 * self._share(has_vowel > 0) > 1 - silent,
            )
            first = np.array([(*rewrite.writes, 0)[0] for rewrite in self._rewrites], np.int64)
            features = [2 * self._share(having[first]) > 1 - silent for having in features]
        son, nasal, voice, back = features
        kind = np.select([is_silent, is_vowel], ["Silent", "Vowel"], "Consonant")
        return kind, np.select(
            [is_silent, is_vowel & back, is_vowel, son & nasal, son, voice],
            ["Silent", "Back", "Front", "Nasal", "Liquid", "Voiced"],
            "Voiceless",
        )

    def _are_sounds(self, letters: Indices) -> bool:
        """Say whether the inputs are IPA: some symbol is only that, and most have features."""
        is_known = self._inventory.signs[self._words.labels].any(axis=1)
        text = "".join(self._inventory.decode(letters.tolist()))
        return bool(_ONLY_IPA.search(text)) and is_known.mean() > _KNOWN_SHARE

    @cached_property
    def _commonest(self) -> dict[int, tuple[int, ...]]:
        return dict(self._rewrites[n] for n in np.argsort(self._uses, kind="stable").tolist())

    def _difference(self, rewrite: Rewrite) -> Hashable:
        usual, writes = self._commonest[rewrite.reads], rewrite.writes
        if len(usual) == len(writes):
            values = tuple(map(self._inventory.difference, usual, writes))
            return values if usual == writes or any(values) else writes
        if writes[: len(usual)] == usual:
            return "then", writes[len(usual) :]
        return ("after", writes[: -len(usual)]) if writes[-len(usual) :] == usual else writes

    def _having(self, feature: str) -> Flags:
        name = self._inventory.table.find_feature(feature)
        return self._inventory.as_mask(self._inventory.having(((name or "", "+"),)))

    def _vowels(self) -> Flags:
        """Return the syllabic segments or, with no features, the fewer of two that alternate."""
        size, text = self._inventory.size, self._written.take(self._observed).labels
        if 2 * self._inventory.signs[text].any(axis=1).sum() >= len(text):
            return self._having(self._inventory.table.vowel_feature or "")
        common = np.argsort(-np.bincount(text, minlength=size), kind="stable")[:200]
        sides = [text[1:, None] == common, text[:-1, None] == common]
        neighbours = sides[0].T.astype(np.float32) @ sides[1]
        neighbours += neighbours.T
        scale = np.sqrt(neighbours.sum(axis=0) + 1)
        is_above = np.linalg.eigh(neighbours / np.outer(scale, scale))[1][:, 0] > 0
        return np.isin(np.arange(size), common[is_above == is_above[0]])

    def _share(self, rewrites: Flags) -> Floats:
        """Return for each label the share of its sites that have one of some rewrites."""
        size = self._inventory.size
        total = np.bincount(self._reads, self._uses, size)
        return np.bincount(self._reads, self._uses * rewrites, size) / np.maximum(total, 1)

    def _partition(self, labels: Integers, names: np.ndarray | None = None) -> Indices:
        """Class some labels by their names, or each alone."""
        numbers = np.full(self._inventory.size, EDGE_LABEL)
        for group in labels[:, None] if names is None else _by_name(labels, names):
            name = "" if names is None else self._new_name(str(names[group[0]]))
            members = self._inventory.decode(group.tolist())
            numbers[group] = self.classes.add(listed_class(members, name=name))
        return numbers

    def _new_name(self, name: str) -> str:
        while name in self._names:
            name += "'"
        return name

    def _alternations(self) -> list[list[int]]:
        """Return pairs of segments of which the one last written says which comes next.

        That is harmony, or a transcriber's habit that holds for a whole word.
        """
        counts = Counter[int]()
        for (reads, writes), uses in zip(self._rewrites, self._uses.tolist(), strict=True):
            usual = set(self._commonest[reads])
            if len(usual.difference(writes)) == len(set(writes) - usual) == 1:
                counts[sum(1 << label for label in usual.symmetric_difference(writes))] += uses
        pairs = [bits_of(pair) for pair, _ in counts.most_common(_ALTERNATIONS_TRIED)]
        gains = [self._information(pair) for pair in pairs]
        return [pairs[n] for n in np.argsort(gains, kind="stable")[::-1] if gains[n] > 0]

    def _information(self, pair: Sequence[int]) -> float:
        """Return what the last of two segments says of a letter's rewrite, less its cost."""
        from fstlearn.hierarchy.information import total_entropy

        last = [
            next((pair.index(x) for x in r.writes[::-1] if x in pair), -1) for r in self._rewrites
        ]
        which, owners = np.array(last)[self._observed], self._words.owners
        places = np.where(which >= 0, np.arange(len(which)), -1)
        before = np.append(-1, np.maximum.accumulate(places)[:-1])
        seen = (before >= 0) & (owners[before] == owners)
        cells = 2 * self._observed[seen] + which[before[seen]]
        table = np.bincount(cells, minlength=2 * len(self._rewrites)).reshape(-1, 2)
        gain = 0.0
        for rows in np.split(table, np.flatnonzero(run_starts(self._reads))[1:]):
            if len(rows) > 1 and rows.any(axis=0).all():
                gain += total_entropy(rows.sum(axis=1), axis=0) - total_entropy(rows, axis=0).sum()
                gain -= rows.any(axis=1).sum() - 1
        return gain


def _has_main_stress(symbol: str) -> bool:
    return symbol == STRESS_MARKS[0] or any(way.unmarked(symbol)[1] == 1 for way in _MARKINGS)


def _by_name(labels: Integers, names: np.ndarray) -> list[Integers]:
    return [labels[names[labels] == name] for name in np.unique(names[labels])]
