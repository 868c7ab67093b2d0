"""Priors on weights, and the prior files of the MaxEnt Grammar Tool and maxent.ot.

The penalty is the sum of (w - mu)² / (2 sigma²) and of l1 |w|. Both kinds of file have a row for
each constraint: its name, mu, and a spread. The spread is the variance for the MaxEnt Grammar Tool
and the standard deviation for maxent.ot, and only a header row can say which.
"""

import math
import os
import re
from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.base.tables import Row, Table, read_table
from fstlearn.ot.formats.numbers import parse_number, why_not_a_number
from fstlearn.ot.tableaux.strata import constraint_named

PerConstraint = float | Mapping[str, float] | Sequence[float]
Spread = Literal["sd", "variance"]

_SPREAD_OF_HEADER: dict[str, Spread] = {
    **dict.fromkeys(["sigma", "σ", "sd", "standarddeviation"], "sd"),
    **dict.fromkeys(["sigma2", "sigma²", "σ2", "σ²", "sigmasquared", "variance"], "variance"),
}
_NAME_HEADERS = ("constraint", "name")
_MU_HEADERS = ("mu", "μ", "mean")
_LEAST_SIGMA = 1e-100


@dataclass(frozen=True)
class PriorRow:
    """The Gaussian prior of one constraint. `sigma` is a standard deviation."""

    constraint: str
    mu: float
    sigma: float
    place: str = field(default="", compare=False, repr=False)


@dataclass(frozen=True, eq=False)
class Prior:
    """A prior for every weight. A precision is 1 / sigma², and 0 where there is no Gaussian."""

    mean: Floats
    precision: Floats
    l1: float = 0.0
    allow_negative: bool = False

    @staticmethod
    def build(
        constraints: Sequence[str],
        faithfulness: Sequence[bool],
        *,
        mu: PerConstraint = 0.0,
        sigma: PerConstraint | None = None,
        prior: Sequence[PriorRow] = (),
        l1: float = 0.0,
        markedness_bias: float = 0.0,
        allow_negative: bool = False,
    ) -> "Prior":
        """Combine the options of `fit`. The rows of `prior` override `mu` and `sigma`."""
        means = _per_constraint("mu", mu, constraints, 0.0)
        sigmas = _per_constraint("sigma", sigma, constraints, math.inf)
        for row in _checked_rows(prior, constraints):
            index = constraints.index(row.constraint)
            means[index], sigmas[index] = row.mu, row.sigma
        bias = non_negative("markedness_bias", markedness_bias)
        if bias and len(set(faithfulness)) < 2:
            raise FstlearnError(
                "A markedness bias needs both markedness and faithfulness constraints. Omit it "
                "or, for tableaux, name the latter (--faithfulness, or with_faithfulness)."
            )
        means += bias * ~np.array(faithfulness, dtype=bool)
        for name, mean, spread in zip(constraints, means, sigmas, strict=True):
            _check_gaussian(name, mean, spread)
        return Prior(means, sigmas**-2.0, non_negative("l1", l1), allow_negative)

    def with_copy(self, column: int) -> "Prior":
        """Add a last weight that has the same prior as the one in this column."""
        columns = [*range(len(self.mean)), column]
        return replace(self, mean=self.mean[columns], precision=self.precision[columns])

    def gaussian_penalty(self, weights: Floats) -> tuple[float, Floats]:
        """The Gaussian part of the penalty, and its gradient."""
        pull = self.precision * (weights - self.mean)
        return float(pull @ (weights - self.mean)) / 2, pull

    def penalty(self, weights: Floats) -> float:
        return self.gaussian_penalty(weights)[0] + self.l1 * float(np.abs(weights).sum())


def read_prior(path: PathLike, spread: Spread | None = None) -> tuple[PriorRow, ...]:
    """Read a prior file. `spread` says what its third column is, where no header row does.

    It is "variance" for the MaxEnt Grammar Tool's files, and "sd" for maxent.ot's.
    """
    if spread not in (None, "sd", "variance"):
        raise FstlearnError(f"The spread is {spread!r}. Give 'sd' or 'variance'.")
    table = read_table(path).without_margins()
    rows, columns = table.rows, (0, 1, 2)
    titles = [re.sub(r"[\s^_.]", "", cell.casefold()) for cell in rows[0].cells]
    if (last := _column(titles, _SPREAD_OF_HEADER, -1)) > -1 and _is_header(rows[0]):
        columns = _column(titles, _NAME_HEADERS, 0), _column(titles, _MU_HEADERS, 1), last
        spread, rows = spread or _SPREAD_OF_HEADER[titles[last]], rows[1:]
    if not rows:
        raise FstlearnError(f"{path} has no priors. Give rows of constraint, mu and spread.")
    parsed = [_parse_row(table, row, columns, spread) for row in rows]
    if spread is None:
        raise FstlearnError(
            f"{path}: column 3 is the variance for the MaxEnt Grammar Tool, but the standard "
            "deviation for maxent.ot, and no header says which. Give the spread as 'variance' or "
            "'sd' (--prior-spread)."
        )
    return tuple(parsed)


