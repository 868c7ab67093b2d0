"""Tier-based strict 2-locality: whether the last tier symbol read, or written, gives the state.

The tier is found as in Burness and McMullin (2019): start from every symbol, and remove any that is
the last on the way to two states. No tier can have such a symbol, so what is left is the largest
that could work, and if it fails then all do.
"""

from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Integers, distinct
from fstlearn.checks.locality import Confusion
from fstlearn.machines.graphs import shortest_input
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels


class LargestTier(NamedTuple):
    """The largest tier that could work and, if it does not, two contexts that it confuses."""

    labels: frozenset[int]
    confusion: Confusion | None = None


def find_tier(machine: Subsequential, on_output: bool) -> LargestTier:
    """Return a tier for a canonical machine, or why there is none."""
    if not machine.arcs.num_arcs:
        return LargestTier(frozenset())
    arcs = machine.arcs
    string: Integers
    if on_output:
        strings, string = [*machine.strings, machine.initial], arcs.olabel
    else:
        labels, position = distinct(arcs.ilabel)
        strings, string = [*((label,) for label in labels.tolist()), ()], position
    # The start is entered by one more arc, which has the initial output.
    string, target = np.append(string, len(strings) - 1), np.append(arcs.target, arcs.start)
    entries = np.divmod(distinct(string * arcs.num_states + target)[0], arcs.num_states)
    moving = np.flatnonzero(arcs.source != arcs.target)

    tier = frozenset(label for text in strings for label in text)
    while clashing := _clashing(_last_on(tier, strings), *entries):
        tier -= clashing
    last = _last_on(tier, strings)[string[moving]]
    if not last.all():
        arc = moving[np.argmin(last)]
        word = shortest_input(arcs, int(arcs.source[arc]))
        seen = (machine.run(word) or ((), 0))[0] if on_output else word
        shared = tuple(label for label in seen if label in tier)[-1:]
        return LargestTier(tier, Confusion(word, (*word, int(arcs.ilabel[arc])), shared))
    return LargestTier(tier)


def _last_on(tier: frozenset[int], strings: list[Labels]) -> Integers:
    """Return the last tier symbol of each string, or 0."""
    return np.array([next(filter(tier.__contains__, text[::-1]), 0) for text in strings])


def _clashing(last: Integers, string: Integers, target: Integers) -> set[int]:
    """Return the symbols that are last on the tier on the way to two states."""
    symbol = last[string]
    some_target = np.zeros(last.max() + 1, dtype=np.int64)
    some_target[symbol] = target
    return set(distinct(symbol[some_target[symbol] != target])[0].tolist()) - {0}
