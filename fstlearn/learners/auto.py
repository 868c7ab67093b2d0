"""The default learner: plain rules where they will do, and otherwise weighted ones.

Plain rules are kept if a few derive nearly every pair. Weighted rules take their place if inputs
vary in a way that rules with rates explain, or if they predict better on inputs held out. Many
exceptions alone are no reason, since noise is best met by the rules that lie under it. The
grammar's last line says which were chosen, and why.

It costs the tree learner's time where that succeeds, and at most a few runs of each otherwise.
"""

import time
from collections.abc import Callable
from functools import cached_property

import numpy as np

from fstlearn.base.arrays import Floats
from fstlearn.grammar import Grammar
from fstlearn.induction.budget import Budget
from fstlearn.learners.sample import Sample
from fstlearn.learners.tree import learn_tree
from fstlearn.learners.tree.regular import MOST_IRREGULAR_SHARE
from fstlearn.learners.weighted import (
    DEFAULT_SECONDS,
    competition_cascade,
    competition_grammar,
    variable_grammar,
    weighted_grammar,
    with_notes,
)
from fstlearn.learners.weighted.held_out import CLEARLY, HeldOut, patterned_share
from fstlearn.learners.weighted.variable import is_dense
from fstlearn.segments.markings import STRESS_FEATURES

# With so many inputs that vary, no plain rules are tried. Fewer than three are taken for slips.
_VARYING_SHARE, _FEW = 0.2, 3
# With so few exceptions and so few rules, no weighted rules are tried.
_FEW_EXCEPTIONS, _FEW_RULES = 0.02, 100
# For a dense mapping, both are first tried on so many pairs. Plain rules may leave this share.
_TRIAL_PAIRS, _TRIAL_EXCEPTIONS = 800, 0.1
# Loading Numba would double a small sample's time, so it is spared if the rules are few for the
# inputs, and under this share of their mistakes follow a pattern.
_SMALL_INPUTS, _INPUTS_PER_RULE, _PATTERNED_SHARE = 300, 10, 0.1
# How many segments of the pairs that it was learned from each plain rule may get right by chance.
_LUCKY_SEGMENTS = 2


def learn_auto(
    sample: Sample,
    right_to_left: bool | None = None,
    time_budget: float | None = None,
    progress: bool = True,
) -> Grammar:
    """Learn plain rules or weighted ones. The arguments and errors are those of `learn_tree`."""
    grammar, reason = _Choice(sample, right_to_left, time_budget, progress).made()
    return with_notes(grammar, [f"Chose {reason}."])


def _assigns_stress(grammar: Grammar) -> bool:
    """Variable rules would be slow to fail at that, as they neither iterate nor have an order."""
    changed = {
        feature for rule in grammar.rules for item in rule.change for feature, _ in item.values
    }
    return not changed.isdisjoint(STRESS_FEATURES)


def _bar(unexplained: float) -> float:
    """Return the lead that weighted rules need. Plain ones that miss so much get no favour."""
    return CLEARLY if unexplained <= MOST_IRREGULAR_SHARE else 0


