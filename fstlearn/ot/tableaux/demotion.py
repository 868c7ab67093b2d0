"""Constraint demotion: build strata from the top, out of constraints that prefer no loser.

RCD (Tesar & Smolensky 2000) ranks all such constraints at once. Biased Constraint Demotion (Prince
& Tesar 2004) and Low Faithfulness Constraint Demotion (Hayes 2004) hold faithfulness back, for a
more restrictive grammar; both break ties as OTSoft does. Each finds a ranking whenever one exists.
A stratum costs one pass over the ERCs, except that BCD searches sets of faithfulness constraints.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from math import comb

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Flags, Floats, Indices, batches
from fstlearn.base.errors import BudgetError
from fstlearn.ot.tableaux.ercs import Ercs, constraint_bits, pack, unpack


@dataclass(frozen=True, eq=False)
class Bias:
    """What the biased algorithms know besides the ERCs."""

    faithfulness: Flags
    violations: Floats

    @cached_property
    def specific(self) -> Flags:
        """[a, b] is true if a and b are faithfulness, and b has all of a's violations."""
        result = np.zeros((len(self.faithfulness),) * 2, dtype=bool)
        columns = np.flatnonzero(self.faithfulness)
        marks = self.violations[:, columns]
        for column, own in zip(columns, marks.T, strict=True):
            result[column, columns] = own.any() & (own[:, None] <= marks).all(axis=0)
        np.fill_diagonal(result, False)
        return result


# From the unsatisfied ERCs and the unranked and rankable constraints, choose the next stratum.
Policy = Callable[[Ercs, Flags, Flags, Bias], Flags]


def demote(ercs: Ercs, bias: Bias, method: str = "rcd") -> list[Indices]:
    """Return the strata, as constraint indices, for a consistent set of ERCs."""
    unranked = np.ones(len(bias.faithfulness), dtype=bool)
    strata = []
    while (rankable := unranked & ~unpack(ercs.blocked(pack(unranked)), len(unranked))).any():
        stratum = POLICIES[method](ercs, unranked, rankable, bias)
        strata.append(np.flatnonzero(stratum))
        unranked &= ~stratum
        ercs = ercs.take((ercs.wins & pack(stratum)) == 0)
    return strata


def _everything(ercs: Ercs, unranked: Flags, rankable: Flags, bias: Bias) -> Flags:
    return rankable


def _biased(ercs: Ercs, unranked: Flags, rankable: Flags, bias: Bias) -> Flags:
    """Markedness first; else the fewest faithfulness constraints, freeing the most markedness."""
    if (markedness := rankable & ~bias.faithfulness).any():
        return markedness
    active = rankable & unpack(ercs.wins, len(unranked)).any(axis=0)
    if not active.any():
        return rankable

    def freed(subsets: Indices) -> Indices:
        chosen = np.bitwise_or.reduce(constraint_bits(len(unranked))[subsets], axis=1)
        blocked = ercs.stuck(pack(unranked & bias.faithfulness) & ~chosen)
        released = ~unpack(blocked, len(unranked)) & unranked & ~bias.faithfulness
        return np.asarray(released.sum(axis=1))

    members = np.flatnonzero(active)
    if not freed(members[None]).any():
        return active
    for size in range(1, len(members)):
        if comb(len(members), size) * (len(ercs.wins) + 100) > limits.DEMOTION_SUBSET_WORK:
            raise BudgetError(
                f"BCD would have to try every set of {size} out of {len(members)} faithfulness "
                "constraints. Use lfcd, which does not search."
            )
        subsets = np.fromiter(combinations(members.tolist(), size), dtype=(np.int64, size))
        counts = np.concatenate([freed(subsets[b]) for b in batches(len(subsets), len(ercs.wins))])
        if counts.any():
            return np.isin(np.arange(len(unranked)), subsets[counts.argmax()])
    return active


def _low_faithfulness(ercs: Ercs, unranked: Flags, rankable: Flags, bias: Bias) -> Flags:
    """Favour markedness, then activeness, then specificity, then autonomy."""
    if (markedness := rankable & ~bias.faithfulness).any():
        return markedness
    # A loser that no constraint prefers loses under any ranking, and shows nothing.
    wins = unpack(ercs.wins[ercs.losses != 0], len(unranked))
    chosen = rankable & wins.any(axis=0)
    if not chosen.any():
        return rankable
    # One at a time, so that of two constraints with the same violations the later one stays.
    for constraint in np.flatnonzero(chosen):
        chosen[constraint] = not (bias.specific[:, constraint] & chosen).any()
    helpers = np.full(len(unranked), np.inf)
    for constraint in np.flatnonzero(chosen):
        others = wins[wins[:, constraint]] & ~bias.specific[constraint]
        helpers[constraint] = others.sum(axis=1).min()
    return np.asarray(helpers == helpers.min())


POLICIES: dict[str, Policy] = {"rcd": _everything, "bcd": _biased, "lfcd": _low_faithfulness}
