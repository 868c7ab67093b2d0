"""Outputs as users write them: with stress, and with any dots and brackets that they know."""

import re
from itertools import pairwise

from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.moves import NOTHING, Moves
from fstlearn.ot.candidates.prosody import CLOSE_FOOT, DOT, OPEN_FOOT
from fstlearn.segments import BOUNDARY, Alphabet, Word, WordLike

_BRACKETS = (OPEN_FOOT, CLOSE_FOOT)


class FormReader:
    """Splits the outputs of one GEN."""

    def __init__(self, moves: Moves) -> None:
        self._has_feet = moves.has_feet
        marks = [*[DOT] * moves.has_dots, *_BRACKETS * moves.has_feet]
        self._alphabet = Alphabet((*moves.outputs, NOTHING, *marks))

    def split(self, word: WordLike) -> Word:
        """Return the symbols of a form. If it has dots, it gets them beside its brackets too."""
        text = word
        if self._has_feet and isinstance(word, str) and self._alphabet.is_spaced(word):
            text = re.sub(r"[()]", r" \g<0> ", word)
        try:
            symbols = [s for s in self._alphabet.split(text) if s not in (BOUNDARY, NOTHING)]
            if symbols and (DOT, DOT) in pairwise([DOT, *symbols, DOT]):
                raise FstlearnError(
                    f"{word!r} has a dot that is not between two syllables. Remove it."
                )
            return _with_brackets(symbols, word) if self._has_feet else tuple(symbols)
        except FstlearnError as error:
            raise error.about(word) from None


def _with_brackets(symbols: list[str], word: WordLike) -> Word:
    shape = "".join(symbol if symbol in (*_BRACKETS, DOT) else "x" for symbol in symbols)
    if not re.fullmatch(r"(?:[x.]|\(x+(?:\.x+)*\))*", shape):
        raise FstlearnError(f"The brackets of {word!r} must each hold a foot, as in (L1 L) L.")
    form = symbols[:1]
    for before, symbol in pairwise(symbols):
        is_edge = (before == CLOSE_FOOT or symbol == OPEN_FOOT) and DOT not in (before, symbol)
        form += [DOT, symbol] if is_edge and DOT in shape else [symbol]
    return tuple(form)
