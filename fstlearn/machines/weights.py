"""Weights as whole numbers of millionths, so that sums are exact in any order and ties are ties."""

import numpy as np

from fstlearn.base.arrays import Floats

# OpenFst's searches also take weights within a millionth as equal.
UNITS = 1e6
# From here up, single precision has about a unit or more between one number and the next.
_COARSE = 8


def in_units(weights: Floats, arc_type: str) -> Floats:
    """Return weights in units. One in single precision counts as its shortest decimal: 100.1."""
    units = np.round(weights * UNITS)
    if arc_type == "log64":
        return units
    coarse = np.flatnonzero((np.abs(weights) >= _COARSE) & (weights < np.inf))
    step = 10.0
    while len(coarse) and step <= UNITS:
        shorter = np.round(weights[coarse] * UNITS / step) * step
        is_same = (shorter / UNITS).astype(np.float32) == weights[coarse]
        units[coarse[is_same]] = shorter[is_same]
        step *= 10
    return units
