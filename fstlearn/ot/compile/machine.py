"""Candidate sets as machines: GEN intersected with every constraint (Riggle 2004)."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pynini
from numpy.typing import ArrayLike

from fstlearn.base import limits
from fstlearn.base.arrays import Integers, distinct_rows
from fstlearn.base.errors import BudgetError
from fstlearn.ot.compile.automaton import Automaton
from fstlearn.ot.system.marks import Marks
from fstlearn.ot.system.moves import DOT, Moves, Role, opens_syllable
from fstlearn.segments import Word
from fstlearn.segments.packed import Labels

# An intersection is not begun if its worst case is this many times over the budget.
_WORST_CASE_SLACK = 16


@dataclass(frozen=True, eq=False, repr=False)
class CandidateMachine(Automaton):
    """A set of candidates, each a path. `violations` has a column for each constraint.

    Every path ends with one arc that reads and writes nothing, and bears the last marks.
    `position` is the index in the word of the symbol that an arc reads, or else -1.
    """

    moves: Moves
    constraints: tuple[str, ...]
    position: Integers

    @staticmethod
    def of(
        automaton: Automaton,
        moves: Moves,
        constraints: tuple[str, ...],
        position: Integers | None = None,
    ) -> "CandidateMachine":
        """Give an automaton's moves and columns their meaning."""
        a = automaton
        position = np.full(a.num_arcs, -1, np.int32) if position is None else position
        columns = (a.source, a.move, a.target, a.violations)
        for column in (*columns, position):
            column.flags.writeable = False
        return CandidateMachine(
            a.num_states, a.start, a.final, *columns, moves, constraints, position
        )

    @cached_property
    def ilabel(self) -> Integers:
        """The label of the input symbol on each arc, or 0."""
        return self.moves.ilabel[self.move]

    @cached_property
    def olabel(self) -> Integers:
        """The label of the output segment on each arc, or 0."""
        return self.moves.olabel[self.move]

    @cached_property
    def reads(self) -> Integers:
        """As `ilabel`, but with a label of its own for the end of the word."""
        return self.moves.input[self.move]

    def for_word(self, word: Labels, output: Word | None = None) -> "CandidateMachine":
        """Return the candidates of one input, or those with this output and any dots in it."""
        moves = self.moves
        if len(word) * self.num_arcs > limits.CANDIDATE_ARCS * len(moves.alphabet):
            raise BudgetError(
                f"The candidates of a word of {len(word):,} segments need over"
                f" {limits.CANDIDATE_ARCS:,} arcs."
            )
        wanted = _spelling((*word, moves.end), moves.input)
        positions = np.where(moves.ilabel[wanted.move] > 0, wanted.source, -1)
        wanted = replace(wanted, violations=positions.astype(np.int32)[:, None])
        if output is not None:
            wanted = wanted.intersect(_writing(output, moves))
        found = wanted.intersect(self)
        bare = replace(found, violations=found.violations[:, 1:])
        return CandidateMachine.of(bare, moves, self.constraints, found.violations[:, 0])

    def to_fst(
        self, weights: ArrayLike | None = None, arc_type: str = "standard", bare: bool = True
    ) -> pynini.Fst:
        """Return the transducer from inputs to outputs or, unless `bare`, to strings of moves.

        Given a weight for each constraint, an arc weighs its weighted violations.
        """
        cost = None if weights is None else self.violations @ np.asarray(weights, np.float64)
        fst = self.labelled(self.ilabel, self.olabel if bare else self.move + 1, cost, arc_type)
        segments = self.moves.alphabet.symbol_table()
        fst.set_input_symbols(segments)
        return fst.set_output_symbols(segments if bare else self.moves.symbol_table())

    def _repr_svg_(self) -> str | None:
        from fstlearn.grammar import Grammar

        alphabet = self.moves.alphabet
        return Grammar(self.to_fst([1] * len(self.constraints)), alphabet, alphabet)._repr_svg_()

    def __repr__(self) -> str:
        return f"<CandidateMachine: {self.num_states} states, {self.num_arcs} arcs>"


def intersect_all(gen: Marks, constraints: Sequence[Marks]) -> Automaton:
    """Return the automaton of all candidates, with a column of violations for each constraint.

    Constraints that need a memory see few kinds of move, so they are intersected over those kinds.
    """
    per_move = [marks.per_move for marks in constraints]
    columns = [column for column, counts in enumerate(per_move) if counts is None]
    parts = [gen, *(constraints[column] for column in columns)]
    first, kind = distinct_rows(np.column_stack([part.kind for part in parts]))
    product, *others = (part.automaton.expanded(part.kind[first]) for part in parts)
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


def _writing(output: Word, moves: Moves) -> Automaton:
    """Return the acceptor of the strings of moves that write an output."""
    segments = tuple(symbol for symbol in output if symbol in moves.alphabet)
    written = np.where(moves.output == moves.boundary, 0, moves.output)
    spelling = _spelling((*moves.alphabet.encode(segments), moves.end), written)
    if len(segments) == len(output):
        return spelling
    kinds = [*Role, None]

    def step(state: tuple[int, Role], kind: int) -> Iterator[tuple[tuple[int, Role] | None, int]]:
        (index, previous), role = state, kinds[kind]
        if not role:
            yield None if role is None else state, 0
        elif index < len(output) and opens_syllable(previous, role) == (output[index] == DOT):
            yield (index + 1 + (output[index] == DOT), role), 0

    dots = Automaton.explore((0, Role.NONE), len(kinds), step)
    dots = dots.expanded(np.where(moves.output == moves.end, len(Role), moves.role))
    return spelling.intersect(replace(dots, violations=dots.violations[:, :0]))


def _spelling(word: Labels, labels: Integers) -> Automaton:
    """Return the acceptor of the strings of moves whose labels, 0 left out, spell the word."""
    source, move = np.nonzero((labels == np.array(word)[:, None]) | (labels == 0))
    target, no_marks = source + (labels[move] != 0), np.zeros((len(move), 0), np.int32)
    return Automaton(len(word) + 1, 0, len(word), source, move, target, no_marks)
