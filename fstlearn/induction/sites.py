"""Sites: the places in aligned pairs at which a rule may act, and what is seen from each.

Everything here is NumPy, over all the sites at once.
"""

from collections.abc import Mapping
from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Indices, distinct
from fstlearn.induction.drafts import LEFT, OWN_POSITION, REACH, TARGET, Change, Place
from fstlearn.induction.effects import Effects
from fstlearn.induction.inventory import BOUNDARY_LABEL, SEGMENTS, SegmentInventory
from fstlearn.segments import PackedWords
from fstlearn.segments.alignment import Alignments, align_consistently
from fstlearn.segments.packed import Labels


class Tapes:
    """Aligned pairs end to end, as a row of input labels above a row of output labels.

    Between two words stand the edge, the unknown label as far as any place reaches, and the edge.
    A column that `continues` reads nothing, and writes more of the last segment's string.
    """

    def __init__(
        self, aligned: Alignments, inventory: SegmentInventory, continues: Flags | bool = False
    ) -> None:
        self.inventory = inventory
        padding = np.array([0, *[inventory.unknown] * (REACH - 1), 0], np.int32)
        offsets = aligned.inputs.offsets
        # The column after each word, and first the one before all.
        self.ends = offsets + len(padding) * np.arange(len(offsets))
        columns = self.ends[:, None] + np.arange(len(padding))
        self.is_padding = np.zeros(offsets[-1] + columns.size, dtype=np.bool_)
        self.is_padding[columns] = True
        self.rows = np.empty((2, len(self.is_padding)), dtype=np.min_scalar_type(inventory.size))
        for row, words in zip(self.rows, (aligned.inputs, aligned.outputs), strict=True):
            row[columns], row[~self.is_padding] = padding, words.labels
        self.continues = np.zeros_like(self.is_padding)
        self.continues[~self.is_padding] = continues
        self.positions = self.rows[0]

    def with_positions(self, positions: PackedWords | None) -> "Tapes":
        """Return the tapes with a third row, given any position labels for those of the inputs."""
        if positions is None:
            return self
        tapes = copy(self)
        tapes.positions = self.rows[0].copy()
        tapes.positions[~self.is_padding & (self.rows[0] > 0)] = positions.labels
        return tapes


class _Projection(NamedTuple):
    """One row's labels on a tier, and each site's nearest one, the row being read towards it."""

    labels: NDArray[np.unsignedinteger]
    nearest: Indices


class Sites:
    """Some spans of columns, each of which reads one segment or none, and writes a string.

    Args:
        tapes: The aligned pairs.
        starts, ends: Each site's first column, and the one after its last.
        targets: The label that each site reads, or 0.
        outcomes: What each site writes, as an index into `strings`. The index of a single label
            is that label, and of the empty string 0.
        longer: The strings of several labels, which come last in `strings`.
    """

    def __init__(
        self,
        tapes: Tapes,
        starts: Indices,
        ends: Indices,
        targets: NDArray[np.integer],
        outcomes: NDArray[np.integer],
        longer: tuple[Labels, ...] = (),
    ) -> None:
        self.inventory = tapes.inventory
        self._tapes, self._starts, self.ends = tapes, starts, ends
        self.targets, self.outcomes = targets, outcomes.astype(np.int64)
        self.strings: list[Labels] = [(), *zip(range(1, self.inventory.size)), *longer]
        self._numbers = {string: number for number, string in enumerate(self.strings)}
        self._seen: dict[Place, NDArray[np.integer]] = {TARGET: targets}
        self._windows: dict[Place, _Projection] = {}

    def __len__(self) -> int:
        return len(self.outcomes)

    def __getitem__(self, place: Place) -> NDArray[np.integer]:
        """Return the label at a place, for every site."""
        if place == OWN_POSITION and place not in self._seen:
            self._seen[place] = self._tapes.positions[self._starts]
        if place not in self._seen:
            labels, nearest = self._projection(place._replace(offset=place.side))
            self._seen[place] = labels[nearest - abs(place.offset) + 1]
        return self._seen[place]

    @cached_property
    def owners(self) -> Indices:
        """The index of the pair that each site is in."""
        return np.searchsorted(self._tapes.ends, self.ends) - 1

    def pairs_of(self, sites: Indices) -> Indices:
        """Return the indices of the pairs that some sites are in, each once."""
        return distinct(self.owners[sites])[0]

    def histories(self, place: Place, sites: Indices, depth: int) -> NDArray[np.integer]:
        """Return what some sites see at a nearest place and beyond: a row for each step, then 0."""
        labels, nearest = self._projection(place)
        rows = labels[np.maximum(nearest[sites] - np.arange(depth)[:, None], 0)]
        return np.asarray(rows * np.logical_and.accumulate(rows != 0, axis=0))

    def passing(self, classes: Mapping[Place, int], sites: Indices) -> Indices:
        """Return those of some sites that have at each of some places a label of its class."""
        for place, labels in classes.items():
            sites = sites[self.inventory.as_mask(labels).take(self[place].take(sites))]
        return sites

    def is_right(self, change: Change, effects: Effects, sites: Indices) -> Flags:
        """Say at which of some sites a change writes what the data has."""
        case, written = effects.of(change)
        cases = case[self[change.source][sites]] if change.copied else np.int32(0)
        if written.shape[2] == 1:
            return np.asarray(written[:, :, 0][cases, self.targets[sites]] == self.outcomes[sites])
        rows, which = distinct(cases * written.shape[1] + self.targets[sites])
        strings = written.reshape(-1, written.shape[2])[rows].tolist()
        predicted = [self._numbers.get(tuple(filter(None, string)), -1) for string in strings]
        return np.asarray(np.array(predicted, np.int64)[which] == self.outcomes[sites])

    def _projection(self, place: Place) -> _Projection:
        if place in self._windows:
            return self._windows[place]
        row = self._tapes.rows[int(place.on_output)]
        counted = self._tapes.positions * (row > 0) if place.counts_syllables else row
        is_visible = self._tapes.is_padding | self.inventory.as_mask(place.counted)[counted]
        row = counted if place.holds_position else row
        labels, count = row[is_visible], np.cumsum(is_visible)
        if place.side == LEFT:
            # A gap's span may hold a +, which an insertion follows.
            starts = np.where(place.on_output | (self.targets > 0), self._starts, self.ends)
            projection = _Projection(labels, count[starts - 1] - 1)
        else:
            projection = _Projection(labels[::-1], len(labels) - count[self.ends - 1] - 1)
        if place.tier == SEGMENTS:
            self._windows[place] = projection
        return projection


