"""Folding one state of a prefix tree into another: the inner loop of state merging.

The machine lives in one flat array of integers, so that a failed fold is undone from a log of
(cell, old value) and nothing is ever copied. The array holds a record for each arc of the tree,
then a row for each red state, which lists its arcs by label. An arc is named by the offset of its
record and a red state by the offset of its row; 0, the root's record, doubles as "none".

An arc's output is a slice of the output of a word that passes through it. Only one arc enters a
state that is not red, so what that arc writes lies just before each of the state's own slices,
and pushing output back through the state only makes those slices start earlier.
"""

from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.jit import compiled, is_loaded
from fstlearn.learners.merging.onward_tree import OnwardTree
from fstlearn.machines.decide.realtime import END
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels

# An arc's record. RED is the red state that it enters. While there is none, the arcs of the state
# that it enters are a linked list, CHILD and then each one's SIBLING, and their slices start
# PUSHED labels before their START.
LABEL, START, STOP, RED, CHILD, SIBLING, PUSHED = range(7)
_RECORD = 7
NONE = ROOT = 0
# Folding one arc writes at most three cells, and each takes two places in the log.
_LOG_PER_ARC = 6

# Python runs the loop until it has spent about what loading the compiled one would cost.
MAX_INTERPRETED_ARCS = 10_000
_MAX_INTERPRETED_STEPS = 150_000


class Fold(NamedTuple):
    """The red state that took the blue one and the cells of red rows that gained an arc.

    If none took it, `clash` has the two arcs that the last fold could not reconcile.
    """

    red: int
    gained: list[int]
    clash: tuple[int, int] | None = None


