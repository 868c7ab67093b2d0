"""Outputs as users write them: with stress, and with any dots and brackets that they know."""

import re
from collections import defaultdict
from collections.abc import Iterable
from itertools import pairwise

from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.candidate import join_form
from fstlearn.ot.candidates.moves import NOTHING, Moves
from fstlearn.ot.candidates.prosody import CLOSE_FOOT, OPEN_FOOT, STRUCTURE
from fstlearn.ot.system.stress import StressReader
from fstlearn.ot.tableaux.strata import is_list
from fstlearn.segments import BOUNDARY, Alphabet, Word, WordLike
from fstlearn.segments.syllables import DOT
from fstlearn.segments.words import STRESS_MARKS, normalize_word

ObservedPairs = Iterable[tuple[WordLike, WordLike] | tuple[WordLike, WordLike, float]]

_BRACKETS = (OPEN_FOOT, CLOSE_FOOT)


class Forms:
    """Reads and writes the words of one GEN."""

    def __init__(self, moves: Moves) -> None:
        self._moves, self._marks = moves, list[str]()
        self._stress = moves.marking and StressReader(moves, moves.marking)
        symbols = [*moves.outputs, NOTHING, *[DOT] * moves.has_dots]
        if self._stress:
            self._marks = [*_BRACKETS, *STRESS_MARKS]
            # A mark before a vowel is read apart from it, like one before a syllable.
            symbols = [symbol for symbol in symbols if symbol[0] not in STRESS_MARKS]
            symbols += [*self._marks, *self._stress.spellings]
        self._alphabet = Alphabet(tuple(dict.fromkeys(symbols)))

    def split_input(self, word: WordLike) -> Word:
        """Return the segments and boundaries of an input."""
        try:
            return self._moves.alphabet.split(word)
        except FstlearnError:
            if self._stress and self.is_output(word):
                message = f"{word!r} is an output. Give an input, with no stress, dots or brackets."
                raise FstlearnError(message).about(word) from None
            raise

    def is_output(self, word: WordLike) -> bool:
        """Say whether a word can be read as an output."""
        try:
            self.split(word)
        except FstlearnError:
            return False
        return True

    def split(self, word: WordLike) -> Word:
        """Return the symbols of an output, with its stress in GEN's notation.

        If it has dots, it gets them beside its brackets and stress marks too.
        """
        try:
            pieces = self._alphabet.split(self._with_marks_apart(word))
        except FstlearnError as error:
            raise error.about(word) from None
        symbols = [symbol for symbol in pieces if symbol not in (BOUNDARY, NOTHING)]
        try:
            if symbols and (DOT, DOT) in pairwise([DOT, *symbols, DOT]):
                raise FstlearnError("It has a dot that is not between two syllables. Remove it.")
            return tuple(
                self._stress.respelt(_with_every_dot(symbols)) if self._stress else symbols
            )
        except FstlearnError as error:
            raise FstlearnError(f"Cannot read {word!r}. {error}").about(word) from None

    def _with_marks_apart(self, word: WordLike) -> WordLike:
        if not self._marks or (isinstance(word, str) and not self._alphabet.is_spaced(word)):
            return word
        text = " ".join(normalize_word(word)) if not isinstance(word, str) else word
        return re.sub(f"[{''.join(self._marks)}]", r" \g<0> ", text).split()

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
        are_syllables = self._stress is not None and not self._moves.has_dots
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
            word, output = self.split_input(pair[0]), self.split(pair[1])
            observed[word][output] = observed[word].get(output, 0) + count
            separators[word] = self.separator(pair[0])
        if not observed:
            raise FstlearnError("There are no pairs to rank from. Give one that was observed.")
        return observed, separators


def _with_every_dot(symbols: list[str]) -> list[str]:
    shape = "".join(symbol if symbol in STRUCTURE else "x" for symbol in symbols)
    if not re.fullmatch(r"(?:[x.]|\(x+(?:\.x+)*\))*", shape):
        raise FstlearnError("Its brackets must each hold a foot, as in (L1 L) L.")
    form = symbols[:1]
    for before, symbol in pairwise(symbols):
        is_edge = (before == CLOSE_FOOT or symbol == OPEN_FOOT) and DOT not in (before, symbol)
        form += [DOT, symbol] if is_edge and DOT in shape else [symbol]
    return form
