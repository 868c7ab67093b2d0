"""The inner loops of the search for contexts: where literals hold, and what they would save."""

import numpy as np

from fstlearn.base.jit import compiled
from fstlearn.lexicon.search.kernels import Bytes, Choices, Floats, Integers


@compiled
def holding(
    around: Bytes, chosen: Integers, at: Integers, members: Bytes, agreeing: Bytes
) -> Bytes:
    """Return whether each chosen literal holds at each site. Agreements follow the classes."""
    holds = np.empty((len(around), len(chosen)), np.uint8)
    for column, literal in enumerate(chosen):
        first, second, relation = at[literal, 0], at[literal, 1], literal - len(members)
        if relation < 0:
            for site in range(len(around)):
                holds[site, column] = members[literal, around[site, first]]
        else:
            for site in range(len(around)):
                holds[site, column] = agreeing[relation, around[site, first], around[site, second]]
    return holds


@compiled
def narrow(
    covered: Bytes, literals: Bytes, gains: Floats, choices: Choices, errors: Floats
) -> tuple[Floats, Floats]:
    """Return what each rule would save with each literal added, and would if it did no harm.

    covered[rule, site] and literals[site, literal] say what holds where. The runs of `choices`
    are runs of sites, and its bits are what each candidate costs beyond its morpheme's best. No
    candidate can save more than its `errors` cost.
    """
    width = literals.shape[1]
    saved, hoped = np.zeros((len(covered), width)), np.zeros((len(covered), width))
    sums, best = np.zeros((2, width), np.float32), np.zeros((2, width), np.float32)
    for rule in range(len(covered)):
        for morpheme in range(len(choices.first_candidate) - 1):
            untouched, is_fresh = np.float32(-np.inf), True
            for candidate in range(
                choices.first_candidate[morpheme], choices.first_candidate[morpheme + 1]
            ):
                is_touched, extra = False, np.float32(choices.bits[candidate])
                for site in range(
                    choices.first_trial[candidate], choices.first_trial[candidate + 1]
                ):
                    if covered[rule, site]:
                        is_touched, gain = True, np.float32(gains[site])
                        side = 1 if gain < 0 else 0
                        for literal in range(width):
                            sums[side, literal] += gain * np.float32(literals[site, literal])
                if not is_touched:
                    untouched = max(untouched, -extra)
                    continue
                most = np.float32(errors[candidate])
                for literal in range(width):
                    good = min(sums[0, literal], most) - extra
                    net = good + sums[1, literal]
                    best[0, literal] = net if is_fresh else max(best[0, literal], net)
                    best[1, literal] = good if is_fresh else max(best[1, literal], good)
                    sums[0, literal] = sums[1, literal] = 0
                is_fresh = False
            if not is_fresh:
                for literal in range(width):
                    saved[rule, literal] += max(best[0, literal], untouched)
                    hoped[rule, literal] += max(best[1, literal], untouched)
    return saved, hoped
