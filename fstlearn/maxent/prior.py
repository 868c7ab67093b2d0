"""Priors on weights. The penalty is the sum of (w - mu)² / (2 sigma²) and of l1 |w|."""

import math
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.base.errors import FstlearnError
from fstlearn.ot.tableaux.strata import constraint_named

PerConstraint = float | Mapping[str, float] | Sequence[float]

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


def non_negative(option: str, value: float) -> float:
    """Return the value of an option that must be a finite number of 0 or more."""
    if not 0 <= _as_number(value) < math.inf:
        raise FstlearnError(f"{option} is {value!r}. Give a number that is 0 or more.")
    return float(value)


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
