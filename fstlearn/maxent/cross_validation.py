"""Choosing a prior by how well its grammars predict data that they were not fitted to."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.base.errors import FstlearnError
from fstlearn.base.progress import with_progress
from fstlearn.base.reports import Report, Rows
from fstlearn.maxent.data import Data, as_training_data
from fstlearn.maxent.estimate import FitOptions, estimate
from fstlearn.maxent.likelihood import Likelihood
from fstlearn.maxent.prior import Prior
from fstlearn.ot.tableaux.tableau import TableauxLike

DEFAULT_SIGMAS = (0.1, 0.3, 1.0, 3.0, 10.0, 30.0, 100.0)


class PriorScore(NamedTuple):
    """One prior. `held_out` is the log-likelihood of every fold under the fit that left it out."""

    mu: float
    sigma: float | None
    l1: float
    held_out: float
    converged: bool


@dataclass(frozen=True, repr=False)
class CrossValidation(Report):
    scores: tuple[PriorScore, ...]
    folds: int

    @property
    def best(self) -> PriorScore:
        return max(self.scores, key=lambda score: score.held_out)

    def rows(self) -> Rows:
        rows: Rows = [["mu", "sigma", "l1", "held-out log-likelihood"]]
        return rows + [[mu, sigma or "none", l1, score] for mu, sigma, l1, score, _ in self.scores]

    def notes(self) -> list[str]:
        mu, sigma, l1, *_ = self.best
        spread = f"{sigma:g}" if sigma else "none"
        notes = [f"Best over {self.folds} folds: mu {mu:g}, sigma {spread}, l1 {l1:g}."]
        if not all(score.converged for score in self.scores):
            notes.append("Some of the fits did not converge.")
        return notes

    def to_dict(self) -> dict[str, Any]:
        scores = [score._asdict() for score in self.scores]
        return {"folds": self.folds, "best": self.best._asdict(), "scores": scores}


def cross_validate(
    tableaux: TableauxLike | Data,
    sigmas: Iterable[float | None] = DEFAULT_SIGMAS,
    *,
    mus: Iterable[float] = (0.0,),
    l1s: Iterable[float] = (0.0,),
    folds: int = 5,
    by: Literal["input", "token"] = "input",
    seed: int = 0,
    **options: Any,
) -> CrossValidation:
    """Score every combination of mu, sigma and l1 on the same folds.

    Args:
        tableaux: tableaux, or `PairData`.
        sigmas, mus, l1s: the values to try, as for `fit`. A sigma of None is no Gaussian prior.
        folds: how many parts to hold out in turn. There are fewer if the data is too small.
        by: "input" tests generalization to new words; "token", to new utterances of the same words.
        seed: chooses the folds, and any restarts.
        options: `fit`'s prior, markedness_bias and allow_negative.

    Returns:
        The held-out log-likelihood under each prior, and the `best`.

    Raises:
        FstlearnError: there is too little data for two folds, or an option is wrong.
    """
    data, fitting = as_training_data(tableaux), FitOptions(seed=seed)
    held_out = _split(data.likelihood, folds, by, np.random.default_rng(seed))
    settings = list(product(mus, sigmas, l1s))
    if not settings:
        raise FstlearnError("Give at least one mu, one sigma and one l1 to try.")
    scores = []
    for mu, sigma, l1 in with_progress(settings, "priors"):
        prior = Prior.build(
            data.constraints, data.faithfulness, mu=mu, sigma=sigma, l1=l1, **options
        )
        score = _score(data.likelihood, held_out, prior, fitting)
        scores.append(PriorScore(mu, None if sigma == np.inf else sigma, l1, *score))
    return CrossValidation(tuple(scores), len(held_out))


def _score(
    likelihood: Likelihood, held_out: list[Floats], prior: Prior, fitting: FitOptions
) -> tuple[float, bool]:
    total, converged = 0.0, True
    for frequencies in held_out:
        training = likelihood.with_frequencies(likelihood.frequencies - frequencies)
        weights, _, minimum = estimate(training, prior, fitting)
        total += likelihood.with_frequencies(frequencies)(weights)[0]
        converged &= minimum.converged
    return total, converged


def _split(
    likelihood: Likelihood, folds: int, by: str, random: np.random.Generator
) -> list[Floats]:
    """The frequencies that each fold holds out. There are fewer folds if the data is too small."""
    if not isinstance(folds, int) or folds < 2:
        raise FstlearnError(f"folds is {folds!r}. Give a whole number, 2 or more.")
    frequencies = likelihood.frequencies
    if by == "input":
        inputs = random.permutation(np.flatnonzero(likelihood.input_counts))
        fold_of = np.zeros(len(likelihood.input_counts))
        fold_of[inputs] = np.arange(len(inputs)) % folds
        form_fold = likelihood.per_form(fold_of)
        held_out = [frequencies * (form_fold == fold) for fold in range(min(folds, len(inputs)))]
    elif by == "token":
        if (frequencies % 1).any():
            raise FstlearnError("Some frequencies are fractions, so hold out by input, not token.")
        folds = min(folds, int(likelihood.total))
        draws = random.multinomial(frequencies.astype(np.int64), [1 / folds] * folds)
        held_out = [fold.astype(np.float64) for fold in draws.T if fold.any()]
    else:
        raise FstlearnError(f"Cannot hold out by {by!r}. Give 'input' or 'token'.")
    if len(held_out) < 2:
        advice = "hold out by token" if by == "input" else "give more data"
        raise FstlearnError(f"There is too little data to hold out by {by}: {advice}.")
    return held_out
