"""Moves: the steps that a candidate is made of.

A move keeps, changes, deletes or inserts one segment, and gives it a place in the syllable and the
foot. So a string of moves spells an input, an output, and the correspondence between them. One more
move reads a morpheme boundary, and the last move of every candidate ends the word.

No move reads or writes two symbols. So the first of two segments that swap or fuse is read and
held, and a later move completes it.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pynini

from fstlearn.base.arrays import Flags, Integers
from fstlearn.ot.candidates.prosody import Prosody
from fstlearn.segments import BOUNDARY, Alphabet, quote

NOTHING = "∅"


class Operation(IntEnum):
    """Metathesis is POSTPONE, a plain move and RELEASE. Fusion is ABSORB and FUSE."""

    PLAIN = 0
    POSTPONE = 1
    RELEASE = 2
    ABSORB = 3
    FUSE = 4


class Move(NamedTuple):
    """What a move reads, what it writes with its stress ("" for none), and where that stands.

    `result` is the bare output segment that comes of it, now or later. `held` is the input segment
    that an earlier move read, and that this one completes.
    """

    read: str
    written: str
    prosody: Prosody
    operation: Operation
    result: str
    held: str


@dataclass(frozen=True, eq=False)
class Moves:
    """All of GEN's moves, a column at a time.

    `input` and `result` are labels, 0 for none. The alphabet is the segments and then +, and the
    label after that is the end of the word. `place` indexes `prosodies`, of which the first is
    empty. `held` is the move that this one completes, or -1. Where each segment is a syllable,
    there are no dots.
    """

    alphabet: Alphabet
    prosodies: tuple[Prosody, ...]
    has_dots: bool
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

    @property
    def has_feet(self) -> bool:
        """Whether syllables are parsed into feet."""
        return any(prosody.foot for prosody in self.prosodies)

    @cached_property
    def output(self) -> Integers:
        """What each move writes, without its stress."""
        holds = np.isin(self.operation, (Operation.POSTPONE, Operation.ABSORB))
        return np.where(holds, 0, self.result)

    @cached_property
    def written_place(self) -> Integers:
        """The index of the prosody of what each move writes."""
        return np.where(self.output == 0, 0, self.place)

    @cached_property
    def inserts(self) -> Flags:
        """Whether each move writes a segment that has no source in the input."""
        return np.asarray((self.input == 0) & (self.held < 0))

    @cached_property
    def ilabel(self) -> Integers:
        """What each move reads of the input word."""
        return np.where(self.input == self.end, 0, self.input)

    @cached_property
    def outputs(self) -> Alphabet:
        """The symbols that are heard: the segments, the stressed ones, and then +."""
        stressed = {step.written for step in self.steps if step.written not in ("", step.result)}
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
                _stressed(symbols[written % self.boundary * (written < self.end)], prosody),
                prosody,
                Operation(operation),
                symbols[result],
                symbols[first],
            )
            for read, written, place, operation, result, first in np.array(columns).T.tolist()
            for prosody in [self.prosodies[place]]
        ]

    def symbol_table(self) -> pynini.SymbolTable:
        """Return the table in which move i has label i + 1, and a name such as ∅>t/onset."""
        return Alphabet(tuple(map(_name, self.steps))).symbol_table("moves")


def _stressed(segment: str, prosody: Prosody) -> str:
    stress = prosody.foot.stress if segment and prosody.foot else 0
    return f"{segment}{stress or ''}"


def _name(move: Move) -> str:
    if not move.read and not move.result:
        return "#"
    read = ",".join(quote(segment) for segment in (move.held, move.read) if segment) or NOTHING
    result = quote(move.result) if move.result not in ("", BOUNDARY) else NOTHING
    features = [name for name, value in move.prosody.features.items() if value]
    operation = [move.operation.name.lower()] if move.operation else []
    return "/".join([f"{read}>{result}", *features, *operation])
