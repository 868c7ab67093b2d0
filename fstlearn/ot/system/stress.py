"""Observed stress, in any notation of segments/markings.py, respelt in the one that GEN writes."""

from collections.abc import Iterator
from itertools import pairwise

from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.moves import Moves, with_stress
from fstlearn.ot.candidates.prosody import OPEN_FOOT
from fstlearn.segments.markings import Marking
from fstlearn.segments.syllables import DOT, Role
from fstlearn.segments.words import STRESS_MARKS


class StressReader:
    """`spellings` has the nucleus and the degree of stress that each symbol may stand for."""

    def __init__(self, moves: Moves, marking: Marking) -> None:
        self._marking, self._is_apart = marking, marking.notation == "before syllable"
        self._in_role = {
            role: {step.result for step in moves.steps if step.prosody.role == role} - {""}
            for role in Role
        }
        nuclei = sorted(self._in_role[Role.NUCLEUS])
        self.spellings = {
            symbol: (nucleus, level)
            for other in (Marking("accent"), Marking("digit"))
            for nucleus in nuclei
            for level in range(3)
            if (symbol := with_stress(nucleus, level, other)) not in moves.alphabet
        } | {nucleus: (nucleus, 0) for nucleus in nuclei}

    def respelt(self, symbols: list[str]) -> list[str]:
        """Return a form as GEN would write it. Where it has dots, ˈ and ˌ may stand for one."""
        symbols = list(self._with_dots(symbols)) if DOT in symbols else symbols
        if not self._is_apart:
            return list(self._on_nuclei(symbols))
        if any(self.spellings[symbol][1] for symbol in symbols if symbol in self.spellings):
            raise FstlearnError(
                "GEN writes ˈ before a syllable, and a mark on the vowel does not show where that "
                'is. Write the form so, or give GEN another notation, such as stress = "accent".'
            )
        return symbols

    def _with_dots(self, symbols: list[str]) -> Iterator[str]:
        yield symbols[0]
        for (before, symbol), after in zip(pairwise(symbols), [*symbols[2:], ""], strict=True):
            is_for_vowel = before not in self.spellings and after in self.spellings
            is_break = symbol in STRESS_MARKS and (self._is_apart or not is_for_vowel)
            yield from [DOT] * (is_break and before not in (DOT, OPEN_FOOT)) + [symbol]

    def _on_nuclei(self, symbols: list[str]) -> Iterator[str]:
        margins = self._in_role[Role.ONSET] | self._in_role[Role.CODA]
        announced = 0
        for symbol in symbols:
            nucleus, level = self.spellings.get(symbol, ("", 0))
            is_sign = symbol in STRESS_MARKS
            if announced and (is_sign or level or nucleus in self._in_role[Role.ONSET]):
                break
            if is_sign:
                announced = STRESS_MARKS.index(symbol) + 1
            elif nucleus and (announced or symbol not in margins):
                yield with_stress(nucleus, level or announced, self._marking)
                announced = 0
            else:
                yield symbol
        if announced:
            raise FstlearnError("A stress mark must have one vowel to belong to.")
