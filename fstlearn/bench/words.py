"""Listing and drawing the words of a target's domain."""

from collections.abc import Collection, Iterator
from itertools import islice

import numpy as np
from numpy.typing import NDArray

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.bench.dataset import check_size
from fstlearn.bench.targets import Target
from fstlearn.machines.arcs import Arcs
from fstlearn.segments import PackedWords, features_for
from fstlearn.segments.packed import Labels, offsets_of

_BATCH = 2048
# How much less likely a vowel is after a vowel, or a consonant after a consonant, in a lexicon.
_CLUSTER_WEIGHT = 0.25


class Domain:
    """The words of at most `longest` segments for which a target has an output."""

    def __init__(self, target: Target, longest: int) -> None:
        arcs = Arcs.from_fst(target.domain.fst)
        width, dead = len(target.grammar.input_alphabet), arcs.num_states
        if dead * max(width, longest) > limits.WORD_COUNT_CELLS:
            raise BudgetError(
                f"The inputs of {target.name} need {dead:,} states, too many to draw words from."
                " Use a word list."
            )
        self._start = arcs.start
        self._next = np.full((dead + 1, width), dead, dtype=np.int32)
        self._next[arcs.source, arcs.ilabel - 1] = arcs.target
        # Row n is in proportion to the number of ways to finish a word in exactly n segments.
        self._ways = np.zeros((longest + 1, dead + 1))
        self._ways[0, :dead] = arcs.is_final
        for length in range(longest):
            ways = self._ways[length, self._next].sum(axis=1)
            self._ways[length + 1] = ways / (ways.max() or 1)

    def all_words(self) -> list[Labels]:
        """Return every word, shortest first."""
        longest = len(self._ways) - 1
        ends_within = np.cumsum(self._ways, axis=0) > 0
        states, prefixes = np.array([self._start]), np.zeros((1, 0), dtype=np.int32)
        by_length = []
        for length in range(longest + 1):
            by_length.append(prefixes[self._ways[0, states] > 0])
            if length < longest:
                goes_on = ends_within[longest - length - 1, self._next]
                at_least = sum(map(len, by_length)) + goes_on.sum(axis=1)[states].sum()
                check_size(at_least, "An exhaustive sample")
                rows, columns = np.nonzero(goes_on[states])
                states = self._next[states[rows], columns]
                prefixes = np.column_stack([prefixes[rows], columns.astype(np.int32) + 1])
        return [tuple(word) for words in by_length for word in words.tolist()]

    def draw(
        self,
        count: int,
        generator: np.random.Generator,
        length_weights: NDArray[np.float64],
        bigrams: NDArray[np.float64] | None = None,
        avoided: Collection[Labels] = (),
    ) -> list[Labels]:
        """Return `count` distinct words, or fewer if new ones stop turning up.

        A length is drawn first. Words of one length are equally likely, unless `bigrams` weighs
        each label (a column) after each other (a row; the first row is for the start of a word).
        """
        lengths = length_weights * (self._ways[:, self._start] > 0)

        def words() -> Iterator[Labels]:
            seen = set(avoided)
            while lengths.any():
                batch = dict.fromkeys(self._batch(generator, lengths, bigrams))
                if not (new := [word for word in batch if word not in seen]):
                    return
                seen.update(new)
                yield from new

        return list(islice(words(), count))

    def _batch(
        self,
        generator: np.random.Generator,
        length_weights: NDArray[np.float64],
        bigrams: NDArray[np.float64] | None,
    ) -> PackedWords:
        lengths = choose(generator, length_weights, _BATCH)
        offsets = offsets_of(lengths)
        labels = np.zeros(offsets[-1], dtype=np.int32)
        states, previous = np.full(_BATCH, self._start), np.zeros(_BATCH, dtype=np.int64)
        for position in range(lengths.max()):
            active = np.flatnonzero(lengths > position)
            weights = self._ways[lengths[active, None] - position - 1, self._next[states[active]]]
            totals = np.cumsum(
                weights if bigrams is None else weights * bigrams[previous[active]], 1
            )
            columns = (totals <= generator.random((len(active), 1)) * totals[:, -1:]).sum(axis=1)
            states[active] = self._next[states[active], columns]
            labels[offsets[active] + position] = previous[active] = columns + 1
        return PackedWords(labels, offsets)


def choose(
    generator: np.random.Generator, weights: NDArray[np.float64], count: int
) -> NDArray[np.int64]:
    """Draw indices in proportion to their weights.

    Samples use only `random`, since NumPy's releases may change what its other methods draw.
    """
    totals = np.cumsum(weights)
    return np.asarray(np.searchsorted(totals, generator.random(count) * totals[-1], side="right"))


def shuffled_range(generator: np.random.Generator, count: int) -> NDArray[np.int64]:
    """Return the numbers below `count` in a random order."""
    return np.argsort(generator.random(count), kind="stable")


def held_apart(
    words: list[Labels], wanted: int, generator: np.random.Generator
) -> tuple[list[Labels], list[Labels]]:
    """Return the words that are kept, in order, and a random few held out: at most a fifth."""
    chosen = set(shuffled_range(generator, len(words))[: min(wanted, len(words) // 5)].tolist())
    kept = [word for index, word in enumerate(words) if index not in chosen]
    return kept, [words[index] for index in sorted(chosen)]


def phonotactics(target: Target, generator: np.random.Generator) -> NDArray[np.float64]:
    """Return bigram weights: Zipfian segments, with vowels and consonants tending to alternate."""
    symbols = target.grammar.input_alphabet.symbols
    table = features_for(symbols, target.grammar.features)
    syllabic = table.vowel_feature
    is_vowel = np.array([bool(syllabic) and table[s][syllabic or ""] == "+" for s in symbols])
    is_cluster = np.append(True, is_vowel)[:, None] == is_vowel
    return np.where(is_cluster, _CLUSTER_WEIGHT, 1) / (1 + shuffled_range(generator, len(symbols)))
