"""Reading pairs of underlying and surface forms from a file."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import pairwise
from statistics import fmean

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import MAX_TITLE_LINES, Row, Table, collector_paused, read_table

_ENDING = r"([ _-]?(forms?|representations?|words?|strings?))?"
_INPUT_NAME = re.compile(
    rf"(ur|uf|underlying|input|lexical|source|phonemic|lemma|before){_ENDING}", re.I
)
_OUTPUT_NAME = re.compile(rf"(sr|sf|surface|output|target|phonetic|after){_ENDING}", re.I)
_FREQUENCY_NAME = re.compile(r"freq(uency)?|counts?|tokens", re.I)
_OTHER_NAME = re.compile(rf"{_FREQUENCY_NAME.pattern}|gloss|notes?|comments?|meaning|id", re.I)
_FORM_NAME = re.compile(
    r"words?|forms?|morphemes|spelling|orthography|pronunciation|transcription|ipa", re.I
)
_NUMBER = re.compile(r"[\d.,]*\d")
_EMPTY_WORD = "∅"


@collector_paused()
def read_pairs(path: PathLike) -> list[tuple[str, str]]:
    """Read the (underlying, surface) pairs of a table, in the file's order.

    They are in the columns that a header names, or else in the first two that are not numbers.
    Other columns, frequencies among them, are not read. ∅ is the empty word.
    """
    table = read_table(path).without_margins(_names_the_forms)
    return _pairs(table, *_locate(table))


@collector_paused()
def read_counted_pairs(path: PathLike) -> list[tuple[str, str, float]]:
    """Read pairs as `read_pairs` does, each with its frequency: 1 if the table gives none."""
    table = read_table(path).without_margins(_names_the_forms)
    rows, columns = _locate(table)
    pairs = _pairs(table, rows, columns)
    column = _frequency_column(table, rows, columns)
    counts = [1.0 if column is None else _frequency(table, row, column) for row in rows]
    return [(*pair, count) for pair, count in zip(pairs, counts, strict=True)]


def _frequency_column(table: Table, rows: Sequence[Row], forms: tuple[int, int]) -> int | None:
    """Return the column headed as frequencies, or else the one of numbers after the forms."""
    width = max(len(row.cells) for row in rows)
    for header in (row for row in table.rows[:MAX_TITLE_LINES] if row.line < rows[0].line):
        named = column_named(header, _FREQUENCY_NAME)
        if named is not None and any(row.cell(named) for row in rows):
            return named
    numeric = [
        column
        for column in range(max(forms) + 1, width)
        if 2 * sum(bool(_NUMBER.fullmatch(row.cell(column))) for row in rows) > len(rows)
    ]
    if len(numeric) > 1:
        raise FstlearnError(
            f"{table.path} has several columns of numbers. Head the one to use 'frequency'."
        )
    return numeric[0] if numeric else None


def _frequency(table: Table, row: Row, column: int) -> float:
    if not re.fullmatch(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,2})?", row.cell(column)):
        raise FstlearnError(
            f"{table.place(row, column)}: {row.cell(column)!r} is not a frequency. Write a number"
            " that is not negative, with no commas."
        )
    return float(row.cell(column))


def _pairs(table: Table, rows: Sequence[Row], columns: tuple[int, int]) -> list[tuple[str, str]]:
    if not rows:
        raise FstlearnError(f"{table.path} has a header and no pairs.")
    inputs, outputs = ([row.cell(column) for row in rows] for column in columns)
    if not any(outputs):
        raise FstlearnError(
            f"{table.place(rows[0])}: there is only one column of words. Give an underlying and a"
            " surface form on each line, with a tab or comma between them."
        )
    for column, forms in zip(columns, (inputs, outputs), strict=True):
        if not all(forms):
            row = rows[forms.index("")]
            raise FstlearnError(
                f"{table.place(row, column)}: a form is missing. Fill it in, write {_EMPTY_WORD}"
                " for the empty word, or remove the line."
            )
    return list(zip(bare_forms(inputs), bare_forms(outputs), strict=True))


def _names_the_forms(row: Row) -> bool:
    return all(column_named(row, name) is not None for name in (_INPUT_NAME, _OUTPUT_NAME))


def _locate(table: Table) -> tuple[Sequence[Row], tuple[int, int]]:
    """Return the rows that hold pairs, and the columns of the two forms."""
    rows = table.rows
    first, second = (column_named(rows[0], name) for name in (_INPUT_NAME, _OUTPUT_NAME))
    if first is not None and second is not None:
        # Files that were joined end to end repeat their header.
        header = rows[0].cells
        return [row for row in rows if row.cells != header], (first, second)

    sample = rows[1:200] or rows
    width = max(len(row.cells) for row in sample)
    numeric = [c for c in range(width) if all(_NUMBER.fullmatch(row.cell(c)) for row in sample)]
    has_header = len(rows) > 1 and (
        any(not _NUMBER.fullmatch(rows[0].cell(column)) for column in numeric)
        or _are_headings(rows[0].cells[:2])
        or _is_unlike_the_rest(rows)
    )
    labelled = [c for c in range(width) if has_header and _OTHER_NAME.fullmatch(rows[0].cell(c))]
    words = [c for c in range(width) if any(row.cell(c) for row in sample) and c not in labelled]
    if len(textual := [column for column in words if column not in numeric]) > 1 or has_header:
        words = textual
    _refuse_rival_columns(table, sample, words)
    first, second, *_ = [*words, width, width]
    # "surface, word" is in the other order, but "target, produced" is not.
    left, right = (rows[0].cell(column).lower() for column in (first, second))
    if has_header and len(words) == 2 and (left.startswith("surface") or "underlying" in right):
        first, second = second, first
    return rows[has_header:], (first, second)


def _refuse_rival_columns(table: Table, rows: Sequence[Row], columns: Sequence[int]) -> None:
    """If two later columns are much more alike than the first two, the first may be a gloss."""
    if len(columns) < 3:
        return
    alike = {
        (left, right): fmean(likeness(row.cell(left), row.cell(right)) for row in rows[:50])
        for left, right in pairwise(columns[:10])
    }
    left, right = max(alike, key=alike.__getitem__)
    if alike[left, right] > max(0.5, alike[columns[0], columns[1]] + 0.3):
        raise FstlearnError(
            f"{table.place(rows[0])}: the forms might be {rows[0].cell(columns[0])!r} and"
            f" {rows[0].cell(columns[1])!r}, or {rows[0].cell(left)!r} and {rows[0].cell(right)!r}."
            " Add a header that calls their columns 'underlying' and 'surface'."
        )


def likeness(first: str, second: str) -> float:
    """Return the share of two cells' letters that match, from 0 to 1. Empty cells have none."""
    first, second = (cell.replace(" ", "")[:200] for cell in (first, second))
    return SequenceMatcher(None, first, second).ratio() if first and second else 0.0


