"""The prior files of the MaxEnt Grammar Tool and maxent.ot.

Both have a row for each constraint: its name, mu, and a spread. The spread is the variance for the
MaxEnt Grammar Tool and the standard deviation for maxent.ot, and only a header can say which.
"""

import math
from typing import ClassVar, Literal

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import Columns, ColumnsLike, Layout, Remedy, Row, find_columns, read_table
from fstlearn.base.tables.columns import count_of
from fstlearn.base.tables.finding import is_headed
from fstlearn.base.tables.numbers import parse_number, why_not_a_number
from fstlearn.maxent.prior import PriorRow

Spread = Literal["sd", "variance"]

_HEADINGS: dict[Spread, str] = {
    "sd": "sigma|σ|sd|standarddeviation",
    "variance": "(sigma|σ)(2|²|squared)|var|variance",
}


class _PriorLayout(Layout):
    roles: ClassVar = {
        "constraint": ("constraints?|name",),
        "mu": ("mu|μ|mean",),
        "spread": tuple(_HEADINGS.values()),
    }
    order = ("constraint", "mu", "spread")
    example = "constraint, mu, sigma"

    def complete(self, found: Columns) -> None:
        self.use_headings(found, *self.order)
        missing = [role for role in self.order if role not in found]
        free = [column for column in found.free if not found.is_empty(column)]
        if len(free) < len(missing):
            place = found.table.place(found.rows[0])
            raise FstlearnError(f"{place}: give three cells: constraint, mu and spread.")
        first = {role: [column] for role, column in zip(missing, free, strict=False)}
        if missing and any(map(found.is_numeric, free[len(missing) :])):
            raise found.error(
                f"the {' and '.join(missing)} could be any of columns {found.shown(free)}.",
                Remedy("if they come first", first),
                edit="head three columns 'constraint', 'mu', and 'sigma' or 'variance'",
            )
        for role, columns in first.items():
            found.assign(role, *columns)


def read_prior(
    path: PathLike,
    spread: Spread | None = None,
    *,
    columns: ColumnsLike | None = None,
    header: bool | None = None,
) -> tuple[PriorRow, ...]:
    """Read a prior file.

    Args:
        path: the file.
        spread: what its third column is, where no heading says: "variance" for the MaxEnt Grammar
            Tool's files, and "sd" for maxent.ot's.
        columns: which are the `constraint`, `mu` and `spread`, by heading or by number from 1.
        header: whether the file has a header, if its cells do not tell.

    Returns:
        A row for each constraint, for the `prior` of `fit`.

    Raises:
        FstlearnError: a cell is missing or is not a number, or nothing says what the spread is.
    """
    if spread not in (None, "sd", "variance"):
        raise FstlearnError(f"The spread is {spread!r}. Give 'sd' or 'variance'.")
    found = find_columns(read_table(path), _PriorLayout(), columns, header)
    heading = found.heading(found["spread"])
    spread = spread or next(
        (s for s, names in _HEADINGS.items() if is_headed(heading, names)), None
    )
    parsed = tuple(_parse_row(found, row, spread) for row in found.rows)
    if spread is None:
        raise FstlearnError(
            f"{path}: column {found['spread'] + 1} is the variance for the MaxEnt Grammar Tool, "
            "but the standard deviation for maxent.ot, and no header says which. Give "
            "--prior-spread variance or --prior-spread sd (in Python, spread=)."
        )
    found.report(count_of(len(parsed), "prior"), f"the spread is the {spread}")
    return parsed


def _parse_row(found: Columns, row: Row, spread: Spread | None) -> PriorRow:
    place, columns = found.table.place, [found[role] for role in _PriorLayout.order]
    if not all(map(row.cell, columns)):
        raise FstlearnError(f"{place(row)}: give three cells: constraint, mu and spread.")
    mu, width = numbers = [parse_number(row.cell(column)) for column in columns[1:]]
    for column, number in zip(columns[1:], numbers, strict=True):
        if math.isnan(number):
            raise FstlearnError(f"{place(row, column)}: {why_not_a_number(row.cell(column))}")
    if not width > 0:
        raise FstlearnError(
            f"{place(row, columns[2])}: the spread is {width:g}. Give a number above 0."
        )
    sigma = math.sqrt(width) if spread == "variance" else width
    return PriorRow(row.cell(columns[0]), mu, sigma, place(row))
