"""Tableaux with a row for each candidate: OTSoft, OT-Help, maxent.ot and hgR.

All have the columns input, candidate, frequency and then the constraints. OTSoft leaves the first
three headings blank and may add a row of abbreviations, OT-Help adds options after the tableaux,
and hgR may have a column "hidden" before the frequency.
"""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import Row, Table, collector_paused, read_table
from fstlearn.ot.formats.blocks import block_offsets, gather_scattered_rows, split_repeated_blocks
from fstlearn.ot.formats.header import LAYOUT, Header, split_header
from fstlearn.ot.formats.numbers import parse_number, why_not_a_number
from fstlearn.ot.tableaux.tableau import Floats, Indices, Tableaux

_OT_HELP_OPTIONS = ("[end of tableaux]", "[minimal weight]")
_OT_HELP_COMMENT = "/**"
_UNDIVIDED_ROW = re.compile(r"\S[\s,;]+\S+[\s,;]+-?[\d.]+[,;]*$")


@dataclass(frozen=True)
class _Body:
    """The candidates' rows, read by column."""

    table: Table
    rows: Sequence[Row]

    @cached_property
    def width(self) -> int:
        return max(len(row.cells) for row in self.rows)

    @cached_property
    def _cells(self) -> list[str]:
        width = self.width
        padded = (cells + ("",) * (width - len(cells)) for _, cells in self.rows)
        return list(chain.from_iterable(padded))

    def texts(self, column: int) -> list[str]:
        return self._cells[column :: self.width] if column < self.width else [""] * len(self.rows)

    def values(self, column: int) -> Floats:
        """Return a column with NaN for text, parsing each distinct cell only once."""
        texts = self.texts(column)
        parsed = {text: parse_number(text) for text in set(texts)}
        return np.fromiter(map(parsed.__getitem__, texts), np.float64, len(texts))

    def numbers(self, column: int, name: str) -> Floats:
        values = self.values(column)
        if len(bad := np.flatnonzero(np.isnan(values))):
            problem = why_not_a_number(self.rows[bad[0]].cell(column))
            raise self.error(bad[0], column, f"under {name}, {problem}")
        return values

    def error(self, index: int, column: int, problem: str) -> FstlearnError:
        return FstlearnError(f"{self.table.place(self.rows[index], column)}: {problem}")


@collector_paused()
def read_sheet(path: PathLike) -> Tableaux:
    """Read tableaux from delimited text or a spreadsheet."""
    table = _without_comments(read_table(path))
    header, rows = split_header(table)
    body = _Body(table, _candidate_rows(table, rows, header))
    _refuse_unnamed_columns(body, header)
    names = body.texts(header.input)
    if not names[0]:
        raise body.error(0, header.input, "the first candidate has no input. Write it here.")
    offsets = block_offsets(names)
    _refuse_totals(body, header, names, offsets)
    tableaux = Tableaux(
        header.constraints.values(),
        [names[start] for start in offsets[:-1].tolist()],
        offsets,
        body.texts(header.candidate),
        _violations(body, header),
        _frequencies(body, header),
        hidden=None if header.hidden is None else body.texts(header.hidden),
        source=table.path,
    )
    if all(names):
        tableaux = split_repeated_blocks(tableaux)
        if header.has_headings and len(set(tableaux.inputs)) < len(tableaux):
            tableaux, order = gather_scattered_rows(tableaux)
            body = _Body(table, [body.rows[index] for index in order])
    return _share_frequencies(tableaux, body, header) if tableaux.hidden else tableaux


def _without_comments(table: Table) -> Table:
    rows = (row for row in table.rows if not "".join(row.cells).startswith(_OT_HELP_COMMENT))
    return Table(table.path, tuple(rows))


def _candidate_rows(table: Table, rows: Sequence[Row], header: Header) -> list[Row]:
    """Drop notes and OT-Help's options. Text alone in the input column is a note or an input."""
    kept: list[Row] = []
    column, above = header.input, ""
    for row in rows:
        name = row.cell(column)
        if name.lower() in _OT_HELP_OPTIONS:
            break
        if row.cell(header.candidate) or _is_empty_word(row, header):
            if above and not name:
                row = Row(row.line, (*row.cells[:column], above, *row.cells[column + 1 :]))
            kept.append(row)
            above = ""
        elif _UNDIVIDED_ROW.search(name):
            raise FstlearnError(
                f"{table.place(row, column)}: {name!r} is all in one cell. Separate its cells as "
                "in the other rows, or delete it if it is a note."
            )
        else:
            above = name or above
    if not kept:
        raise FstlearnError(f"{table.path} has a header but no candidates. {LAYOUT}")
    return kept


def _is_empty_word(row: Row, header: Header) -> bool:
    """Tell whether a row with a blank candidate has data, and is not just notes or spare zeros."""
    cells = [row.cell(column) for column in (header.frequency, *header.constraints)]
    return any(cells) if row.cell(header.input) else any(map(parse_number, cells))


def _refuse_unnamed_columns(body: _Body, header: Header) -> None:
    """Text in a column with no heading is a note; a number there would be lost."""
    for column in range(header.input, body.width):
        if column not in header.named:
            stray = np.flatnonzero(np.nan_to_num(body.values(column)))
            if len(stray):
                problem = "this number is under no constraint. Name its column, or move it."
                raise body.error(stray[0], column, problem)


def _refuse_totals(body: _Body, header: Header, names: list[str], offsets: Indices) -> None:
    """A blank candidate among others is the empty word, but alone it is no tableau."""
    single_rows = offsets[:-1][np.diff(offsets) == 1].tolist()
    uses = Counter(names if single_rows else ())
    for index in single_rows:
        if uses[names[index]] == 1 and not body.rows[index].cell(header.candidate):
            problem = "this row has no candidate. Delete it if it is a total, or write ∅."
            raise body.error(index, header.candidate, problem)


def _violations(body: _Body, header: Header) -> Floats:
    columns = np.array([body.numbers(column, name) for column, name in header.constraints.items()])
    # Harmonic Grammar often writes violations as negative scores.
    return np.abs(columns).T if columns.max() <= 0 else columns.T


def _frequencies(body: _Body, header: Header) -> Floats:
    frequencies = body.numbers(header.frequency, "the frequencies")
    if len(negative := np.flatnonzero(frequencies < 0)):
        problem = f"the frequency {frequencies[negative[0]]:g} is negative. Write 0 or more."
        raise body.error(negative[0], header.frequency, problem)
    return frequencies


def _share_frequencies(tableaux: Tableaux, body: _Body, header: Header) -> Tableaux:
    """Give every parse its overt form's frequency, which a file may state on only one of them."""
    stated = tableaux.frequencies
    highest = np.zeros(len(stated))
    np.maximum.at(highest, tableaux.row_overt, stated)
    shared = highest[tableaux.row_overt]
    if len(odd := np.flatnonzero((stated > 0) & (stated != shared))):
        raise body.error(
            odd[0],
            header.frequency,
            f"the parses of {tableaux.candidates[odd[0]]!r} have different frequencies. "
            "Give each parse the frequency of the overt form.",
        )
    return replace(tableaux, frequencies=shared)
