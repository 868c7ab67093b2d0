"""How many pairs it takes to make a rule, given the size of the sample and its noise."""

from math import inf, log2
from typing import NamedTuple

_PAIRS_FOR_FULL_COST = 300
# What one pair in this many shows is a pattern.
_PAIRS_PER_EXAMPLE = 20
# From this many pairs up, a few irregular ones must change nothing. Below, every pair may matter.
LEXICON_PAIRS = 90
# So many pairs may fail to undergo a rule by being irregular.
FEW_FAILURES = 3
# Among so few irregular pairs, two seldom share both a change and its context.
_FEW_IRREGULAR = 8


class Evidence(NamedTuple):
    """The number of pairs that trees grow from, and of those that were set aside as irregular.

    If they are `trusted`, even one shows a pattern.
    """

    pairs: int
    irregular: int = 0
    trusted: bool = False

    @property
    def lenience(self) -> float:
        """The share of its bits that a pattern costs. A handful of pairs is chosen to show some."""
        return min(log2(1 + self.pairs) / log2(_PAIRS_FOR_FULL_COST), 1.0) ** 2

    def share_paid(self, support: int) -> float:
        """Return the share of its bits that a node must save, if so many pairs show it."""
        if self.trusted or support * _PAIRS_PER_EXAMPLE >= self.pairs:
            return self.lenience
        return 1.0 if support > 1 else inf

    def may_be_irregular(self, failures: int, support: int) -> bool:
        """Say whether the pairs that fail to undergo a rule are too few to narrow it."""
        is_lexicon = self.pairs + self.irregular >= LEXICON_PAIRS
        return is_lexicon and 0 < failures <= FEW_FAILURES and 2 * failures < support

    def may_be_chance(self, support: int) -> bool:
        """Say whether so few pairs could be irregular ones that happen to share a context."""
        return self.irregular > max(support**2, _FEW_IRREGULAR)
