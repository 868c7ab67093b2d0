"""Fitting a MaxEnt grammar (Goldwater & Johnson 2003).

A candidate's harmony is its weighted sum of violations, and its probability is exp(-harmony),
normalized over the candidates of its input. The weights maximize the likelihood of the observed
forms times a prior. `estimate` says what is guaranteed and what it costs.
"""

from collections.abc import Sequence

from fstlearn.maxent.data import Data, as_training_data
from fstlearn.maxent.estimate import FitOptions, estimate
from fstlearn.maxent.prior import PerConstraint, Prior, PriorRow
from fstlearn.maxent.result import Fit
from fstlearn.ot.tableaux.tableau import TableauxLike


def fit(
    tableaux: TableauxLike | Data,
    mu: PerConstraint = 0.0,
    sigma: PerConstraint | None = None,
    *,
    prior: Sequence[PriorRow] = (),
    l1: float = 0.0,
    markedness_bias: float = 0.0,
    allow_negative: bool = False,
    restarts: int | None = FitOptions.restarts,
    seed: int = FitOptions.seed,
    tolerance: float = FitOptions.tolerance,
    max_iterations: int = FitOptions.max_iterations,
) -> Fit:
    """Fit weights to tableaux, or to `PairData`.

    Args:
        tableaux: candidates with their violations and frequencies.
        mu, sigma: the mean and standard deviation of a Gaussian prior: one number, one for each
            constraint, or a mapping from names. Without a sigma there is no prior.
        prior: the rows of `read_prior`, which override mu and sigma for their constraints.
        l1: a penalty on each unit of weight, which sets needless weights to exactly 0.
        markedness_bias: added to the mu of every markedness constraint.
        allow_negative: let weights fall below 0.
        restarts, seed: the further, random starts that are tried if there is hidden structure:
            by default 10 for tableaux and 2 for pairs.
        tolerance: the gradient, for each observation, below which the fit has converged.
        max_iterations: the most steps from each start.

    Returns:
        The weights, with the likelihood, standard errors and any reason to distrust them.

    Raises:
        FstlearnError: nothing was observed, an option is wrong, or no weights make the sum over
            GEN's candidates finite. A fit that does not converge says so, and raises nothing.
    """
    data = as_training_data(tableaux)
    priors = Prior.build(
        data.constraints,
        data.faithfulness,
        mu=mu,
        sigma=sigma,
        prior=prior,
        l1=l1,
        markedness_bias=markedness_bias,
        allow_negative=allow_negative,
    )
    settings = FitOptions(tolerance, max_iterations, restarts, seed)
    weights, log_likelihood, minimum = estimate(data.likelihood, priors, settings)
    return Fit(
        data,
        priors,
        tuple(weights.tolist()),
        log_likelihood=log_likelihood,
        converged=minimum.converged,
        gradient=minimum.steepness,
        iterations=minimum.iterations,
    )
