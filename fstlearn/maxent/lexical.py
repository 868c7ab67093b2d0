"""Candidates whose violations are credited to the segments of a lexicon.

Each mark of a constraint with a focus sits on the arc that reads the focus, and so belongs to one
lexical segment. An indexed constraint is then a sum of columns of marks, and its machine never has
to be built while learning.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
import pynini

from fstlearn.base.arrays import Floats
from fstlearn.machines.arcs import with_arc_type
from fstlearn.machines.subsequential import Subsequential
from fstlearn.maxent.lattices import PathSums, path_sums
from fstlearn.maxent.sums import RowSums
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.system.system import System
from fstlearn.segments import BOUNDARY, Alphabet, Word
from fstlearn.segments.packed import Labels, offsets_of

if TYPE_CHECKING:
    from scipy.sparse import csc_array

NO_SEGMENT = -1


class Index(NamedTuple):
    """A copy of the constraint in this column that sees only these lexical segments."""

    column: int
    segments: frozenset[int]


@dataclass(frozen=True)
class NumberedLexicon:
    """Entries, whose segments are numbered consecutively. An entry is a morpheme or a word."""

    entries: dict[Word, int]
    shared_morphemes: bool

    @staticmethod
    def of(words: Sequence[Word], shared_morphemes: bool) -> "NumberedLexicon":
        parts = [part for word in words for part in _entries_of(word, shared_morphemes)]
        distinct = list(dict.fromkeys(parts))
        firsts = offsets_of([len(entry) for entry in distinct]).tolist()
        return NumberedLexicon(dict(zip(distinct, firsts, strict=False)), shared_morphemes)

    @property
    def size(self) -> int:
        return sum(map(len, self.entries))

    def look_up(self, word: Word) -> tuple[Word, tuple[int, ...]]:
        """The word as the phonology sees it, and each symbol's number. A new entry has none."""
        numbers: list[int] = []
        for entry in _entries_of(word, self.shared_morphemes):
            first = self.entries.get(entry)
            numbers += [NO_SEGMENT if first is None else first + n for n in range(len(entry))]
            numbers.append(NO_SEGMENT)
        seen = [n for n, symbol in enumerate(word) if self.shared_morphemes or symbol != BOUNDARY]
        return tuple(word[n] for n in seen), tuple(numbers[n] for n in seen)

    def to_fst(self, alphabet: Alphabet, write: Callable[[Word], Labels]) -> pynini.Fst:
        """The log64 machine that holds back each entry until it ends, and then writes it."""
        prefixes = {entry[:end] for entry in self.entries for end in range(len(entry) + 1)}

        def plain(word: Word) -> Labels:
            return alphabet.encode([s for s in word if self.shared_morphemes or s != BOUNDARY])

        def finish(held: Word | None) -> Labels:
            return write(held) if held else ()

        def step(held: Word | None, label: int) -> tuple[Labels, Word | None]:
            """`held` is None within an entry that the lexicon lacks."""
            symbol = alphabet.symbols[label - 1]
            if symbol == BOUNDARY and self.shared_morphemes:
                return (*finish(held), label), ()
            longer = (*(held or ()), symbol)
            return (
                ((), longer) if held is not None and longer in prefixes else (plain(longer), None)
            )

        start: Word | None = ()
        machine = Subsequential.explore(start, alphabet.labels.values(), step, finish)
        return with_arc_type(machine.to_fst(), "log64")


def _entries_of(word: Word, shared_morphemes: bool) -> list[Word]:
    if not shared_morphemes:
        return [word]
    cuts = [-1, *(n for n, symbol in enumerate(word) if symbol == BOUNDARY), len(word)]
    return [word[before + 1 : after] for before, after in pairwise(cuts)]


@dataclass(frozen=True, eq=False)
class MarkedSums:
    """Sets of candidates. `marks` has a row a choice, and a column a constraint and segment."""

    sums: RowSums | PathSums
    marks: "csc_array[np.float64]"
    num_segments: int

    @staticmethod
    def build(
        system: System,
        machines: Sequence[CandidateMachine],
        numbers: Sequence[Sequence[int]],
        num_segments: int,
    ) -> "MarkedSums":
        """`numbers` gives, for each machine, the lexical segment at each input position."""
        from scipy.sparse import csc_array

        sums = path_sums(machines)
        # An arc that reads nothing has position -1, which finds the NO_SEGMENT appended here.
        segment = np.concatenate(
            [
                np.array([*word, NO_SEGMENT])[machine.position]
                for machine, word in zip(machines, numbers, strict=True)
            ]
        )
        has_focus = np.array(system.has_focus)
        arcs, columns = np.nonzero(sums.violations * has_focus * (segment != NO_SEGMENT)[:, None])
        marks = csc_array(
            (sums.violations[arcs, columns], (arcs, columns * num_segments + segment[arcs])),
            shape=(len(segment), len(has_focus) * num_segments),
        )
        if listed := sums.lattices.list_paths():
            uses, offsets = listed
            rows = RowSums(np.asarray(uses @ sums.violations), offsets)
            return MarkedSums(rows, csc_array(uses @ marks), num_segments)
        return MarkedSums(sums, marks, num_segments)

    def with_index(self, index: Index) -> "MarkedSums":
        """Add the violations of an indexed constraint, as a last column."""
        chosen = np.zeros(self.marks.shape[1])
        chosen[index.column * self.num_segments + np.array(list(index.segments))] = 1
        violations = np.column_stack([self.sums.violations, np.asarray(self.marks @ chosen)])
        return replace(self, sums=replace(self.sums, violations=violations))

    def expected_marks(self, weights: Floats, counts: Floats) -> Floats:
        """The expected violations of each constraint (rows) at each lexical segment (columns)."""
        expected = self.sums.mass(weights, counts) @ self.marks
        return np.asarray(expected).reshape(-1, self.num_segments)
