"""The header of a sheet of tableaux: which column holds what."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from fstlearn.base.errors import FstlearnError
from fstlearn.base.tables import Row, Table
from fstlearn.ot.formats.numbers import parse_number
from fstlearn.ot.tableaux.tableau import is_faithfulness_name

LAYOUT = "The columns are input, candidate, frequency, and then one for each constraint."

_FREQUENCY = r"freq(uency)?|prob(ability)?|counts?"
_LIKE_FREQUENCY = re.compile(r"freq|prob|count|token|obs|win|opt|^[n%#\d.]+$", re.IGNORECASE)
_NOTES = r"notes?|comments?|remarks?|gloss"


@dataclass(frozen=True)
class Header:
    """Column indices. `named` has all that are accounted for, notes included."""

    input: int
    candidate: int
    hidden: int | None
    frequency: int
    constraints: dict[int, str]
    named: frozenset[int]
    has_headings: bool


def split_header(table: Table) -> tuple[Header, Sequence[Row]]:
    """Return the header and the rows below it. Lines too short to name a constraint are titles."""
    start = next((index for index, row in enumerate(table.rows) if any(row.cells[3:])), None)
    if start is None:
        raise FstlearnError(f"{table.path} has no row of constraint names. {LAYOUT}")
    names, *rows = table.rows[start:]
    if not rows:
        raise FstlearnError(f"{table.path} has a header but no candidates. {LAYOUT}")
    margin = min(next(c for c, cell in enumerate(row.cells) if cell) for row in [names, *rows[:2]])
    first, candidate, hidden, frequency = _roles(names, margin)
    _check_frequency_heading(table, names, first, candidate, frequency)
    # A column just left of input, candidate, frequency holds row numbers, as R writes them.
    numbering = [0] if (first, candidate) == (1, 2) else []
    others = {*numbering, first, candidate, frequency, *_columns(names, _NOTES)}
    others |= set() if hidden is None else {hidden}
    forms = rows[0].cell(first), rows[0].cell(candidate)
    is_blank_or_repeated = forms in (("", ""), (names.cell(first), names.cell(candidate)))
    has_abbreviations = is_blank_or_repeated or _renames(rows[0], names, others, frequency)
    abbreviations = rows.pop(0) if has_abbreviations else names
    constraints = _constraint_names(names, abbreviations, others)
    has_headings = bool(names.cell(first))
    # With no header, the first candidate's violations would pass for names.
    cells = (names.cell(column) or abbreviations.cell(column) for column in constraints)
    if not constraints or (has_headings and not any(map(_is_word, cells))):
        raise FstlearnError(f"{table.place(names)}: expected the constraints' names. {LAYOUT}")
    named = frozenset({*others, *constraints})
    header = Header(first, candidate, hidden, frequency, constraints, named, has_headings)
    # People repeat the header above each tableau, and so does joining files.
    return header, [row for row in rows if row.cells not in (names.cells, abbreviations.cells)]


def _is_word(cell: str) -> bool:
    return math.isnan(parse_number(cell)) and bool(cell.strip("*!"))


def _renames(row: Row, names: Row, others: set[int], frequency: int) -> bool:
    """Tell abbreviations under headings of their own: each constraint has a word, not a number."""
    columns = [c for c, name in enumerate(names.cells) if name and c not in others]
    return all(_is_word(row.cell(column)) for column in (frequency, *columns))


def _columns(names: Row, pattern: str) -> list[int]:
    return [c for c, cell in enumerate(names.cells) if re.fullmatch(pattern, cell, re.IGNORECASE)]


def _roles(names: Row, margin: int) -> tuple[int, int, int | None, int]:
    """Find the input, candidate, hidden and frequency columns: by heading, or else by position."""
    if not any(names.cells[margin : margin + 3]):
        # OTSoft's headings are blank, and a constraint of its files may be called anything.
        return margin, margin + 1, None, margin + 2
    first = [*_columns(names, "inputs?"), margin][0]
    candidate = [*_columns(names, "outputs?|candidates?"), first + 1][0]
    hidden = next(iter(_columns(names, "hidden")), None)
    after = first + (2 if hidden != first + 2 else 3)
    return first, candidate, hidden, [*_columns(names, _FREQUENCY), after][0]


def _check_frequency_heading(
    table: Table, names: Row, first: int, candidate: int, frequency: int
) -> None:
    """Refuse a sheet that lacks a column, since a constraint would be read as the frequencies."""
    heading = names.cell(frequency)
    alone = heading and not names.cell(first) and not _LIKE_FREQUENCY.search(heading)
    if alone or heading.startswith("*") or is_faithfulness_name(heading) or candidate == frequency:
        raise FstlearnError(
            f"{table.place(names, frequency)}: a column seems to be missing before {heading!r}. "
            f"{LAYOUT}"
        )


def _constraint_names(names: Row, abbreviations: Row, others: set[int]) -> dict[int, str]:
    """Name each column. OTSoft lets names repeat: the second Max becomes Max (2)."""
    constraints: dict[int, str] = {}
    uses: Counter[str] = Counter()
    for column in range(max(len(names.cells), len(abbreviations.cells))):
        if column not in others and (name := names.cell(column) or abbreviations.cell(column)):
            uses[name] += 1
            constraints[column] = name if uses[name] == 1 else f"{name} ({uses[name]})"
    return constraints