def non_negative(option: str, value: float) -> float:
    """Return the value of an option that must be a finite number of 0 or more."""
    if not 0 <= _as_number(value) < math.inf:
        raise FstlearnError(f"{option} is {value!r}. Give a number that is 0 or more.")
    return float(value)


def whole_number(option: str, value: int) -> int:
    """Return the value of an option that must be 0, 1, 2 and so on."""
    if not isinstance(value, int | np.integer) or value < 0:
        raise FstlearnError(f"{option} is {value!r}. Give a whole number that is 0 or more.")
    return int(value)


def _is_header(row: Row) -> bool:
    return all(math.isnan(parse_number(cell)) for cell in row.cells if cell)


def _column(titles: Sequence[str], names: Container[str], default: int) -> int:
    return next((column for column, title in enumerate(titles) if title in names), default)


def _parse_row(table: Table, row: Row, columns: Sequence[int], spread: Spread | None) -> PriorRow:
    if not all(row.cell(column) for column in columns):
        raise FstlearnError(f"{table.place(row)}: give three cells: constraint, mu and spread.")
    mu, width = numbers = [parse_number(row.cell(column)) for column in columns[1:]]
    for column, number in zip(columns[1:], numbers, strict=True):
        if math.isnan(number):
            raise FstlearnError(f"{table.place(row, column)}: {why_not_a_number(row.cell(column))}")
    if not width > 0:
        raise FstlearnError(
            f"{table.place(row, columns[2])}: the spread is {width:g}. Give a number above 0."
        )
    sigma = math.sqrt(width) if spread == "variance" else width
    return PriorRow(row.cell(columns[0]), mu, sigma, table.place(row))


def _checked_rows(rows: Sequence[PriorRow], constraints: Sequence[str]) -> list[PriorRow]:
    if isinstance(rows, str | os.PathLike):
        raise FstlearnError("Read the prior file first: prior=maxent.read_prior(path).")
    checked: dict[str, PriorRow] = {}
    for row in rows:
        place = row.place or "In the prior"
        try:
            name = constraint_named(row.constraint, constraints)
        except FstlearnError as error:
            raise FstlearnError(f"{place}: {error}") from error
        if name in checked:
            raise FstlearnError(f"{place}: {name} already has a prior. Keep one.")
        checked[name] = PriorRow(name, row.mu, row.sigma)
    return list(checked.values())


def _per_constraint(
    option: str, given: PerConstraint | None, constraints: Sequence[str], default: float
) -> Floats:
    """Spread one number, a number for each constraint, or numbers by name over the constraints."""
    values: list[Any]
    if isinstance(given, Mapping):
        named = {constraint_named(name, constraints): value for name, value in given.items()}
        values = [named.get(name) for name in constraints]
    else:
        listed = np.array(given, dtype=object)
        values = listed.tolist() if listed.ndim else [given] * len(constraints)
    if len(values) != len(constraints):
        raise FstlearnError(
            f"{option} has {len(values)} values for {len(constraints)} constraints. "
            "Give one number, or one for each constraint."
        )
    return np.array([default if value is None else _as_number(value) for value in values])


def _check_gaussian(name: str, mean: float, sigma: float) -> None:
    if not math.isfinite(mean):
        raise FstlearnError(f"The mu of {name} is not a finite number. Give one.")
    if not sigma > _LEAST_SIGMA:
        raise FstlearnError(f"The sigma of {name} must be a number above 0. Omit it for no prior.")
    if mean and math.isinf(sigma):
        raise FstlearnError(
            f"The prior mean of {name} is {mean:g}, which does nothing without a sigma. Give one."
        )


def _as_number(value: Any) -> float:
    try:
        return float(value)
    except (TypeError, ValueError):
        return math.nan
