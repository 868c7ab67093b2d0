"""Making a machine smaller by storing once each bundle of arcs that many states have."""

import numpy as np
import pynini

from fstlearn.base.arrays import run_starts
from fstlearn.machines.arcs import Arcs
from fstlearn.segments.packed import PackedWords

_LEAST_BUNDLE = 3


def share_bundles(fst: pynini.Fst) -> pynini.Fst:
    """Return an unweighted machine with the same paths, but for epsilons that lead to bundles.

    A bundle is all the arcs from one state to another.
    """
    arcs = Arcs.from_fst(fst)
    order = np.lexsort((arcs.olabel, arcs.ilabel, arcs.target, arcs.source))
    source, target = arcs.source[order], arcs.target[order]
    ilabel, olabel = arcs.ilabel[order], arcs.olabel[order]
    is_first = run_starts(source) | run_starts(target)
    firsts, bundle = np.flatnonzero(is_first), np.cumsum(is_first) - 1
    pairs = np.unique(ilabel.astype(np.int64) << 32 | olabel, return_inverse=True)[1]
    bundles = PackedWords(pairs.astype(np.int32) + 1, np.append(firsts, len(order)))
    _, model, kind = np.unique(
        bundles.ranks() << 32 | target[firsts], return_index=True, return_inverse=True
    )
    is_shared = (np.bincount(kind)[kind] > 1) & (bundles.lengths >= _LEAST_BUNDLE)
    hub = arcs.num_states + kind
    is_kept = (~is_shared | (model[kind] == np.arange(len(kind))))[bundle]
    origin = np.where(is_shared[bundle], hub[bundle], source)
    silent = np.zeros(is_shared.sum(), np.int32)
    shared = Arcs.build(
        source=np.append(origin[is_kept], source[firsts][is_shared]),
        ilabel=np.append(ilabel[is_kept], silent),
        olabel=np.append(olabel[is_kept], silent),
        target=np.append(target[is_kept], hub[is_shared]),
        final=np.append(arcs.final, np.full(len(model), np.inf)),
        start=arcs.start,
    )
    return shared.to_fst().connect()
