"""A fitted MaxEnt grammar: its weights, how well it fits, and how far to trust it."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import compress
from typing import TYPE_CHECKING, Any

import numpy as np

from fstlearn.base.files import PathLike
from fstlearn.base.reports import Report, Rows, finite_or_none
from fstlearn.maxent.data import Data, as_data
from fstlearn.maxent.diagnosis import Diagnosis, diagnose
from fstlearn.maxent.predictions import Predictions
from fstlearn.maxent.prior import Prior
from fstlearn.ot.tableaux.strata import WeightsLike, as_weights
from fstlearn.ot.tableaux.tableau import TableauxLike

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from fstlearn.maxent.weighted import MaxEntGrammar


@dataclass(frozen=True, eq=False, repr=False)
class Fit(Report):
    """The result of `fit`. `log_likelihood` is that of the data alone, without the prior.

    `converged` says that `gradient`, the steepest slope left for each observation, is within the
    tolerance. That can hold where no maximum exists: see `unbounded`.
    """

    data: Data
    prior: Prior
    values: tuple[float, ...]
    log_likelihood: float
    converged: bool
    gradient: float
    iterations: int

    @property
    def constraints(self) -> tuple[str, ...]:
        """The names of the constraints."""
        return self.data.constraints

    @property
    def weights(self) -> dict[str, float]:
        """Each constraint's weight: the penalty for one violation."""
        return dict(zip(self.constraints, self.values, strict=True))

    @property
    def objective(self) -> float:
        """What was maximized: the log-likelihood less the prior's penalty."""
        return self.log_likelihood - self.prior.penalty(np.array(self.values))

    @property
    def observations(self) -> float:
        """The summed frequencies."""
        return self.data.likelihood.total

    @property
    def aic(self) -> float:
        """Akaike's information criterion. Lower is better."""
        return 2 * len(self.values) - 2 * self.log_likelihood

    @property
    def bic(self) -> float:
        """The Bayesian information criterion. Lower is better."""
        return len(self.values) * math.log(self.observations) - 2 * self.log_likelihood

    @cached_property
    def _diagnosis(self) -> Diagnosis:
        return diagnose(self.data.likelihood, self.prior, np.array(self.values))

    @property
    def unbounded(self) -> tuple[str, ...]:
        """The constraints whose weights can grow together for ever, always improving the fit."""
        return tuple(compress(self.constraints, self._diagnosis.unbounded))

    @property
    def not_unique(self) -> tuple[str, ...]:
        """The other constraints for which different weights fit just as well."""
        return tuple(compress(self.constraints, self._diagnosis.not_unique))

    @property
    def standard_errors(self) -> dict[str, float]:
        """From the objective's curvature: inf if a weight is undetermined, nan if it stops at 0."""
        return dict(zip(self.constraints, self._diagnosis.standard_errors.tolist(), strict=True))

    @cached_property
    def predictions(self) -> Predictions:
        """The probability of each form of the training data."""
        return self.data.predictions(np.array(self.values))

    def predict(self, data: TableauxLike | Data) -> Predictions:
        """The probability of each form of other data. Constraints are matched by name."""
        return predict(data, self.weights)

    def plot(self, path: PathLike | None = None) -> "Figure":
        """Plot observed against predicted, and save it if given a .png, .svg or .pdf path."""
        return self.predictions.plot(path)

    @cached_property
    def grammar(self) -> "MaxEntGrammar":
        """The weighted transducer, if the fit was to pairs and a system."""
        return self.data.grammar(self.weights)

    def rows(self) -> Rows:
        columns = zip(self.constraints, self.values, self.standard_errors.values(), strict=True)
        return [["constraint", "weight", "standard error"], *columns]

    @property
    def warnings(self) -> tuple[str, ...]:
        """Every reason not to take the weights at face value."""
        found = []
        if not self.converged:
            found.append(
                f"Not converged: the gradient is {self.gradient:.1e} after {self.iterations} "
                "iterations. Allow more iterations, or add a prior."
            )
        if self.unbounded:
            found.append(
                "Unbounded: the fit improves for ever as the weights of "
                f"{', '.join(self.unbounded)} grow. A prior (sigma) keeps them finite."
            )
        if self.not_unique:
            found.append(
                f"Not unique: other weights for {', '.join(self.not_unique)} fit as well. "
                "Compare probabilities, not weights."
            )
        return tuple(found)

    def notes(self) -> list[str]:
        notes = [
            f"Log-likelihood {self.log_likelihood:z.4f}, AIC {self.aic:.2f}, BIC {self.bic:.2f}, "
            f"from {self.observations:.10g} observations."
        ]
        if self.converged and not self.unbounded:
            local = self.data.likelihood.has_hidden_structure
            caveat = " With hidden structure, a better optimum may exist." if local else ""
            notes.append(f"Converged in {self.iterations} iterations.{caveat}")
        return [*notes, *self.warnings]

    def to_dict(self) -> dict[str, Any]:
        names = (
            "weights log_likelihood objective aic bic observations converged gradient iterations "
            "unbounded not_unique"
        )
        errors = {name: finite_or_none(error) for name, error in self.standard_errors.items()}
        return {name: getattr(self, name) for name in names.split()} | {"standard_errors": errors}


def predict(data: TableauxLike | Data, weights: WeightsLike) -> Predictions:
    """Give the probability of each form under given weights.

    Args:
        data: tableaux, or `PairData`.
        weights: one for each constraint, as in {"Max": 2, "Dep": 1} or "Max=2, Dep=1".

    Returns:
        A prediction for each overt form, beside its observed share, and the log-likelihood.

    Raises:
        FstlearnError: a weight is missing or unknown, or the sum over GEN's candidates diverges.
    """
    checked = as_data(data)
    return checked.predictions(np.array(list(as_weights(weights, checked.constraints).values())))
