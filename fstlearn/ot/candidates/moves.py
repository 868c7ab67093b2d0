"""Moves: the steps that a candidate is made of.

A move keeps, changes, deletes or inserts one segment, and gives it a place in the syllable. So a
string of moves spells an input, an output, and the correspondence between them. One more move
reads a morpheme boundary, and the last move of every candidate ends the word.
"""

from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pynini

from fstlearn.base.arrays import Integers
from fstlearn.segments import Alphabet, quote

NOTHING = "∅"
DOT = "."


class Role(IntEnum):
    """A segment's place in its syllable."""

    NONE = 0
    ONSET = 1
    NUCLEUS = 2
    CODA = 3


@dataclass(frozen=True, eq=False)
class Moves:
    """The label that each move reads and writes (0 for none), and the role of what it writes.

    The alphabet is the segments and then +. The label after that is the end of the word.
    """

    alphabet: Alphabet
    input: Integers
    output: Integers
    role: Integers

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
    def ilabel(self) -> Integers:
        """What each move reads of the input word."""
        return np.where(self.input == self.end, 0, self.input)

    @cached_property
    def olabel(self) -> Integers:
        """What each move writes of the output word, which has no boundaries."""
        return np.where(self.output >= self.boundary, 0, self.output)

    @cached_property
    def steps(self) -> list[tuple[str, str, Role]]:
        """Each move as the segments read and written ("" for none), and the role."""
        symbols = ("", *self.alphabet.symbols)
        columns = zip(self.ilabel.tolist(), self.olabel.tolist(), self.role.tolist(), strict=True)
        return [(symbols[read], symbols[written], Role(role)) for read, written, role in columns]

    def symbol_table(self) -> pynini.SymbolTable:
        """Return the table in which move i has label i + 1, and a name such as ∅>t/onset."""
        return Alphabet(tuple(_name(*step) for step in self.steps)).symbol_table("moves")


def _name(read: str, written: str, role: Role) -> str:
    if not read and not written:
        return "#"
    pair = ">".join(quote(segment) if segment else NOTHING for segment in (read, written))
    return f"{pair}/{role.name.lower()}" if role else pair


def opens_syllable(previous: Role, role: Role) -> bool:
    """Say whether a syllable boundary lies between two segments with these roles."""
    return previous in (Role.NUCLEUS, Role.CODA) and role in (Role.ONSET, Role.NUCLEUS)
