"""Refuting locality from the first few states of a canonical machine too large to build.

Machines are huge when they must hold back several segments, and that shows at once. Determinizing
an onward machine writes exactly the prefix function, so two states that would end a word
differently are different states of the canonical machine. These searches only ever refute.
"""

import math
from collections.abc import Callable
from dataclasses import replace
from itertools import product

import numpy as np

from fstlearn.base.arrays import Integers
from fstlearn.checks.locality import Confusion
from fstlearn.machines.budget import Resumable
from fstlearn.machines.decide.determinization import Determinization
from fstlearn.machines.decide.realtime import END, RealTime
from fstlearn.machines.graphs import shortest_input
from fstlearn.machines.onward import push_outputs
from fstlearn.machines.subsequential import Subsequential

_LABELS_AT_ONCE = 4
_LENGTHS = (2, 4)

# Takes part of a machine, and the indices of its arcs between states whose endings are known.
Refutation = Callable[[Subsequential, Integers], Confusion | None]


def search_beginning(
    machine: RealTime, refutation: Refutation
) -> Resumable[tuple[Subsequential, Confusion] | None]:
    """Determinize a function on short words, a few labels at a time, until a witness shows."""
    arcs, strings, initial = push_outputs(machine.arcs, machine.strings, ())
    labels = np.flatnonzero(np.bincount(arcs.ilabel))[1:]
    groups = math.ceil(len(labels) / _LABELS_AT_ONCE)
    for longest, group in product(_LENGTHS, range(groups)):
        yield arcs.num_arcs // _LABELS_AT_ONCE
        few = arcs.select(np.isin(arcs.ilabel, [END, *labels[group::groups]]))
        subsets = Determinization(RealTime(few, strings))
        while not subsets.is_complete and subsets.depth <= longest:
            yield from subsets.grow()
        part = replace(subsets.machine().to_subsequential(), initial=initial)
        if confusion := refutation(part, np.flatnonzero(part.arcs.target < subsets.num_done)):
            return part, confusion
    return None


def silent_move(part: Subsequential, known: Integers) -> Confusion | None:
    """Find a symbol that writes nothing and changes the state, which no output can then reveal."""
    moving = _moving(part, known)
    is_empty = np.array([not string for string in part.strings])
    for arc in moving[is_empty[part.arcs.olabel[moving]]][:1]:
        word = shortest_input(part.arcs, part.arcs.source[arc])
        written = part.initial + part.walk(part.arcs.start, word)[0]
        return Confusion(word, (*word, int(part.arcs.ilabel[arc])), written)
    return None


def tierless_symbol(part: Subsequential, known: Integers) -> Confusion | None:
    """Find a symbol that changes the state, yet cannot be on the tier, since it leads to two."""
    arcs, moving = part.arcs, _moving(part, known)
    labels, endings = arcs.ilabel[known], arcs.final[arcs.target[known]]
    some_ending = np.zeros(labels.max(initial=0) + 1)
    some_ending[labels] = endings
    for arc in moving[np.isin(arcs.ilabel[moving], labels[some_ending[labels] != endings])][:1]:
        word = shortest_input(arcs, arcs.source[arc])
        return Confusion(word, (*word, int(arcs.ilabel[arc])), ())
    return None


def _moving(part: Subsequential, known: Integers) -> Integers:
    arcs = part.arcs
    return known.compress(arcs.final[arcs.source[known]] != arcs.final[arcs.target[known]])
