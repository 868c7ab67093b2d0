"""Reading a feature table from a file."""

import re
from itertools import chain, takewhile

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import Row, Table, read_table
from fstlearn.segments.features import FeatureTable, parse_value
from fstlearn.segments.words import split_letters

_NUMERIC_VALUES = {"1": "+", "+1": "+", "-1": "-"}
_SEGMENT_HEADING = re.compile(r"(segment|symbol|phoneme|phone|sound)s?", re.IGNORECASE)


def read_features(path: PathLike) -> FeatureTable:
    """Read a table with a header of feature names and a row for each segment, or its transpose.

    Values are +, - and 0 (also ? or an empty cell), or 1 and -1. In a table of only 1 and 0, 0
    means -. A column with no values in it, such as one of notes, is not a feature.
    """
    table = read_table(path).without_margins()
    header, *rows = _from_header(table)
    if not rows or header.filled == len(header.cells) == 1:
        raise FstlearnError(
            f"{path} is not a feature table. It needs a header of feature names, and a row for"
            " each segment, with tabs or commas between the cells."
        )
    if max(row.filled for row in rows) > header.filled and header.cell(0):
        header = _with_corner(header, rows)
    width = max(len(row.cells) for row in (header, *rows))
    key = _segment_column(header, rows, width)
    columns = [c for c in range(width) if c != key and _holds_values(header, rows, c)]
    spellings = _numeric_spellings({row.cell(column) for row in rows for column in columns})

    for column in columns:
        if not header.cell(column):
            raise FstlearnError(f"{table.place(header, column)}: this column needs a name.")
        if any(header.cell(c) == header.cell(column) for c in columns if c < column):
            raise FstlearnError(
                f"{table.place(header, column)}: {header.cell(column)!r} is in the header twice."
            )
    values: dict[str, list[str]] = {}
    for row in rows:
        if not row.cell(key):
            raise FstlearnError(f"{table.place(row, key)}: the segment has no name.")
        if row.cell(key) in values:
            raise FstlearnError(
                f"{table.place(row)}: {row.cell(key)!r} is in the table twice. Keep one row."
            )
        values[row.cell(key)] = [_value(table, row, column, spellings) for column in columns]
    names = [header.cell(column) for column in columns]
    if not names:
        raise FstlearnError(f"{path} is not a feature table: no column holds +, - or 0.")
    if _are_segments(names) and not _are_segments(list(values)):
        by_segment = zip(*values.values(), strict=True)
        return FeatureTable(values, dict(zip(names, by_segment, strict=True)))
    return FeatureTable(names, values)


def _segment_column(header: Row, rows: list[Row], width: int) -> int:
    """Return the column so headed, or else the first of text. Row numbers may come before it."""
    leading = list(takewhile(lambda c: not _holds_values(header, rows, c), range(width)))
    others = (c for c in range(width) if not _holds_values(header, rows, c))
    headed = (c for c in range(width) if _SEGMENT_HEADING.fullmatch(header.cell(c)))
    textual = (c for c in leading if not all(row.cell(c).isdecimal() for row in rows))
    return next(chain(headed, textual, others), 0)


def _is_value(cell: str) -> bool:
    return bool(cell) and (cell in _NUMERIC_VALUES or parse_value(cell) is not None)


def _has_values(row: Row) -> bool:
    return 2 * sum(map(_is_value, row.cells[1:])) >= max(row.filled - 1, 1)


def _from_header(table: Table) -> tuple[Row, ...]:
    """Return the rows from the header on: the widest line above the first row of values."""
    first = next((index for index, row in enumerate(table.rows) if _has_values(row)), None)
    if first == 0:
        raise FstlearnError(
            f"{table.place(table.rows[0])}: the table has no header. Add a line of feature names."
        )
    start = max(range(first or 1), key=lambda index: (table.rows[index].filled, index))
    header, *rows = table.rows[start:]
    return (header, *(row for row in rows if not _is_note(row)))


def _is_note(row: Row) -> bool:
    """A line with no values is a segment with no features, unless no segment could be so spelt."""
    return row.filled == 1 and bool(re.search(r"\s|^```", "".join(row.cells)))


def _with_corner(header: Row, rows: list[Row]) -> Row:
    """R and hand-typed tables leave out the header's first cell."""
    if all(len(row.cells) == len(header.cells) + 1 and _is_value(row.cells[-1]) for row in rows):
        return Row(header.line, ("", *header.cells))
    return header


def _holds_values(header: Row, rows: list[Row], column: int) -> bool:
    filled = [row.cell(column) for row in rows if row.cell(column)]
    if not filled:
        return bool(header.cell(column))
    return 2 * sum(map(_is_value, filled)) >= len(filled)


def _numeric_spellings(cells: set[str]) -> dict[str, str]:
    is_binary = "1" in cells and cells <= {"1", "0", "?", ""}
    return _NUMERIC_VALUES | ({"0": "-"} if is_binary else {})


def _value(table: Table, row: Row, column: int, spellings: dict[str, str]) -> str:
    value = spellings.get(row.cell(column)) or parse_value(row.cell(column))
    if value is None:
        raise FstlearnError(
            f"{table.place(row, column)}: {row.cell(column)!r} is not a feature value."
            " Use +, - or 0."
        )
    return value


def _are_segments(names: list[str]) -> bool:
    """Feature names are words, and most segments are one letter."""
    return 2 * sum(len(split_letters(name)) == 1 for name in names) > len(names) and not all(
        name.isascii() and name.isupper() for name in names
    )
