"""The orders of syllables that make a word of feet, as in Tesar & Smolensky (2000).

A foot has one or two syllables, and one of them is its head. Syllables may be left out of feet.
One foot is the head of the word, unless the word has no syllables.
"""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fstlearn.ot.candidates.moves import Moves
from fstlearn.ot.candidates.prosody import FootPlace
from fstlearn.ot.candidates.violations import Marks, ViolationArcs


class _Footing(NamedTuple):
    """The syllable that must close an open foot, and what the word has so far."""

    awaited: FootPlace | None = None
    has_syllable: bool = False
    has_head_foot: bool = False


def foot_orders(moves: Moves) -> Marks:
    """Return the acceptor of the strings of moves whose feet are well formed."""
    places = list(dict.fromkeys(prosody.foot for prosody in moves.prosodies))
    kinds = np.array([places.index(prosody.foot) for prosody in moves.prosodies])

    def step(state: _Footing, kind: int) -> Iterator[tuple[_Footing | None, int]]:
        if kind == len(places):
            if not state.awaited and state.has_syllable == state.has_head_foot:
                yield None, 0
        elif following := _after(state, place) if (place := places[kind]) else state:
            yield following, 0

    kind = np.where(moves.input == moves.end, len(places), kinds[moves.written_place])
    return Marks(kind, ViolationArcs.explore(_Footing(), len(places) + 1, step))


def _after(state: _Footing, place: FootPlace) -> _Footing | None:
    if state.awaited:
        return state._replace(awaited=None) if place == state.awaited else None
    if (place.final and not place.initial) or (place.in_head_foot and state.has_head_foot):
        return None
    second = FootPlace(False, True, not place.is_head, place.in_head_foot)
    is_open = place.initial and not place.final
    return _Footing(second if is_open else None, True, state.has_head_foot or place.in_head_foot)
