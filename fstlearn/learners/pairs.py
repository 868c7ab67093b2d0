"""Reading pairs of underlying and surface forms from a file."""

import re
from collections.abc import Sequence
from itertools import combinations, compress
from operator import itemgetter
from typing import Any, ClassVar

from fstlearn.base.collector import collector_paused
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import (
    Columns,
    ColumnsLike,
    Layout,
    Records,
    Remedy,
    find_columns,
    likeness,
    read_table,
)
from fstlearn.base.tables.columns import count_of
from fstlearn.base.tables.finding import (
    BOOKKEEPING,
    FREQUENCY,
    GLOSS,
    LIKE_FREQUENCY,
    NOTES,
    is_headed,
)
from fstlearn.base.tables.numbers import is_numeral
from fstlearn.base.tables.spreadsheets import ERROR_CELL
from fstlearn.learners import dictionaries
from fstlearn.segments.word_files import EMPTY_WORD, GAP_MARKS, bare_forms

_FORM = r"(forms?|representations?|words?|strings?)?"
# These say which side a column is on only if the other side is named too.
_PAIRED = {
    "input": rf"(lexical|source|phonemic|lemma|before){_FORM}",
    "output": rf"(target|phonetic|after){_FORM}",
}
_WORDS = (
    r"words?|forms?|morphemes|spelling|orth(ography|form)?|graphemes|pron(unciation)?|transcription"
    rf"|ipa|phon(form|emes|es)?|segments|value|{_PAIRED['input']}|{_PAIRED['output']}"
)
_PLAIN_WORDS = re.compile(r"(?=.*[A-Za-z]{3})[ -~]+")
_ROWS_COMPARED = 5000


class _PairLayout(Layout):
    roles: ClassVar = {
        "input": (rf"(ur|uf|underlying|input)s?{_FORM}",),
        "output": (rf"(sr|sf|surface|output)s?{_FORM}",),
        "frequency": (FREQUENCY, f"{LIKE_FREQUENCY}|p|rate|weight"),
    }
    order = ("input", "output", "frequency")
    remarks = f"{NOTES}|{GLOSS}|(?!source$)(?:{BOOKKEEPING})"
    other_headings = f"{_WORDS}|singular|plural|past|present|in|out|src|tgt|col(umn)?\\d"
    example = "input, output"

    def is_header(self, found: Columns) -> bool | None:
        """Words above a column of numbers are a header. A line unlike the others may be one."""
        if (above_numbers := super().is_header(found)) is not False:
            return above_numbers
        columns = [c for c in range(found.width) if found.heading(c) and not found.is_numeric(c)][
            :2
        ]
        cells = list(map(found.heading, columns))
        if len(cells) < 2:
            return False
        rest = [[row.cell(c) for row in found.rows[:_ROWS_COMPARED]] for c in columns]
        is_phrase = cells[0][0].isupper() and " " in "".join(cells) and _is_plain(cells[1])
        if is_phrase and not any(" " in cell for column in rest for cell in column):
            return None
        if cells[1][0].isupper() and _is_plain(cells[1]) and all(map(str.islower, rest[1])):
            return None
        if len(cells[1]) > 4 and cells[1].isalpha() and not set(cells[1]) & set("".join(rest[1])):
            return None
        if likeness(*cells) > 0.6:
            return False
        if 5 * sum(" " in cell for cell in rest[1]) > 4 * len(rest[1]):
            is_segment = cells[1] in " ".join(rest[1]).split()
            return None if _is_plain(cells[1]) and not is_segment else False
        if not all(map(_is_plain, cells)) and not all(map(str.isupper, cells)):
            return False
        are_alike = sum(map(likeness, rest[0][:20], rest[1])) > len(rest[0][:20]) / 2
        own_letters = [
            set(cell) - set("".join(others)) for cell, others in zip(cells, rest, strict=True)
        ]
        is_unlike = all(own_letters) and (are_alike or len(found.rows) > 8)
        return None if is_unlike or any(map(self.knows, cells)) else False

    def complete(self, found: Columns) -> None:
        self.use_headings(found, "input", "output")
        missing = [role for role in _PAIRED if role not in found]
        paired = [
            [c for c in found.free if is_headed(found.heading(c), _PAIRED[r])] for r in missing
        ]
        if all(len(columns) == 1 for columns in paired):
            forms = [columns[0] for columns in paired]
        else:
            forms = self._by_position(found, missing)
        for role, column in zip(missing, forms, strict=True):
            found.assign(role, column)
        found.free = [column for column in found.free if _may_hold_frequencies(found, column)]
        self.use_headings(found, "frequency")

    def _by_position(self, found: Columns, roles: Sequence[str]) -> list[int]:
        """Return the only columns that can hold the forms."""
        columns = [c for c in found.free if not is_headed(found.heading(c), FREQUENCY)]
        for can_hold_forms in (
            lambda c: not found.is_empty(c),
            lambda c: not found.is_numeric(c),
            lambda c: not _holds_notes(found, c),
            lambda c: not found.is_constant(c),
            lambda c: is_headed(found.heading(c), _WORDS),
        ):
            if len(columns) > len(roles) <= len(kept := list(filter(can_hold_forms, columns))):
                columns = kept
        if len(columns) < len(roles):
            raise FstlearnError(
                f"{found.table.place(found.rows[0])}: there is only one column of words. Give an"
                " underlying and a surface form on each line, with a tab or comma between them."
            )
        is_a_word_list = (
            len(columns) == len(roles) == 2 and sum(map(found.is_numeric, columns)) == 1
        )
        if len(columns) > len(roles) or is_a_word_list:
            full = [column for column in columns if all(found.cells(column))]
            listed = full if len(full) >= len(roles) else columns
            ways = list(combinations(listed[:6], len(roles)))[:3]
            raise found.error(
                f"one of columns {found.shown(columns)} holds numbers, which are seldom forms."
                if is_a_word_list
                else f"the {' and '.join(roles)} could be any of columns {found.shown(columns)}.",
                *(
                    Remedy(
                        f"for {' -> '.join(map(found.rows[0].cell, way)):.40}",
                        {role: [c] for role, c in zip(roles, way, strict=True)},
                    )
                    for way in ways
                ),
                edit="head their columns 'input' and 'output'",
            )
        return columns


