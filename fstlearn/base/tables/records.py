"""What was read from a table, which remembers its lines so that a later error can name one."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, Self, SupportsIndex, TypeVar, overload

from fstlearn.base.errors import FstlearnError

Datum = TypeVar("Datum")

# By the time of an error, a word may have been split into segments or have lost its boundaries.
_NOT_SEGMENTS = re.compile(r"[\s+=∅-]")


class Records(list[Datum]):
    """A list of words, or of tuples that hold words. It and its slices know the line of each."""

    path: str
    _lines: Sequence[int]
    _as_read: Sequence[Datum]

    @classmethod
    def of(cls, records: Iterable[Datum], path: str, lines: Sequence[int]) -> Self:
        """Return the records of a file, given the line of each."""
        made = cls(records)
        made.path, made._lines, made._as_read = path, lines, tuple(made)
        return made

    @overload
    def __getitem__(self, index: SupportsIndex) -> Datum: ...
    @overload
    def __getitem__(self, index: slice) -> Self: ...
    def __getitem__(self, index: SupportsIndex | slice) -> Datum | Self:
        if not isinstance(index, slice):
            return super().__getitem__(index)
        part = type(self)(super().__getitem__(index))
        vars(part).update(vars(self))
        return part

    def place(self, words: Iterable[Any]) -> str | None:
        """Name the first line of each word, if all are here. A pair of words counts as one."""
        wanted, lines = set(map(_letters, words)), set[int]()
        for record, line in zip(self._as_read, self._lines, strict=True):
            cells = [record[:2], *record[:2]] if isinstance(record, tuple) else [record]
            if found := wanted.intersection(map(_letters, cells)):
                wanted -= found
                lines.add(line)
                if not wanted:
                    numbers = " and ".join(map(str, sorted(lines)))
                    return f"{self.path}, line{'s' * (len(lines) > 1)} {numbers}"
        return None


@contextmanager
def naming_lines(*data: object) -> Iterator[None]:
    """Begin an error about some words with their place, if they are in data that we have read."""
    try:
        yield
    except FstlearnError as error:
        name_line(error, data)
        raise


def name_line(error: FstlearnError, data: Iterable[object]) -> None:
    """Begin one error with the place of its words, in the first of the data that has them."""
    for records in data:
        if error.words and isinstance(records, Records) and (place := records.place(error.words)):
            error.args, error.words = (f"{place}: {error}", *error.args[1:]), ()


def _letters(word: object) -> str:
    text = "".join(map(_letters, word)) if isinstance(word, tuple | list) else str(word)
    return _NOT_SEGMENTS.sub("", unicodedata.normalize("NFC", text))
