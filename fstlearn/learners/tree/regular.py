"""Setting irregular pairs aside, so that the trees are those that the other pairs alone give.

An irregular pair that gets no rule can still tip the alignment, the direction, or the choice
between two classes. So the pairs that the trees miss are left out, and everything starts afresh.
"""

from collections.abc import Callable, Iterator
from functools import partial
from math import inf
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Indices
from fstlearn.induction.budget import WORK_PER_SECOND, Budget
from fstlearn.induction.drafts import TARGET
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.induction.pricing import RuleCode
from fstlearn.learners.tree.evidence import LEXICON_PAIRS, Evidence
from fstlearn.learners.tree.growth import GrownTrees, rival_trees
from fstlearn.learners.tree.nodes import Trees

# If more pairs than this are missed, the fault is the rules', and the pairs are evidence still.
MOST_IRREGULAR_SHARE = 1 / 3
# Among more pairs than this, a few tip no choice.
_MOST_PAIRS_TIPPED = 2000
# If even cheap rules leave over this share of the missed pairs, the sample is noisy.
_LEFT_SHARE = 1 / 4


class RegularTrees(NamedTuple):
    """Trees, and the code whose labels they use.

    `unexplained` is the share of the inputs that they miss, and `are_exact` says that they miss
    none of the pairs from which they grew.
    """

    trees: Trees
    code: RuleCode
    unexplained: float
    are_exact: bool


def regular_trees(
    pairs: MarkedPairs, budget: Budget, right_to_left: bool | None, trial: float = inf
) -> RegularTrees:
    """Grow trees, and again without the pairs that they miss, until they miss none.

    The search gives up after `trial` seconds' worth of work, unless by then most pairs are derived.
    In a small sample, the missed pairs are rare processes if cheap rules derive nearly all.
    """
    found = _without_irregular(pairs, budget, right_to_left, trial)
    missed = round(found.unexplained * len(pairs))
    # One odd pair beside others' rules is irregular. With no others, it is all there is to learn.
    is_lone = missed == 1 and (found.trees.changes or found.trees.insertions)
    if (
        len(pairs) >= LEXICON_PAIRS
        or not 0 < 2 * missed <= len(pairs)
        or is_lone
        or budget.is_spent
    ):
        return found
    code, evidence = RuleCode(pairs.inventory), Evidence(len(pairs), trusted=True)
    rivals = rival_trees(pairs, code, budget, evidence, right_to_left)
    grown = min(rivals, key=lambda rival: (len(rival.missed), rival.bits))
    left, added = len(grown.missed), len(grown.trees.nodes) - len(found.trees.nodes)
    if left > _LEFT_SHARE * missed or added >= 2 * (missed - left):
        return found
    return RegularTrees(grown.trees, code, left / len(pairs), not left)


def _without_irregular(
    pairs: MarkedPairs, budget: Budget, right_to_left: bool | None, trial: float
) -> RegularTrees:
    total, found = len(pairs), None
    # The pairs that may yet be set aside.
    spare = MOST_IRREGULAR_SHARE * total if total <= _MOST_PAIRS_TIPPED else 0
    while True:
        code = RuleCode(pairs.inventory)
        evidence = Evidence(len(pairs), total - len(pairs))
        grow = partial(rival_trees, pairs, code, budget, evidence, right_to_left)
        rivals = grow() if found else _on_trial(grow, budget, trial, MOST_IRREGULAR_SHARE * total)
        grown = _shortest(rivals, budget, spare)
        missed = len(grown.missed)
        if found is not None and missed and budget.is_spent:
            return found
        unexplained = 1 - (len(pairs) - missed) / total
        # Rules were made cheap for pairs that show a pattern. If these do not, a rule pays in full.
        trees = grown.trees.saving_over(0) if unexplained > 1 / 2 else grown.trees
        found = RegularTrees(trees, code, unexplained, not missed)
        if budget.is_spent or missed > spare or not len(irregular := _irregular(grown, pairs)):
            return found
        pairs = pairs.take(np.delete(np.arange(len(pairs)), irregular))
        spare -= len(irregular)


def _on_trial(
    grow: Callable[[], Iterator[GrownTrees]], budget: Budget, trial: float, most_missed: float
) -> Iterator[GrownTrees]:
    """Yield rivals, with the budget lowered to `trial` until one of them misses few enough."""
    whole, budget.limit = budget.limit, min(budget.limit, budget.used + trial * WORK_PER_SECOND)
    for rival in grow():
        if budget.limit < whole and len(rival.missed) <= most_missed:
            is_unfinished, budget.limit = budget.used >= budget.limit, whole
            if is_unfinished:
                yield from grow()
                return
        yield rival


def _shortest(rivals: Iterator[GrownTrees], budget: Budget, spare: float) -> GrownTrees:
    """Return the best rival. If it will be grown again, leave half the budget for that."""
    start, best = budget.used, next(rivals)
    while not budget.is_spent:
        if 0 < len(best.missed) <= spare and budget.used > (start + budget.limit) / 2:
            break
        if (rival := next(rivals, None)) is None:
            break
        best = min(best, rival, key=lambda grown: grown.bits)
    return best


def _irregular(grown: GrownTrees, pairs: MarkedPairs) -> Indices:
    """Return the missed pairs, except any that alone show what an archiphoneme or a letter is."""
    inputs, _ = pairs.labelled(pairs.inventory)
    indispensable = (node for node in grown.trees.changes if node.saving == inf)
    labels = [node.test[TARGET].bit_length() - 1 for node in indispensable]
    unshown = np.setdiff1d(labels, inputs.labels[~np.isin(inputs.owners, grown.missed)])
    return np.setdiff1d(grown.missed, inputs.owners[np.isin(inputs.labels, unshown)])
