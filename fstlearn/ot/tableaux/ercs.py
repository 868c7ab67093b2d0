"""Elementary ranking conditions (ERCs; Prince 2002), tested in bulk.

A winner-loser pair is a row of differences, the loser's violations minus the winner's. It holds
under a ranking if some constraint that prefers the winner (W, a positive difference) dominates
all that prefer the loser (L, a negative one). Here a set of constraints is a bit mask, so one
NumPy operation takes a step of Recursive Constraint Demotion on thousands of sets of ERCs.
"""

from functools import cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fstlearn.base.arrays import Flags, batches

Masks = NDArray[Any]


class Ercs(NamedTuple):
    """ERCs along the last axis. Any axes before it hold independent sets of them."""

    wins: Masks
    losses: Masks

    @staticmethod
    def of(differences: NDArray[Any]) -> "Ercs":
        """Return the ERCs of rows of differences."""
        return Ercs(pack(differences > 0), pack(differences < 0))

    def take(self, index: Any) -> "Ercs":
        """Index both arrays alike."""
        return Ercs(self.wins[index], self.losses[index])

    def blocked(self, unranked: Masks) -> Masks:
        """Return the constraints that cannot be ranked next: an unsatisfied ERC has an L there."""
        unsatisfied = (self.wins & ~unranked[..., None]) == 0
        return np.asarray(
            np.bitwise_or.reduce(self.losses * unsatisfied, axis=-1, initial=0), self.losses.dtype
        )

    def stuck(self, withheld: Masks) -> Masks:
        """Rank all that can be ranked above the `withheld` constraints; return those blocked."""
        blocked = np.asarray(np.bitwise_or.reduce(self.losses, -1, initial=0), self.losses.dtype)
        while True:
            before = blocked
            blocked = self.blocked(np.asarray(blocked | withheld, self.losses.dtype))
            if (blocked == before).all():
                return blocked

    def consistent(self) -> Flags:
        """Tell, for each set, whether some ranking satisfies all of its ERCs."""
        return np.asarray(self.stuck(np.zeros((), self.losses.dtype)) == 0)


def pack(flags: Flags) -> Masks:
    """Turn the last axis, one flag per constraint, into a bit mask."""
    bits = constraint_bits(flags.shape[-1])
    return np.asarray(flags @ bits, dtype=bits.dtype)


def unpack(masks: Masks, num_constraints: int) -> Flags:
    """Turn bit masks into a new last axis of flags."""
    return np.asarray((masks[..., None] & constraint_bits(num_constraints)) != 0)


@cache
def constraint_bits(num_constraints: int) -> Masks:
    """Return each constraint's mask in the narrowest type: past 64, that is a Python integer."""
    dtype = np.min_scalar_type((1 << num_constraints) - 1)
    return np.array([1 << index for index in range(num_constraints)], dtype=dtype)


def contenders(violations: ArrayLike) -> Flags:
    """Tell which rows of violations win under some ranking. Equal rows win together."""
    vectors = np.asarray(violations)
    result = np.empty(len(vectors), dtype=bool)
    for batch in batches(len(vectors), vectors.size):
        result[batch] = Ercs.of(vectors - vectors[batch, None]).consistent()
    return result
