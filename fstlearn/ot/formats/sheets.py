"""Tableaux with a row for each candidate: OTSoft, OT-Help, maxent.ot and hgR.

All have the columns input, candidate, frequency and then the constraints. OTSoft leaves the first
three headings blank and may add a row of abbreviations, OT-Help adds options after the tableaux,
and hgR may have a column "hidden" before the frequency.
"""

import re
from collections import Counter
from dataclasses import replace

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.base.collector import collector_paused
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import (
    Columns,
    ColumnsLike,
    Remedy,
    Row,
    Table,
    find_columns,
    read_table,
)
from fstlearn.base.tables.columns import count_of
from fstlearn.base.tables.finding import is_headed
from fstlearn.base.tables.numbers import parse_number, why_not_a_number
from fstlearn.ot.formats.blocks import block_offsets, gather_scattered_rows, split_repeated_blocks
from fstlearn.ot.formats.header import TableauLayout, constraint_names
from fstlearn.ot.tableaux.tableau import Tableaux

_OT_HELP_OPTIONS = ("[end of tableaux]", "[minimal weight]")
_OT_HELP_COMMENT = "/**"
_HARMONY = "h|harmony|totals?|sum|score|penalty"
_ROUNDING = 0.05
_MARKS = re.compile(r"\*[* ]*!?[* ]*")
_UNDIVIDED_ROW = re.compile(r"\S[\s,;]+\S+[\s,;]+-?[\d.]+[,;]*$")


@collector_paused()
def read_sheet(path: PathLike, columns: ColumnsLike | None, header: bool | None) -> Tableaux:
    """Read tableaux from delimited text or a spreadsheet."""
    found = find_columns(_without_comments(read_table(path)), TableauLayout(), columns, header)
    found.keep(_candidate_rows(found))
    _refuse_unnamed_columns(found)
    names, constraints = found.cells(found["input"]), constraint_names(found)
    if not names[0]:
        raise _error(found, 0, found["input"], "the first candidate has no input. Write it here.")
    offsets = block_offsets(names)
    _refuse_totals(found, names, offsets)
    tableaux = Tableaux(
        constraints,
        [names[start] for start in offsets[:-1].tolist()],
        offsets,
        found.cells(found["candidate"]),
        _violations(found, constraints),
        found.frequencies(found["frequency"], blank_is_zero=True) if "frequency" in found else None,
        hidden=found.cells(found["hidden"]) if "hidden" in found else None,
        source=found.table.path,
    )
    if all(names):
        tableaux = split_repeated_blocks(tableaux)
        if found.heading(found["input"]) and len(set(tableaux.inputs)) < len(tableaux):
            tableaux, order = gather_scattered_rows(tableaux)
            found.keep([found.rows[index] for index in order])
    if tableaux.hidden:
        tableaux = _share_frequencies(tableaux, found)
    found.report(describe(tableaux), "no frequencies" * ("frequency" not in found))
    return tableaux


def describe(tableaux: Tableaux) -> str:
    """Say how many tableaux, candidates and constraints there are."""
    return (
        f"{count_of(len(tableaux), 'tableau', 'tableaux')} with"
        f" {count_of(len(tableaux.candidates), 'candidate')} and"
        f" {count_of(len(tableaux.constraints), 'constraint')}"
    )


def _error(found: Columns, index: int, column: int, problem: str) -> FstlearnError:
    return FstlearnError(f"{found.table.place(found.rows[index], column)}: {problem}")


def _without_comments(table: Table) -> Table:
    rows = [
        row for row in table.rows if not next(filter(None, row.cells)).startswith(_OT_HELP_COMMENT)
    ]
    if not rows:
        raise FstlearnError(f"{table.path} has comments and no tableaux.")
    return replace(table, rows=rows)


def _candidate_rows(found: Columns) -> list[Row]:
    """Drop notes and OT-Help's options. Text alone in the input column is a note or an input."""
    kept: list[Row] = []
    column, candidate, above = found["input"], found["candidate"], ""
    for row in found.rows:
        name = row.cell(column)
        if name.lower() in _OT_HELP_OPTIONS:
            break
        if row.cell(candidate) or _is_empty_word(row, found):
            if above and not name:
                row = Row(row.line, (*row.cells[:column], above, *row.cells[column + 1 :]))
            kept.append(row)
            above = ""
        elif _UNDIVIDED_ROW.search(name):
            raise FstlearnError(
                f"{found.table.place(row, column)}: {name!r} is all in one cell. Separate its "
                "cells as in the other rows, or delete it if it is a note."
            )
        else:
            above = name or above
    return kept


def _is_empty_word(row: Row, found: Columns) -> bool:
    """Tell whether a row with a blank candidate has data, and is not just notes or spare zeros."""
    cells = list(map(row.cell, [*found.roles.get("frequency", ()), *found.roles["constraints"]]))
    return any(cells) if row.cell(found["input"]) else any(map(parse_number, cells))


