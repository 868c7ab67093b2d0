"""The trees of the segments, with any rules of stress before or after them."""

from typing import NamedTuple

from fstlearn.induction import code_lengths
from fstlearn.induction.budget import WORK_PER_SECOND, Budget
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.induction.strata import ways_to_stratify
from fstlearn.induction.stress import StressRules, stress_rules
from fstlearn.learners.tree.as_rules import rule_blocks
from fstlearn.learners.tree.evidence import Evidence
from fstlearn.learners.tree.nodes import Trees
from fstlearn.learners.tree.regular import RegularTrees, regular_trees
from fstlearn.rules import RuleSystem

_NO_STRESS = StressRules()
# The most of the work that is left that stress may take.
_STRESS_SHARE = 2 / 3


class LayeredTrees(NamedTuple):
    """What was learned from some pairs."""

    pairs: MarkedPairs
    segments: RegularTrees
    stress: StressRules = _NO_STRESS
    is_stress_first: bool = True

    @property
    def unexplained(self) -> float:
        """About the share of the inputs that the rules miss."""
        return 1 - (1 - self.segments.unexplained) * (1 - self.stress.unexplained)

    @property
    def bits(self) -> float:
        """The length of the rules, and of the pairs that they miss."""
        missed = code_lengths.WRONG_WORD * self.segments.unexplained * len(self.pairs)
        return self.stress.bits + missed + sum(node.bits for node in self.segments.trees.nodes)

    def system(self, trees: Trees) -> RuleSystem:
        """Return the rules, with those of the segments' trees or of a part of them."""
        parts = [self.stress.blocks, rule_blocks(trees, self.segments.code)]
        first, second = parts if self.is_stress_first else parts[::-1]
        return self.pairs.system(first + second)


def layered_trees(
    pairs: MarkedPairs, budget: Budget, right_to_left: bool | None, trial: float
) -> LayeredTrees:
    """Learn stress apart, if the pairs assign it. It comes last only if it fails when first.

    The search for segments gives up after `trial` seconds' work if it goes badly, and that for
    stress after twice as long.
    """
    found = []
    for strata in ways_to_stratify(pairs):
        whole = budget.limit
        budget.limit = budget.used + min(
            _STRESS_SHARE * (whole - budget.used), 2 * trial * WORK_PER_SECOND
        )
        stress = stress_rules(strata.stress, budget, Evidence(len(pairs)).lenience, right_to_left)
        budget.limit = whole
        segments = regular_trees(strata.segments, budget, right_to_left, trial)
        found.append(LayeredTrees(pairs, segments, stress, strata.is_stress_first))
        if not stress.unexplained or budget.is_spent:
            break
    best = min(found, key=lambda layers: layers.bits, default=None)
    return best or LayeredTrees(pairs, regular_trees(pairs, budget, right_to_left, trial))
