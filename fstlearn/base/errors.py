"""The errors that a user can cause."""

from collections.abc import Iterable
from difflib import get_close_matches
from typing import Self


class FstlearnError(Exception):
    """A mistake in the user's data or request. The message names the place and the remedy."""

    words: tuple[object, ...] = ()

    def about(self, *words: object) -> Self:
        """Note the words or pairs at fault, so that their lines can be named if a file has them."""
        self.words = words
        return self


class BudgetError(FstlearnError):
    """The job passed a stated limit on size, and was stopped so that it would not hang."""


def suggest(name: str, known: Iterable[str]) -> str:
    """Return a sentence, with a leading space, that offers the known name nearest to `name`."""
    by_folded = {candidate.casefold(): candidate for candidate in known}
    nearest = get_close_matches(str(name).casefold(), by_folded, n=1)
    return f" Did you mean {by_folded[nearest[0]]!r}?" if nearest else ""
