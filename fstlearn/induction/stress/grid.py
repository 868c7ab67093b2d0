"""The syllables of some words as the bits of an integer, so that a set of them is one number."""

from functools import reduce
from operator import or_

import numpy as np
from numpy.typing import NDArray

from fstlearn.base.arrays import Flags, Indices
from fstlearn.induction.drafts import LEFT
from fstlearn.segments.packed import offsets_of

Bits = NDArray[np.uint64]

_LANE = 64


class Grid:
    """A column for each word, and a row for its left edge, each syllable, and its right edge.

    Attributes:
        owners, places: Each syllable's word, and how many come before it there.
        syllables, edges, words: The set of all of those. A set of words has one row.
    """

    def __init__(self, lengths: Indices) -> None:
        self.lengths, self.owners = lengths, np.repeat(np.arange(len(lengths)), lengths)
        self.places = np.arange(len(self.owners)) - offsets_of(lengths)[self.owners]
        self.width, self.rows = -(-len(lengths) // _LANE) * _LANE, int(lengths.max()) + 2
        self.words = (1 << len(lengths)) - 1
        self.syllables = self.set_of(np.ones(len(self.owners), np.bool_))
        self.edges = (self.words | self.syllables << self.width) & ~self.syllables

    def set_of(self, is_member: Flags) -> int:
        """Return the set of the syllables at which an array is true."""
        cells = np.zeros((self.rows, self.width), np.bool_)
        cells[self.places + 1, self.owners] = is_member
        return int.from_bytes(np.packbits(cells, bitorder="little").tobytes(), "little")

    def flags_of(self, cells: int) -> Flags:
        """Say of each syllable whether it is in a set."""
        rows = np.unpackbits(self.arrays([cells])[0].view(np.uint8), axis=1, bitorder="little")
        return np.asarray(rows[self.places, self.owners] > 0)

    def having(self, cells: int, side: int) -> int:
        """Return the cells whose neighbour on one side is in a set."""
        return cells << self.width if side == LEFT else cells >> self.width

    def having_any(self, cells: int, side: int) -> int:
        """Return the syllables that have a member of a set anywhere on one side."""
        found = 0
        for _ in range(self.rows):
            found |= (cells := self.having(cells, side))
        return found & self.syllables

    def words_with(self, cells: int) -> int:
        """Return the words that have a member of a set."""
        return reduce(or_, (cells >> row * self.width for row in range(self.rows))) & self.words

    def syllables_of(self, words: int) -> int:
        """Return all the syllables of some words."""
        return self.having_any(words, LEFT)

    def arrays(self, sets: list[int]) -> Bits:
        """Return some sets as array[set, syllable's row, lane of 64 words]."""
        size = self.rows * self.width // 8
        data = b"".join(cells.to_bytes(size, "little") for cells in sets)
        return np.frombuffer(data, "<u8").reshape(len(sets), self.rows, -1)[:, 1:-1]

    def lanes(self, words: int) -> Bits:
        """Return a set of words as an array of lanes."""
        return np.frombuffer(words.to_bytes(self.width // 8, "little"), "<u8")
