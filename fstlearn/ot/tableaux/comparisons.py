"""The winner-loser pairs of tableaux: what a ranking or a set of weights has to explain."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices
from fstlearn.ot.tableaux.tableau import Tableaux


class WinnerLoserPair(NamedTuple):
    """A winner, a loser, and the loser's violations minus the winner's on each constraint.

    A ranking that was fixed in advance has no input; its winner and loser are constraints.
    """

    input: str | None
    winner: str
    loser: str
    differences: tuple[float, ...]

    def __str__(self) -> str:
        if self.input is None:
            return f"{self.winner} >> {self.loser} (fixed)"
        return f"{self.input}: {self.winner} ~ {self.loser}"


@dataclass(frozen=True, eq=False)
class WinnerLoserPairs:
    """Pairs of rows of some tableaux. `differences` ends with a row for each fixed ranking."""

    tableaux: Tableaux
    winners: Indices
    losers: Indices
    differences: Floats

    @staticmethod
    def of(tableaux: Tableaux, optimal: Flags, may_tie: Flags) -> "WinnerLoserPairs":
        """Pair each tableau's first optimal row with its other rows, but for allowed ties.

        A second optimal row with other violations must beat the first as well, which cannot be.
        """
        marked = np.flatnonzero(optimal)
        decided, first = np.unique(tableaux.row_tableau[marked], return_index=True)
        best = np.full(len(tableaux), -1)
        best[decided] = marked[first]
        losers = np.flatnonzero(best[tableaux.row_tableau] >= 0)
        winners = best[tableaux.row_tableau[losers]]
        differences = tableaux.violations[losers] - tableaux.violations[winners]
        differ = differences.any(axis=1)
        kept = differ | ~(optimal | may_tie)[losers]
        mutual = differ & optimal[losers]
        return WinnerLoserPairs(
            tableaux,
            np.concatenate([winners[kept], losers[mutual]]),
            np.concatenate([losers[kept], winners[mutual]]),
            np.concatenate([differences[kept], -differences[mutual], fixed_differences(tableaux)]),
        )

    def describe(self, index: int) -> WinnerLoserPair:
        """Return one pair by name."""
        differences = tuple(self.differences[index].tolist())
        if index >= len(self.winners):
            higher, lower = self.tableaux.fixed_rankings[index - len(self.winners)]
            return WinnerLoserPair(None, higher, lower, differences)
        winner, loser, labels = self.winners[index], self.losers[index], self.tableaux.labels
        name = self.tableaux.inputs[self.tableaux.row_tableau[winner]]
        return WinnerLoserPair(name, labels[winner], labels[loser], differences)


def fixed_differences(tableaux: Tableaux) -> Floats:
    """Return, for each fixed ranking, a row of differences that asks for just that."""
    rows = np.zeros((len(tableaux.fixed_rankings), len(tableaux.constraints)))
    for row, names in zip(rows, tableaux.fixed_rankings, strict=True):
        row[[tableaux.constraints.index(name) for name in names]] = 1, -1
    return rows
