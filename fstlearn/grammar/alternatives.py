"""The strings that a cascade offers for one word: which is best, and how probable each is."""

from functools import cached_property

import pynini

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.machines import paths
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.distribution import Distribution
from fstlearn.segments import WordLike
from fstlearn.segments.packed import Labels

_TIED = 1e-9


class Alternatives:
    """A trim acceptor of a word's outputs or underlying forms, whichever `noun` says.

    With `sums`, a string is worth all its paths together, and otherwise its best path.
    """

    def __init__(
        self, lattice: pynini.Fst, sums: bool, word: WordLike, noun: str = "outputs"
    ) -> None:
        self._lattice, self._sums, self._word, self._noun = lattice, sums, word, noun

    def __bool__(self) -> bool:
        return bool(self._lattice.num_states())

    def best(self) -> list[Labels]:
        """Return the best string; two if it is not the only one, and none if there is none."""
        if self._sums and self:
            likeliest = self.distribution.best(2)
            return [text for text, chance in likeliest if chance > likeliest[0][1] * (1 - _TIED)]
        found = paths.best_strings(self._tropical, 2)
        return [text for text, weight in found if weight == found[0][1]]

    def listed(self, limit: int | None) -> list[Labels]:
        """Return every string, best and shortest first; or only the first `limit`.

        Where a sum over paths is infinite, the strings are in the order of their best paths.
        """
        distribution = self._distribution if self._sums and self else None
        if distribution is not None and limit is not None and limit >= 0:
            return [text for text, _ in distribution.best(limit)]
        found = paths.listed_strings(self._tropical, limit, f"{self._word!r} has", self._noun)
        if distribution is not None:
            found.sort(key=lambda text: -distribution.probability(text))
        return found

    @property
    def distribution(self) -> Distribution:
        """Each string's probability, which is in proportion to exp(-weight). There must be some."""
        if self._distribution is not None:
            return self._distribution
        if not paths.is_infinite(self._lattice):
            raise BudgetError(
                f"The sum over the paths of {self._word!r} overflows. Split the word."
            )
        raise FstlearnError(
            f"{self._word!r} has infinitely many {self._noun}, whose weights have no finite sum."
            " List some with a limit, or compose a lexicon that rules the rest out."
        )

    @cached_property
    def _distribution(self) -> Distribution | None:
        if self._sums:
            return Distribution.of(Arcs.from_fst(self._lattice))
        return Distribution.of(paths.best_paths(self._tropical))

    @cached_property
    def _tropical(self) -> pynini.Fst:
        return paths.without_epsilons(self._lattice)
