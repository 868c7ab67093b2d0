"""Sums of exp(-harmony) over sets of candidates, and their derivatives.

A MaxEnt probability is one such sum over another: the candidates that sound like the observed
form, over all the candidates of its input. `RowSums` adds up the rows of tableaux, and
`lattices.PathSums` adds up the paths of machines. Everything above them sees only `Sums`.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Protocol

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.base.errors import FstlearnError

# Blocks of this many violation counts stay in the processor's cache, and bound the memory used.
_BLOCK_CELLS = 1 << 18
# exp() of harmonies within this range of 0 can neither overflow nor underflow.
_SAFE_HARMONY = 60.0


class Sums(Protocol):
    """Sets of candidates. Wherever `counts` is given, set i is taken counts[i] times."""

    @property
    def violations(self) -> Floats:
        """The violations of each choice that a candidate is made of: a row, or an arc."""

    def log_sums(self, weights: Floats) -> Floats:
        """For each set, the log of its summed exp(-harmony); inf if the sum diverges."""

    def moments(self, weights: Floats, counts: Floats) -> tuple[float, Floats]:
        """The total of the log sums, and the expected violations of each constraint."""

    def mass(self, weights: Floats, counts: Floats) -> Floats:
        """How often each choice is expected to be made."""

    def deviations(self, weights: Floats, counts: Floats) -> Iterator[tuple[Floats, Floats]]:
        """Blocks of choices: how often each is expected, and how far it moves the expectation.

        The choices of a set with a count of 0 move nothing.
        """


def covariance(sums: Sums, weights: Floats, counts: Floats) -> Floats:
    """The covariance of the violations within each set, totalled over the sets."""
    total = np.zeros((len(weights), len(weights)))
    for mass, deviation in sums.deviations(weights, counts):
        scaled = deviation * np.sqrt(mass)[:, None]
        total += scaled.T @ scaled
    return total


@dataclass(frozen=True, eq=False)
class _Chunk:
    """Consecutive whole sets."""

    sets: slice
    rows: slice
    violations: Floats
    starts: Indices
    sizes: Indices

    def terms(self, weights: Floats) -> "_Exponentials":
        scores = self.violations @ -weights
        shifts: Floats | float = 0.0
        if max(scores.max(), -scores.min()) > _SAFE_HARMONY:
            shifts = np.maximum.reduceat(scores, self.starts)
            scores -= shifts.repeat(self.sizes)
            terms = np.exp(np.maximum(scores, -_SAFE_HARMONY))  # Underflow is slow.
        else:
            terms = np.exp(scores)
        return _Exponentials(scores, terms, np.add.reduceat(terms, self.starts), shifts)

    def mass(self, terms: "_Exponentials", counts: Floats) -> Floats:
        """How often each row is expected to be chosen."""
        return terms.terms * (counts[self.sets] / terms.sums).repeat(self.sizes)


class _Exponentials(NamedTuple):
    """A row's score is -harmony less its set's shift, and its term is exp(score)."""

    scores: Floats
    terms: Floats
    sums: Floats
    shifts: Floats | float

    @property
    def log_sums(self) -> Floats:
        return np.log(self.sums) + self.shifts


@dataclass(frozen=True, eq=False)
class RowSums:
    """Listed candidates. Set i has the rows from offsets[i] up to offsets[i + 1]."""

    violations: Floats
    offsets: Indices

    @cached_property
    def _blocks(self) -> list[_Chunk]:
        rows, columns = self.violations.shape
        marks = np.arange(0, rows, _BLOCK_CELLS // (columns + 1) + 1)
        cuts = sorted({*np.searchsorted(self.offsets, marks).tolist(), len(self.offsets) - 1})
        return [self._block(first, last) for first, last in pairwise(cuts)]

    def _block(self, first: int, last: int) -> _Chunk:
        bounds = self.offsets[first : last + 1]
        sets, rows = slice(first, last), slice(bounds[0], bounds[-1])
        return _Chunk(sets, rows, self.violations[rows], bounds[:-1] - bounds[0], self._sizes[sets])

    @cached_property
    def _sizes(self) -> Indices:
        return np.diff(self.offsets)

    def log_sums(self, weights: Floats) -> Floats:
        return np.concatenate([block.terms(weights).log_sums for block in self._blocks])

    def moments(self, weights: Floats, counts: Floats) -> tuple[float, Floats]:
        total, expected = 0.0, np.zeros(len(weights))
        for block in self._blocks:
            terms = block.terms(weights)
            total += float(counts[block.sets] @ terms.log_sums)
            expected += block.mass(terms, counts) @ block.violations
        return total, expected

    def log_likelihood(
        self, weights: Floats, counts: Floats, frequencies: Floats
    ) -> tuple[float, Floats]:
        """That of a frequency for each row, and its gradient, in one pass over the violations.

        Observed is taken from expected row by row, so that rounding loses little.
        """
        total, gradient = 0.0, np.zeros(len(weights))
        for block in self._blocks:
            terms, observed = block.terms(weights), frequencies[block.rows]
            total += float(observed @ terms.scores) - float(counts[block.sets] @ np.log(terms.sums))
            gradient += (block.mass(terms, counts) - observed) @ block.violations
        return total, gradient

    def deviations(self, weights: Floats, counts: Floats) -> Iterator[tuple[Floats, Floats]]:
        for block in self._blocks:
            terms = block.terms(weights)
            shares = terms.terms / terms.sums.repeat(block.sizes)
            means = np.add.reduceat(block.violations * shares[:, None], block.starts)
            deviation = block.violations - means.repeat(block.sizes, axis=0)
            if not counts[block.sets].all():
                deviation[(counts[block.sets] == 0).repeat(block.sizes)] = 0
            yield block.mass(terms, counts), deviation

    def mass(self, weights: Floats, counts: Floats) -> Floats:
        return np.concatenate([block.mass(block.terms(weights), counts) for block in self._blocks])

    def simplified(self) -> "RowSums | Floats":
        """If every set is a single row, just the rows."""
        return self.violations if len(self.violations) == len(self._sizes) else self


def divergence_error() -> FstlearnError:
    return FstlearnError(
        "Under these weights the sum over GEN's candidates diverges: insertion is so cheap that "
        "longer candidates outweigh shorter ones for ever. Raise the weight of a constraint "
        "against insertion, such as Dep."
    )
