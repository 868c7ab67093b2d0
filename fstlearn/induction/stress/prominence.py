"""The kinds of syllable that matter to stress: by weight, by vowel, or by what is beside that."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices, Integers
from fstlearn.hierarchy.information import total_entropy
from fstlearn.induction import code_lengths
from fstlearn.induction.catalogue import Catalogue
from fstlearn.induction.drafts import LEFT, RIGHT
from fstlearn.induction.inventory import BOUNDARY_LABEL, SegmentInventory
from fstlearn.induction.marked_pairs import MarkedPairs
from fstlearn.induction.positions import NUCLEI, position_labels
from fstlearn.induction.stress.grid import Grid
from fstlearn.induction.syllabification import edge_distances
from fstlearn.rules import Context, Pattern
from fstlearn.segments import BOUNDARY, PackedWords, SegmentClass
from fstlearn.segments.classes import SYLLABLE
from fstlearn.segments.syllables import Role

_MOST_DISTINCTIONS = 6
# Each feature of weight, and what the other syllables are called.
_WEIGHTS = {"heavy": ("light", "+"), "superheavy": ("superheavy", "-"), "closed": ("open", "+")}
_MORPHEMES = SegmentClass(among=(SYLLABLE, BOUNDARY))


class SyllableKind(NamedTuple):
    """The syllables of a class that stand in some `contexts`, and the bits to say so."""

    bits: float
    members: int
    segments: SegmentClass = SYLLABLE
    contexts: tuple[Context, ...] = ()


class _Distinction(NamedTuple):
    """Whether each syllable is of the first of two kinds, whose members are yet to be listed."""

    is_first: Flags
    first: SyllableKind
    second: SyllableKind


class Prominence:
    """The distinctions among syllables that help to predict their `levels` of stress.

    The most telling is chosen first, and each later one must add to those before it. Any syllables
    of the grid beyond those of the pairs are on either side of every distinction by turns.
    With `by_weight`, only those of weight are drawn.
    """

    def __init__(
        self, pairs: MarkedPairs, grid: Grid, levels: Indices, by_weight: bool = False
    ) -> None:
        drawn = islice(_distinctions(pairs), len(_WEIGHTS) if by_weight else None)
        self._grid, self._distinctions = grid, list(drawn)
        self._flags = np.array([each.is_first for each in self._distinctions])
        self._bits = np.array([each.first.bits for each in self._distinctions])
        self._chosen: list[int] = []
        cells = places = edge_distances(grid.owners[: len(levels)])
        while self._choose(self._flags, cells, levels):
            cells = 2 * cells + self._flags[self._chosen[-1]]
        # Finer distinctions may leave weight nothing to add, and yet it is the shortest to name.
        self._choose(self._flags[:1], places, levels)

    def refine(self, is_wrong: Flags, is_too_weak: Flags) -> bool:
        """Add a distinction that tells errors of one sort from the others, if any does."""
        errors = np.flatnonzero(is_wrong[: self._flags.shape[1]])
        return self._choose(
            self._flags[:, errors], 0 * errors, is_too_weak[errors].astype(np.int64)
        )

    def kinds(self) -> list[SyllableKind]:
        """Return both sides of each distinction. The first is cheap to name, whatever it is."""
        kinds, extra = [], len(self._grid.owners) - self._flags.shape[1]
        for rank, number in enumerate(dict.fromkeys([*self._chosen, *self._shorter_names()])):
            is_first, *both = self._distinctions[number]
            first = self._grid.set_of(np.append(is_first, np.arange(extra) % 2 == 0))
            bits = code_lengths.SYLLABLE_VALUE + rank * code_lengths.FURTHER_DISTINCTION
            bits = max(bits, both[0].bits * bool(rank))
            for kind, members in zip(both, (first, self._grid.syllables & ~first), strict=True):
                kinds.append(kind._replace(bits=bits, members=members))
        return kinds

    def _shorter_names(self) -> Iterator[int]:
        """Yield distinctions that say in one what two chosen do, as long may for heavy and open."""
        sides = [side for n in self._chosen for side in (self._flags[n], ~self._flags[n])]
        for first, second in combinations(sides, 2):
            are_same = (self._flags == first & second).all(axis=1) & (first & second).any()
            if are_same.any() and not are_same[self._chosen].any():
                yield int(np.where(are_same, self._bits, np.inf).argmin())

    def _choose(self, flags: Flags, cells: Indices, levels: Indices) -> bool:
        savings = _savings(flags, cells, levels) - self._bits[: len(flags)]
        savings[[number for number in self._chosen if number < len(flags)]] = 0
        if pays := bool(savings.max() > 0 and len(self._chosen) < _MOST_DISTINCTIONS):
            self._chosen.append(int(savings.argmax()))
        return pays


def _savings(flags: Flags, cells: Indices, levels: Indices) -> Floats:
    """Return the bits that each row of flags saves, in the cells where it pays for a split."""
    savings = np.zeros(len(flags))
    for cell in np.unique(cells):
        outcomes = np.eye(levels.max() + 1, dtype=np.float32)[levels[cells == cell]]
        inside, whole = flags[:, cells == cell] @ outcomes, outcomes.sum(axis=0)
        gain = total_entropy(whole) - total_entropy(inside) - total_entropy(whole - inside)
        savings += np.maximum(gain - np.log2(1 + len(outcomes)) / 2 - 1, 0)
    return savings


def _distinctions(pairs: MarkedPairs) -> Iterator[_Distinction]:
    """Yield every distinction among the syllables of the inputs, that of weight first."""
    assert pairs.marked and pairs.positions is not None
    inventory = SegmentInventory(pairs.table, pairs.texts[0], marked=pairs.marked)
    catalogue, words = Catalogue(inventory), pairs.labelled(inventory)[0]
    positions, is_boundary = pairs.positions.labels, words.labels == BOUNDARY_LABEL
    is_nucleus = inventory.as_mask(NUCLEI)[positions]

    def having(feature: str, labels: Integers) -> Flags:
        return inventory.as_mask(position_labels(SegmentClass(((feature, "+"),))))[labels]

    for feature, other in _WEIGHTS.items():
        is_first = having(feature, positions[is_nucleus])
        yield _Distinction(is_first, _valued((feature, "+")), _valued(other))
    has_onset = having("onset", _beside(pairs.positions, ~is_boundary, is_nucleus, LEFT))
    yield _Distinction(has_onset, *(_valued(("sylinitial", value)) for value in "-+"))
    has_mora = pairs.marked.tactics.moras[Role.NUCLEUS, pairs.inputs.labels[is_nucleus]] > 0
    for is_first, bits, both in _classes(words.labels[is_nucleus], catalogue):
        # The vowels that make a syllable heavy are as cheap to name as its weight is.
        price = code_lengths.SYLLABLE_VALUE if np.array_equal(is_first, has_mora) else bits
        yield _Distinction(is_first, *(SyllableKind(price, 0, _as_syllables(c)) for c in both))
    for side in (LEFT, RIGHT):
        near = _beside(words, ~is_boundary, is_nucleus, side)
        for is_first, bits, both in _classes(near, catalogue):
            yield _Distinction(is_first, *(_next_to(c, side, None, bits) for c in both))
        near = _beside(words, is_boundary | is_nucleus, is_nucleus, side)
        both = SegmentClass.of(BOUNDARY), replace(SYLLABLE, edge=True)
        yield _Distinction(near == BOUNDARY_LABEL, *(_next_to(c, side, _MORPHEMES) for c in both))


def _beside(words: PackedWords, is_seen: Flags, is_nucleus: Flags, side: int) -> Indices:
    """Return the nearest label that is seen on one side of each nucleus, or 0 for the edge."""
    seen = np.flatnonzero(is_seen)
    is_inside = np.diff(words.owners[seen], append=-1) == 0
    is_inside = is_inside if side == RIGHT else np.roll(is_inside, 1)
    return np.asarray(words.labels[np.roll(seen, -side)] * is_inside)[is_nucleus[seen]]


def _classes(
    labels: Integers, catalogue: Catalogue
) -> Iterator[tuple[Flags, float, tuple[SegmentClass, SegmentClass]]]:
    """Yield whether some labels are in each class, its bits, and it with its complement."""
    inventory, has_edge = catalogue.inventory, not labels.all()
    among = inventory.as_set(np.bincount(labels) > 0) & inventory.attested
    for members in dict.fromkeys(entry.labels & among for entry in catalogue.segment_classes):
        if members:
            bits, _, segments = catalogue.describe(members, among)
            other = replace(segments, negated=not segments.negated, edge=has_edge)
            if len(segments.values) == segments.size == 1:
                opposite = tuple((f, "-+"[value == "-"]) for f, value in segments.values)
                if inventory.having(opposite) & among == among & ~members:
                    other = SegmentClass(opposite, edge=has_edge)
            yield inventory.as_mask(members)[labels], bits, (segments, other)


def _valued(value: tuple[str, str]) -> SyllableKind:
    return SyllableKind(code_lengths.SYLLABLE_VALUE, 0, SYLLABLE.having_also((value,)))


def _as_syllables(vowels: SegmentClass) -> SegmentClass:
    if vowels.negated:
        return vowels.having_also(SYLLABLE.values)
    return replace(vowels, values=SYLLABLE.values + vowels.values)


def _next_to(
    near: SegmentClass, side: int, tier: SegmentClass | None, bits: float = 0
) -> SyllableKind:
    context = Context(right=Pattern.of(near), tier=tier)
    context = context if side == RIGHT else context.mirrored()
    return SyllableKind(bits + code_lengths.BOUNDARY, 0, SYLLABLE, (context,))
