"""Which weights the data determines, and how precisely.

The likelihood is flat along a direction that changes no likely candidate's probability. If that
direction also makes some vanishing candidate less likely and none more, the likelihood rises along
it for ever (Albert & Anderson 1984 call this separation), and those weights are unbounded. Weights
that any other flat direction moves are not unique. The directions come from the Hessian, and a
linear program is needed only when there are some.
"""

from dataclasses import dataclass

import numpy as np

from fstlearn.base.arrays import Flags, Floats
from fstlearn.maxent.likelihood import Likelihood
from fstlearn.maxent.posterior import units_of
from fstlearn.maxent.prior import Prior

# Per observation: less curvature than this is flat, and a choice with less mass has vanished.
_VANISHING = 1e-9
# Per observation: a steeper slope than this holds a weight at 0.
_PINNING_SLOPE = 1e-7
# The noise in a flat direction's coordinates.
_NOISE = 1e-4
_ROWS_PER_ROUND = 500


@dataclass(frozen=True, eq=False)
class Diagnosis:
    """One entry for each weight. A standard error is inf if it is undetermined, nan if at 0."""

    unbounded: Flags
    not_unique: Flags
    standard_errors: Floats


def diagnose(likelihood: Likelihood, prior: Prior, weights: Floats) -> Diagnosis:
    """Examine the optimum at `weights`."""
    units, total = units_of(likelihood, prior), likelihood.total
    curvature = likelihood.information(weights) / np.outer(units, units) / total
    at_bound = (weights == 0) & (prior.l1 > 0 or not prior.allow_negative)
    slopes = likelihood(weights)[1] / units / total
    pinned = at_bound & ((slopes < -_PINNING_SLOPE) | (prior.l1 > 0))
    # An L1 prior is flat only along directions that keep the sum of the magnitudes.
    l1_slope = np.sign(weights) / units * (prior.l1 > 0)
    flat = _flat_directions(
        curvature + np.outer(l1_slope, l1_slope), ~pinned & (prior.precision == 0)
    )
    unbounded = np.zeros(len(weights), dtype=bool)
    if flat.size and not prior.l1:
        margins = _vanishing_margins(likelihood, weights, flat / units[:, None])
        unbounded = _escape(flat, margins, prior.allow_negative)
    loose = _movable(flat, at_bound) | unbounded
    variances = _variances(curvature + np.diag(prior.precision / units**2 / total), ~at_bound)
    errors = np.sqrt(variances / total) / units
    errors[loose] = np.inf
    return Diagnosis(unbounded, loose & ~unbounded, errors)


def _flat_directions(curvature: Floats, free: Flags) -> Floats:
    """Orthonormal columns that span the directions of no curvature among the free weights."""
    values, vectors = np.linalg.eigh(curvature[np.ix_(free, free)])
    is_flat = np.abs(values) < _VANISHING
    directions = np.zeros((len(free), is_flat.sum()))
    directions[free] = vectors[:, is_flat]
    return directions


def _vanishing_margins(likelihood: Likelihood, weights: Floats, directions: Floats) -> Floats:
    """For each vanishing choice, how much each direction adds to its handicap."""
    blocks = []
    for mass, deviation in likelihood.possible.deviations(weights, likelihood.input_counts):
        margins = deviation[mass < _VANISHING * likelihood.total] @ directions
        blocks.append(margins[np.abs(margins).max(axis=1) > _NOISE].round(7))
    return np.concatenate(blocks)


def _escape(flat: Floats, margins: Floats, allow_negative: bool) -> Flags:
    """The weights in the shortest flat direction that handicaps all the choices that any can."""
    count, size = flat.shape
    limits = margins if allow_negative else np.vstack([margins, flat])
    gaining = _can_be_positive(limits)[: len(margins)]
    if not gaining.any():
        return np.zeros(count, dtype=bool)
    floors = np.zeros(len(limits))
    floors[: len(margins)] = gaining
    # The unknowns are the direction's coordinates, then a bound on each weight's change.
    identity = np.eye(count)
    solution = _solve(
        np.append(np.zeros(size), np.ones(count)),
        np.block([[limits, np.zeros((len(limits), count))], [flat, identity], [-flat, identity]]),
        np.append(floors - _NOISE, np.zeros(2 * count)),
        [(None, None)] * size + [(0, None)] * count,
    )
    if solution is None:  # Noise in the margins leaves no clean direction, so name all that move.
        return _movable(flat, np.zeros(count, dtype=bool))
    return (solution[size:] > 100 * _NOISE) | _escapes_alone(flat, margins)


def _escapes_alone(flat: Floats, margins: Floats) -> Flags:
    """The constraints that only vanishing candidates violate, even if others could do their job."""
    by_weight = margins @ flat.T
    is_flat = np.linalg.norm(flat, axis=1) > 1 - _NOISE**2
    helps, hurts = by_weight.max(axis=0) > 10 * _NOISE, by_weight.min(axis=0) < -_NOISE
    return np.asarray(is_flat & helps & ~hurts)


def _movable(flat: Floats, at_bound: Flags) -> Flags:
    """The weights that some flat direction changes without taking any weight below 0."""
    if flat.size and at_bound.any():
        stuck = flat[at_bound][~_can_be_positive(flat[at_bound])]
        values, vectors = np.linalg.eigh(stuck.T @ stuck)
        flat = flat @ vectors[:, values < _NOISE**2]
    return np.asarray(np.linalg.norm(flat, axis=1) > 10 * _NOISE)


def _can_be_positive(rows: Floats) -> Flags:
    """The rows whose product with a vector can be positive while no row's is negative."""
    positive = np.zeros(len(rows), dtype=bool)
    while not positive.all():
        # A row that one vector makes positive need not limit the next: the two can be added.
        rest = rows[~positive]
        floors = np.full(len(rest), -_NOISE / 100)
        vector = _solve(-rest.sum(axis=0), rest, floors, [(-1, 1)] * rows.shape[1])
        if vector is None or not (gaining := rest @ vector > 10 * _NOISE).any():
            break
        positive[~positive] = gaining
    return positive


def _solve(
    costs: Floats, rows: Floats, floors: Floats, bounds: list[tuple[float | None, float | None]]
) -> Floats | None:
    """Minimize costs · x subject to rows · x >= floors, if that can be done."""
    from scipy.optimize import linprog

    # Few rows bind, so the program starts with the last ones and takes in those that it breaks.
    active = np.arange(len(rows))[-_ROWS_PER_ROUND:]
    while (found := linprog(costs, -rows[active], -floors[active], bounds=bounds).x) is not None:
        slack = rows @ found - floors
        slack[active] = 0
        broken = np.flatnonzero(slack < -_NOISE / 100)
        if not len(broken):
            return np.asarray(found)
        _, worst = np.unique(slack[broken], return_index=True)
        active = np.append(active, broken[worst[:_ROWS_PER_ROUND]])
    return None


def _variances(curvature: Floats, free: Flags) -> Floats:
    """The diagonal of the pseudo-inverse among the free weights, and nan for the others."""
    values, vectors = np.linalg.eigh(curvature[np.ix_(free, free)])
    curved = values > _VANISHING / 1000
    variances = np.full(len(free), np.nan)
    variances[free] = vectors[:, curved] ** 2 @ (1 / values[curved])
    return variances
