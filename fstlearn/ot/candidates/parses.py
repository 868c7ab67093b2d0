"""The candidates that sound like a given form, and have whatever dots and brackets it shows."""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from fstlearn.ot.candidates.moves import Moves
from fstlearn.ot.candidates.prosody import (
    CLOSE_FOOT,
    DOT,
    OPEN_FOOT,
    STRUCTURE,
    Prosody,
    Role,
    opens_syllable,
)
from fstlearn.ot.candidates.violations import ViolationArcs
from fstlearn.segments import Word


class _Progress(NamedTuple):
    """The next symbol of the form, the last role, and the syllables so far in an open bracket."""

    position: int
    previous: Role
    in_brackets: int | None


def parses_of(form: Word, moves: Moves) -> ViolationArcs:
    """Return the acceptor of the strings of moves that write a form."""
    heard = [symbol for symbol in form if symbol not in STRUCTURE or symbol in moves.outputs]
    is_last, end = moves.input == moves.end, len(moves.outputs) + 1
    labels = (*moves.outputs.encode(heard), end)
    spelling = ViolationArcs.spelling(labels, np.where(is_last, end, moves.olabel))
    if len(heard) == len(form):
        return spelling
    kinds = [*moves.prosodies, None]

    def step(state: _Progress, kind: int) -> Iterator[tuple[_Progress | None, int]]:
        if (prosody := kinds[kind]) is None:
            yield None, 0
        elif following := _after(state, prosody, form) if prosody.role else state:
            yield following, 0

    structure = ViolationArcs.explore(_Progress(0, Role.NONE, None), len(kinds), step)
    structure = structure.expanded(np.where(is_last, len(kinds) - 1, moves.written_place))
    return spelling.intersect(replace(structure, violations=structure.violations[:, :0]))


def _after(state: _Progress, prosody: Prosody, form: Word) -> _Progress | None:
    """Read the marks before the next segment, and that segment, if they agree with its prosody."""
    position, previous, in_brackets = state
    while position < len(form) and form[position] in STRUCTURE:
        in_brackets = {OPEN_FOOT: 0, CLOSE_FOOT: None}.get(form[position], in_brackets)
        position += 1
    is_marked = position > state.position
    is_shown = previous and (is_marked or DOT in form)
    if position == len(form) or (is_shown and is_marked != opens_syllable(previous, prosody.role)):
        return None
    if (foot := prosody.foot) and OPEN_FOOT in form:
        if foot.is_footed != (in_brackets is not None) or foot.initial != (in_brackets == 0):
            return None
        in_brackets = None if in_brackets is None else 1
    return _Progress(position + 1, prosody.role, in_brackets)
