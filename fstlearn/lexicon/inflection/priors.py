"""Where the weight of each rule with a context starts, and how freely it then moves.

From a few dozen lemmas, a hundred accidents of shape would together outweigh the one true
condition. So a condition that has no exception gets a start, and the rest are slowed down.
"""

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.induction.budget import Budget
from fstlearn.lexicon.inflection.weights import Contests, fit_weights

_INERTIA, _DOUBT, _LEAST_SURPRISE = 1.0, 3.0, 0.1
# A law's weight, and the nats by which it must make the words likelier.
_LAW, _LEAST_GAIN = 4.0, 4.0
_MOST_LAWS, _LEAST_WORDS = 30, 3


def priors(
    choices: Contests, has_context: Flags, scores: Floats, lemmas: Indices, budget: Budget
) -> tuple[Floats, Floats]:
    """Return the start and the inertia of each rule, given the number of each set's lemma.

    Each alternative's score before any rule is a rule of its own, which is last and is fixed.
    """
    size = int(choices.rules[0, -1])
    start, inertia = np.r_[np.zeros(size), scores], np.full(size + len(scores), np.inf)
    inertia[1:size] = _INERTIA
    bare = choices._replace(rules=np.ascontiguousarray(choices.rules[:, ~has_context]))
    weights = fit_weights(bare, np.arange(len(lemmas)), start, inertia, budget)
    odds = np.exp(np.clip(weights[bare.rules].sum(axis=1, dtype=float), -300, 300))
    contexts = choices._replace(rules=choices.rules[:, has_context])
    observed = np.bincount(contexts.rules[choices.right].ravel(), minlength=size)
    start[:size], chances = _laws(contexts, observed, _shares(odds, choices.starts), lemmas)
    expected = sum(np.bincount(column, chances, size) for column in contexts.rules.T) + 1e-9
    surprise = observed * np.log(observed / expected + 1e-9) - observed + expected
    inertia[:size] += (expected > 1e-8) * _DOUBT / (surprise + _LEAST_SURPRISE) ** 2
    return start, inertia


def _shares(odds: Floats, starts: Indices) -> Floats:
    return np.asarray(odds / np.repeat(np.add.reduceat(odds, starts[:-1]), np.diff(starts)))


def _laws(
    choices: Contests, observed: Indices, chances: Floats, lemmas: Indices
) -> tuple[Floats, Floats]:
    """Weigh rules that are always obeyed or never, the most telling first. Return the chances too.

    The forms of one lemma are not independent, so together they count as one word.
    """
    (rules, starts, right), size, count = choices, len(observed), len(lemmas)
    sets, weights = np.repeat(np.arange(count), np.diff(starts)), np.zeros(size)
    missed = sum(
        (np.bincount(x, chances * (x != x[right][sets]), size) for x in rules.T), np.zeros(size)
    )
    is_law = np.where(observed > 0, (missed == 0) & (observed >= _LEAST_WORDS), missed > 1)
    is_law[0] = False
    rows, columns = np.nonzero(is_law[rules])
    matched, signs = rules[rows, columns].astype(np.int64), np.where(observed > 0, _LAW, -_LAW)
    cases, case_of = np.unique(matched * count + sets[rows], return_inverse=True)
    rule, word = np.divmod(cases, count)
    _, alike, sizes = np.unique(rule * count + lemmas[word], False, True, True)
    for _ in range(_MOST_LAWS if len(rows) else 0):
        mass = np.minimum(np.bincount(case_of, chances[rows]), 1)
        each = np.maximum(signs[rule], 0) - np.log1p(mass * np.expm1(signs[rule]))
        gains = np.bincount(rule, each / sizes[alike])
        if gains[best := gains.argmax()] < _LEAST_GAIN:
            break
        weights[best] += signs[best]
        chances[rows[matched == best]] *= np.exp(signs[best])
        chances = _shares(chances, starts)
    return weights, chances
