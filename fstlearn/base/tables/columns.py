"""A table whose columns have roles, and the refusal for one whose columns cannot be told."""

import logging
import math
import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import chain, groupby
from operator import itemgetter
from types import MappingProxyType
from typing import Literal, NamedTuple

from fstlearn.base.errors import FstlearnError
from fstlearn.base.tables.numbers import is_numeral, parse_number, why_not_a_number
from fstlearn.base.tables.rows import Row, Table

LOG = logging.getLogger("fstlearn.tables")
# What kind of cell a column holds is judged from this many rows.
ROWS_JUDGED = 200

_MOST_NAMED = 6
_POINT_FOR_THOUSANDS = re.compile(r"[1-9]\d{0,2}\.\d{3}")

Roles = Mapping[str, Sequence[int]]


class Remedy(NamedTuple):
    """Options that settle a question, and when they are right: "if it is a header"."""

    condition: str
    roles: Roles = MappingProxyType({})
    header: bool | None = None

    def typed(self, in_python: bool) -> str:
        """Write the options as they are typed."""
        columns = ",".join(f"{role}={_ranges(found)}" for role, found in self.roles.items())
        options = [f'columns="{columns}"' if in_python else f"--columns {columns}"] * bool(columns)
        if self.header is not None:
            flag = "--header" if self.header else "--no-header"
            options.append(f"header={self.header}" if in_python else flag)
        return (", " if in_python else " ").join(options)


_NO_OPTIONS = Remedy("")


class ColumnsError(FstlearnError):
    """A table that can be read in several ways. An option settles it, and so does an edit."""

    def __init__(self, problem: str, remedies: Sequence[Remedy], edit: str) -> None:
        self.problem, self.remedies, self.edit = problem, tuple(remedies), edit
        super().__init__(self.advising("python"))

    def __reduce__(self) -> tuple[type, tuple[object, ...]]:
        remedies = [remedy._replace(roles=dict(remedy.roles)) for remedy in self.remedies]
        return type(self), (self.problem, remedies, self.edit)

    def advising(self, options: Literal["python", "command"] | None) -> str:
        """Return the message for a user who has these options for the table, or none."""
        if options is None:
            return f"{self.problem} {self.edit[0].upper()}{self.edit[1:]}."
        ways = (f"{way.typed(options == 'python')} {way.condition}" for way in self.remedies)
        return f"{self.problem} Give {', or '.join(ways)}. Or else {self.edit}."


