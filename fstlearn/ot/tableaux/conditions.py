"""What every grammar for the data has in common: ranking conditions and weighting conditions.

The rankings that satisfy a set of ERCs form an antimatroid (Merchant & Riggle 2016), whose critical
circuits (Korte & Lovász 1984) are the one shortest way to state it: no condition follows from the
others, and no constraint can be dropped from any. They are found in polynomial time.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import numpy as np

from fstlearn.base.arrays import Floats, batches
from fstlearn.ot.tableaux.display import format_number
from fstlearn.ot.tableaux.ercs import Ercs, Masks, constraint_bits, unpack
from fstlearn.ot.tableaux.harmonic import essential_rows

_FIRST_SAMPLE = 128


@dataclass(frozen=True)
class RankingCondition:
    """At least one constraint of `higher` dominates every constraint of `lower`."""

    higher: tuple[str, ...]
    lower: tuple[str, ...]

    def __str__(self) -> str:
        return f"{' or '.join(self.higher)} >> {', '.join(self.lower)}"


@dataclass(frozen=True)
class WeightingCondition:
    """The weighted sum `higher` exceeds `lower`. Each term is a constraint and its multiplier."""

    higher: tuple[tuple[str, float], ...]
    lower: tuple[tuple[str, float], ...]

    def __str__(self) -> str:
        return " > ".join(
            " + ".join(
                name if size == 1 else f"{format_number(size)} {name}" for name, size in side
            )
            for side in (self.higher, self.lower)
        )


def ranking_conditions(ercs: Ercs, constraints: Sequence[str]) -> tuple[RankingCondition, ...]:
    """Return the shortest conditions that allow just the rankings that consistent ERCs allow."""
    width = len(constraints)
    ercs = _merge(ercs.take(ercs.losses != 0))
    # The conditions of a random half entail all but a few of the rest (Clarkson 1995). So each ERC
    # is tested once, against conditions, and only those few go through the search.
    order = np.random.default_rng(0).permutation(len(ercs.wins))
    basis, start = ercs.take(slice(0)), 0
    while start < len(order):
        stop = max(2 * start, _FIRST_SAMPLE)
        new = _not_entailed(ercs.take(order[start:stop]), basis)
        basis, start = _circuits(_union(basis, new), width) if len(new.wins) else basis, stop
    sides = zip(unpack(basis.wins, width), unpack(basis.losses, width), strict=True)
    return tuple(
        RankingCondition(tuple(compress(constraints, higher)), tuple(compress(constraints, lower)))
        for higher, lower in sides
    )


def necessary_rankings(ercs: Ercs, constraints: Sequence[str]) -> tuple[tuple[str, str], ...]:
    """Return each pair (higher, lower) that holds in every ranking that satisfies the ERCs."""
    below = _stuck_in_batches(_merge(ercs), constraint_bits(len(constraints)))
    pairs = np.argwhere(unpack(below, len(constraints)))
    return tuple((constraints[higher], constraints[lower]) for higher, lower in pairs)


def weighting_conditions(
    differences: Floats, constraints: Sequence[str]
) -> tuple[WeightingCondition, ...]:
    """Return the inequalities that positive weights must meet, none implied by the others."""

    def terms(row: Floats) -> tuple[tuple[str, float], ...]:
        return tuple(compress(zip(constraints, row.tolist(), strict=True), row > 0))

    return tuple(WeightingCondition(terms(row), terms(-row)) for row in essential_rows(differences))


def _circuits(ercs: Ercs, width: int) -> Ercs:
    """Return all the critical circuits, in time that is quadratic in the number of ERCs."""
    basis = ercs.take(slice(0))
    for batch in batches(len(ercs.wins), len(ercs.wins) * width):
        basis = _union(basis, _critical(ercs, ercs.wins[batch], width))
    return basis


def _not_entailed(ercs: Ercs, others: Ercs) -> Ercs:
    return ercs.take((ercs.losses & ~_stuck_in_batches(others, ercs.wins)) != 0)


def _union(first: Ercs, second: Ercs) -> Ercs:
    return _merge(Ercs(*map(np.concatenate, zip(first, second, strict=True))))


def _critical(ercs: Ercs, withheld: Masks, width: int) -> Ercs:
    """Return the critical circuits that lie within each of these sets of Ws.

    Rank all that can be ranked above the Ws. Those Ws that could come next make the condition's
    upper side, and the constraints that any one of them would free make its lower side.
    """
    blocked = ercs.stuck(withheld)
    higher = withheld & ~blocked
    owner, constraint = np.nonzero(unpack(higher, width))
    still_blocked = ercs.blocked((blocked | withheld)[owner] & ~constraint_bits(width)[constraint])
    lower = blocked.copy()
    np.bitwise_and.at(lower, owner, ~still_blocked)
    return Ercs(higher, lower).take(lower != 0)


def _merge(ercs: Ercs) -> Ercs:
    """Join the ERCs that have the same Ws."""
    wins, place = np.unique(ercs.wins, return_inverse=True)
    losses = np.zeros_like(wins)
    np.bitwise_or.at(losses, place, ercs.losses)
    return Ercs(wins, losses)


def _stuck_in_batches(ercs: Ercs, withheld: Masks) -> Masks:
    result = np.zeros_like(withheld)
    for batch in batches(len(withheld), len(ercs.wins)):
        result[batch] = ercs.stuck(withheld[batch])
    return result
