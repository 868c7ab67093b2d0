"""When no grammar exists: the error that names the winner-loser pairs that conflict.


Pairs conflict in OT when every constraint with a W among them also has an L, and in HG when some
mixture of their differences has no positive entry. A set from which no pair can be dropped is easy
to find. Finding the smallest is NP-hard, so the search for a smaller one has a limit: in OT it
deepens one pair at a time, and in HG it is an integer program.
"""

from collections.abc import Iterator

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Floats, Indices, batches, distinct_rows
from fstlearn.base.errors import FstlearnError
from fstlearn.base.reports import format_text
from fstlearn.ot.tableaux.comparisons import WinnerLoserPair, WinnerLoserPairs
from fstlearn.ot.tableaux.display import format_number
from fstlearn.ot.tableaux.ercs import Ercs
from fstlearn.ot.tableaux.harmonic import separable, unsatisfiable_rows

PROGRAM_SECONDS = 10


class ConflictError(FstlearnError):
    """No grammar gives the winners. `pairs` conflict, and none of them can be left out.

    `smallest` is false only if the search for a still smaller set reached its limit.
    """

    def __init__(
        self,
        message: str,
        constraints: tuple[str, ...] = (),
        pairs: tuple[WinnerLoserPair, ...] = (),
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


def conflict_error(pairs: WinnerLoserPairs, harmonic: bool) -> ConflictError:
    """Return the error for pairs that no ranking, or no weights, can satisfy."""
    indices, smallest = smallest_conflict(pairs.differences, harmonic)
    named = tuple(pairs.describe(index) for index in sorted(indices.tolist()))
    grammar = "No weights give" if harmonic else "No ranking gives"
    message = f"{pairs.tableaux.place}{grammar} these winners. {_explain(named, smallest)}"
    return ConflictError(message, pairs.tableaux.constraints, named, smallest)


def _explain(pairs: tuple[WinnerLoserPair, ...], smallest: bool) -> str:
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


def smallest_conflict(differences: Floats, harmonic: bool) -> tuple[Indices, bool]:
    """Return the indices of rows that conflict, and whether it is proved that no fewer do."""
    if len(hopeless := np.flatnonzero((differences <= 0).all(axis=1))):
        return hopeless[:1], True
    ercs = Ercs.of(differences)
    # A pair that RCD satisfies before it gets stuck is part of no minimal conflict.
    rows = np.flatnonzero((ercs.wins & ~ercs.stuck(np.zeros((), ercs.wins.dtype))) == 0)
    values = differences[rows] if harmonic else np.sign(differences[rows])
    distinct = distinct_rows(values)[0]
    rows, values = rows[distinct], values[distinct]
    if (opposite := _opposite_rows(values)) is not None:
        return rows[opposite], True
    seed = unsatisfiable_rows(values) if harmonic else _cover_wins(values)
    found = _drop_spare_rows(values, seed, harmonic)
    smaller, proved = _fewest_ercs(values, len(found) - 1)
    # Every HG conflict is an OT conflict, so the quicker OT search often settles HG as well.
    if harmonic and (not proved or (smaller is not None and _satisfiable(values[smaller], True))):
        smaller, proved = _fewest_inequalities(values, len(found) - 1)
    return rows[found if smaller is None else smaller], proved


def _opposite_rows(values: Floats) -> Indices | None:
    """Find a row and its negation, as two winners for one input give."""
    place = distinct_rows(np.concatenate([values, -values]))[1][len(values) :]
    matched = np.flatnonzero(place < len(values))
    return np.array([matched[0], place[matched[0]]]) if len(matched) else None


def _cover_wins(values: Floats) -> Indices:
    """Start from one ERC, and add others until each W has an L in its column."""
    rows = [0]
    while (uncovered := (values[rows] > 0).any(axis=0) & (values[rows] >= 0).all(axis=0)).any():
        rows.append(int((values[:, uncovered] < 0).sum(axis=1).argmax()))
    return np.array(rows)


def _satisfiable(values: Floats, harmonic: bool) -> bool:
    return bool(separable(values[None])[0] if harmonic else Ercs.of(values).consistent())


def _drop_spare_rows(values: Floats, rows: Indices, harmonic: bool) -> Indices:
    for row in rows.tolist():
        if not _satisfiable(values[rows[rows != row]], harmonic):
            rows = rows[rows != row]
    return rows


def _fewest_ercs(values: Floats, at_most: int) -> tuple[Indices | None, bool]:
    """Return the fewest conflicting ERCs, if `at_most` suffice, and whether the search ended."""
    ercs, count, comparisons = Ercs.of(values), len(values), 0
    for size in range(2, at_most + 1):
        for sets, unions in _grow(ercs, np.arange(count)[:, None], ercs, size - 1):
            if sets.shape[1] == size - 1:
                closed = (unions.wins[:, None] | ercs.wins) & ~(
                    unions.losses[:, None] | ercs.losses
                )
                if not closed.all():
                    parent, row = np.argwhere(closed == 0)[0]
                    return np.append(sets[parent], row), True
            comparisons += len(sets) * count
            if comparisons > limits.CONFLICT_COMPARISONS:
                return None, False
    return None, True


def _grow(ercs: Ercs, sets: Indices, unions: Ercs, size: int) -> Iterator[tuple[Indices, Ercs]]:
    """Yield, in batches, these sets and their extensions to `size`, with their Ws and Ls joined.

    A conflict must have an L for the first W that lacks one, so only such ERCs are added.
    """
    for batch in batches(len(sets), len(ercs.wins)):
        some, joined = sets[batch], unions.take(batch)
        yield some, joined
        if some.shape[1] < size:
            uncovered = joined.wins & ~joined.losses
            covers = (ercs.losses & (uncovered & np.negative(uncovered))[:, None]) != 0
            parent, row = np.nonzero(covers & (np.arange(len(ercs.wins)) > some[:, :1]))
            grown = Ercs(*map(np.bitwise_or, joined.take(parent), ercs.take(row)))
            yield from _grow(ercs, np.column_stack([some[parent], row]), grown, size)


def _fewest_inequalities(values: Floats, at_most: int) -> tuple[Indices | None, bool]:
    """Return the fewest conflicting rows, if `at_most` suffice, and whether the search ended.

    The first variables choose rows, and the rest are the chosen rows' shares of the mixture.
    """
    from scipy import sparse
    from scipy.optimize import Bounds, LinearConstraint, milp

    count = len(values)
    if count > limits.CONFLICT_PROGRAM_PAIRS:
        return None, False
    chooses = np.repeat([1, 0], count)
    identity = sparse.eye_array(count)
    result = milp(
        chooses,
        integrality=chooses,
        bounds=Bounds(0, 1),
        constraints=[
            LinearConstraint(chooses, 2, at_most),
            LinearConstraint(1 - chooses, 1, 1),
            LinearConstraint(sparse.hstack([-identity, identity]), ub=0),
            LinearConstraint(np.hstack([np.zeros_like(values.T), values.T]), ub=0),
        ],
        options={"time_limit": PROGRAM_SECONDS},
    )
    finished = result.status in (0, 2)  # Solved, or proved infeasible.
    if result.x is None:
        return None, finished
    chosen = np.flatnonzero(result.x[:count] > 0.5)
    if _satisfiable(values[chosen], harmonic=True):  # The solver's tolerance let a false set in.
        return None, False
    return _drop_spare_rows(values, chosen, harmonic=True), finished
