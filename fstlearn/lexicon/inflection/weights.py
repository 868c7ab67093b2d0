"""Weighing alternatives by the rules that they match, with the weighted learner's core."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fstlearn.base.arrays import Floats, Indices
from fstlearn.induction.budget import Budget
from fstlearn.segments.packed import offsets_of, ranges

# The passes, margin and rate of each kind of fit.
_CONTESTS, _CLASSES = (6, 1.0, 0.2), (6, 3.0, 0.3)
_CLASS_INERTIA = 1.0
_GRAINS = 256


class Contests(NamedTuple):
    """Sets of alternatives, of which one in each set is right.

    Attributes:
        rules: For each alternative and frame, the number of the rule that it matches, or 0.
        starts: Where each set starts, and the last ends.
        right: The right alternative of each set.
    """

    rules: Indices
    starts: Indices
    right: Indices


def fit_weights(
    choices: Contests, sets: Indices, start: Floats, inertia: Floats, budget: Budget
) -> Floats:
    """Return the weight of each rule, learned from some of the sets.

    The greater a weight's `inertia`, which may be infinite, the less it moves from its `start`.
    """
    sizes = np.diff(choices.starts)[sets]
    offers = ranges(choices.starts[sets], sizes), offsets_of(sizes)
    rows = np.zeros((len(sets), choices.rules.shape[1]), int)
    sites = choices.right[sets], *offers, rows, choices.rules
    return _fitted(*sites, start, inertia, _CONTESTS, budget)


def fit_classes(
    contexts: Indices, right: Indices, shape: tuple[int, int], budget: Budget
) -> Floats:
    """Return a weight for each context and class, from examples that each have several contexts.

    Context 0 is none.
    """
    count, classes = len(right), np.arange(shape[1])
    inertia = np.full(shape, _CLASS_INERTIA)
    inertia[0] = np.inf
    offers = np.tile(classes, count), np.arange(count + 1) * len(classes)
    columns = np.repeat(classes[:, None], contexts.shape[1], axis=1)
    sites = right, *offers, contexts * len(classes), columns
    return _fitted(*sites, 0, inertia.ravel(), _CLASSES, budget).reshape(shape)


def _fitted(
    right: Indices,
    offers: Indices,
    starts: Indices,
    rows: Indices,
    columns: Indices,
    start: Floats | int,
    inertia: Floats,
    schedule: tuple[int, float, float],
    budget: Budget,
) -> Floats:
    """Each choice is a word of one site, and each alternative a rewrite."""
    from fstlearn.learners.weighted.kernels import SQUARES, WEIGHT, Field
    from fstlearn.learners.weighted.training import train

    table = np.zeros((len(inertia), 4), np.float32)
    table[:, WEIGHT], table[:, SQUARES] = start, inertia
    if len(right):
        offered, own, crossed = (x.astype(np.int32, copy=False) for x in (offers, rows, columns))
        words = np.arange(len(right) + 1), np.ones(len(right))
        following = np.zeros((len(columns), 0, 0), np.int32)
        field = Field(*words, right, offered, starts, own, crossed, crossed, following)
        passes, margin, rate = schedule
        train(field, table, passes, margin, np.random.default_rng(0), budget, rate)
    return rounded(table[:, WEIGHT])


def rounded(weights: ArrayLike) -> Floats:
    """Return weights whose sums are exact, in OpenFst's 32 bits too."""
    return np.asarray(np.round(np.multiply(weights, _GRAINS)) / _GRAINS)
