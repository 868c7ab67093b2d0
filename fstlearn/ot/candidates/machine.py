"""Candidate sets as machines: GEN intersected with every constraint (Riggle 2004)."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pynini
from numpy.typing import ArrayLike

from fstlearn.base import limits
from fstlearn.base.arrays import Integers, distinct_rows
from fstlearn.base.errors import BudgetError
from fstlearn.ot.candidates.moves import Moves
from fstlearn.ot.candidates.parses import parses_of
from fstlearn.ot.candidates.violations import Marks, ViolationArcs
from fstlearn.segments import Word
from fstlearn.segments.packed import Labels

# An intersection is not begun if its worst case is this many times over the budget.
_WORST_CASE_SLACK = 16


@dataclass(frozen=True, eq=False, repr=False)
class CandidateMachine:
    """A set of candidates, each a path of `arcs`, whose violations have a column a constraint.

    Every path ends with one arc that reads and writes nothing, and bears the last marks.
    In the machine of one word, `position` is the index of the symbol that an arc reads, or else -1.
    """

    arcs: ViolationArcs
    moves: Moves
    constraints: tuple[str, ...]
    position: Integers | None = None

    def __post_init__(self) -> None:
        for name in self.arcs.columns:
            getattr(self.arcs, name).flags.writeable = False

    @property
    def num_states(self) -> int:
        """The number of states: none, if there is no candidate."""
        return self.arcs.num_states

    @property
    def num_arcs(self) -> int:
        """The number of arcs."""
        return self.arcs.num_arcs

    @property
    def violations(self) -> Integers:
        """A row of violations for each arc."""
        return self.arcs.violations

    @cached_property
    def ilabel(self) -> Integers:
        """The label of the input symbol on each arc, or 0."""
        return self.moves.ilabel[self.arcs.move]

    @cached_property
    def olabel(self) -> Integers:
        """The label of the output segment on each arc, with its stress, or 0."""
        return self.moves.olabel[self.arcs.move]

    @cached_property
    def reads(self) -> Integers:
        """As `ilabel`, but with a label of its own for the end of the word."""
        return self.moves.input[self.arcs.move]

    def for_word(self, word: Labels, output: Word | None = None) -> "CandidateMachine":
        """Return the candidates of one input, or the parses of this output."""
        moves = self.moves
        if len(word) * self.num_arcs > limits.CANDIDATE_ARCS * len(moves.alphabet):
            raise BudgetError(
                f"The candidates of a word of {len(word):,} segments need over"
                f" {limits.CANDIDATE_ARCS:,} arcs."
            )
        wanted = ViolationArcs.spelling((*word, moves.end), moves.input)
        positions = np.where(moves.ilabel[wanted.move] > 0, wanted.source, -1)
        wanted = replace(wanted, violations=positions.astype(np.int32)[:, None])
        if output is not None:
            wanted = wanted.intersect(parses_of(output, moves))
        found = wanted.intersect(self.arcs)
        bare = replace(found, violations=found.violations[:, 1:])
        return CandidateMachine(bare, moves, self.constraints, found.violations[:, 0])

    def with_marks(self, column: int, acceptor: ViolationArcs) -> "CandidateMachine":
        """Return the candidates that an acceptor takes, with its marks added to a column."""
        numbers = np.arange(self.num_arcs, dtype=np.int32)[:, None]
        found = replace(self.arcs, violations=numbers).intersect(acceptor)
        _check_size(found.num_arcs)
        old, marks = found.violations.T
        violations = self.violations[old]
        violations[:, column] += marks
        position = None if self.position is None else self.position[old]
        return replace(self, arcs=replace(found, violations=violations), position=position)

    def to_fst(
        self, weights: ArrayLike | None = None, arc_type: str = "standard", bare: bool = True
    ) -> pynini.Fst:
        """Return the transducer from inputs to outputs or, unless `bare`, to strings of moves.

        Given a weight for each constraint, an arc weighs its weighted violations. `arc_type` is
        "standard", "log" or "log64".
        """
        cost = None if weights is None else self.violations @ np.asarray(weights, np.float64)
        fst = self.arcs.labelled(
            self.ilabel, self.olabel if bare else self.arcs.olabel, cost, arc_type
        )
        fst.set_input_symbols(self.moves.alphabet.symbol_table())
        return fst.set_output_symbols((self.moves.outputs if bare else self.moves).symbol_table())

    def _repr_svg_(self) -> str | None:
        from fstlearn.grammar import Grammar

        fst = self.to_fst([1] * len(self.constraints))
        return Grammar(fst, self.moves.alphabet, self.moves.outputs)._repr_svg_()

    def __repr__(self) -> str:
        return f"<CandidateMachine: {self.num_states} states, {self.num_arcs} arcs>"


def intersect_all(gen: Marks, constraints: Sequence[Marks]) -> ViolationArcs:
    """Return the acceptor of all candidates, with a column of violations for each constraint.

    Constraints that need a memory see few kinds of move, so they are intersected over those kinds.
    """
    per_move = [marks.per_move for marks in constraints]
    columns = [column for column, counts in enumerate(per_move) if counts is None]
    parts = [gen, *(constraints[column] for column in columns)]
    first, kind = distinct_rows(np.column_stack([part.kind for part in parts]))
    product, *others = (part.acceptor.expanded(part.kind[first]) for part in parts)
    for other in others:
        _check_size(product.num_arcs * other.num_states // _WORST_CASE_SLACK)
        product = product.intersect(other)
    product = product.minimized()
    _check_size(int(np.bincount(kind)[product.move].sum()))
    product = product.expanded(kind)
    by_move = np.zeros((len(kind), len(constraints)), np.int32)
    for column, counts in enumerate(per_move):
        by_move[:, column] = 0 if counts is None else counts
    violations = by_move[product.move]
    violations[:, columns] = product.violations[:, 1:]
    return replace(product, violations=violations)


def _check_size(num_arcs: int) -> None:
    if num_arcs > limits.CANDIDATE_ARCS:
        raise BudgetError(
            f"GEN and the constraints together need over {limits.CANDIDATE_ARCS:,} arcs. Use fewer"
            " segments, a GEN that does less, or fewer constraints on long sequences and tiers."
        )
