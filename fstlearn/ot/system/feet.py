"""The orders of syllables that make a word of feet, as in Tesar & Smolensky (2000).

A foot has one or two syllables, and one of them is its head. Syllables may be left out of feet.
One foot is the head of the word, unless the word has no syllables.
"""

from typing import NamedTuple

import numpy as np

from fstlearn.ot.candidates.moves import SIGNS, Moves
from fstlearn.ot.candidates.prosody import FootPlace
from fstlearn.ot.candidates.violations import Marks
from fstlearn.segments.syllables import Role


class _Footing(NamedTuple):
    """The syllable that must close an open foot, and what the word has so far."""

    awaited: FootPlace | None = None
    has_syllable: bool = False
    has_head_foot: bool = False

    def after(self, place: FootPlace | None) -> "_Footing | None":
        if place is None:
            return self
        if self.awaited:
            return self._replace(awaited=None) if place == self.awaited else None
        if (place.final and not place.initial) or (place.in_head_foot and self.has_head_foot):
            return None
        second = FootPlace(False, True, not place.is_head, place.in_head_foot)
        is_open = place.initial and not place.final
        return _Footing(second if is_open else None, True, self.has_head_foot or place.in_head_foot)

    def may_end(self) -> bool:
        return not self.awaited and self.has_syllable == self.has_head_foot


def foot_orders(moves: Moves) -> Marks:
    """Return the acceptor of the strings of moves whose feet are well formed."""
    return moves.orders(
        [moves.written_place],
        _Footing(),
        lambda state, place: state.after(moves.prosodies[place].foot),
        _Footing.may_end,
    )


class _Signing(NamedTuple):
    """The stress that an unfinished onset has announced, and whether its sign came last."""

    announced: int | None = None
    is_fresh: bool = False

    def after(self, role: int, stress: int, sign: int) -> "_Signing | None":
        if sign:
            return _Signing(sign, True) if self.announced is None else None
        if role == Role.ONSET:
            return _Signing(self.announced or 0)
        if role == Role.NUCLEUS:
            return _Signing() if stress == (self.announced or 0) else None
        return None if self.is_fresh else self


def sign_orders(moves: Moves) -> Marks:
    """Return the acceptor of the strings of moves with ˈ or ˌ before each stressed syllable."""
    stress = np.array([prosody.stress for prosody in moves.prosodies])[moves.written_place]
    sign = np.select([moves.operation == operation for operation in SIGNS], [1, 2])
    traits = [moves.role, stress, sign]
    return moves.orders(traits, _Signing(), _Signing.after, lambda state: state.announced is None)
