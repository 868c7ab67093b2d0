"""Delimited text or a spreadsheet, as rows of cells."""

import csv
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from itertools import repeat
from pathlib import Path
from typing import NamedTuple

from fstlearn.base.collector import collector_paused
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, as_seen, read_text
from fstlearn.base.tables.spreadsheets import ERROR_CELL, SPREADSHEET_SUFFIXES, spreadsheet_lines

_MAX_LINES_IN_A_ROW = 50
_LINES_JUDGED = 1000
_QUOTED_OR_COMMENT = re.compile(r'"[^"\t]*"|^;;;( .*)?$| # [^\t]*$')
_WRAPPING = re.compile(r"^(sep=.|```\w*)\s*$")
# UniMorph joins tags with semicolons, and the first is a part of speech.
_TAGS_AFTER_COMMA = re.compile(r",\s*(N|V|ADJ|ADV|PRO|DET|NUM)(\.\w+)?;")


class Row(NamedTuple):
    """The cells of one line, in NFC and without outer spaces."""

    line: int
    cells: tuple[str, ...]

    def cell(self, column: int) -> str:
        """Return a cell; one past the end of the row is empty."""
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled(self) -> int:
        """The number of cells that hold something."""
        return len(self.cells) - self.cells.count("")


@dataclass(frozen=True)
class Table:
    """The rows of a file that hold anything, and whether a spreadsheet's error is among them."""

    path: str
    rows: Sequence[Row]
    has_errors: bool = False

    def place(self, row: Row, column: int | None = None) -> str:
        """Name a row, and a column counted from 0, for an error message."""
        return f"{self.path}, line {row.line}" + (
            "" if column is None else f", column {column + 1}"
        )


@collector_paused()
def read_table(path: PathLike) -> Table:
    """Read text delimited by tabs, semicolons or commas, or the one table of a spreadsheet."""
    if Path(path).suffix.lower() in SPREADSHEET_SUFFIXES:
        lines = spreadsheet_lines(path)
        text = "\t".join(map("\t".join, lines))
        numbered: Iterator[tuple[int, list[str]]] = enumerate(lines, 1)
    else:
        text = as_seen(read_text(path))
        numbered = _delimited_lines(text)
    make, strip = tuple.__new__, str.strip  # Calling Row would take a third of the time.
    rows = [
        make(Row, (number, cells))
        for number, line in numbered
        if any(cells := tuple(map(strip, line)))
    ]
    if not rows:
        raise FstlearnError(f"{path} is empty.")
    return Table(str(path), rows, ERROR_CELL.search(text) is not None)


def _delimited_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    lines = text.split("\n")
    # Excel's own first line, and the fences of a table pasted from Markdown, are not part of it.
    for index in {*range(min(2, len(lines))), *range(max(len(lines) - 3, 0), len(lines))}:
        lines[index] = _WRAPPING.sub("", lines[index])
    delimiter = _delimiter([line for line in lines[:_LINES_JUDGED] if line.strip()])
    if '"' in text:
        return _quoted_lines(lines, delimiter)
    return enumerate(map(str.split, lines, repeat(delimiter)), 1)


def _quoted_lines(lines: Sequence[str], delimiter: str) -> Iterator[tuple[int, list[str]]]:
    index = 0
    while index < len(lines):
        cells, length = lines[index].split(delimiter), 1
        if '"' in lines[index]:
            # A quote that does not close as CSV's do is text: X-SAMPA marks stress with one.
            following = (f"{line}\n" for line in lines[index : index + _MAX_LINES_IN_A_ROW])
            reader = csv.reader(following, delimiter=delimiter, strict=True)
            with suppress(csv.Error):
                cells, length = next(reader), reader.line_num
        yield index + 1, cells
        index += length


def _delimiter(lines: Sequence[str]) -> str:
    """Cells may hold commas and semicolons, so the first delimiter that most lines have wins."""
    lines = [_QUOTED_OR_COMMENT.sub("", line) for line in lines]
    having = {mark: [line for line in lines if mark in line] for mark in "\t;,"}
    most = max(map(len, having.values()))
    common = [mark for mark, found in having.items() if 3 * len(found) >= 2 * most]
    if 5 * most < len(lines):
        return "\t"  # There is one column, with a comma here and there.
    if common == [";", ","] and all("," in line for line in having[";"]):
        # Semicolons are in the cells if the lines agree only in their number of commas.
        commas, semicolons = ({line.count(mark) for line in having[","]} for mark in ",;")
        if len(commas) == 1 < len(semicolons) or all(map(_TAGS_AFTER_COMMA.search, having[";"])):
            return ","
    return common[0]
