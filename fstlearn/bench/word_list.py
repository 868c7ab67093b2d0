"""Samples whose inputs are the user's own words."""

import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import MAX_TITLE_LINES, read_table
from fstlearn.bench.dataset import check_count, check_size
from fstlearn.bench.samples import Sampler, Split
from fstlearn.bench.targets import Target
from fstlearn.bench.words import held_apart, shuffled_range
from fstlearn.learners.pairs import bare_forms, column_named
from fstlearn.segments import WordLike

_HEADING = re.compile(r"words?|forms?|inputs?|ur|uf|underlying([ _-]\w+)?", re.IGNORECASE)


@dataclass(frozen=True)
class WordList(Sampler):
    """`size` of the words of a list or a file, or else all of them that are not held out."""

    words: PathLike | Iterable[WordLike] = field(repr=False)
    size: int | None = None
    title: str = field(default="", kw_only=True)

    kind = "words"

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.size is not None:
            check_count("size", self.size)
        words = self.words
        if isinstance(words, str | os.PathLike):
            object.__setattr__(self, "title", self.title or Path(words).name)
            words = read_words(words)
        if not isinstance(words, Iterable):
            raise FstlearnError(f"{words!r:.60} is neither a list of words nor a file's name.")
        object.__setattr__(self, "words", tuple(words))

    @property
    def _remarks(self) -> list[str]:
        return [self.title] if self.title else []

    def _split(self, target: Target, seed: int) -> Split:
        generator = np.random.default_rng(seed)
        try:
            words = sorted(set(target.grammar.input_alphabet.encode_all(self.words)))  # type: ignore[arg-type]
        except FstlearnError as error:
            raise FstlearnError(f"{self.title or 'The word list'}: {error}") from error
        words = [words[index] for index in shuffled_range(generator, len(words)).tolist()]
        train, test = held_apart(words, self.held_out, generator)
        if (self.size or 1) > len(train):
            raise FstlearnError(
                f"The list has {len(train):,} distinct words besides the {len(test):,} held out,"
                f" and {self.size or 1:,} are needed. Ask for fewer, or give more words."
            )
        check_size(self.size or len(train), "The sample")
        return train[: self.size], test


def read_words(path: PathLike) -> list[str]:
    """Read the column under a heading such as "word" or "UR", or else the first column."""
    rows, column = read_table(path).without_margins().rows, 0
    for index, row in enumerate(rows[:MAX_TITLE_LINES]):
        # In a bare list, "ur" is a word like any other unless it comes first or is in capitals.
        is_set_off = index == 0 or row.filled > 1 or not row.cell(0).islower()
        if is_set_off and (named := column_named(row, _HEADING)) is not None:
            rows, column = rows[index + 1 :], named
            break
    return bare_forms([row.cell(column) for row in rows if row.cell(column)])
