"""Words in files: the marks that are no part of them, and lists with one on each line."""

from collections.abc import Callable, Sequence
from typing import ClassVar

from fstlearn.base.collector import collector_paused
from fstlearn.base.files import PathLike
from fstlearn.base.tables import (
    Columns,
    ColumnsLike,
    Layout,
    Records,
    Remedy,
    Row,
    find_columns,
    read_table,
)
from fstlearn.base.tables.columns import count_of
from fstlearn.base.tables.finding import BOOKKEEPING, FREQUENCY, GLOSS, NOTES, is_title

EMPTY_WORD = "∅"
# Paralex's marks of a form that does not exist, and of one that is not known.
GAP_MARKS = ("#DEF#", "#MISSING#")


def bare_forms(cells: list[str]) -> list[str]:
    """Take off the slashes or brackets of /kæt/ and [kæt], where every form has them."""
    for ends in ("//", "[]"):
        if all(
            cell == EMPTY_WORD or (len(cell) > 1 and cell[0] + cell[-1] == ends) for cell in cells
        ):
            unwrapped = [cell[1:-1].strip() for cell in cells]
            if not any(set(form) & set("[]/") for form in unwrapped):
                return unwrapped
    return ["" if cell == EMPTY_WORD else cell for cell in cells] if EMPTY_WORD in cells else cells


class _WordLayout(Layout):
    roles: ClassVar = {
        "word": (r"words?|forms?|inputs?|ur|uf|underlying\w*", r"(surface|phon)(forms?)?|segments")
    }
    order = ("word",)
    remarks = f"{NOTES}|{GLOSS}|{BOOKKEEPING}|{FREQUENCY}"
    example = "word"

    def __init__(self, is_word: Callable[[str], bool] | None) -> None:
        self.is_word = is_word

    def known_header(self, rows: Sequence[Row]) -> int | None:
        for index, row in enumerate(rows):
            named = [cell for cell in row.cells if self.role_of(cell)]
            if named and not (self.is_word and row.filled == 1 and self.is_word(named[0])):
                # Further down a bare list, "form" is a word like any other.
                is_set_off = row.filled > 1 or row.line > rows[index - 1].line + 1
                above = [r for r in rows[:index] if not is_title(r)]
                if not above or (is_set_off and not any(r.filled == row.filled > 1 for r in above)):
                    return index
        return None

    def complete(self, found: Columns) -> None:
        self.use_headings(found, "word")
        if "word" in found:
            return
        texts = [column for column in found.free if not found.is_numeric(column)] or found.free
        # A system's forms might be either side of a table of pairs.
        if not texts or (self.is_word and len(texts) > 1):
            listed = texts or range(found.width)
            raise found.error(
                f"columns {found.shown(listed)} could each hold the words.",
                *(Remedy(f"for column {c + 1}", {"word": [c]}) for c in listed[:3]),
                edit="head that column 'word'",
            )
        found.assign("word", texts[0])


@collector_paused()
def read_words(
    path: PathLike,
    *,
    columns: ColumnsLike | None = None,
    header: bool | None = None,
    is_word: Callable[[str], bool] | None = None,
) -> Records[str]:
    """Read the column under a heading such as "word" or "UR", or else the first of text.

    Args:
        path: a list with a word on each line, or a table. ∅ is the empty word.
        columns: the column of words, by heading or by number from 1.
        header: whether the file has a header, if its names do not tell.
        is_word: a test of what can be a word. A line that passes is never taken for a heading,
            and several columns of text with no heading are then refused.

    Returns:
        The words, in the file's order.

    Raises:
        FstlearnError: the file cannot be read, or could be read in several ways.
    """
    found = find_columns(read_table(path), _WordLayout(is_word), columns, header)
    cells = zip(found.cells(found["word"]), found.rows, strict=True)
    kept = [(cell, row.line) for cell, row in cells if cell and cell not in GAP_MARKS]
    gaps = len(found.rows) - len(kept)
    found.report(count_of(len(kept), "word"), f"skipped {count_of(gaps, 'gap')}" * bool(gaps))
    words = bare_forms([word for word, _ in kept])
    return Records.of(words, found.table.path, [line for _, line in kept])
