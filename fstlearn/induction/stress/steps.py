"""One step of stressing: choosing a word's main stress, or marking its rhythm.

A rule is a kind of syllable and a side of a context each way. Rules of main stress are a decision
list over words, and those of rhythm over syllables. The search starts with the shortest rules, and
goes on to those that differ from its best in one part.
"""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from itertools import combinations
from math import inf, log2
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Flags, Floats, Indices, batches, distinct_rows
from fstlearn.induction import code_lengths
from fstlearn.induction.budget import Budget
from fstlearn.induction.drafts import LEFT, RIGHT
from fstlearn.induction.stress.grid import Bits, Grid
from fstlearn.induction.stress.lists import ListSearch
from fstlearn.induction.stress.prominence import SyllableKind
from fstlearn.induction.stress.sides import SyllableRun, holding, shortest_sides
from fstlearn.rules import Block, Context, Pattern, Rule
from fstlearn.rules.rule import ENDS
from fstlearn.segments import SegmentClass
from fstlearn.segments.classes import SYLLABLE
from fstlearn.segments.packed import ranges

_MOST_SIDES, _MOST_RULES = 600, 30_000
# How many of the shortest rules each round has, besides the neighbours of its best.
_POOLS = (1000, _MOST_RULES, 3000, 1000, 1000)
_STRESSED, _UNSTRESSED, _PRIMARY = (
    SYLLABLE.having_also((value,)) for value in (("stress", "+"), ("stress", "-"), ("primary", "+"))
)


class Stresses(NamedTuple):
    """The syllables that have each degree of stress."""

    primary: int = 0
    secondary: int = 0

    @property
    def either(self) -> int:
        """The syllables that are stressed."""
        return self.primary | self.secondary

    def apart_from(self, other: "Stresses") -> int:
        """Return the syllables that have another degree of stress there."""
        return self.primary ^ other.primary | self.secondary ^ other.secondary


class StressTask(NamedTuple):
    """Syllables, their kinds and their stress, and the share of its bits that a rule must save."""

    grid: Grid
    kinds: list[SyllableKind]
    heard: Stresses
    weight: float
    budget: Budget


class Stressed(NamedTuple):
    """Some rules, the bits to write them, and the stress that words have after them."""

    blocks: tuple[Block, ...] = ()
    bits: float = 0
    stresses: Stresses = Stresses()


class _StressRule(NamedTuple):
    target: SyllableKind
    left: SyllableRun
    right: SyllableRun
    end: int

    @property
    def has_one_site(self) -> bool:
        """Whether a side counts a fixed number of syllables from the edge of the word."""
        sides = (side.terms for side in (self.left, self.right) if side.terms)
        return any(x[0].segments is None and not any(term.repeat for term in x) for x in sides)

    def rule(self, feature: str, written_side: int = 0) -> Rule:
        left, right = self.left.pattern(LEFT), self.right.pattern(RIGHT)
        written = {LEFT: left, RIGHT: right}.get(written_side, Pattern())
        on_output = any("stress" in segments.features for segments in written.classes)
        contexts = [Context(left, right, SYLLABLE, on_output)] * bool(left or right)
        change = (SegmentClass(((feature, "+"),)),)
        return Rule(Pattern.of(self.target.segments), change, (*contexts, *self.target.contexts))


