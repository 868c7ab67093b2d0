"""Positions in syllables as labels, which every inventory has between the boundary and segments.

A label is a role and, for a nucleus, whether its syllable is closed and what it weighs. Stress and
tone are not here, since they are features of the segment.
"""

from itertools import product

import numpy as np

from fstlearn.segments import FeatureTable, SegmentClass
from fstlearn.segments.syllables import POSITIONS, SUPERHEAVY, Position, Role

_FIRST = 2
_FEATURES = ("onset", "nucleus", "coda", "open", "closed", "light", "heavy", "superheavy")
_KINDS = [Position(), Position(Role.ONSET), Position(Role.CODA)]
_KINDS += [
    Position(Role.NUCLEUS, closed=closed, weight=weight)
    for closed, weight in product((False, True), range(SUPERHEAVY + 1))
]
# No word can have these symbols.
_TABLE = FeatureTable(_FEATURES, {f"\0{n}": at.values(_FEATURES) for n, at in enumerate(_KINDS)})

POSITION_SYMBOLS = _TABLE.segments
FIRST_SEGMENT = _FIRST + len(_KINDS)
POSITION_LABELS = (1 << FIRST_SEGMENT) - (1 << _FIRST)


def _label(at: Position) -> int:
    whole = Position(at.role, closed=at.closed, weight=at.weight)
    return _FIRST + _KINDS.index(whole if at.role == Role.NUCLEUS else Position(at.role))


# The label of each of POSITIONS.
LABEL_OF_POSITION = np.array(list(map(_label, POSITIONS)), np.int32)


def position_labels(segments: SegmentClass) -> int:
    """Return the labels of a class of positions."""
    return sum(1 << _FIRST + int(row) for row in np.flatnonzero(_TABLE.mask(segments)))


def _syllables(**values: str) -> SegmentClass:
    return SegmentClass.having({"nucleus": "+"} | values)


NUCLEI = position_labels(_syllables())
# The tiers of heavier syllables, and the value of those that each passes over.
WEIGHT_TIERS = {
    position_labels(_syllables(heavy="+")): ("light", "+"),
    position_labels(_syllables(superheavy="+")): ("superheavy", "-"),
}

# The classes that a rule may ask for, by their labels.
POSITION_CLASSES = {
    position_labels(segments): segments
    for segments in (
        *(SegmentClass.having({role: value}) for role in ("onset", "coda") for value in "+-"),
        _syllables(),
        *(_syllables(**{feature: "+"}) for feature in _FEATURES[3:]),
        _syllables(superheavy="-"),
        _syllables(heavy="+", superheavy="-"),
        *(_syllables(**{a: "+", b: "+"}) for a, b in product(_FEATURES[3:5], _FEATURES[5:7])),
    )
}


def position_class(labels: int) -> SegmentClass:
    """Return the class of some position labels, which may be an intersection of the listed ones."""
    wider = (segments for others, segments in POSITION_CLASSES.items() if not labels & ~others)
    values = (value for segments in wider for value in segments.values)
    return POSITION_CLASSES.get(labels) or SegmentClass.having(values)
