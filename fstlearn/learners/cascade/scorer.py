"""Pairs as the data on which ordered rules are scored."""

from math import log2

import numpy as np

from fstlearn.base.arrays import Indices
from fstlearn.induction.budget import Budget
from fstlearn.induction.drafts import Draft
from fstlearn.induction.ordered.kernels import Choices, ErrorPrices, Trials
from fstlearn.induction.ordered.residue import without_boundaries
from fstlearn.induction.ordered.restrictions import Restrictions, Scope
from fstlearn.induction.ordered.scoring import (
    Drafts,
    Lexicon,
    Scorer,
    TrialPool,
)
from fstlearn.induction.ordered.tables import RuleTables
from fstlearn.segments import PackedWords
from fstlearn.segments.alignment import GAP_COST, EditCosts, align_all, differing

# Near places are priced low to guide the search, though it has many to choose from.
_CHOICE_OF_PLACE = 2.0
# Before any are counted, a segment has so many edits, which halve with each so much of their cost.
_PRIOR_COUNT, _HALVING_COST = 2.0, 20.0
_MOST_SURPRISAL = 12.0
_FIRST_ALIGNMENTS = 3
# Errors cost far fewer bits by their surprisal, so rules and wrong words must too.
_CHANNEL_RULE_SHARE, _CHANNEL_WRONG_WORD = 0.45, 4.0


class PairScorer(Scorer):
    """Scores rules on pairs. The inputs are given, so there is no lexicon, and one pool."""

    def __init__(
        self,
        inputs: PackedWords,
        outputs: PackedWords,
        tables: RuleTables,
        budget: Budget,
        restrictions: Restrictions,
        rule_weight: float,
    ) -> None:
        super().__init__(tables, budget, rule_weight=rule_weight)
        self.inputs, self.outputs = inputs, without_boundaries(outputs)
        self.restrictions = restrictions
        each, free = np.arange(len(inputs) + 1), np.zeros(len(inputs))
        trials, choices = Trials.of(inputs, self.outputs, free), Choices(each, each, free)
        self._pool = TrialPool(trials, choices, (), [], [], 0.0)

    def make_pool(self, lexicon: Lexicon, slot: int | None) -> TrialPool:
        return self._pool

    def missed(self, rules: Drafts) -> Indices:
        """Return the pairs that some rules do not derive."""
        return differing(without_boundaries(self.derive(rules, self.inputs)), self.outputs)


class ListingScorer(PairScorer):
    """Prices the pairs that rules miss at just what it takes to list them.

    The search overprices errors, and rewards any step towards an output, or it would never get
    there. That also lets rules feed on irregular words. This scorer has the last word.
    """

    def __init__(
        self, guide: PairScorer, rules: Drafts, budget: Budget, rule_weight: float
    ) -> None:
        words = guide.inputs, guide.outputs
        super().__init__(*words, guide.tables, budget, guide.restrictions, rule_weight)
        # An edit has a place, one of three kinds and, unless it deletes, a segment.
        place = log2(3 * (guide.inputs.lengths.mean() + 1))
        segment = self.tables.code.catalogue.segment_bits
        edits = (place + segment) * (1 - np.eye(self.inventory.size))
        edits[1:, 0] = place
        self.edit_costs = np.rint(GAP_COST * edits).astype(np.int32)
        rarity = log2(np.e * len(self.inputs) / (len(self.missed(rules)) + 1))
        self.prices = ErrorPrices(max(rarity, 1.0), 1.0, segment)

    def draft_bits(self, rule: Draft) -> float:
        return super().draft_bits(rule) + _CHOICE_OF_PLACE * len(rule.conditions)


class ChannelScorer(PairScorer):
    """Prices each edit by how seldom its segment still needs it after some rules.

    Args:
        guide: The pairs, and what is asked of rules.
        rules: The rules so far.
        surcharge: The bits that every edit costs besides.
        previous: The scorer for the rules before, whose prices then serve to align the pairs.
    """

    # The commonest edits may stay common, for want of a context, and must not hide the others.
    most_edits = 40

    def __init__(
        self, guide: PairScorer, rules: Drafts, surcharge: float, previous: "ChannelScorer | None"
    ) -> None:
        restrictions = guide.restrictions._replace(
            scope=min(guide.restrictions.scope, Scope.CLASSES)
        )
        words, weight = (guide.inputs, guide.outputs), guide.rule_weight * _CHANNEL_RULE_SHARE
        super().__init__(*words, guide.tables, guide.budget, restrictions, weight)
        self._literals = guide._literals
        derived = without_boundaries(self.derive(rules, self.inputs))
        self.surprisals: EditCosts = previous.surprisals if previous else self.edit_costs
        for _ in range(1 if previous else _FIRST_ALIGNMENTS):
            self.surprisals = self._estimate(derived)
        self.edit_costs = self.surprisals + round(GAP_COST * surcharge)
        np.fill_diagonal(self.edit_costs, 0)
        self.prices = ErrorPrices(_CHANNEL_WRONG_WORD, 1.0)

    def _estimate(self, derived: PackedWords) -> EditCosts:
        aligned = align_all(derived, self.outputs, self.surprisals)
        self.budget.spend(10 * int((aligned.inputs.lengths**2).sum()), calls=120)
        prior = 0.5 ** (self.inventory.edit_costs / _HALVING_COST)
        counts = _PRIOR_COUNT * prior / prior.sum(axis=1, keepdims=True)
        np.add.at(counts, (aligned.inputs.labels, aligned.outputs.labels), 1)
        counts[0, 0] = len(derived.labels) + len(derived)
        bits = np.minimum(-np.log2(counts / counts.sum(axis=1, keepdims=True)), _MOST_SURPRISAL)
        bits[0, 0] = 0
        return np.asarray(np.rint(GAP_COST * bits), np.int32)
