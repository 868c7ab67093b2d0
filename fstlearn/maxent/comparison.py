"""Comparing grammars that were fitted to the same data."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.base.reports import Report, Rows
from fstlearn.maxent.result import Fit

_ROUNDING = 1e-4


@dataclass(frozen=True, repr=False)
class LikelihoodRatioTest(Report):
    """Whether the `added` constraints improve the fit by more than chance would."""

    added: tuple[str, ...]
    statistic: float
    p_value: float
    warnings: tuple[str, ...]

    @property
    def degrees_of_freedom(self) -> int:
        return len(self.added)

    def rows(self) -> Rows:
        return [
            ["added", "chi-squared", "df", "p"],
            [", ".join(self.added), self.statistic, self.degrees_of_freedom, self.p_value],
        ]

    def notes(self) -> list[str]:
        return list(self.warnings)

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"degrees_of_freedom": self.degrees_of_freedom}


@dataclass(frozen=True, repr=False)
class Comparison(Report):
    """Named fits, from the lowest AIC up."""

    fits: tuple[tuple[str, Fit], ...]

    def rows(self) -> Rows:
        rows: Rows = [["grammar", "constraints", "log-likelihood", "AIC", "BIC"]]
        for name, fit in self.fits:
            rows.append([name, len(fit.constraints), fit.log_likelihood, fit.aic, fit.bic])
        return rows

    def to_dict(self) -> dict[str, Any]:
        return {name: fit.to_dict() for name, fit in self.fits}


def likelihood_ratio_test(first: Fit, second: Fit) -> LikelihoodRatioTest:
    """Test two fits, in either order, of which one has all the other's constraints and more.

    Returns:
        The added constraints, chi-squared and p, with warnings where the test is not exact.

    Raises:
        FstlearnError: the constraints are not nested, or the fits are to different data.
    """
    from scipy.special import chdtrc

    smaller, larger = sorted([first, second], key=lambda fit: len(fit.constraints))
    if not set(smaller.constraints) < set(larger.constraints):
        raise FstlearnError(
            "A likelihood-ratio test needs one grammar's constraints to be a proper subset of the "
            "other's. Compare other grammars by AIC or BIC."
        )
    _require_same_data(smaller, larger)
    added = tuple(name for name in larger.constraints if name not in smaller.constraints)
    statistic = 2 * (larger.log_likelihood - smaller.log_likelihood)
    problems = {
        "A fit did not converge, so the test is not valid.": not (
            first.converged and second.converged
        ),
        "The larger grammar fits worse, by its prior or a local optimum.": statistic < -_ROUNDING,
        "The weights were fitted with a prior, so p is approximate.": any(
            fit.prior.precision.any() or fit.prior.l1 for fit in (first, second)
        ),
    }
    statistic = max(statistic, 0.0)
    warnings = tuple(warning for warning, applies in problems.items() if applies)
    return LikelihoodRatioTest(added, statistic, float(chdtrc(len(added), statistic)), warnings)


def compare(fits: Mapping[str, Fit]) -> Comparison:
    """Tabulate the log-likelihood, AIC and BIC of named fits.

    Args:
        fits: as in {"full": first, "reduced": second}.

    Returns:
        The fits, from the lowest AIC up.

    Raises:
        FstlearnError: the fits are to different data.
    """
    if not isinstance(fits, Mapping):
        raise FstlearnError("Name the fits, as in compare({'full': first, 'reduced': second}).")
    ordered = sorted(fits.items(), key=lambda named: named[1].aic)
    for _, fit in ordered[1:]:
        _require_same_data(ordered[0][1], fit)
    return Comparison(tuple(ordered))


def _require_same_data(first: Fit, second: Fit) -> None:
    if _observations(first) != _observations(second):
        raise FstlearnError(
            "These grammars were fitted to different forms or frequencies, so their likelihoods "
            "cannot be compared. Fit them to the same data."
        )


def _observations(fit: Fit) -> list[tuple[str, str, float]]:
    (inputs, outputs), frequencies = fit.data.forms(), fit.data.likelihood.frequencies
    return sorted((inputs[i], outputs[i], frequencies[i]) for i in np.flatnonzero(frequencies))