@dataclass
class Columns:
    """The header and the rows of data, and the columns, counted from 0, that have each role.

    `free` lists the columns that hold something and may yet get a role. `given` has the options
    that the user gave, which any advice must repeat.
    """

    table: Table
    header: Row | None
    rows: Sequence[Row]
    roles: dict[str, list[int]] = field(default_factory=dict)
    free: list[int] = field(default_factory=list)
    given: Remedy = _NO_OPTIONS

    def __getitem__(self, role: str) -> int:
        return self.roles[role][0]

    def __contains__(self, role: str) -> bool:
        return bool(self.roles.get(role))

    def get(self, role: str) -> int | None:
        """Return the column that has a role, if one does."""
        return next(iter(self.roles.get(role, ())), None)

    def assign(self, role: str, *columns: int) -> None:
        """Give some columns a role."""
        self.roles[role] = list(columns)
        self.free = [column for column in self.free if column not in columns]

    def keep(self, rows: Sequence[Row]) -> None:
        """Go on with just these rows of data."""
        if not rows:
            raise FstlearnError(f"{self.table.path} has a header and no data.")
        self.rows = rows
        for cached in ("_cells", "_lengths", "_row_width"):
            vars(self).pop(cached, None)

    @cached_property
    def width(self) -> int:
        """The number of columns, empty ones included."""
        return max(self._row_width, len(self.header.cells) if self.header else 0)

    def cells(self, column: int) -> list[str]:
        """Return a column's cell in each row of data."""
        width = self._row_width
        return self._cells[column::width] if column < width else [""] * len(self.rows)

    def sample(self, column: int) -> list[str]:
        """Return the cells of a column's first rows, without the empty ones."""
        return list(filter(None, (row.cell(column) for row in self.rows[:ROWS_JUDGED])))

    def is_empty(self, column: int) -> bool:
        """Say whether a column has no data."""
        return not self.rows[0].cell(column) and not any(self.cells(column))

    def is_numeric(self, column: int) -> bool:
        """Say whether most of a column's cells are numbers."""
        cells = self.sample(column)
        return 2 * sum(map(is_numeral, cells)) > len(cells)

    def is_constant(self, column: int) -> bool:
        """Say whether a column says the same on every line, and there are at least three."""
        is_like_first = self.rows[0].cell(column).__eq__
        return len(self.rows) > 2 and all(is_like_first(row.cell(column)) for row in self.rows)

    def heading(self, column: int) -> str:
        """Return a column's heading, which is empty if it has none."""
        return self.header.cell(column) if self.header else ""

    def name(self, column: int) -> str:
        """Return a column's heading or, in a table with no header, col1, col2 and so on."""
        return self.header.cell(column) if self.header else f"col{column + 1}"

    def shown(self, columns: Iterable[int]) -> str:
        """Name columns for a message, each with its heading or a cell: 2 (UR), 3 (SR)."""
        listed = list(columns)
        texts = (self.heading(c) or next(iter(self.sample(c)), "") for c in listed[:_MOST_NAMED])
        named = ", ".join(f"{c + 1} ({text:.20})" for c, text in zip(listed, texts, strict=False))
        return named + f" and {len(listed) - _MOST_NAMED} more" * (len(listed) > _MOST_NAMED)

    def frequencies(self, column: int, blank_is_zero: bool) -> list[float]:
        """Return a column's numbers, none of them negative. If all have a %, 80% is 80."""
        cells = self.cells(column)
        texts = set(cells)
        suffix = "%" * all(text.endswith("%") or not parse_number(text) for text in texts)
        values = {text: parse_number(text.removesuffix(suffix).strip()) for text in texts}
        bad = {text for text, value in values.items() if not value >= 0}
        bad |= set() if blank_is_zero else texts & {"", "NA"}
        # Among whole numbers, 1.200 may be twelve hundred.
        pointed = [text for text in texts if "." in text]
        if len(pointed) < len(texts - {"", "0"}) and all(
            map(_POINT_FOR_THOUSANDS.fullmatch, pointed)
        ):
            bad.update(pointed)
        for index, text in enumerate(cells if bad else ()):
            if text in bad:
                problem = _why_not_a_frequency(text, values[text])
                raise FstlearnError(f"{self.table.place(self.rows[index], column)}: {problem}")
        return list(map(values.__getitem__, cells))

    def error(self, problem: str, *remedies: Remedy, edit: str) -> ColumnsError:
        """Return the refusal of a table that these options, or this edit, would settle."""
        whole = [
            Remedy(
                condition,
                {**self.given.roles, **roles},
                self.given.header if header is None else header,
            )
            for condition, roles, header in remedies
        ]
        return ColumnsError(f"{self.table.path}: {problem}", whole, edit)

    def report(self, what: str, *notes: str) -> None:
        """Log one line that says what was read, from where, and what was left out."""
        if not LOG.isEnabledFor(logging.INFO):
            return
        roles = {r: found for r, found in sorted(self.roles.items(), key=itemgetter(1)) if found}
        roles.pop("skip", None)
        read = set(chain.from_iterable(roles.values()))
        unread = [c for c in range(self.width) if c not in read and not self.is_empty(c)]
        header_line = self.header.line if self.header else 0
        top = header_line or self.rows[0].line
        titles = next(n for n, row in enumerate(self.table.rows) if row.line >= top)
        parts = [
            ", ".join(f"{role}={_ranges(found)}" for role, found in roles.items()),
            f"header on line {header_line}" if header_line else "no header",
            *[f"skipped {count_of(titles, 'line')} above the table"] * bool(titles),
            *[f"skipped column {self.shown(unread)}"] * bool(unread),
            *filter(None, notes),
        ]
        LOG.info("Read %s from %s: columns %s.", what, self.table.path, "; ".join(parts))

    @cached_property
    def _row_width(self) -> int:
        return max(self._lengths)

    @cached_property
    def _lengths(self) -> set[int]:
        return set(map(len, map(itemgetter(1), self.rows)))

    @cached_property
    def _cells(self) -> list[str]:
        rows: Iterable[tuple[str, ...]] = map(itemgetter(1), self.rows)
        if len(self._lengths) > 1:
            rows = (cells + ("",) * (self._row_width - len(cells)) for cells in rows)
        return list(chain.from_iterable(rows))


def count_of(count: int, noun: str, plural: str = "") -> str:
    """Return "1 pair" or "1,200 pairs"."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


def _why_not_a_frequency(text: str, value: float) -> str:
    if math.isnan(value):
        return why_not_a_number(text)
    if value < 0:
        return f"the frequency {value:g} is negative. Write 0 or more."
    if value:
        return f"{text!r} could be {text.replace('.', '')}. Write that, or else {text}0."
    return "the frequency is missing. Fill it in."


def _ranges(columns: Sequence[int]) -> str:
    """Write columns as the user counts them, with runs as in 2-9."""
    runs = [list(run) for _, run in groupby(enumerate(columns), lambda pair: pair[1] - pair[0])]
    return ",".join(f"{r[0][1] + 1}" + f"-{r[-1][1] + 1}" * (len(r) > 1) for r in runs)
