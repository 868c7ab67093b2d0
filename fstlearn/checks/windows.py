"""A short cut for large machines: a proof that a function is subsequential from its other end.

Suppose that what an arc writes depends only on the last k labels read, whatever the state. Then
the function is an input strictly local one, cut down to a regular domain, and either end will do.
The states may still be many, and not local at all, since they also keep track of that domain.
"""

import numpy as np

from fstlearn.base.arrays import distinct, run_starts
from fstlearn.base.errors import BudgetError
from fstlearn.machines.budget import BATCH_STEPS, Resumable, finish
from fstlearn.machines.decide.realtime import RealTime

_STEPS_PER_ARC = 2


def writes_by_window(machine: RealTime, budget: int) -> bool:
    """Say whether a deterministic machine is seen to be like that. False leaves it open."""
    try:
        return machine.arcs.is_deterministic and finish(budget, "Looking", _widen_window, machine)
    except BudgetError:
        return False


def _widen_window(machine: RealTime) -> Resumable[bool]:
    """Follow the states that each window can lead to, a label longer each time."""
    arcs, width = machine.arcs, int(machine.arcs.ilabel.max(initial=0)) + 1
    # The start, if never entered again, can affect only how the output begins.
    states = distinct(arcs.target.astype(np.int64))[0]
    windows = np.zeros_like(states)
    while True:
        counts = arcs.degrees[states]
        yield BATCH_STEPS + _STEPS_PER_ARC * int(counts.sum())
        taken = arcs.leaving(states)
        longer, window = distinct(np.repeat(windows * width, counts) + arcs.ilabel[taken])
        some_output = np.zeros(len(longer), dtype=np.int64)
        some_output[window] = arcs.olabel[taken]
        if (some_output[window] == arcs.olabel[taken]).all():
            return True
        keys = np.sort(window << 32 | arcs.target[taken])
        windows, states = np.divmod(keys[run_starts(keys)], 1 << 32)
        is_shared = np.bincount(windows)[windows] > 1
        windows, states = windows[is_shared], states[is_shared]
