"""The log-likelihood of observed forms, its gradient and its curvature."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.maxent.sums import RowSums, Sums, covariance
from fstlearn.ot.tableaux.tableau import Tableaux


@dataclass(frozen=True, eq=False)
class Likelihood:
    """Observed forms, grouped by input. Input i has those from offsets[i] up to offsets[i + 1].

    `possible` has a set of candidates for each input. `observed` has a set for each form: its
    parses. Where no form has two parses, `observed` is just a row of violations for each form.
    """

    possible: Sums
    observed: Sums | Floats
    offsets: Indices
    frequencies: Floats

    @staticmethod
    def of_rows(violations: Floats, offsets: Indices, frequencies: Floats) -> "Likelihood":
        """The likelihood of tableaux in which each row is a form."""
        return Likelihood(RowSums(violations, offsets), violations, offsets, frequencies)

    @staticmethod
    def of_tableaux(tableaux: Tableaux) -> "Likelihood":
        """The likelihood of tableaux. Its forms are the rows that `form_rows` gives."""
        if tableaux.hidden is None or len(rows := form_rows(tableaux)) == len(tableaux.candidates):
            return Likelihood.of_rows(tableaux.violations, tableaux.offsets, tableaux.frequencies)
        by_form = np.argsort(tableaux.row_overt, kind="stable")
        starts = np.searchsorted(tableaux.row_overt[by_form], rows)
        observed = RowSums(tableaux.violations[by_form], np.append(starts, len(by_form)))
        possible = RowSums(tableaux.violations, tableaux.offsets)
        offsets = np.searchsorted(rows, tableaux.offsets)
        return Likelihood(possible, observed, offsets, tableaux.frequencies[rows])

    @property
    def has_hidden_structure(self) -> bool:
        return not isinstance(self.observed, np.ndarray)

    @cached_property
    def input_counts(self) -> Floats:
        return np.add.reduceat(self.frequencies, self.offsets[:-1])

    def per_form(self, per_input: Floats) -> Floats:
        """Repeat each input's value for all its forms."""
        return per_input.repeat(np.diff(self.offsets))

    @cached_property
    def total(self) -> float:
        """The number of observations."""
        return float(self.input_counts.sum())

    @cached_property
    def _observed_violations(self) -> Floats:
        return np.asarray(self.frequencies @ np.asarray(self.observed))

    def __call__(self, weights: Floats) -> tuple[float, Floats]:
        """The log-likelihood (-inf if a sum diverges) and its gradient."""
        if isinstance(self.possible, RowSums) and self.observed is self.possible.violations:
            value, slopes = self.possible.log_likelihood(
                weights, self.input_counts, self.frequencies
            )
            return min(value, 0.0), slopes
        normalizer, expected = self.possible.moments(weights, self.input_counts)
        if not np.isfinite(normalizer):
            return -np.inf, np.zeros(len(weights))
        if isinstance(self.observed, np.ndarray):
            seen = self._observed_violations
            score = -float(seen @ weights)
        else:
            score, seen = self.observed.moments(weights, self.frequencies)
        # Rounding can leave a perfect fit just above 0.
        return min(score - normalizer, 0.0), expected - seen

    def information(self, weights: Floats) -> Floats:
        """Minus the Hessian of the log-likelihood."""
        total = covariance(self.possible, weights, self.input_counts)
        if not isinstance(self.observed, np.ndarray):
            total -= covariance(self.observed, weights, self.frequencies)
        return total

    def log_probabilities(self, weights: Floats) -> Floats:
        """The log probability of each form, given its input."""
        if isinstance(self.observed, np.ndarray):
            scores = -(self.observed @ weights)
        else:
            scores = self.observed.log_sums(weights)
        return np.minimum(scores - self.per_form(self.possible.log_sums(weights)), 0.0)

    def with_frequencies(self, frequencies: Floats) -> "Likelihood":
        return replace(self, frequencies=frequencies)


def form_rows(tableaux: Tableaux) -> Indices:
    """The first row of each overt form: every row, unless there is hidden structure."""
    return np.flatnonzero(tableaux.row_overt == np.arange(len(tableaux.candidates)))
