"""Cheap first fits to large tableaux, after which the exact fit needs a pass or two.

Passes over the violations are what cost, so the weights are fitted to a sample of the inputs, and
then to a single-precision copy of them all. In nearly categorical data the weights hang on the few
inputs that are close calls, so further samples draw inputs by how badly the last fit predicts them,
as in local case-control sampling (Fithian & Hastie 2014). Only the speed depends on these fits:
the search always ends on the whole data, in double precision.
"""

from dataclasses import replace
from typing import cast

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.maxent.likelihood import Likelihood
from fstlearn.maxent.optimize import Minimum, Problem, newton
from fstlearn.maxent.posterior import Posterior
from fstlearn.maxent.sums import RowSums

_LARGE_ROWS = 20_000
_INPUTS_PER_CONSTRAINT = 25
_LEAST_INPUTS, _LEAST_SHARE, _MOST_SHARE = 50, 1 / 20, 1 / 5
# A sample has a prior of this sigma for each input drawn, which tames the constraints rare in it.
_SAMPLE_SIGMA = 5.0
_MAX_SAMPLES = 4
_MAX_STEPS = 20
# A sample's fit stops when a step would gain less than this share of the loss at its start.
_ROUGH_GAIN = 0.005
# Data with less loss than this for each observation is nearly categorical.
_CATEGORICAL_LOSS = 0.3
# A step from this slope ends about where the rounding of single precision hides the rest.
_SINGLE_PRECISION_SLOPE = 3e-7


def first_sample(likelihood: Likelihood) -> Likelihood | None:
    """A sample of the inputs, or None if the data is small or is not plain rows."""
    is_plain = isinstance(likelihood.possible, RowSums) and not likelihood.has_hidden_structure
    if is_plain and len(likelihood.frequencies) >= _LARGE_ROWS:
        return _sample(likelihood, likelihood.input_counts)
    return None


def warm_newton(whole: Posterior, sample: Likelihood, problem: Problem, start: Floats) -> Minimum:
    """Minimize the problem of a posterior. The iterations are those on all the inputs."""
    try:
        with np.errstate(over="raise", invalid="raise", divide="raise"):
            near = _single_precision_fit(whole, sample, start, problem.max_iterations)
    except FloatingPointError:  # The numbers are beyond the range of single precision.
        return newton(problem, start)
    # The step is from the weights as they were rounded, since the gradient was taken there.
    rounded = whole.point(_single(whole.weights(near.point)))
    rest = replace(problem, max_iterations=problem.max_iterations - near.iterations)
    found = newton(rest, np.maximum(rounded + near.step, problem.lower), near.curvature)
    return replace(found, iterations=near.iterations + found.iterations)


def _single_precision_fit(
    whole: Posterior, sample: Likelihood, start: Floats, max_steps: int
) -> Minimum:
    exact = whole.likelihood
    violations, frequencies = map(_single, (exact.possible.violations, exact.frequencies))
    rows = Likelihood.of_rows(violations, exact.offsets, frequencies)
    single = replace(whole, likelihood=rows)
    point, curvature = _fit_samples(single, sample, start)
    problem = single.problem(_SINGLE_PRECISION_SLOPE, np.inf, min(max_steps, _MAX_STEPS))
    return newton(problem, point, curvature, persist=False)


def _single(numbers: Floats) -> Floats:
    return cast("Floats", numbers.astype(np.float32))


def _fit_samples(whole: Posterior, sample: Likelihood, point: Floats) -> tuple[Floats, Floats]:
    """A rough optimum, and the curvature there."""
    size = _sample_size(whole.likelihood)
    floor = whole.observations / size * (whole.units / _SAMPLE_SIGMA) ** 2
    for number in range(_MAX_SAMPLES):
        if number:
            sample = _sample(whole.likelihood, _errors(whole.likelihood, whole.weights(point)))
        precision = np.maximum(whole.prior.precision, floor * _LEAST_SHARE**number)
        rough = replace(whole, likelihood=sample, prior=replace(whole.prior, precision=precision))
        before, curvature = rough(point)[0], rough.hessian(point)
        found = newton(rough.problem(np.inf, _ROUGH_GAIN * before, _MAX_STEPS), point, curvature)
        if not number and (before - found.value) * size < len(point):
            return point, curvature  # By AIC the gain is chance, and the start is better.
        point = found.point + found.step
        if found.value > min(_CATEGORICAL_LOSS, before / 2):
            break
    return point, rough.hessian(point)


def _errors(likelihood: Likelihood, weights: Floats) -> Floats:
    """How many of each input's observations the weights would miss. None is quite 0."""
    shares = likelihood.possible.mass(weights, np.ones_like(likelihood.input_counts))
    return np.add.reduceat(likelihood.frequencies * (1 + 1e-6 - shares), likelihood.offsets[:-1])


def _sample_size(likelihood: Likelihood) -> float:
    wanted = _INPUTS_PER_CONSTRAINT * likelihood.possible.violations.shape[1]
    inputs = len(likelihood.input_counts)
    return max(min(wanted, _MOST_SHARE * inputs), _LEAST_SHARE * inputs, _LEAST_INPUTS)


def _sample(likelihood: Likelihood, importance: Floats) -> Likelihood:
    """Draw inputs in proportion to their importance, and reweight them to stand for the rest."""
    chances = np.minimum(importance * (_sample_size(likelihood) / importance.sum()), 1)
    inputs = np.flatnonzero(np.random.default_rng(0).random(len(chances)) < chances)
    kept, rows = cast("RowSums", likelihood.possible).select(inputs)
    factors = (1 / chances[inputs]).astype(np.float64).repeat(np.diff(kept.offsets))
    return Likelihood.of_rows(kept.violations, kept.offsets, likelihood.frequencies[rows] * factors)