class _Choice:
    def __init__(
        self, sample: Sample, right_to_left: bool | None, time_budget: float | None, progress: bool
    ) -> None:
        self._sample, self._right_to_left, self._progress = sample, right_to_left, progress
        self._budget = Budget(time_budget, DEFAULT_SECONDS)
        self._deadline = time_budget and time.monotonic() + time_budget

    def made(self) -> tuple[Grammar, str]:
        """Return the grammar, and which kind it is and why."""
        sample, pairs_of = self._sample, np.bincount(self._sample.inputs.ranks())
        inputs, varying = len(pairs_of), int((pairs_of > 1).sum())
        variation = f"weighted rules: {varying:,} of {inputs:,} inputs have variants"
        if varying >= max(_VARYING_SHARE * inputs, _FEW):
            return self._weighted(weighted_grammar), variation
        better = "weighted rules: they predict better on inputs held out"
        if self._is_plainly_dense():
            return self._weighted(competition_grammar), better
        plain = self._plain(sample)
        if (
            varying >= _FEW
            and not _assigns_stress(plain)
            and (variable := self._variable(plain, varying))
        ):
            return variable, variation
        # Plain rules have the lesser variants among their exceptions.
        unexplained = len(plain.exceptions) - (len(sample) - inputs)
        if unexplained <= max(_FEW_EXCEPTIONS * inputs, _FEW) and len(plain.rules) <= _FEW_RULES:
            return plain, "plain rules"
        if self._budget.is_spent:
            return plain, "plain rules: there was no time to try weighted ones"
        if (
            _INPUTS_PER_RULE * len(plain.rules) <= inputs <= _SMALL_INPUTS
            and patterned_share(plain, sample) < _PATTERNED_SHARE
        ):
            return plain, "plain rules: their exceptions follow no pattern"
        # The plain rules have seen the test. They are learned without it only if that could matter.
        trial, bar = self._trial, _bar(unexplained / inputs)
        scores, luck = trial.scores(plain), _LUCKY_SEGMENTS * len(plain.rules) / inputs
        rival = self._scores_of_competition(trial.train)
        if trial.lead(rival, scores) <= bar < trial.lead(rival, scores - luck):
            scores = trial.scores(self._plain(trial.train))
        if trial.lead(rival, scores) > bar:
            return self._weighted(competition_grammar), better
        return plain, "plain rules: weighted ones do not predict clearly better"

    def _is_plainly_dense(self) -> bool:
        """Say whether a small part of a large sample shows that plain rules will not do."""
        if len(self._sample) <= _TRIAL_PAIRS or not is_dense(self._sample):
            return False
        trial = self._trial
        if len(trial.train) < _TRIAL_PAIRS:
            return False
        chosen = np.random.default_rng(0).permutation(len(trial.train))[:_TRIAL_PAIRS]
        few = trial.train.take(np.sort(chosen))
        plain = self._plain(few)
        share = len(plain.exceptions) / _TRIAL_PAIRS
        if share <= _TRIAL_EXCEPTIONS:
            return False
        return trial.lead(self._scores_of_competition(few), trial.scores(plain)) > _bar(share)

    def _plain(self, sample: Sample) -> Grammar:
        """Plain rules get half of the time that is left."""
        seconds = self._deadline and max((self._deadline - time.monotonic()) / 2, 1e-3)
        return learn_tree(sample, self._right_to_left, seconds, self._progress)

    def _weighted(self, learner: Callable[[Sample, Budget], Grammar]) -> Grammar:
        with self._budget.interruptible(), self._budget.shown(self._progress):
            return with_notes(learner(self._sample, self._budget), self._budget.notes)

    def _variable(self, plain: Grammar, varying: int) -> Grammar | None:
        """Return variable rules, if they derive most variants and lose nothing else."""
        # Mistakes of many kinds are noise, in which rates are slow to find nothing.
        mistakes = [(row.actual or (), row.expected) for row in plain.exceptions]
        if len(mistakes) > _SMALL_INPUTS and is_dense(Sample.from_pairs(mistakes)):
            return None
        variable, trial = variable_grammar(self._sample, self._budget), self._trial
        if variable is None or 2 * (len(plain.exceptions) - len(variable.exceptions)) <= varying:
            return None
        is_worse = trial.lead(trial.scores(plain), trial.scores(variable)) > CLEARLY
        return None if is_worse else with_notes(variable, self._budget.notes)

    @cached_property
    def _trial(self) -> HeldOut:
        return HeldOut(self._sample)

    def _scores_of_competition(self, train: Sample) -> Floats:
        with self._budget.interruptible(), self._budget.shown(self._progress):
            cascade = competition_cascade(train, self._budget)
        return self._trial.scores(Grammar(cascade))
