"""The machine of a constraint: it marks each move that stands in a certain context.

The left context is remembered. The right context is guessed, and the guess is checked as the
word goes on, so a mark lies on the very move that earned it and a candidate still has one path.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Integers, distinct_rows
from fstlearn.ot.candidates.violations import Marks, ViolationArcs
from fstlearn.ot.system.inventory import UNSEEN
from fstlearn.rules.compile.matching import EDGE, Chain, Chains, LabelSets

# Partial matches of right contexts, each with whether it was guessed to succeed.
_Guesses = frozenset[tuple[int, bool]]
_Memory = tuple[int, _Guesses]


class Site(NamedTuple):
    """One way to earn a mark: a label of the set `focus`, or any move, between two contexts."""

    left: Chain
    focus: int | None
    right: Chain


def marks_in_context(
    sites: Sequence[Site],
    labels: LabelSets,
    shown: Integers,
    counts: Integers,
    unseen: tuple[int, int],
) -> Marks:
    """Give move m `counts[m]` marks wherever any site matches it.

    `shown[m]` is the label that the contexts see, except for the sets that they pass over.
    """
    marker = _Marker(sites, labels, unseen)
    traits = np.array([marker.traits(label) for label in (*range(labels.count), UNSEEN)])
    first, kind = distinct_rows(np.column_stack([traits[shown], counts]))
    kinds = list(zip(shown[first].tolist(), counts[first].tolist(), strict=True))
    acceptor = ViolationArcs.explore(
        marker.start, len(kinds), lambda state, move: marker.step(state, *kinds[move])
    )
    return Marks(kind, acceptor)


class _Marker:
    def __init__(self, sites: Sequence[Site], labels: LabelSets, unseen: tuple[int, int]) -> None:
        anything = labels.anything
        self._sites = [Site((anything, *s.left), s.focus, (*s.right, anything)) for s in sites]
        self._left = Chains((site.left for site in self._sites), labels.count)
        self._right = Chains((site.right for site in self._sites), labels.count)
        self._matched = sum(self._right.end.values())
        self._unseen = unseen
        self.start: _Memory = self._left.after_edges(self._left.start), frozenset()

    def traits(self, label: int) -> list[int]:
        """Return all that this machine can tell about a label."""
        sides = zip((self._left, self._right), self._unseen, strict=True)
        classes = [side.class_of[label] if _sees(label, unseen) else -1 for side, unseen in sides]
        return [label == EDGE, *classes, *(_is_focus(label, site) for site in self._sites)]

    def step(self, state: _Memory, label: int, count: int) -> Iterator[tuple[_Memory | None, int]]:
        left, guesses = state
        expected = 0
        for site in self._sites:
            if count and _is_focus(label, site) and left & self._left.end[site.left]:
                expected |= self._right.start & self._right.span[site.right]
        if _sees(label, self._unseen[0]):
            left = self._left.after(left, label)
        if _sees(label, self._unseen[1]):
            guesses = frozenset((self._right.after(bits, label), guess) for bits, guess in guesses)
        for is_marked in (False, True):
            waiting = self._unsettled(guesses | {(expected, is_marked)}, label == EDGE)
            if waiting is not None:
                yield None if label == EDGE else (left, waiting), count * is_marked

    def _unsettled(self, guesses: _Guesses, at_end: bool) -> _Guesses | None:
        """Return the guesses that are still open, or None if one has proved wrong."""
        waiting = set()
        for partial, guess in guesses:
            bits = self._right.after_edges(partial) if at_end else partial
            if bits and not at_end and not bits & self._matched:
                waiting.add((bits, guess))
            elif guess != bool(bits & self._matched):
                return None
        return frozenset(waiting)


def _sees(label: int, unseen: int) -> bool:
    return label != UNSEEN and not unseen >> label & 1


def _is_focus(label: int, site: Site) -> bool:
    return site.focus is None or (label != UNSEEN and bool(site.focus >> label & 1))
