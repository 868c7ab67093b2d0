"""The shortest decision list over some items, among rules whose effect on each item is known.

The first rule that reaches an item decides it. Lists are grown from the front in a beam, after
Rivest (1987), and the best are then changed one rule at a time for as long as that pays.
"""

from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.induction.budget import Budget
from fstlearn.induction.stress.grid import Bits

_MOST_RULES = 8
# The beam keeps so many lists for each guess at what an undecided item will cost, as a share of
# what a wrong one does.
_BREADTH, _GUESSES = 4, (0.02, 0.1, 0.4)
_CLIMBS = 4


class DecisionList(NamedTuple):
    """The bits for some rules and for the items that they get wrong, and the rules' numbers."""

    bits: float
    rules: tuple[int, ...]


class ListSearch:
    """The search among some rules, which are in order of their `bits`.

    Args:
        reached, wrong: As array[lane, rule], the items that a rule reaches, and gets wrong.
        needed: The items that are wrong if no rule reaches them.
        error_bits: The cost of each wrong item.
    """

    def __init__(
        self,
        bits: Floats,
        reached: Bits,
        wrong: Bits,
        needed: Bits,
        error_bits: float,
        budget: Budget,
    ) -> None:
        self._bits, self._reached, self._wrong, self._needed = bits, reached, wrong, needed
        self._error_bits, self._budget = error_bits, budget
        self._known: dict[tuple[tuple[int, ...], tuple[int, ...]], DecisionList] = {}

    def best(self, start: tuple[int, ...] = ()) -> DecisionList:
        """Return the shortest list found. It is no longer than `start`."""
        self._best = self._scored(start)
        self._best = self._climbed(self._best)
        beam, found = [tuple[int, ...]()], []
        for length in range(_MOST_RULES):
            if not beam or self._budget.is_spent or length > len(self._best.rules) + 1:
                break
            found += sorted(self._with_best_between(rules, ()) for rules in beam)[:_CLIMBS]
            self._best = min(self._best, *found)
            beam = self._longer(beam)
        return min([self._best, *map(self._climbed, sorted(set(found))[:_CLIMBS])])

    def _longer(self, beam: list[tuple[int, ...]]) -> list[tuple[int, ...]]:
        """Return the most promising lists that have one more rule at the end."""
        options: list[list[tuple[float, tuple[int, ...]]]] = [[] for _ in _GUESSES]
        for rules in beam:
            spent, is_open = self._front(rules)
            bits, left = self._effects(spent + self._bits[0], is_open, self._needed)
            bits = np.where(left < _count(is_open & self._needed), spent + bits, np.inf)
            for some, guess in zip(options, _GUESSES, strict=True):
                promise = np.where(
                    bits < self._best.bits, bits + guess * self._error_bits * left, np.inf
                )
                some += [(promise[n], (*rules, n)) for n in _least(promise, 2 * _BREADTH)]
        kept: dict[bytes, tuple[int, ...]] = {}
        for some in options:
            full = len(kept) + _BREADTH
            for _, rules in sorted(some):
                if len(kept) < full:
                    kept.setdefault((self._front(rules)[1] & self._needed).tobytes(), rules)
        return list(kept.values())

    def _climbed(self, found: DecisionList) -> DecisionList:
        """Return a list that no one new, dropped or replaced rule shortens."""
        while not self._budget.is_spent:
            rules = found.rules
            spans = [(at, at + n) for n in (0, 1, 2) for at in range(len(rules) + 1 - n)]
            spans = [(a, z) for a, z in spans if z > a or len(rules) < _MOST_RULES]
            better = min(self._with_best_between(rules[:a], rules[z:]) for a, z in spans)
            if better.bits >= found.bits - 1e-6:
                break
            found = better
        return found

    def _with_best_between(self, front: tuple[int, ...], back: tuple[int, ...]) -> DecisionList:
        """Return two lists joined, with the best rule between them if any pays."""
        if (front, back) not in self._known:
            spent, is_open = self._front(front)
            spent += self._bits[[*back]].sum()
            bits, left = self._effects(spent, is_open, self.errors(back))
            between = _least(bits + self._error_bits * left, 1)
            self._known[front, back] = min(
                self._scored(front + back), self._scored((*front, *between, *back))
            )
        return self._known[front, back]

    def _effects(self, spent: float, is_open: Bits, otherwise: Bits) -> tuple[Floats, Indices]:
        """Return what each affordable rule costs with its errors, and how many others it leaves."""
        count = int(np.searchsorted(self._bits, self._best.bits - spent + self._bits[0]))
        errors, mended = (
            np.bitwise_count(effects[:, :count] & items[:, None]).sum(axis=0, dtype=np.int32)
            for effects, items in ((self._wrong, is_open), (self._reached, is_open & otherwise))
        )
        self._budget.spend(count * len(is_open) / 2, 3)
        return self._bits[:count] + self._error_bits * errors, _count(is_open & otherwise) - mended

    def _front(self, rules: tuple[int, ...]) -> tuple[float, Bits]:
        """Return the bits for some rules and their errors, and the items that they leave open."""
        bits, is_open = 0.0, ~np.zeros_like(self._needed)
        for rule in rules:
            bits += self._bits[rule] + self._error_bits * _count(self._wrong[:, rule] & is_open)
            is_open &= ~self._reached[:, rule]
        return bits, is_open

    def errors(self, rules: tuple[int, ...]) -> Bits:
        """Return the items that a list gets wrong."""
        errors = self._needed
        for rule in reversed(rules):
            errors = errors & ~self._reached[:, rule] | self._wrong[:, rule]
        return errors

    def _scored(self, rules: tuple[int, ...]) -> DecisionList:
        bits = self._bits[[*rules]].sum() + self._error_bits * _count(self.errors(rules))
        return DecisionList(round(float(bits), 6), rules)


def _count(items: Bits) -> int:
    return int(np.bitwise_count(items).sum())


def _least(values: Floats, most: int) -> list[int]:
    """Return where the least few finite values are. Ties go to the first."""
    limit = np.partition(values, most - 1)[most - 1] if len(values) > most else np.inf
    near = np.flatnonzero((values <= limit) & np.isfinite(values))
    return list(near[np.argsort(values[near], kind="stable")[:most]].tolist())
