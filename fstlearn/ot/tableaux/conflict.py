"""When no grammar exists: the error that names the winner-loser pairs that conflict."""

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.base.reports import format_text
from fstlearn.ot.tableaux.comparisons import Pair, Pairs
from fstlearn.ot.tableaux.conflict_search import smallest_conflict
from fstlearn.ot.tableaux.display import format_number


class ConflictError(FstlearnError):
    """No grammar gives the winners. `pairs` conflict, and none of them can be left out.

    `smallest` is false only if the search for a still smaller set reached its limit.
    """

    def __init__(
        self,
        message: str,
        constraints: tuple[str, ...] = (),
        pairs: tuple[Pair, ...] = (),
        smallest: bool = True,
    ) -> None:
        super().__init__(message)
        self.constraints = constraints
        self.pairs = pairs
        self.smallest = smallest

    def table(self) -> str:
        """Return the comparative tableau of the pairs: W prefers the winner, L the loser."""
        differences = np.array([pair.differences for pair in self.pairs])
        columns = np.flatnonzero(differences.any(axis=0))
        header = ["input: winner ~ loser", *(self.constraints[column] for column in columns)]
        rows = [
            [str(pair), *map(_preference, row[columns])]
            for pair, row in zip(self.pairs, differences, strict=True)
        ]
        return format_text([header, *rows])


def conflict_error(pairs: Pairs, harmonic: bool) -> ConflictError:
    """Return the error for pairs that no ranking, or no weights, can satisfy."""
    indices, smallest = smallest_conflict(pairs.differences, harmonic)
    named = tuple(pairs.describe(index) for index in sorted(indices.tolist()))
    grammar = "No weights give" if harmonic else "No ranking gives"
    message = f"{pairs.tableaux.place}{grammar} these winners. {_explain(named, smallest)}"
    return ConflictError(message, pairs.tableaux.constraints, named, smallest)


def _explain(pairs: tuple[Pair, ...], smallest: bool) -> str:
    first = pairs[0]
    if len(pairs) == 1 and not any(first.differences):
        return (
            f"For {first.input}, the loser {first.loser} has the same violations as the winner "
            f"{first.winner}. Add a constraint that tells them apart, or allow ties "
            "(--allow-ties, allow_ties=True)."
        )
    if len(pairs) == 1:
        return (
            f"For {first.input}, no constraint prefers the winner {first.winner} to "
            f"{first.loser}. Check their violations, or add a constraint."
        )
    if len(pairs) == 2 and pairs[1][:3] == (first.input, first.loser, first.winner) and first.input:
        return (
            f"For {first.input}, both {first.winner} and {first.loser} are winners. Rank by the "
            "most frequent forms (--most-frequent, most_frequent=True), or fit them with maxent."
        )
    caveat = "" if smallest else " (the search for fewer was cut short)"
    return (
        f"These {len(pairs)} winner ~ loser pairs conflict{caveat}: {'; '.join(map(str, pairs))}. "
        "Check their violations, or add a constraint."
    )


def _preference(difference: float) -> str:
    if not difference:
        return ""
    size = "" if abs(difference) == 1 else format_number(abs(difference))
    return ("W" if difference > 0 else "L") + size