@collector_paused()
def read_pairs(
    path: PathLike, *, columns: ColumnsLike | None = None, header: bool | None = None
) -> Records[tuple[str, str]]:
    """Read the (underlying, surface) pairs of a table or a pronouncing dictionary.

    Args:
        path: the file. ∅ is the empty word.
        columns: which are the `input`, `output` and `frequency`, by heading or by number from 1,
            as in "input=Form,output=Segments" or (2, 3). By default a header of known names
            decides, or else the position of the only two columns of words.
        header: whether the file has a header, if its names do not tell.

    Returns:
        A list in the file's order, without the rows that have 0 in a column named as frequencies.
        It remembers its lines, so that a later error about a word can name one.

    Raises:
        FstlearnError: the file cannot be read, a form is missing, or the file could be read in
            several ways. The message then says what to give.
    """
    found = _find(path, columns, header)
    counts = None
    if "frequency" in found:
        cells = found.cells(found["frequency"])
        zeros = set(filter(re.compile(r"0+([.,]0*)? ?%?").fullmatch, set(cells)))
        counts = [cell not in zeros for cell in cells] if zeros else None
    return _records(found, _forms(found), counts)


@collector_paused()
def read_counted_pairs(
    path: PathLike, *, columns: ColumnsLike | None = None, header: bool | None = None
) -> Records[tuple[str, str, float]]:
    """Read (underlying, surface, frequency) triples, with the arguments of `read_pairs`.

    Returns:
        A list in the file's order. The frequencies are in the column so headed, or else in the one
        column of numbers that follows the forms and has no heading. Otherwise they are 1.

    Raises:
        FstlearnError: as `read_pairs` does, or a frequency is missing or is not a number.
    """
    found = _find(path, columns, header)
    return _records(found, [*_forms(found), _frequencies(found)], None)