class FoldingTree:
    """A prefix tree on its way to being a machine. `steps` counts the work done so far."""

    def __init__(self, tree: OnwardTree) -> None:
        self.steps = 0
        self._tree = tree
        self._width = int(tree.ilabel.max()) + 1
        self._first_row = self._used = tree.num_states * _RECORD
        self._cells = np.zeros(self._used + 64 * self._width, dtype=np.int32)
        self._log = np.empty(_LOG_PER_ARC * tree.num_states, dtype=np.int32)
        self._stack = np.empty(3 * tree.num_states, dtype=np.int32)
        records = self._records
        records[1:, LABEL], records[1:, START], records[1:, STOP] = (
            tree.ilabel,
            tree.begin,
            tree.end,
        )
        parents = np.flatnonzero(tree.degrees)
        records[parents, CHILD] = (tree.offsets[parents] + 1) * _RECORD
        records[1:-1, SIBLING] = tree.target[1:] * _RECORD
        records[tree.offsets[1:], SIBLING] = NONE

    @property
    def table_size(self) -> int:
        """The number of cells in the rows of the red states."""
        return self._used - self._first_row

    def arc_at(self, cell: int) -> int:
        """Return the arc in a cell of a red state's row."""
        return self._cells.item(cell)

    def place(self, cell: int) -> tuple[int, int]:
        """Return the number of the red state whose row has this cell, and the cell's label."""
        return divmod(cell - self._first_row, self._width)

    def output(self, arc: int) -> Labels:
        """Return what an arc of a red state writes."""
        start, stop = self._cells[arc + START : arc + STOP + 1].tolist()
        return tuple(self._tree.pool[start:stop].tolist())

    def pair_through(self, arc: int) -> int:
        """Return the index of a pair whose input passes through an arc."""
        return int(self._tree.olabel[arc // _RECORD - 1])

    def promote(self, blue: int) -> Fold:
        """Make the state that an arc enters red."""
        if self._used + self._width > len(self._cells):
            self._cells = np.pad(self._cells, (0, self.table_size))
        cells, red, gained = self._cells.data, self._used, []
        self._used += self._width
        arc = cells[blue + CHILD]
        while arc:
            cells[arc + START] -= cells[blue + PUSHED]
            gained.append(red + cells[arc + LABEL])
            cells[gained[-1]], arc = arc, cells[arc + SIBLING]
        cells[blue + RED], cells[blue + PUSHED] = red, 0
        return Fold(red, gained)

    def merge(self, blue: int, reds: NDArray[np.int64], withheld: int = 0) -> Fold:
        """Fold the state that an arc enters into the first of `reds` that can take it.

        The arc first hands the last `withheld` labels of its output to the arcs after it.
        """
        arrays = self._cells, self._tree.pool, self._log, self._stack, reds
        if _runs_compiled(self._tree.num_states, self.steps):
            red, logged, kept, arc, steps = compiled(_merge)(*arrays, blue, withheld)
        else:
            cells, pool, log, stack, rows = (array.data for array in arrays)
            red, logged, kept, arc, steps = _merge(cells, pool, log, stack, rows, blue, withheld)
        self.steps += steps
        if not red:
            return Fold(NONE, [], (kept, arc))
        written = self._log[:logged:2]
        return Fold(red, written[written >= self._first_row].tolist())

    def red_machine(self) -> Subsequential:
        """Return the machine of the red states, once no blue state is left."""
        rows = self._cells[self._first_row : self._used].reshape(-1, self._width)
        source, label = np.nonzero(rows)
        arcs = rows[source, label]
        target = (self._cells[arcs + RED] - self._first_row) // self._width
        begin, end = self._records[1:, START : STOP + 1].T
        return replace(self._tree, begin=begin, end=end).machine(
            arcs // _RECORD - 1, source, target
        )

    @property
    def _records(self) -> NDArray[np.int32]:
        return self._cells[: self._first_row].reshape(-1, _RECORD)


def _runs_compiled(num_arcs: int, steps: int) -> bool:
    return is_loaded(_merge) or num_arcs > MAX_INTERPRETED_ARCS or steps > _MAX_INTERPRETED_STEPS


def _merge(
    cells: Any, pool: Any, log: Any, stack: Any, reds: Any, blue: int, withheld: int
) -> tuple[int, int, int, int, int]:
    """Return the red state, the length of the log, the last two arcs compared, and the steps.

    Python and Numba both run this, so its helpers are closures.
    """

    def write(logged: int, cell: int, value: int) -> int:
        log[logged], log[logged + 1], cells[cell] = cell, cells[cell], value
        return logged + 2

    def schedule(top: int, arc: int, entry: int, pushed: int) -> int:
        """Plan to fold `arc`, with `pushed` more output, into the state that `entry` enters."""
        stack[top], stack[top + 1], stack[top + 2] = arc, entry, pushed
        return top + 3 if arc else top

    def follow(entry: int, label: int) -> Any:
        if cells[entry + RED]:
            return cells[cells[entry + RED] + label]
        arc = cells[entry + CHILD]
        while arc and cells[arc + LABEL] != label:
            arc = cells[arc + SIBLING]
        return arc

    def graft(logged: int, entry: int, arc: int, start: int) -> int:
        logged = write(logged, arc + START, start + cells[entry + PUSHED])
        if cells[entry + RED]:
            return write(logged, cells[entry + RED] + cells[arc + LABEL], arc)
        logged = write(logged, arc + SIBLING, cells[entry + CHILD])
        return write(logged, entry + CHILD, arc)

    def push_back(logged: int, arc: int, length: int) -> int:
        logged = write(logged, arc + STOP, cells[arc + STOP] - length)
        return write(logged, arc + PUSHED, cells[arc + PUSHED] + length)

    kept = arc = steps = 0
    for red in reds:
        logged = push_back(0, blue, withheld)
        top = schedule(0, cells[blue + CHILD], blue, cells[blue + PUSHED])
        logged = write(write(logged, blue + RED, red), blue + PUSHED, 0)
        while top:
            top, steps = top - 3, steps + 1
            arc, entry, pushed = stack[top], stack[top + 1], stack[top + 2]
            top = schedule(top, cells[arc + SIBLING], entry, pushed)
            label, start, stop = cells[arc + LABEL], cells[arc + START] - pushed, cells[arc + STOP]
            kept = follow(entry, label)
            if not kept:
                logged = graft(logged, entry, arc, start)
                continue
            kept_start, kept_stop = cells[kept + START] - cells[entry + PUSHED], cells[kept + STOP]
            while start < stop and kept_start < kept_stop and pool[start] == pool[kept_start]:
                start, kept_start = start + 1, kept_start + 1
            kept_excess, excess = kept_stop - kept_start, stop - start
            # Output cannot be pushed past the end of a word, or through a red state.
            if (kept_excess or excess) if label == END else (kept_excess and cells[kept + RED]):
                break
            if kept_excess:
                logged = push_back(logged, kept, kept_excess)
            top = schedule(top, cells[arc + CHILD], kept, excess + cells[arc + PUSHED])
        else:
            return red, logged, kept, arc, steps
        for place in range(logged - 2, -1, -2):
            cells[log[place]] = log[place + 1]
    return NONE, 0, kept, arc, steps
