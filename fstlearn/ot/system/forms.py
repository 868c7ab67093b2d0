"""Outputs as users write them: with stress, and with any dots and brackets that they know."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.candidate import join_form
from fstlearn.ot.candidates.moves import NOTHING, Moves
from fstlearn.ot.candidates.prosody import CLOSE_FOOT, DOT, OPEN_FOOT
from fstlearn.ot.tableaux.strata import is_list
from fstlearn.segments import BOUNDARY, Alphabet, Word, WordLike

ObservedPairs = Iterable[tuple[WordLike, WordLike] | tuple[WordLike, WordLike, float]]

_BRACKETS = (OPEN_FOOT, CLOSE_FOOT)


class Forms:
    """Reads and writes the words of one GEN."""

    def __init__(self, moves: Moves) -> None:
        self._moves, self._has_feet = moves, moves.has_feet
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

    def split_bare(self, word: WordLike) -> Word:
        """Return the segments of an output, with their stress. Dots and brackets are an error."""
        form = self.split(word)
        if shown := [symbol for symbol in form if symbol not in self._moves.outputs]:
            marks = "syllable dots" if DOT in shown else "brackets"
            raise FstlearnError(f"{word!r} has {marks}. Give bare segments.").about(word)
        return form

    def separator(self, word: WordLike) -> str:
        """Write words as the input is written, or with spaces if segments could run together."""
        alphabet = self._moves.alphabet
        if isinstance(word, str):
            return " " * alphabet.is_spaced(word)
        are_syllables = self._has_feet and not self._moves.has_dots
        return " " * (are_syllables or any(len(segment) > 1 for segment in alphabet))

    def join(self, form: Word, like: WordLike = ()) -> str:
        """Write an input or an output as text, in the manner of another word."""
        return join_form(form, self.separator(like)) if form else ""

    def count(self, pairs: ObservedPairs) -> tuple[dict[Word, dict[Word, float]], dict[Word, str]]:
        """Return how often each input has each output, and each input's separator."""
        from fstlearn.learners.sample import frequency_of

        observed: defaultdict[Word, dict[Word, float]] = defaultdict(dict)
        separators = {}
        if not is_list(pairs):
            raise FstlearnError("Give the pairs as a list of (input, output).")
        for pair in pairs:
            if not isinstance(pair, tuple | list) or len(pair) not in (2, 3):
                raise FstlearnError(f"{pair!r} is not a pair. Give (input, output).")
            if not (count := frequency_of(pair)):
                continue
            word, output = self._moves.alphabet.split(pair[0]), self.split(pair[1])
            observed[word][output] = observed[word].get(output, 0) + count
            separators[word] = self.separator(pair[0])
        if not observed:
            raise FstlearnError("There are no pairs to rank from. Give one that was observed.")
        return observed, separators


def _with_brackets(symbols: list[str], word: WordLike) -> Word:
    shape = "".join(symbol if symbol in (*_BRACKETS, DOT) else "x" for symbol in symbols)
    if not re.fullmatch(r"(?:[x.]|\(x+(?:\.x+)*\))*", shape):
        raise FstlearnError(f"The brackets of {word!r} must each hold a foot, as in (L1 L) L.")
    form = symbols[:1]
    for before, symbol in pairwise(symbols):
        is_edge = (before == CLOSE_FOOT or symbol == OPEN_FOOT) and DOT not in (before, symbol)
        form += [DOT, symbol] if is_edge and DOT in shape else [symbol]
    return tuple(form)