@collector_paused()
def read_observed_pairs(
    path: PathLike, *, columns: ColumnsLike | None = None, header: bool | None = None
) -> Records[tuple[str, str, float]]:
    """Read the triples whose frequency is above 0, for a job that weighs only rival outputs.

    So if no input has two outputs, frequencies that cannot be read are not needed, and are 1.
    """
    found = _find(path, columns, header)
    inputs, outputs = _forms(found)
    try:
        counts = _frequencies(found)
    except FstlearnError:
        if len(set(zip(inputs, outputs, strict=True))) > len(set(inputs)):
            raise
        found.assign("frequency")
        counts = [1.0] * len(inputs)
    return _records(found, [inputs, outputs, counts], None if all(counts) else counts)


def _may_hold_frequencies(found: Columns, column: int) -> bool:
    """Words are none if they are headed "token" or "N", say. A faulty cell must be refused."""
    heading = found.heading(column)
    if is_headed(heading, "freq.*|counts?|prob.*"):
        return not found.is_empty(column)
    numbers = (is_numeral(cell) or ERROR_CELL.match(cell) for cell in found.sample(column))
    return any(numbers) if heading else found.is_numeric(column)


def _holds_notes(found: Columns, column: int) -> bool:
    """A mostly empty column does, unless it has no heading and has variants of the forms."""
    rows = list(compress(found.rows, found.cells(column)))
    return 2 * len(rows) <= len(found.rows) and (
        bool(found.heading(column))
        or all(likeness(row.cell(column), row.cell(column - 1)) <= 0.6 for row in rows[:20])
    )


def _is_plain(cell: str) -> bool:
    """Say whether a cell is spelt as headings are, and not as transcriptions."""
    return _PLAIN_WORDS.fullmatch(cell) is not None


def _find(path: PathLike, columns: ColumnsLike | None, header: bool | None) -> Columns:
    table = dictionaries.split_at_spaces(read_table(path))
    if not header and (full := dictionaries.with_probabilities(table)):
        last = len(full.rows[0].cells)
        return find_columns(full, _PairLayout(), columns or (1, last, 2), False)
    return find_columns(table, _PairLayout(), columns, header)


def _forms(found: Columns) -> list[list[str]]:
    sides = [found.cells(found["input"]), found.cells(found["output"])]
    for role, forms in zip(("input", "output"), sides, strict=True):
        if not all(forms):
            raise FstlearnError(
                f"{found.table.place(found.rows[forms.index('')], found[role])}: a form is missing."
                f" Fill it in, write {EMPTY_WORD} for the empty word, or remove the line."
            )
    if found.header is None:
        sides[0] = dictionaries.without_variant_numbers(*sides)
    return list(map(bare_forms, sides))


def _frequencies(found: Columns) -> list[float]:
    if "frequency" not in found:
        last = max(found["input"], found["output"])
        unnamed = [column for column in found.free if column > last and not found.heading(column)]
        if len(unnamed) > 1:
            raise found.error(
                f"columns {found.shown(unnamed)} could each be the frequency.",
                *(Remedy(f"for column {c + 1}", {"frequency": [c]}) for c in unnamed[:3]),
                Remedy("if none is", {"skip": unnamed}),
                edit="add a header that calls that column 'frequency'",
            )
        if not unnamed:
            return [1.0] * len(found.rows)
        found.assign("frequency", *unnamed)
    return found.frequencies(found["frequency"], blank_is_zero=False)


def _records(
    found: Columns, fields: Sequence[Sequence[Any]], observed: Sequence[float] | None
) -> Records[Any]:
    """Return the rows that are observed and are no gaps, and say what was read."""
    lines, notes = list(map(itemgetter(0), found.rows)), []
    columns = [*fields, lines]
    if observed is not None:
        columns = [list(compress(column, observed)) for column in columns]
        notes.append(f"skipped {count_of(len(lines) - len(columns[0]), 'row')} of frequency 0")
    if any("#" in "".join(side) and set(GAP_MARKS).intersection(side) for side in columns[:2]):
        kept = [
            a not in GAP_MARKS and b not in GAP_MARKS for a, b in zip(*columns[:2], strict=True)
        ]
        columns = [list(compress(column, kept)) for column in columns]
        notes.append(f"skipped {count_of(kept.count(False), 'gap')}")
    if not columns[0]:
        raise FstlearnError(f"{found.table.path} has no pairs: {' and '.join(notes)}.")
    found.report(count_of(len(columns[0]), "pair"), *notes)
    return Records.of(zip(*columns[:-1], strict=True), found.table.path, columns[-1])
