"""The strings that a cascade offers for one word: their order, weights and probabilities."""

import math
from functools import cached_property

import pynini

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.distribution import Distribution
from fstlearn.machines.paths import Shortlex, Strings
from fstlearn.machines.text.tokens import linear_fst
from fstlearn.segments import WordLike
from fstlearn.segments.packed import Labels

Ranked = list[tuple[Labels, float]]

# Sums over paths whose logarithms agree to this many decimals are tied.
_DECIMALS = 9


class Alternatives:
    """A trim acceptor of a word's outputs or underlying forms, whichever `noun` says.

    With `sums`, a string weighs -log of all its paths' sum, and otherwise as its best path does.
    """

    def __init__(
        self,
        lattice: pynini.Fst,
        order: Shortlex,
        sums: bool,
        word: WordLike,
        noun: str = "outputs",
    ) -> None:
        self._lattice, self._order, self._word, self._noun = lattice, order, word, noun
        self._sums, self._strings = sums and bool(self), Strings(lattice, order)

    def __bool__(self) -> bool:
        return bool(self._lattice.num_states())

    def __contains__(self, text: Labels) -> bool:
        string = linear_fst(text, self._lattice.arc_type())
        return bool(pynini.compose(self._lattice, string).num_states())

    def summed(self) -> "Alternatives":
        """Return the same strings, each worth all its paths."""
        return Alternatives(self._lattice, self._order, True, self._word, self._noun)

    def best(self, limit: int) -> Ranked:
        """Return the strings that tie for the least weight, or the first `limit` of them."""
        if not self._sums:
            return self._strings.best(limit, only_tied=True)
        # Few strings tie, and each further one takes long to find.
        count = 2
        while True:
            found = self._weighed(self.distribution.best(min(count, limit), self._order))
            tied = [(text, weight) for text, weight in found if weight == found[0][1]]
            if len(tied) < count:
                return tied
            count *= 4

    def listed(self, limit: int | None) -> Ranked:
        """Return every string in order, or only the first `limit`.

        Where a sum over paths is infinite, the strings have the weights of their best paths.
        """
        if limit is not None and limit < 0:
            raise FstlearnError(f"The limit is {limit}. Give how many {self._noun} you want.")
        distribution = self._distribution if self._sums else None
        if distribution is not None and limit is not None:
            return self._weighed(distribution.best(limit, self._order))
        found = self._strings.listed(limit, f"{self._word!r} has", self._noun)
        if distribution is None:
            return found
        found = self._weighed([(text, distribution.probability(text)) for text, _ in found])
        return sorted(found, key=lambda pair: (pair[1], self._order.key(pair[0])))

    def likeliest(self, limit: int) -> list[tuple[Labels, float, float]]:
        """Return the first strings, each with its probability and its weight."""
        total = self.distribution.log_sum
        if not self._sums:
            return [(text, min(math.exp(-w - total), 1.0), w) for text, w in self.listed(limit)]
        found = self.distribution.best(limit, self._order)
        return [
            (*one, weight) for one, (_, weight) in zip(found, self._weighed(found), strict=True)
        ]

    @property
    def distribution(self) -> Distribution:
        """Each string's probability, which is in proportion to exp(-weight). There must be some."""
        if self._distribution is not None:
            return self._distribution
        if not self._strings.is_infinite:
            raise BudgetError(
                f"The sum over the paths of {self._word!r} overflows. Split the word."
            )
        raise FstlearnError(
            f"{self._word!r} has infinitely many {self._noun}, whose weights have no finite sum."
            " List some with a limit, or compose a lexicon that rules the rest out."
        )

    @cached_property
    def _distribution(self) -> Distribution | None:
        arcs = Arcs.from_fst(self._lattice) if self._sums else self._strings.determinized()
        return Distribution.of(arcs)

    def _weighed(self, chances: Ranked) -> Ranked:
        total = self.distribution.log_sum
        return [
            (text, round(-math.log(chance) - total, _DECIMALS) + 0.0 if chance else math.inf)
            for text, chance in chances
        ]
