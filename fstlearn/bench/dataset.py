"""The examples of one run: pairs to learn from, and pairs that are held out."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.base.reports import format_html, format_text
from fstlearn.bench.options import check_whole
from fstlearn.grammar.evaluation import find_mismatches
from fstlearn.segments import Word

Pair = tuple[Word, Word]

_SHOWN_PAIRS = 10


@dataclass(frozen=True, repr=False)
class Dataset:
    """Pairs of tuples of segments. No input of `test` is in `train`, and `test` has no noise."""

    train: tuple[Pair, ...]
    test: tuple[Pair, ...]

    @property
    def copy_accuracy(self) -> float | None:
        """The held-out accuracy of leaving every word as it is."""
        return self.accuracy_of([word for word, _ in self.test])

    def accuracy_of(self, outputs: Sequence[Word | None]) -> float | None:
        """Return the share of these outputs, one for each held-out word, that are right."""
        if not self.test:
            return None
        words, expected = zip(*self.test, strict=True)
        return 1 - len(find_mismatches(words, expected, outputs)) / len(words)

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


def with_noise(pairs: list[Pair], rate: float, segments: Word, seed: int) -> list[Pair]:
    """Edit one segment in the output of a share of the distinct words, wherever they occur."""
    generator, distinct = Random(seed), dict(pairs)
    for word in generator.sample(list(distinct), round(rate * len(distinct))):
        distinct[word] = _edited(distinct[word], segments, generator)
    return [(word, distinct[word]) for word, _ in pairs]


def _edited(word: Word, segments: Word, generator: Random) -> Word:
    """Insert, delete or replace a segment."""
    while True:
        removed, added = generator.choice([(0, 1), (1, 0), (1, 1)])
        place = generator.randint(0, max(0, len(word) - removed))
        new = tuple(generator.choices(segments, k=added))
        if (edited := word[:place] + new + word[place + removed :]) != word:
            return edited
