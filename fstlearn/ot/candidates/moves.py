"""Moves: the steps that a candidate is made of.

A move keeps, changes, deletes or inserts one segment, and gives it a place in the syllable and the
foot. So a string of moves spells an input, an output, and the correspondence between them. One more
move reads a morpheme boundary, and the last move of every candidate ends the word.

No move reads or writes two symbols. So the first of two segments that swap or fuse is read and
held, and a later move completes it. And a stress mark that stands before its syllable is a move.
"""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, TypeVar

import numpy as np
import pynini

from fstlearn.base.arrays import Flags, Integers, distinct_rows
from fstlearn.base.errors import FstlearnError
from fstlearn.ot.candidates.prosody import Prosody
from fstlearn.ot.candidates.violations import Marks, ViolationArcs
from fstlearn.segments import BOUNDARY, Alphabet, quote
from fstlearn.segments.markings import STRESS_NOTATIONS, VOWEL_TO_SYLLABLE, Marking

NOTHING = "∅"
NOTATIONS = tuple(
    notation for notation in STRESS_NOTATIONS if notation not in ("any", VOWEL_TO_SYLLABLE)
)

State = TypeVar("State", bound=Hashable)


class MoveType(IntEnum):
    """Metathesis is POSTPONE, a plain move and RELEASE. Fusion is ABSORB and FUSE.

    PRIMARY and SECONDARY write a stress mark that stands apart from its nucleus.
    """

    PLAIN = 0
    POSTPONE = 1
    RELEASE = 2
    ABSORB = 3
    FUSE = 4
    PRIMARY = 5
    SECONDARY = 6


SIGNS = (MoveType.PRIMARY, MoveType.SECONDARY)


class Move(NamedTuple):
    """What a move reads, what it writes with its stress ("" for none), and where that stands.

    `result` is the bare output segment that comes of it, now or later. `held` is the input segment
    that an earlier move read, and that this one completes.
    """

    read: str
    written: str
    prosody: Prosody
    operation: MoveType
    result: str
    held: str


@dataclass(frozen=True, eq=False)
class Moves:
    """All of GEN's moves, a column at a time.

    `input` and `result` are labels, 0 for none. The alphabet is the segments and then +, and the
    label after that is the end of the word. `place` indexes `prosodies`, of which the first is
    empty. `held` is the move that this one completes, or -1. Where each segment is a syllable,
    there are no dots. `marking` is how stress is written, if GEN builds feet.
    """

    alphabet: Alphabet
    prosodies: tuple[Prosody, ...]
    has_dots: bool
    marking: Marking | None
    input: Integers
    result: Integers
    place: Integers
    operation: Integers
    held: Integers

    def __len__(self) -> int:
        return len(self.input)

    @property
    def boundary(self) -> int:
        """The label of +."""
        return len(self.alphabet)

    @property
    def end(self) -> int:
        """The label that the last move reads and writes."""
        return len(self.alphabet) + 1

    @cached_property
    def output(self) -> Integers:
        """What each move writes, without its stress."""
        holds = np.isin(self.operation, (MoveType.POSTPONE, MoveType.ABSORB))
        return np.where(holds, 0, self.result)

    @cached_property
    def written_place(self) -> Integers:
        """The index of the prosody of what each move writes."""
        return np.where(self.output == 0, 0, self.place)

    @cached_property
    def role(self) -> Integers:
        """The role of the segment that each move writes."""
        return np.array([prosody.role for prosody in self.prosodies])[self.written_place]

    @cached_property
    def inserts(self) -> Flags:
        """Whether each move writes a segment that has no source in the input."""
        return np.asarray((self.input == 0) & (self.operation == MoveType.PLAIN))

    @cached_property
    def ilabel(self) -> Integers:
        """What each move reads of the input word."""
        return np.where(self.input == self.end, 0, self.input)

    @cached_property
    def outputs(self) -> Alphabet:
        """The symbols that are heard: the segments, any with stress, and then +."""
        stressed = {step.written for step in self.steps if step.written not in ("", step.result)}
        if taken := sorted(stressed.intersection(self.alphabet)):
            raise FstlearnError(
                f"{taken[0]!r} is a segment, and also how GEN would write stress. Rename it, or "
                'choose another notation, such as stress = "accent".'
            )
        return Alphabet((*self.alphabet.symbols[:-1], *sorted(stressed), BOUNDARY))

    @cached_property
    def olabel(self) -> Integers:
        """What each move writes of the output word, as a label of `outputs`. That is never +."""
        return np.array([self.outputs.labels.get(step.written, 0) for step in self.steps], np.int32)

    @cached_property
    def steps(self) -> list[Move]:
        """The moves one by one."""
        symbols = ("", *self.alphabet.symbols, "")
        held = np.where(self.held < 0, 0, self.input[self.held])
        columns = self.input, self.output, self.place, self.operation, self.result, held
        return [
            Move(
                symbols[read],
                self._written(symbols[written] * (written != self.boundary), prosody, operation),
                prosody,
                MoveType(operation),
                symbols[result],
                symbols[first],
            )
            for read, written, place, operation, result, first in np.array(columns).T.tolist()
            for prosody in [self.prosodies[place]]
        ]

    def _written(self, segment: str, prosody: Prosody, operation: int) -> str:
        if self.marking and operation in SIGNS:
            return self.marking.signs[SIGNS.index(MoveType(operation))]
        if self.marking and segment and prosody.foot:
            return with_stress(segment, prosody.stress, self.marking)
        return segment

    def orders(
        self,
        traits: Sequence[Integers | Flags],
        start: State,
        after: Callable[..., State | None],
        may_end: Callable[[State], bool],
    ) -> Marks:
        """Return an acceptor of strings of moves that tells them apart only by some traits.

        `after(state, *traits)` is the next state, or None if such a move cannot come next.
        """
        table = np.column_stack([self.input == self.end, *traits]).astype(np.int64)
        first, kind = distinct_rows(table)
        kinds = table[first].tolist()

        def step(state: State, number: int) -> Iterator[tuple[State | None, int]]:
            is_last, *values = kinds[number]
            if is_last:
                yield from [(None, 0)] * may_end(state)
            elif (following := after(state, *values)) is not None:
                yield following, 0

        return Marks(kind, ViolationArcs.explore(start, len(kinds), step))

    def symbol_table(self) -> pynini.SymbolTable:
        """Return the table in which move i has label i + 1, and a name such as ∅>t/onset."""
        return Alphabet(tuple(map(_name, self.steps))).symbol_table("moves")


def with_stress(nucleus: str, level: int, marking: Marking) -> str:
    """Return a nucleus as it is written, which is bare if its mark stands before the syllable."""
    if marking.notation == "before syllable":
        return nucleus
    # A notation may have a mark for the lack of stress too.
    alike = (
        n for n, (values, *_) in enumerate(marking.levels) if values == marking.levels[level].values
    )
    return marking.marked(nucleus, max(alike))


def _name(move: Move) -> str:
    if not move.read and not move.result:
        return move.written or "#"
    read = ",".join(quote(segment) for segment in (move.held, move.read) if segment) or NOTHING
    result = quote(move.result) if move.result not in ("", BOUNDARY) else NOTHING
    features = [name for name, value in move.prosody.features.items() if value]
    operation = [move.operation.name.lower()] if move.operation else []
    return "/".join([f"{read}>{result}", *features, *operation])
