"""The inner loop of the contender search: which of many vectors of violations can still win.

A vector is tested by Recursive Constraint Demotion against all its rivals at once. The rivals with
fewer marks than a given number on a given constraint are the bits of a few integers, so ranking a
constraint, and dropping the rivals that it defeats, costs one operation for 62 of them.
"""

from typing import Any

import numpy as np

from fstlearn.base.arrays import Integers, distinct_rows
from fstlearn.base.jit import compiled
from fstlearn.ot.tableaux.ercs import Ercs

BOUNDED = -1

_BITS = 62
_MAX_DENSE_MARKS = 32
# Small jobs compare all pairs in NumPy, until they add up to about the time it takes to load Numba.
_MAX_PAIRWISE_CELLS = 100_000_000
_MAX_SMALL_JOB_CELLS = 2_000_000
_CELLS_PER_JOB = 20_000
_pairwise_cells = 0


def survivors(groups: Integers, vectors: Integers, harmonic: bool) -> Integers:
    """Return, for each row, the first row of its group that equals it, or else BOUNDED.

    A row is bounded if no ranking makes it best in its group. With `harmonic` it is bounded only
    if another is nowhere worse, which keeps all that any weights could choose.
    """
    if not len(groups):
        return np.zeros(0, np.int64)
    global _pairwise_cells
    if _pairwise_cells < _MAX_PAIRWISE_CELLS:
        cells = vectors.size * int(np.unique(groups, return_counts=True)[1].max()) + _CELLS_PER_JOB
        _pairwise_cells += cells if cells <= _MAX_SMALL_JOB_CELLS else _MAX_PAIRWISE_CELLS
        if _pairwise_cells < _MAX_PAIRWISE_CELLS:
            return _pairwise(groups, vectors, harmonic)
    loop = compiled(_sift)
    # In order of total marks, a row comes after all that bound it single-handed.
    totals = vectors.sum(axis=1)
    order = np.argsort(groups * (totals.max(initial=0) + 1) + totals, kind="stable")
    bounds = np.flatnonzero(np.diff(groups[order], prepend=-1, append=-1))
    result = np.full(len(order), BOUNDED)
    if vectors.max() > _MAX_DENSE_MARKS:
        # Only the order of the counts matters, and the loop has a table row for each.
        vectors = np.column_stack([np.unique(c, return_inverse=True)[1] for c in vectors.T])
    shape = vectors.shape[1], vectors.max() + 2, np.diff(bounds).max() // _BITS + 1
    at_most, scratch = np.zeros(shape, np.int64), np.empty((4, max(len(order), *shape)), np.int64)
    loop(np.ascontiguousarray(vectors, np.int32), order, bounds, harmonic, result, at_most, scratch)
    # A row that equals a bounded row is bounded.
    return np.where(result == BOUNDED, BOUNDED, result[result])


def _pairwise(groups: Integers, vectors: Integers, harmonic: bool) -> Integers:
    """Test each distinct row against its whole group, which is padded with its last row."""
    first, place = distinct_rows(np.column_stack([groups, vectors]))
    own = groups[first]
    order = np.argsort(own, kind="stable")
    begin, end = (own[order].searchsorted(own, side)[:, None] for side in ("left", "right"))
    rivals = first[order[np.minimum(begin + np.arange((end - begin).max()), end - 1)]]
    ercs = Ercs.of(vectors[rivals] - vectors[first, None])
    is_beaten = ((ercs.wins == 0) & (ercs.losses != 0)).any(axis=1)
    return np.where(~is_beaten if harmonic else ercs.consistent(), first, BOUNDED)[place]


def _sift(
    vectors: Any, order: Any, bounds: Any, harmonic: bool, result: Any, at_most: Any, scratch: Any
) -> None:
    """Fill in `result`. `at_most[c, n + 1]` gets a bit for each kept row with at most n marks on c.

    The helpers are nested, and there are no array operations, so that Numba compiles it quickly.
    """
    width, depth, _ = at_most.shape
    # The rivals not yet defeated: the words that still have any, and which words those are.
    alive, where = scratch[0], scratch[1]
    waiting, kept = scratch[2], scratch[3]

    def has_better(row: Any, column: Any, words: int) -> bool:
        marks, word = vectors[row, column], 0
        while word < words and not alive[word] & at_most[column, marks, where[word]]:
            word += 1
        return word < words

    def drop_worse(row: Any, column: Any, words: int) -> int:
        marks, left = vectors[row, column], 0
        for word in range(words):
            alive[left] = alive[word] & at_most[column, marks + 1, where[word]]
            where[left] = where[word]
            left += int(alive[left] != 0)
        return left

    def contest(row: Any, count: int) -> int:
        """Return the row itself if it beats the first `count` kept, or its equal, or BOUNDED."""
        words = -(-count // _BITS)
        for word in range(words):
            alive[word], where[word] = -1, word
        for column in range(width):
            waiting[column] = column
        unranked, before = width, width + 1
        while words and 0 < unranked < before:
            before, unranked = unranked, 0
            for index in range(before):
                if not harmonic and has_better(row, waiting[index], words):
                    waiting[unranked] = waiting[index]
                    unranked += 1
                else:
                    words = drop_worse(row, waiting[index], words)
        if not words:
            return int(row)
        bit = 0
        while not alive[0] >> bit & 1:
            bit += 1
        rival = kept[where[0] * _BITS + bit]
        for column in range(width):
            unranked += int(vectors[row, column] != vectors[rival, column])
        return BOUNDED if unranked else int(rival)

    for group in range(len(bounds) - 1):
        step, end, count = bounds[group], bounds[group + 1], 0
        # Each row meets the kept rows before it. Under ranking, each kept row then meets them all.
        while step < end or (not harmonic and step < end + count - 1):
            row = order[step] if step < end else kept[step - end]
            result[row] = contest(row, count)
            if step < end and result[row] == row:
                for column in range(width):
                    for marks in range(vectors[row, column] + 1, depth):
                        at_most[column, marks, count // _BITS] |= 1 << count % _BITS
                kept[count] = row
                count += 1
            step += 1
        for column in range(width):
            for marks in range(depth):
                for word in range((count - 1) // _BITS + 1):
                    at_most[column, marks, word] = 0
