"""Where the weight of each rule with a context starts, and how freely it then moves.

From a few dozen lemmas, a hundred accidents of shape would together outweigh the one true
condition. So a condition that has no exception gets a start, and the rest are slowed down.
"""

from collections.abc import Sequence

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.induction.budget import Budget
from fstlearn.lexicon.inflection.frames import GRADES, Shape
from fstlearn.lexicon.inflection.weights import Contests, fit_weights

_INERTIA, _DOUBT, _LEAST_SURPRISE = 1.0, 3.0, 0.1
# A law's weight, and the nats by which it must make the words likelier: more if it names letters.
_LAW, _LEAST_GAIN, _PER_LETTER = 6.0, 4.0, 0.25
_MOST_LAWS, _LEAST_WORDS = 30, 3


def priors(
    choices: Contests, shapes: Sequence[Shape], scores: Floats, lemmas: Indices, budget: Budget
) -> tuple[Floats, Floats]:
    """Return the start and the inertia of each rule, given the number of each set's lemma.

    The rules have a column for each shape. In one more, each alternative's score before any rule is
    a rule of its own, whose weight is fixed.
    """
    size = int(choices.rules[0, -1])
    start, inertia = np.r_[np.zeros(size), scores], np.full(size + len(scores), np.inf)
    inertia[1:size] = _INERTIA

    def log_odds(columns: list[bool]) -> Floats:
        some = choices._replace(rules=np.ascontiguousarray(choices.rules[:, columns]))
        weights = fit_weights(some, np.arange(len(lemmas)), start, inertia, budget)
        return np.asarray(weights[some.rules].sum(axis=1, dtype=float))

    contexts = choices._replace(rules=choices.rules[:, [*(bool(x.view) for x in shapes), False]])
    observed = np.bincount(contexts.rules[choices.right].ravel(), minlength=size)
    # The menus know each letter that is common. A law must also serve for those that they do not.
    blind = log_odds([*(not x.view and x.fact not in GRADES[1:] for x in shapes), False])
    informed = log_odds([*(not x.view for x in shapes), True])
    prices = np.array([_LEAST_GAIN + _PER_LETTER * x.letters for x in shapes if x.view])
    start[:size] = _laws(contexts, observed, blind, lemmas, prices)
    shares = _shares(informed + sum(start[x] for x in contexts.rules.T), choices.starts)
    expected = sum(np.bincount(column, shares, size) for column in contexts.rules.T) + 1e-9
    surprise = observed * np.log(observed / expected + 1e-9) - observed + expected
    inertia[:size] += (expected > 1e-8) * _DOUBT / (surprise + _LEAST_SURPRISE) ** 2
    return start, inertia


def _shares(log_odds: Floats, starts: Indices) -> Floats:
    odds = np.exp(np.clip(log_odds, -300, 300))
    return np.asarray(odds / np.repeat(np.add.reduceat(odds, starts[:-1]), np.diff(starts)))


def _laws(
    choices: Contests, observed: Indices, log_odds: Floats, lemmas: Indices, prices: Floats
) -> Floats:
    """Weigh rules that are always obeyed or never, the most telling first.

    The forms of one lemma are not independent, so together they count as one word. A rule must
    gain the price of its column.
    """
    (rules, starts, right), size, count = choices, len(observed), len(lemmas)
    sets, weights = np.repeat(np.arange(count), np.diff(starts)), np.zeros(size)
    chances = _shares(log_odds, starts)
    missed = sum(
        (np.bincount(x, chances * (x != x[right][sets]), size) for x in rules.T), np.zeros(size)
    )
    is_law = np.where(observed > 0, (missed == 0) & (observed >= _LEAST_WORDS), missed > 1)
    is_law[0] = False
    rows, columns = np.nonzero(is_law[rules])
    matched, signs = rules[rows, columns].astype(np.int64), np.where(observed > 0, _LAW, -_LAW)
    cases, case_of = np.unique(matched * count + sets[rows], return_inverse=True)
    rule, word = np.divmod(cases, count)
    _, alike, sizes = np.unique(
        rule * count + lemmas[word], return_inverse=True, return_counts=True
    )
    price = np.zeros(size)
    price[matched] = prices[columns]
    for _ in range(_MOST_LAWS if len(rows) else 0):
        mass = np.minimum(np.bincount(case_of, chances[rows]), 1)
        each = np.maximum(signs[rule], 0) - np.log1p(mass * np.expm1(signs[rule]))
        gains = np.bincount(rule, each / sizes[alike], size) - price
        if gains[best := gains.argmax()] <= 0:
            break
        weights[best] += signs[best]
        log_odds[rows[matched == best]] += signs[best]
        chances = _shares(log_odds, starts)
    return weights