class _StepSearch(ABC):
    """A rule is a row of four numbers: its target, its two sides, and which of ENDS it has."""

    _ends = 1
    _needed: Bits

    def __init__(self, task: StressTask, before: Stresses, after: Stresses, side: int) -> None:
        self._task, self._grid, self._before = task, task.grid, before
        kinds = self._kinds(Stresses() if side else before)
        both = (_both(*two) for two in combinations(kinds[1:], 2))
        distinct = {kind.members: kind for kind in sorted([*kinds, *both], key=lambda k: -k.bits)}
        self._targets = [kind for kind in reversed(distinct.values()) if kind.members]
        self._lefts, self._rights = (
            shortest_sides(
                task.grid, self._kinds(after if each == side else before), each, _MOST_SIDES
            )
            for each in (LEFT, RIGHT)
        )
        parts: tuple[Sequence[SyllableKind | SyllableRun], ...] = (
            self._targets,
            self._lefts,
            self._rights,
        )
        self._sets = [task.grid.arrays([part.members for part in some]) for some in parts]
        self._bits = [np.array([part.bits for part in some]) for some in parts]
        self._bits.append(np.full(self._ends, code_lengths.STRESS_RULE))

    def _kinds(self, seen: Stresses) -> list[SyllableKind]:
        every, bits = self._grid.syllables, code_lengths.STRESS_VALUE
        bits -= code_lengths.RHYTHM_DISCOUNT * (seen != self._before)
        by_stress = [SyllableKind(bits, seen.either, _STRESSED)]
        by_stress += [SyllableKind(bits, every & ~seen.either, _UNSTRESSED)]
        by_stress += [SyllableKind(2 * bits, seen.primary, _PRIMARY)] * all(seen)
        return [SyllableKind(0, every), *by_stress * bool(seen.either), *self._task.kinds]

    @abstractmethod
    def _effects(self, matched: Bits, are_rightmost: Flags) -> tuple[Bits, Bits]:
        """Return the items that rules reach and get wrong, given the syllables that they match."""

    def _best(self) -> tuple[float, list[_StressRule]]:
        """Return the shortest rules that are found, with their bits."""
        shortest, needed = self._shortest(), int(np.bitwise_count(self._needed).sum())
        rows, errors = shortest[:0], needed
        for number, most in enumerate(_POOLS):
            # Where errors are common, each is cheap to point out, and so is no ground for a rule.
            rarity = log2(needed / errors) + 1 if number and 0 < errors < needed else inf
            error_bits = min(code_lengths.WRONG_STRESS, rarity) / self._task.weight
            pool = np.concatenate([shortest[:most], *map(self._neighbours, rows)])
            pool = pool[self._cost(pool) < self._cost(rows).sum() + error_bits * errors]
            before, (rows, errors) = rows, self._best_among(pool, rows, error_bits)
            if (number and np.array_equal(before, rows)) or self._task.budget.is_spent:
                break
        return float(self._cost(rows).sum()), [
            _StressRule(self._targets[target], self._lefts[left], self._rights[right], end)
            for target, left, right, end in rows
        ]

    def _cost(self, rows: Indices) -> Floats:
        return np.asarray(sum(bits[at] for bits, at in zip(self._bits, rows.T, strict=True)))

    def _shortest(self) -> Indices:
        rows, total = np.zeros((1, 0), np.int64), np.zeros(1)
        for bits in self._bits:
            # Both lists are sorted, so a pair comes after at least this many others.
            reach = np.minimum(_MOST_RULES // np.arange(1, len(bits) + 1), len(rows))
            old, new = ranges(0 * reach, reach), np.repeat(np.arange(len(bits)), reach)
            kept = np.argsort(total[old] + bits[new], kind="stable")[:_MOST_RULES]
            rows, total = np.c_[rows[old[kept]], new[kept]], total[old[kept]] + bits[new[kept]]
        return rows

    def _neighbours(self, row: Indices) -> Indices:
        """Return the rules that differ from one in their end and one other part."""
        found = []
        for end in range(self._ends):
            for part, bits in enumerate(self._bits[:-1]):
                found.append(np.tile([*row[:-1], end], (len(bits), 1)))
                found[-1][:, part] = np.arange(len(bits))
        return np.concatenate(found)

    def _best_among(self, pool: Indices, start: Indices, error_bits: float) -> tuple[Indices, int]:
        """Return the best list of rules from a pool and the list `start`, and its errors."""
        rows = np.concatenate([start, pool])
        order = np.argsort(self._cost(rows), kind="stable")
        found, size = [], self._sets[0][0].size
        for some in (order[batch] for batch in batches(len(rows), 8 * size)):
            targets, lefts, rights = (
                sets[n] for sets, n in zip(self._sets, rows[some].T, strict=False)
            )
            reached, wrong = self._effects(targets & lefts & rights, rows[some, -1] > 0)
            is_kept = self._may_pay(reached, wrong) | (some < len(start))
            found.append((some[is_kept], np.hstack([reached[is_kept], wrong[is_kept]])))
        self._task.budget.spend(4 * size * len(rows))
        if not any(len(kept) for kept, _ in found):
            return start, int(np.bitwise_count(self._needed).sum())
        order, effects = map(np.concatenate, zip(*found, strict=True))
        first, place = distinct_rows(effects)
        reached, wrong = np.split(np.ascontiguousarray(effects[first].T), 2)
        distinct, budget = rows[order[first]], self._task.budget
        search = ListSearch(self._cost(distinct), reached, wrong, self._needed, error_bits, budget)
        numbers = search.best(tuple(place[np.argsort(order)[: len(start)]].tolist())).rules
        return distinct[[*numbers]], int(np.bitwise_count(search.errors(numbers)).sum())

    def _may_pay(self, reached: Bits, wrong: Bits) -> Flags:
        return np.asarray((reached & ~wrong & self._needed).any(axis=1))


class MainStress(_StepSearch):
    """The search for rules that each give main stress to one syllable, if a word has none."""

    _ends = len(ENDS)

    def __init__(self, task: StressTask, before: Stresses) -> None:
        super().__init__(task, before, before, 0)
        grid, heard = task.grid, task.heard.primary
        # No such rules can give a word two.
        words = grid.words & ~grid.words_with(before.primary | heard & grid.having_any(heard, LEFT))
        earlier, later = (grid.having_any(heard, side) for side in (RIGHT, LEFT))
        self._heard, self._earlier, self._later = grid.arrays([heard, earlier, later])
        self._words, self._needed = grid.lanes(words), grid.lanes(words & grid.words_with(heard))

    def _effects(self, matched: Bits, are_rightmost: Flags) -> tuple[Bits, Bits]:
        rivals = np.where(are_rightmost[:, None, None], self._later, self._earlier)
        reached, found, beaten = (
            np.bitwise_or.reduce(x, axis=1)
            for x in (matched, matched & self._heard, matched & rivals)
        )
        return reached & self._words, reached & self._words & (beaten | ~found)

    def best(self, feature: str) -> Stressed:
        """Return the best rules, which call main stress by the name of some feature."""
        grid, (primary, secondary) = self._grid, self._before
        bits, choices = self._best()
        blocks: list[Block] = []
        for choice in choices:
            matched = choice.target.members & choice.left.members & choice.right.members
            matched &= ~grid.syllables_of(grid.words_with(primary))
            primary |= matched & ~grid.having_any(matched, RIGHT if choice.end else LEFT)
            needs_end = bool(blocks or self._before.primary) or not choice.has_one_site
            blocks.append(Block((replace(choice.rule(feature), end=ENDS[choice.end] * needs_end),)))
        return Stressed(tuple(blocks), bits, Stresses(primary, secondary & ~primary))


class Rhythm(_StepSearch):
    """The search for one block that stresses some syllables, working from one side.

    It is scored as if what it has written so far were right, which is so up to its first error.

    Args:
        before, after: The stress that words have, and that they should have.
        words: Those that are evidence.
        optional: Syllables that a later step may stress, if this one does not.
    """

    def __init__(
        self,
        task: StressTask,
        before: Stresses,
        after: Stresses,
        words: int,
        optional: int,
        side: int,
    ) -> None:
        super().__init__(task, before, after, side)
        self._after, self._side = after, side
        free = task.grid.syllables_of(words) & ~before.either
        sets = [free, free & ~after.either, free & after.either & ~optional]
        self._free, self._weak, self._needed = task.grid.arrays(sets).reshape(len(sets), -1)

    def _effects(self, matched: Bits, are_rightmost: Flags) -> tuple[Bits, Bits]:
        reached = matched.reshape(len(matched), -1) & self._free
        return reached, reached & self._weak

    def _may_pay(self, reached: Bits, wrong: Bits) -> Flags:
        right, errors = (np.bitwise_count(x).sum(axis=1) for x in (reached & self._needed, wrong))
        return np.asarray(right > errors)

    def best(self, feature: str) -> Stressed:
        """Return the best block, which gives syllables the plus value of some feature."""
        bits, choices = self._best()
        stresses = self._before
        # Each pass gets at least one more syllable of each word right.
        for _ in range(self._grid.rows):
            new = self._matched(choices, stresses.either) & ~self._before.either
            is_secondary = feature == "secondary"
            stresses = self._before._replace(secondary=new) if is_secondary else Stresses(new)
        if self._before.either:
            weak = SyllableKind(0, 0, _UNSTRESSED)
            choices = [choice._replace(target=_both(choice.target, weak)) for choice in choices]
        # One site has no output to read.
        side = 0 if len(choices) == 1 and choices[0].has_one_site else self._side
        rules = tuple(choice.rule(feature, side) for choice in choices)
        iterates = any(context.on_output for rule in rules for context in rule.contexts)
        return Stressed((Block(rules, iterates and side == RIGHT),) * bool(rules), bits, stresses)

    def _matched(self, choices: list[_StressRule], stressed: int) -> int:
        """Return the syllables that some rules match, if `stressed` is what they have written."""
        members = {kind.segments: kind.members for kind in reversed(self._kinds(self._after))}
        members |= {_STRESSED: stressed, _UNSTRESSED: self._grid.syllables & ~stressed}
        matched = 0
        for target, left, right, _ in choices:
            written, ahead = (left, right) if self._side == LEFT else (right, left)
            behind = holding(self._grid, written.terms, members, self._side)
            matched |= target.members & ahead.members & behind
        return matched


def _both(first: SyllableKind, second: SyllableKind) -> SyllableKind:
    one, other = first.segments, second.segments
    parts = [segments.among for segments in (one, other) if segments.among is not None]
    segments = SegmentClass(
        tuple(dict.fromkeys(one.values + other.values)), parts[0] if parts else None
    )
    members = first.members & second.members * (len(parts) < 2)
    return SyllableKind(
        first.bits + second.bits, members, segments, first.contexts + second.contexts
    )
