"""What it costs a form to have a run of letters that the language seems to avoid.

A letter's chance after the two before it is smoothed as by Witten & Bell (1991). Only a very
unlikely letter costs anything, so a form is not punished for being long.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Iterable
from functools import cache
from typing import Self

from fstlearn.lexicon.inflection.frames import EDGE
from fstlearn.lexicon.inflection.parsing import Triple
from fstlearn.lexicon.inflection.weights import rounded

# The surprise that is free, in nats, and what each further one costs.
_FREE, _PRICE = 4.0, 0.5
_PSEUDO = 2.0


class LetterRuns:
    """The runs of up to three letters in some words, whose edges count as letters."""

    def __init__(self, words: Iterable[str]) -> None:
        self._after: dict[str, Counter[str]] = defaultdict(Counter)
        runs = Counter(run for word in set(words) for run in _runs(word))
        for run, count in runs.items():
            self._after[run[:2]][run[2]] += count
            self._after[run[1]][run[2]] += 1
            self._after[""][run[2]] += 1
        self.run_cost = cache(self._run_cost)

    @classmethod
    def of(cls, words: Iterable[Triple]) -> Self:
        """Return the runs in some lemmas and their forms."""
        return cls(text for lemma, _, form in words for text in (lemma, form))

    def cost(self, form: str) -> float:
        """Return the cost of a form, which is never negative."""
        return sum(map(self.run_cost, _runs(form)))

    def history(self, letters: str) -> str:
        """Return as much of the end of some letters as bears on the next."""
        return next(h for h in (letters[-2:], letters[-1:], "") if h in self._after or not h)

    def _run_cost(self, run: str) -> float:
        """A letter that no word has is free: it comes from the lemma, and should be kept."""
        if run[-1] not in self._after.get("", ()):
            return 0.0
        chance = 0.0
        for history in dict.fromkeys(("", run[-2:-1], run[:-1])):
            if counts := self._after.get(history):
                novelty = _PSEUDO * len(counts) * bool(history)
                chance = (counts[run[-1]] + novelty * chance) / (counts.total() + novelty)
        return float(rounded(_PRICE * max(-math.log(chance) - _FREE, 0)))


def _runs(word: str) -> list[str]:
    text = f"{EDGE}{EDGE}{word}{EDGE}"
    return [text[at : at + 3] for at in range(len(word) + 1)]
