"""The examples of one run: pairs to learn from, and pairs that are held out."""

from collections.abc import Container, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from random import Random
from typing import NamedTuple

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.base.reports import format_html, format_text
from fstlearn.bench.options import check_whole
from fstlearn.grammar.evaluation import find_mismatches, segment_errors
from fstlearn.segments import Word

Pair = tuple[Word, Word]

_SHOWN_PAIRS = 10


class HeldOutScores(NamedTuple):
    """The share of test words that are right, and the edits to mend them over their length."""

    accuracy: float | None
    segment_error: float | None


@dataclass(frozen=True, repr=False)
class Dataset:
    """Pairs of tuples of segments. `test` has no noise and, if it was drawn, no input of `train`.

    `counts` are the frequencies of `train`, if a split has any.
    """

    train: tuple[Pair, ...]
    test: tuple[Pair, ...]
    counts: tuple[float, ...] | None = None

    @cached_property
    def test_words(self) -> list[Word]:
        """The distinct held-out inputs."""
        return list(dict.fromkeys(word for word, _ in self.test))

    @property
    def copy_accuracy(self) -> float | None:
        """The held-out accuracy of leaving every word as it is."""
        unchanged = {word for word, output in self.test if word == output}
        return len(unchanged) / len(self.test_words) if self.test else None

    def scores_of(self, outputs: Sequence[Word | None]) -> HeldOutScores:
        """Score an output for each of `test_words` against the nearest that the word may have."""
        if not self.test:
            return HeldOutScores(None, None)
        given = dict(zip(self.test_words, outputs, strict=True))
        words, expected = zip(*self.test, strict=True)
        wrong = find_mismatches(words, expected, map(given.get, words))
        edits = {row[:2]: count for row, count in zip(wrong, segment_errors(wrong), strict=True)}
        nearest: dict[Word, tuple[bool, int, int]] = {}
        for pair in self.test:
            score = pair in edits, edits.get(pair, 0), len(pair[1])
            nearest[pair[0]] = min(score, nearest.get(pair[0], score))
        errors, distance, length = map(sum, zip(*nearest.values(), strict=True))
        return HeldOutScores(1 - errors / len(nearest), distance / max(length, 1))

    def of_words(self, words: Container[Word]) -> "Dataset":
        """Return the dataset with only the training pairs that have these inputs."""
        kept = [word in words for word, _ in self.train]
        counts = self.counts and tuple(compress(self.counts, kept))
        return Dataset(tuple(compress(self.train, kept)), self.test, counts)

    def __repr__(self) -> str:
        return f"<Dataset of {len(self.train):,} pairs, and {len(self.test):,} held out>"

    def __str__(self) -> str:
        return f"{self!r}\n{format_text(self._first_rows())}"

    def _repr_html_(self) -> str:
        return f"<p>{repr(self)[1:-1]}</p>{format_html(self._first_rows())}"

    def _first_rows(self) -> list[list[str]]:
        return pair_rows(self.train[:_SHOWN_PAIRS])


def pair_rows(pairs: tuple[Pair, ...]) -> list[list[str]]:
    """Return a header and the pairs as text, in the form that `read_pairs` reads."""
    return [["input", "output"], *([" ".join(word) or "∅" for word in pair] for pair in pairs)]


def check_size(count: float, subject: str) -> None:
    """Refuse a sample of more than limits.SAMPLED_PAIRS."""
    if count > limits.SAMPLED_PAIRS:
        raise BudgetError(
            f"{subject} would have over {limits.SAMPLED_PAIRS:,} pairs, the limit."
            " Use a smaller sample or fewer segments."
        )


def check_count(name: str, count: int) -> None:
    """Refuse a number of pairs that is not from 1 to limits.SAMPLED_PAIRS."""
    check_whole(name, count)
    check_size(count, f"With {name} = {count:,}, a sample")


def with_noise(pairs: Sequence[Pair], rate: float, segments: Word, seed: int) -> tuple[Pair, ...]:
    """Edit one segment in the output of a share of the distinct pairs, wherever they occur."""
    generator, distinct = Random(seed), {pair: pair[1] for pair in pairs}
    for pair in generator.sample(list(distinct), round(rate * len(distinct))):
        distinct[pair] = _edited(pair[1], segments, generator)
    return tuple((pair[0], distinct[pair]) for pair in pairs)


def _edited(word: Word, segments: Word, generator: Random) -> Word:
    """Insert, delete or replace a segment."""
    while True:
        removed, added = generator.choice([(0, 1), (1, 0), (1, 1)])
        place = generator.randint(0, max(0, len(word) - removed))
        new = tuple(generator.choices(segments, k=added))
        if (edited := word[:place] + new + word[place + removed :]) != word:
            return edited
