"""The check that insertion has a price. Without one, a word could have endless optima."""

from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from itertools import pairwise

import numpy as np

from fstlearn.base.errors import FstlearnError
from fstlearn.ot.compile.machine import CandidateMachine


def check_insertion(machine: CandidateMachine, faithfulness: Sequence[bool]) -> None:
    """Refuse a segment that only its context ever penalizes, and insertions that repeat freely."""
    arcs = np.flatnonzero(machine.reads == 0)
    segments, violations = machine.olabel[arcs], machine.violations[arcs]
    is_free = ~violations.any(axis=1)
    has_dep = violations[:, np.array(faithfulness)].any(axis=1)
    if unpenalized := np.setdiff1d(segments[is_free], segments[has_dep]).tolist():
        raise _error(machine, unpenalized[:1], "")
    free = arcs[is_free]
    ends = zip(machine.source[free].tolist(), machine.target[free].tolist(), strict=True)
    written = dict(zip(ends, machine.olabel[free].tolist(), strict=True))
    sorter: TopologicalSorter[int] = TopologicalSorter()
    for source, target in written:
        sorter.add(target, source)
    try:
        sorter.prepare()
    except CycleError as error:
        cycle = [written[step] for step in pairwise(error.args[1])]
        raise _error(machine, cycle, " over and over") from None


def _error(machine: CandidateMachine, labels: list[int], manner: str) -> FstlearnError:
    segments = machine.moves.alphabet.decode(labels)
    return FstlearnError(
        f"No constraint penalizes inserting {' '.join(segments)!r}{manner}. Add a Dep constraint "
        f"that covers {segments[0]!r} everywhere, or do not let GEN insert it."
    )