def aligned_tapes(
    inputs: PackedWords, outputs: PackedWords, inventory: SegmentInventory
) -> list[Tapes]:
    """Align pairs over an inventory's labels, in each of the few ways that are worth learning from.

    In aa -> a, either vowel may be the one lost. If the pairs have such ties, they are all broken
    one way and then, for a second reading, the other.
    """
    table = inventory.labelled_table.restrict(inventory.symbols[: inventory.width - 1])
    return [Tapes(aligned, inventory) for aligned in align_consistently(inputs, outputs, table)]


def segment_sites(tapes: Tapes) -> Sites:
    """Return a site for each symbol of the inputs, with all that it becomes."""
    upper, lower = tapes.rows
    is_read = ~tapes.is_padding & (upper > 0)
    columns = np.flatnonzero(~tapes.continues)
    heads = np.flatnonzero(is_read[columns])
    starts, written = columns[heads], (is_read | tapes.continues) & (lower > 0)
    return _span_sites(tapes, starts, columns[heads + 1], upper[starts], written)


def edit_sites(tapes: Tapes) -> Sites:
    """Return a site for each substitution, deletion and insertion of one symbol."""
    columns = np.flatnonzero(tapes.rows[0] != tapes.rows[1])
    return Sites(tapes, columns, columns + 1, tapes.rows[0][columns], tapes.rows[1][columns])


def gap_sites(tapes: Tapes) -> Sites:
    """Return a site before each input segment and each word's end, with all that is inserted there.

    A gap takes in any + just before it.
    """
    upper, is_closed = tapes.rows[0], tapes.is_padding | tapes.continues
    columns = np.flatnonzero(is_closed | (upper > BOUNDARY_LABEL))
    is_gap = ~is_closed[columns]
    is_gap[np.searchsorted(columns, tapes.ends[1:])] = True
    ends, starts = columns[is_gap], columns[np.flatnonzero(is_gap) - 1] + 1
    targets = np.zeros(len(ends), upper.dtype)
    return _span_sites(tapes, starts, ends, targets, (upper == 0) & ~is_closed)


def _span_sites(
    tapes: Tapes, starts: Indices, ends: Indices, targets: NDArray[np.integer], written: Flags
) -> Sites:
    """Return sites that each write the output of the `written` columns since the last one."""
    counts = np.cumsum(written)[ends - 1]
    strings = PackedWords(tapes.rows[1][written].astype(np.int32), np.append(0, counts))
    outcomes = np.append(strings.labels, 0)[strings.offsets[:-1]] * (strings.lengths > 0)
    several = np.flatnonzero(strings.lengths > 1)
    longer = list(strings.take(several))
    numbers = {s: number for number, s in enumerate(dict.fromkeys(longer), tapes.inventory.size)}
    outcomes[several] = [numbers[string] for string in longer]
    return Sites(tapes, starts, ends, targets, outcomes, tuple(numbers))