def column_named(row: Row, name: re.Pattern[str]) -> int | None:
    """Return the first column whose heading matches `name`."""
    return next((column for column, cell in enumerate(row.cells) if name.fullmatch(cell)), None)


def _are_headings(cells: Sequence[str]) -> bool:
    """Two different headings, as in word and surface. The same one twice is a faithful pair."""
    names = _INPUT_NAME, _OUTPUT_NAME, _FORM_NAME
    known = {cell.lower() for cell in cells if any(name.fullmatch(cell) for name in names)}
    return len(known) == 2 and likeness(*known) < 0.8


def _is_unlike_the_rest(rows: Sequence[Row]) -> bool:
    """A header of other words shows in its letters: each form has some that no other word has."""
    if not all(len(cell) > 2 and cell.isascii() for cell in rows[0].cells[:2]):
        return False
    letters = {letter for row in rows[1:5000] for cell in row.cells[:2] for letter in cell}
    first, second = (set(rows[0].cell(column)) for column in (0, 1))
    is_similar = 2 * len(first & second) > len(first | second)
    has_own_letters = len(rows) > 8 and not first <= letters and not second <= letters
    return not is_similar and (has_own_letters or any(map(_OTHER_NAME.fullmatch, rows[0].cells)))


def bare_forms(cells: list[str]) -> list[str]:
    """Take off the slashes or brackets of /kæt/ and [kæt], where every form has them."""
    if any(all(len(c) > 1 and c[0] + c[-1] == ends for c in cells) for ends in ("//", "[]")):
        unwrapped = [cell[1:-1].strip() for cell in cells]
        if not any(set(form) & set("[]/") for form in unwrapped):
            cells = unwrapped
    return ["" if cell == _EMPTY_WORD else cell for cell in cells]
