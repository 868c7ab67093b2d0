"""Harmonic Grammar by linear programming (Potts, Pater, Jesney, Bhatt & Becker 2010).

A row of differences d, the loser's violations minus the winner's, holds under weights w when
d @ w > 0. Weights are positive and can be scaled, so the programs ask for w >= 1 and d @ w >= 1.
A row of zeros is a tie, which no weights can break, and is ignored.
"""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fstlearn.base import limits
from fstlearn.base.arrays import Flags, Floats, Indices, batches, distinct_rows
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.ot.tableaux.ercs import Ercs

_BLOCKS_PER_PROGRAM = 64
_ROWS_PER_ROUND = 500
_ROWS_PER_BLOCK_AND_ROUND = 32
_TOLERANCE = 1e-6


def least_weights(differences: Floats) -> Floats | None:
    """Return the weights of least sum that satisfy every row, or None if there are none."""
    weights, _ = _solve_by_adding_rows(differences)
    return weights


def unsatisfiable_rows(differences: Floats) -> Indices:
    """Given rows that no weights satisfy, return a few of them that no weights satisfy either."""
    _, rows = _solve_by_adding_rows(differences)
    # Farkas's lemma: some mixture of the rows has no positive entry. A vertex mixes only a few.
    mixture = _minimize(
        np.zeros(len(rows)),
        A_ub=differences[rows].T,
        b_ub=np.zeros(differences.shape[1]),
        A_eq=np.ones((1, len(rows))),
        b_eq=[1],
    )
    return rows if mixture is None else rows[mixture > 0]


def separable(differences: Floats) -> Flags:
    """Tell, for each set of rows in an array [set, row, constraint], whether weights exist."""
    ercs = Ercs.of(differences)
    # Whatever a ranking does for finitely many pairs, weights can do too.
    result = ercs.consistent()
    hopeless = ((ercs.wins == 0) & (ercs.losses != 0)).any(axis=-1)
    undecided = np.flatnonzero(~result & ~hopeless)
    for start in range(0, len(undecided), _BLOCKS_PER_PROGRAM):
        chosen = undecided[start : start + _BLOCKS_PER_PROGRAM]
        result[chosen] = _separate_by_adding_rows(differences[chosen])
    return result


def harmonic_contenders(violations: ArrayLike) -> Flags:
    """Tell which rows beat every different row under some positive weights."""
    vectors = np.asarray(violations, dtype=np.float64)
    first, place = distinct_rows(vectors)
    vectors = vectors[first]
    result = _unbounded(vectors)
    rivals = vectors[result]
    result[result] = np.concatenate(
        [separable(rivals - rivals[batch, None]) for batch in batches(len(rivals), rivals.size)]
    )
    return result[place]


def essential_rows(differences: Floats) -> Floats:
    """Return the rows, of a satisfiable set, that do not follow from the others."""
    rows = differences[(differences < 0).any(axis=1)]
    if not len(rows):
        return rows
    rows = rows[distinct_rows(rows / np.abs(rows).max(axis=1, keepdims=True))[0]]
    rows = rows[_unbounded(rows)]
    if len(rows) > limits.WEIGHTING_CONDITIONS:
        raise BudgetError(
            f"The weighting conditions have {len(rows)} inequalities to simplify, and the limit "
            f"is {limits.WEIGHTING_CONDITIONS}. Use fewer tableaux, or read the weights alone."
        )
    # A row is essential if weights can reverse it while the others hold.
    signs = 1 - 2 * np.eye(len(rows))[..., None]
    tests = [separable(signs[batch] * rows) for batch in batches(len(rows), rows.size)]
    return rows[np.concatenate(tests)]


def _unbounded(vectors: Floats) -> Flags:
    """Tell which of some distinct rows have no other row that is nowhere greater."""
    counts = [
        (vectors <= vectors[batch, None]).all(axis=-1).sum(axis=-1)
        for batch in batches(len(vectors), vectors.size)
    ]
    return np.asarray(np.concatenate(counts) == 1)


def _solve_by_adding_rows(differences: Floats) -> tuple[Floats | None, Indices]:
    """Return the least weights and the rows in the last program: few rows bind, of a million."""
    weights: Floats | None = np.ones(differences.shape[1])
    rows = np.empty(0, dtype=np.int64)
    waiting = np.asarray(differences.any(axis=1))
    while weights is not None:
        margins = differences @ weights
        failing = np.flatnonzero(waiting & (margins < 1 - _TOLERANCE))
        if not len(failing):
            return weights.round(9), rows
        worst = failing[np.argsort(margins[failing], kind="stable")[:_ROWS_PER_ROUND]]
        waiting[worst] = False
        rows = np.concatenate([rows, worst])
        weights = _minimize(
            np.ones(differences.shape[1]),
            A_ub=-differences[rows],
            b_ub=-np.ones(len(rows)),
            bounds=(1, None),
        )
    return None, rows


def _separate_by_adding_rows(differences: Floats) -> Flags:
    """Tell which sets have weights. Each program takes in the rows that its last answer failed."""
    is_separable = np.ones(len(differences), dtype=bool)
    waiting, unsettled = np.asarray(differences.any(axis=-1)), np.arange(len(differences))
    # The rows that bind are mostly those of near rivals, so the smallest go in first.
    margins = np.abs(differences).sum(axis=-1)
    while len(unsettled):
        order = np.argsort(np.where(waiting[unsettled], margins, np.inf), kind="stable")
        waiting[unsettled[:, None], order[:, :_ROWS_PER_BLOCK_AND_ROUND]] = False
        rows = differences[unsettled]
        is_separable[unsettled], weights = _solve_blocks(rows * ~waiting[unsettled, :, None])
        margins = np.einsum("src,sc->sr", rows, weights)
        fails = (waiting[unsettled] & (margins < 1 - _TOLERANCE)).any(axis=-1)
        again = fails & is_separable[unsettled]
        unsettled, margins = unsettled[again], margins[again]
    return is_separable


def _solve_blocks(differences: Floats) -> tuple[Flags, Floats]:
    """Solve many small programs as one, since calling the solver costs more than solving.

    Each block minimizes a shortfall s with d @ w + s >= 1: it is 0, or else at least 1.
    Return whether it is 0, and the weights.
    """
    from scipy.sparse import coo_array

    count, _, width = differences.shape
    block, row = np.nonzero(differences.any(axis=-1))
    entries = np.column_stack([differences[block, row], np.ones(len(block))])
    line, column = np.nonzero(entries)
    is_shortfall = np.tile(np.arange(width + 1) == width, count)
    solution = _minimize(
        is_shortfall.astype(float),
        A_ub=coo_array(
            (-entries[line, column], (line, block[line] * (width + 1) + column)),
            shape=(len(block), len(is_shortfall)),
        ),
        b_ub=-np.ones(len(block)),
        bounds=np.column_stack([~is_shortfall, np.full(len(is_shortfall), np.inf)]),
    )
    if solution is None:
        raise _solver_error("it found no solution where there is one")
    return solution[is_shortfall] < 0.5, solution[~is_shortfall].reshape(count, width)


def _minimize(costs: NDArray[Any], **program: Any) -> Floats | None:
    """Return the solution of a linear program, or None if it is infeasible."""
    from scipy.optimize import linprog

    result = linprog(costs, **program)
    if result.status == 2:
        return None
    if not result.success:
        raise _solver_error(result.message)
    return np.asarray(result.x)


def _solver_error(cause: str) -> FstlearnError:
    return FstlearnError(
        f"The linear program for the weights failed: {cause}. "
        "Rescale any constraint whose violations are very large or very small."
    )
