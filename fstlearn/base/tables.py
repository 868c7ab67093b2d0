"""The one reader of delimited text and spreadsheets.

Every cell is text: a segment spelt NA, 0 or N stays what it is.
"""

import csv
import gc
import io
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike, as_seen, read_bytes, read_text

SPREADSHEET_SUFFIXES = (".xlsx", ".xlsm", ".xls", ".ods")

MAX_TITLE_LINES = 10

_MAX_LINES_IN_A_ROW = 50
_CAPITALIZED = re.compile(r"[#%]* *[A-Z][a-z]{2}")
_PHRASE = re.compile(r"\d{4}-|[a-z]{3}:$|[a-z]{3}.* | .*[a-z]{3}")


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
    """The rows of a file that hold anything."""

    path: str
    rows: tuple[Row, ...]

    def place(self, row: Row, column: int | None = None) -> str:
        """Name a row, and a column counted from 0, for an error message."""
        return f"{self.path}, line {row.line}" + (
            "" if column is None else f", column {column + 1}"
        )

    def without_margins(self, is_header: Callable[[Row], bool] | None = None) -> "Table":
        """Drop the title lines above the table, and the empty columns to its left.

        A title fills one cell, unless a comma has split it. So, given `is_header`, all that is
        above the header goes or, if there is no header, the lines that read as a phrase.
        """
        starts: Iterator[int] = (index for index, row in enumerate(self.rows) if row.filled > 1)
        if is_header is not None:
            top = enumerate(self.rows[:MAX_TITLE_LINES])
            headers = (index for index, row in top if row.filled > 1 and is_header(row))
            starts = chain(headers, (index for index in starts if not self._is_title(index)))
        rows = self.rows[next(starts, 0) :]
        margin = 0
        while not any(row.cell(margin) for row in rows):
            margin += 1
        if margin:
            rows = tuple(Row(row.line, row.cells[margin:]) for row in rows)
        return Table(self.path, rows)

    def _is_title(self, index: int) -> bool:
        """A title is a phrase with a capital, unlike the last rows, and spans no wide table."""
        cells, last = self.rows[index].cells, self.rows[max(index + 1, len(self.rows) - 3) :]
        lead = next(column for column, cell in enumerate(cells) if cell)
        return (
            index < MAX_TITLE_LINES
            and _CAPITALIZED.match(cells[lead]) is not None
            and any(_PHRASE.search(cell) for cell in cells[lead : lead + 2])
            and any(row.filled == 2 or row.filled > self.rows[index].filled for row in last)
            and not any(_CAPITALIZED.match(row.cell(lead)) for row in last)
        )


@contextmanager
def collector_paused() -> Iterator[None]:
    """Rows hold no cycles, and searching a million of them for one doubles the time to read."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@collector_paused()
def read_table(path: PathLike) -> Table:
    """Read text delimited by tabs, semicolons or commas, or the one table of a spreadsheet."""
    if Path(path).suffix.lower() in SPREADSHEET_SUFFIXES:
        lines = _spreadsheet_lines(path)
    else:
        lines = _delimited_lines(path)
    stripped = (Row(number, tuple(map(str.strip, cells))) for number, cells in lines)
    rows = tuple(row for row in stripped if any(row.cells))
    if not rows:
        raise FstlearnError(f"{path} is empty.")
    return Table(str(path), rows)


def _delimited_lines(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    lines = as_seen(read_text(path)).split("\n")
    delimiter = _delimiter([line for line in lines[:1000] if line.strip()])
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
    counts = {mark: sum(mark in line for line in lines) for mark in "\t;,"}
    return next(mark for mark, count in counts.items() if 3 * count >= 2 * max(counts.values()))


def _spreadsheet_lines(path: PathLike) -> Iterator[tuple[int, list[str]]]:
    from python_calamine import CalamineError, CalamineWorkbook

    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(read_bytes(path)))
        sheets = [
            workbook.get_sheet_by_name(name, load_merged_cells=False)
            for name in workbook.sheet_names
        ]
    except CalamineError as error:
        raise FstlearnError(f"{path} cannot be read as a spreadsheet: {error}.") from error
    tables = [sheet for sheet in sheets if sheet.width > 1] or [s for s in sheets if s.width]
    if len(tables) > 1:
        raise FstlearnError(
            f"{path} has tables on several sheets ({', '.join(sheet.name for sheet in tables)})."
            " Save the one to read as a file of its own."
        )
    for sheet in tables:
        for number, cells in enumerate(sheet.to_python(skip_empty_area=False), 1):
            yield number, [_cell_text(cell) for cell in cells]


def _cell_text(cell: object) -> str:
    if isinstance(cell, float) and cell.is_integer():
        return str(int(cell))
    return as_seen(unicodedata.normalize("NFC", str(cell)))
