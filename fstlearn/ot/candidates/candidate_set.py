"""All that GEN makes, with its violations, and the searches in it for one word.

Without gradient alignment that is one machine. With it, a word gets that machine with counters for
its length; see `tallies`. If GEN inserts what is counted, no counter is long enough. But one that
stops at its top gives too few marks only to longer candidates. So if none of those wins even then,
the result is exact, and otherwise the counter is doubled.
"""

from collections.abc import Callable, Mapping
from functools import cached_property, lru_cache
from itertools import compress
from math import prod

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.ot.candidates.candidate import Candidate
from fstlearn.ot.candidates.contenders import ContenderSearch
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.candidates.optima import Evaluator, Levels
from fstlearn.ot.candidates.tallies import Tally, Totals
from fstlearn.segments import Word
from fstlearn.segments.packed import Labels

# A machine of up to so many arcs serves all words with the same totals, and the last few are kept.
_SHARED_ARCS = 100_000
_MACHINES_KEPT = 16
_GRAMMARS_KEPT = 16
# Counters are not begun if their worst case is this many times over the budget.
_WORST_CASE_SLACK = 8


class NotFiniteStateError(BudgetError):
    """No exact transducer was found for a grammar. Either none exists or it is past the budget."""


class _Searches:
    """One machine, with what the searches in it have worked out so far."""

    def __init__(self, machine: CandidateMachine) -> None:
        self.evaluator = lru_cache(_GRAMMARS_KEPT)(lambda levels: Evaluator(machine, levels))
        self.contenders = ContenderSearch(machine), ContenderSearch(machine, harmonic=True)


class CandidateSet:
    """`uncounted` has no marks yet in the columns for which there are `tallies`."""

    def __init__(self, uncounted: CandidateMachine, tallies: Mapping[int, Tally]) -> None:
        self.uncounted, self.tallies, self._moves = uncounted, tallies, uncounted.moves
        self._shared = lru_cache(_MACHINES_KEPT)(
            lambda totals: _Searches(self._counted(uncounted, totals))
        )

    @property
    def machine(self) -> CandidateMachine:
        """The machine for words of every length, if there is one."""
        if self.tallies:
            raise self.refusal()
        return self.uncounted

    def refusal(self) -> NotFiniteStateError:
        """Return the error that says why there is no one machine."""
        return NotFiniteStateError(
            f"No one machine counts {self._names} for words of every length, since such marks "
            "grow with the square of the length. Evaluate word by word (system.evaluate, or "
            "fstlearn ot eval), which is exact, or use categorical constraints. MaxEnt weights "
            "compile for words up to a length (maxent.grammar with longest=, or --longest)."
        )

    def for_word(self, word: Labels, output: Word | None = None) -> CandidateMachine:
        """Return the machine of a word's candidates, or of those with this output."""
        totals = self._totals(word)
        if output is None:
            self._require_closed(totals)
        else:
            totals = tuple(Totals(t.least, len(output)) if t.is_open else t for t in totals)
        return self._counted(self.uncounted.for_word(word, output), totals)

    def up_to(self, length: int) -> CandidateMachine:
        """Return the machine of all inputs of up to so many segments."""
        totals = tuple(Totals(0, length, each.is_open) for each in self._totals(()))
        self._require_closed(totals)
        self._check_size(self.uncounted.num_arcs * length, totals)
        # A tally with no members gives no marks, and only limits the total.
        reads = (self._moves.input > 0) & (self._moves.input < self._moves.boundary)
        lengths = Tally(np.zeros_like(reads), reads, False).counter(Totals(0, length), self._moves)
        return self._counted(self.uncounted.with_marks(0, lengths), totals)

    def optima(self, word: Labels, levels: Levels) -> list[Candidate]:
        """Return every optimal candidate."""
        return self._search(word, lambda searches: searches.evaluator(levels).optima(word))

    def contenders(self, word: Labels, harmonic: bool, ties: bool = True) -> list[Candidate]:
        """Return the candidates that win under some ranking or, if `harmonic`, some weights."""
        return self._search(word, lambda each: each.contenders[harmonic].contenders(word, ties))

    def _search(
        self, word: Labels, find: Callable[[_Searches], list[Candidate]]
    ) -> list[Candidate]:
        totals = self._totals(word)
        while True:
            found = find(self._searches(word, totals))
            wider = tuple(
                each._replace(most=2 * each.most + 1) if self._exceeds(found, n, each) else each
                for n, each in enumerate(totals)
            )
            if wider == totals:
                return found
            totals = wider

    def _exceeds(self, found: list[Candidate], number: int, totals: Totals) -> bool:
        counted = self._counted_steps[number]
        return totals.is_open and any(
            sum(step in counted for step in candidate.steps) > totals.most for candidate in found
        )

    @cached_property
    def _counted_steps(self) -> list[frozenset[object]]:
        return [frozenset(compress(self._moves.steps, t.counted)) for t in self.tallies.values()]

    def _searches(self, word: Labels, totals: tuple[Totals, ...]) -> _Searches:
        states = prod(each.spread for each in totals) * max((t.most for t in totals), default=0)
        if self.uncounted.num_arcs * states <= _SHARED_ARCS:
            return self._shared(totals)
        return _Searches(self._counted(self.uncounted.for_word(word), totals))

    def _totals(self, word: Labels) -> tuple[Totals, ...]:
        return tuple(tally.totals(word, self._moves) for tally in self.tallies.values())

    def _counted(self, machine: CandidateMachine, totals: tuple[Totals, ...]) -> CandidateMachine:
        self._check_size(machine.num_arcs, totals)
        for (column, tally), each in zip(self.tallies.items(), totals, strict=True):
            machine = machine.with_marks(column, tally.counter(each, self._moves))
        return machine

    def _check_size(self, num_arcs: int, totals: tuple[Totals, ...]) -> None:
        if num_arcs * prod(t.spread for t in totals) > limits.CANDIDATE_ARCS * _WORST_CASE_SLACK:
            raise BudgetError(
                f"Counting {self._names or 'segments'} needs over {limits.CANDIDATE_ARCS:,} arcs. "
                "Use shorter words, or let GEN delete and insert less."
            )

    def _require_closed(self, totals: tuple[Totals, ...]) -> None:
        if any(each.is_open for each in totals):
            raise NotFiniteStateError(
                f"GEN can insert without limit what is counted by {self._names}, so no machine "
                "holds all the candidates of even one word, and MaxEnt cannot sum them. Use "
                "categorical constraints, or insert no such segments. Ranking and EVAL still work."
            )

    @property
    def _names(self) -> str:
        return " and ".join(self.uncounted.constraints[column] for column in self.tallies)
