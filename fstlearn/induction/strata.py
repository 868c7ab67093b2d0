"""Parting the pairs that assign stress into those of stress alone, and those of segments alone.

Rules of segments can then refer to stress that no input has, and stress is learned from syllables.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fstlearn.induction.inventory import LabelArray
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.induction.positions import LABEL_OF_POSITION
from fstlearn.segments import Alphabet, PackedWords
from fstlearn.segments.alignment import align_all, edit_costs
from fstlearn.segments.suprasegmentals import UNSTRESSED, MarkedSegments


class StressSteps(NamedTuple):
    """The pairs of two steps, and whether that of stress is the first."""

    stress: MarkedPairs
    segments: MarkedPairs
    is_stress_first: bool


def ways_to_stratify(pairs: MarkedPairs) -> Iterator[StressSteps]:
    """Yield stress before all other changes, and then after them. Nothing, unless it is assigned.

    It is assigned if the outputs have stress and the inputs have none.
    """
    if not (marked := pairs.marked) or not marked.suprasegmentals.stress:
        return
    levels, restressed = marked.degrees, _restressed(marked)
    if levels[pairs.inputs.labels].any() or not levels[pairs.outputs.labels].any():
        return
    bare = pairs.outputs.relabelled(restressed[UNSTRESSED])
    aligned = align_all(pairs.inputs, bare, edit_costs(pairs.table, pairs.table.segments))
    found = np.zeros(len(aligned.outputs.labels), np.int64)
    found[aligned.outputs.labels > 0] = levels[pairs.outputs.labels]
    labels = restressed[found[aligned.inputs.labels > 0], pairs.inputs.labels]
    stressed = PackedWords(labels, pairs.inputs.offsets)
    yield StressSteps(replace(pairs, outputs=stressed), replace(pairs, inputs=stressed), True)
    if aligned.costs.any():
        yield StressSteps(stress_alone(pairs), replace(pairs, outputs=bare), False)


def stress_alone(pairs: MarkedPairs) -> MarkedPairs:
    """Return the pairs whose inputs are the outputs without their stress."""
    assert pairs.marked
    bare = pairs.outputs.relabelled(_restressed(pairs.marked)[UNSTRESSED])
    positions = PackedWords(LABEL_OF_POSITION[pairs.marked.tactics.parse(bare)], bare.offsets)
    return replace(pairs, inputs=bare, positions=positions)


def _restressed(marked: MarkedSegments) -> LabelArray:
    """Return what each label of the table becomes at each level, if it can bear stress."""
    labels = Alphabet(marked.table.segments).labels
    changes = [{"stress": "-"}, {"primary": "+"}, {"secondary": "+"}]
    rows = ([0, *(labels[marked.changed(s, values) or s] for s in labels)] for values in changes)
    return np.array(list(rows), np.int32)