def _values(found: Columns, column: int) -> Floats:
    """Return a column with NaN for text, parsing each distinct cell only once."""
    texts, has_marks = found.cells(column), column in found.roles["constraints"]
    parsed = {
        text: text.count("*") if has_marks and _MARKS.fullmatch(text) else parse_number(text)
        for text in set(texts)
    }
    return np.fromiter(map(parsed.__getitem__, texts), np.float64, len(texts))


def _refuse_unnamed_columns(found: Columns) -> None:
    """Text in a column with no heading is a note; a number there would be lost."""
    for column in () if "constraints" in found.given.roles else found.free:
        if column > found["input"] and len(
            stray := np.flatnonzero(np.nan_to_num(_values(found, column)))
        ):
            problem = "this number is under no constraint. Name its column, or move it."
            raise _error(found, stray[0], column, problem)


def _refuse_totals(found: Columns, names: list[str], offsets: Indices) -> None:
    """A blank candidate among others is the empty word, unless it is alone or sums the rest."""
    single_rows = offsets[:-1][np.diff(offsets) == 1].tolist()
    uses = Counter(names if single_rows else ())
    for index in single_rows:
        if uses[names[index]] == 1 and not found.rows[index].cell(found["candidate"]):
            problem = "this row has no candidate. Delete it if it is a total, or write ∅."
            raise _error(found, index, found["candidate"], problem)
    if len(names) > 2 and is_headed(found.rows[-1].cell(found["candidate"]), "|totals?|sum"):
        numeric = [*found.roles.get("frequency", ()), *found.roles["constraints"]]
        values = np.array([_values(found, column) for column in numeric])
        if values[0, -1] and np.allclose(values[:, :-1].sum(axis=1), values[:, -1]):
            problem = "this row sums the others. Delete it if it is a total, or write ∅."
            raise _error(found, -1, found["candidate"], problem)


def _violations(found: Columns, names: list[str]) -> Floats:
    columns = found.roles["constraints"]
    values = np.array([_values(found, column) for column in columns])
    wrong = np.isnan(values)
    # A column with words and no number but 0 may be one of remarks.
    wordy = [
        column
        for column, own in zip(columns, values, strict=True)
        if np.isnan(own).sum() > 1 and not np.nan_to_num(own).any()
        if all(cell.isalpha() or " " in cell for cell in found.sample(column))
    ]
    if wordy and len(wordy) < len(columns):
        raise found.error(
            f"column {found.shown(wordy)} holds words, not numbers of violations.",
            Remedy("to leave that out", {"constraints": [c for c in columns if c not in wordy]}),
            edit="write numbers there, or head it 'notes'",
        )
    if "constraints" not in found.given.roles:
        _refuse_harmonies(found, np.nan_to_num(values))
    for at, index in np.argwhere(wrong)[:1].tolist():
        problem = why_not_a_number(found.rows[index].cell(columns[at]))
        raise _error(found, index, columns[at], f"under {names[at]}, {problem}")
    # Harmonic Grammar often writes violations as negative scores.
    return np.abs(values).T if values.max() <= 0 else values.T


def _refuse_harmonies(found: Columns, values: Floats) -> None:
    """H and Harmony also name constraints, but those are no weighted sum of the ones before."""
    columns = found.roles["constraints"]
    for at, column in enumerate(columns):
        if at > 1 and is_headed(found.heading(column), _HARMONY) and values[at].any():
            weights, _, rank, _ = np.linalg.lstsq(values[:at].T, values[at], rcond=None)
            is_sum = np.allclose(weights @ values[:at], values[at], atol=_ROUNDING)
            if is_sum and rank < np.count_nonzero(values[: at + 1].any(axis=0)):
                raise found.error(
                    f"column {found.shown([column])} is a weighted sum of those before it.",
                    Remedy("if it is worked out from them", {"constraints": columns[:at]}),
                    Remedy("if it is a constraint", {"constraints": columns}),
                    edit="delete or rename it",
                )


def _share_frequencies(tableaux: Tableaux, found: Columns) -> Tableaux:
    """Give every parse its overt form's frequency, which a file may state on only one of them."""
    stated = tableaux.frequencies
    highest = np.zeros(len(stated))
    np.maximum.at(highest, tableaux.row_overt, stated)
    shared = highest[tableaux.row_overt]
    if len(odd := np.flatnonzero((stated > 0) & (stated != shared))):
        raise _error(
            found,
            odd[0],
            found["frequency"],
            f"the parses of {tableaux.candidates[odd[0]]!r} have different frequencies. "
            "Give each parse the frequency of the overt form.",
        )
    return replace(tableaux, frequencies=shared)
