"""Which rows of a sheet make one tableau."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

from fstlearn.base.arrays import Indices
from fstlearn.ot.tableaux.tableau import Tableaux


def block_offsets(names: list[str]) -> Indices:
    """Find where tableaux start. An input is written on its first row, or on all of its rows."""
    column = np.array(["", *names, "\n"], dtype=object)
    blank = column == ""
    starts = ~blank[1:-1] & ((column[1:-1] != column[:-2]) | blank[2:])
    return np.append(np.flatnonzero(starts), len(names))


def split_repeated_blocks(tableaux: Tableaux) -> Tableaux:
    """Cut up a block that lists the same candidates over and over, as sorted trials do."""
    labels = np.array(tableaux.labels, dtype=object)
    firsts = tableaux.offsets[tableaux.row_tableau]
    again = np.flatnonzero((labels == labels[firsts]) & (np.arange(len(labels)) > firsts + 1))
    blocks, earliest = np.unique(tableaux.row_tableau[again], return_index=True)
    cuts: list[int] = []
    for block, second in zip(blocks.tolist(), again[earliest].tolist(), strict=True):
        start, stop = tableaux.offsets[block : block + 2].tolist()
        size = second - start
        if (stop - start) % size == 0 and all(
            np.array_equal(column[second:stop], column[start : stop - size])
            for column in (labels, tableaux.violations)
        ):
            cuts += range(second, stop, size)
    if not cuts:
        return tableaux
    offsets = np.union1d(tableaux.offsets, cuts)
    inputs = tuple(tableaux.inputs[block] for block in tableaux.row_tableau[offsets[:-1]])
    return replace(tableaux, inputs=inputs, offsets=offsets)


def gather_scattered_rows(tableaux: Tableaux) -> tuple[Tableaux, Indices]:
    """Join the blocks of one input that share no candidate, as a sorted data frame has them."""
    latest: dict[str, tuple[int, set[str]]] = {}
    inputs: list[str] = []
    owners = []
    for name, (start, stop) in zip(tableaux.inputs, pairwise(tableaux.offsets), strict=True):
        labels = set(tableaux.labels[start:stop])
        if name not in latest or latest[name][1] & labels:
            latest[name] = len(inputs), set()
            inputs.append(name)
        latest[name][1].update(labels)
        owners.append(latest[name][0])
    owner = np.array(owners)[tableaux.row_tableau]
    in_order = tableaux.select(np.argsort(owners, kind="stable"))
    gathered = replace(in_order, inputs=tuple(inputs), offsets=np.cumsum([0, *np.bincount(owner)]))
    return gathered, np.argsort(owner, kind="stable")
