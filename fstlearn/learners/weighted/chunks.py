"""Aligning each letter with the chunk of output that it writes, whether or not it has features.

Chunks are learned by expectation maximization (Ristad & Yianilos 1998; Jiampojamarn et al. 2007).
Several letters write one segment if all but one of them write nothing.
"""

from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Indices, distinct
from fstlearn.induction.budget import Budget
from fstlearn.rules.weighted.competition import Rewrite
from fstlearn.segments.alignment import EditCosts
from fstlearn.segments.packed import PackedWords, offsets_of, ranges

_ROUNDS = 12
# The prior odds of each segment of a chunk after its first.
_LONGER = 0.5
_USUAL_LONGEST, _LONGEST = 3, 12
# A rewrite is a freak if it has under this share of its letter's sites, or so many are commoner.
_FREAK_SHARE, _MOST_REWRITES = 2e-4, 60
_MOST_CELLS = 1 << 24
# At first, one segment is so many times likelier than any other chunk.
_FIRST_ODDS = 10.0
# A letter is taken to have written itself so often, and a like segment less often by its edit cost.
_LIKE_COUNT, _COST_SCALE = 10.0, 40.0


class Chunked(NamedTuple):
    """The pairs that could be aligned, by number, with a rewrite for each of their letters.

    `reads` has the letter of each of the rewrites, and `observed` the rewrite of each letter.
    """

    kept: Indices
    rewrites: tuple[Rewrite, ...]
    reads: Indices
    observed: Indices


def align_chunks(
    inputs: PackedWords, outputs: PackedWords, costs: EditCosts, budget: Budget
) -> Chunked:
    """Align pairs that have the same labels on both sides. Rewrites are sorted."""
    from fstlearn.learners.weighted.kernels import count_chunks

    if not (len(inputs.labels) and len(outputs.labels)):
        none = np.zeros(0, np.int64)
        return Chunked(none, (), none, none)
    ratio = np.quantile(outputs.lengths / np.maximum(inputs.lengths, 1), 0.99)
    longest = int(np.clip(np.ceil(ratio + 0.5), _USUAL_LONGEST, _LONGEST))
    chunks, starts = _numbered_chunks(outputs, longest)
    stride = int(chunks.max()) + 1 | 1
    size = int(max(inputs.labels.max(initial=0), outputs.labels.max(initial=0))) + 1
    cells = min(1 << (size * stride).bit_length(), _MOST_CELLS)
    priors = _LONGER ** np.maximum(np.arange(longest + 1.0) - 1, 0)
    worth, counts, lengths = np.ones(cells), np.zeros(cells), np.full(len(inputs.labels), -1)
    # A segment alone is the chunk whose number is its label.
    letter, segment = np.meshgrid(np.unique(inputs.labels), np.unique(outputs.labels))
    alike = (letter.astype(np.int64) * stride + segment).ravel() % cells
    likeness = np.exp(-costs[letter, segment].ravel() / _COST_SCALE)
    worth[alike] += _FIRST_ODDS * likeness
    data = inputs.labels.astype(np.int64), inputs.offsets, chunks, starts, stride
    for turn in range(_ROUNDS):
        counts[:], favoured = 0, np.arange(longest + 1) == (-1 if turn else 1)
        count_chunks(*data, priors * _FIRST_ODDS**favoured, worth, counts, lengths)
        np.add(counts, 1e-9, out=worth)
        worth[alike] += _LIKE_COUNT * likeness
        budget.spend(4 * longest * int(inputs.lengths @ outputs.lengths))
        if budget.is_spent:
            break
    count_chunks(*data, priors, worth, np.zeros(0), lengths)

    written = np.bincount(inputs.owners, lengths, len(inputs))
    kept = np.flatnonzero(written == outputs.lengths)
    chunked = _chunked(inputs, outputs, lengths, kept)
    # In a large sample a letter gathers scores of freak rewrites, each an arc at many states.
    uses = np.bincount(chunked.observed)
    is_freak = uses < _FREAK_SHARE * np.bincount(chunked.reads, uses)[chunked.reads]
    order = np.lexsort((-uses, chunked.reads))
    is_freak[order] |= (
        np.arange(len(order)) - chunked.reads.searchsorted(chunked.reads) >= _MOST_REWRITES
    )
    freaks = inputs.take(kept).owners[is_freak[chunked.observed]]
    return _chunked(inputs, outputs, lengths, np.delete(kept, freaks)) if len(freaks) else chunked


def _chunked(inputs: PackedWords, outputs: PackedWords, lengths: Indices, kept: Indices) -> Chunked:
    """Cut up some of the pairs, given the length of each letter's chunk."""
    letters, lengths = inputs.take(kept).labels, lengths[np.isin(inputs.owners, kept)]
    strings = PackedWords(outputs.take(kept).labels, offsets_of(lengths))
    keys = letters.astype(np.int64) << 32 | strings.ranks()
    _, first, observed = np.unique(keys, return_index=True, return_inverse=True)
    rewrites = map(Rewrite, letters[first].tolist(), strings.take(first))
    return Chunked(kept, tuple(rewrites), letters[first].astype(np.int64), observed)


def _numbered_chunks(words: PackedWords, longest: int) -> tuple[Indices, Indices]:
    """Number the strings of each length that start at each place, a word's end being a place."""
    starts = offsets_of(words.lengths + 1)
    padded = np.zeros(starts[-1] + longest, np.int64)
    padded[ranges(starts[:-1], words.lengths)] = words.labels
    columns = [np.zeros(starts[-1], np.int64), padded[:-longest]]
    for length in range(1, longest):
        keys = columns[-1] * (padded.max() + 1) + padded[length : length - longest]
        columns.append(columns[-1].max() + 1 + distinct(keys)[1])
    return np.stack(columns, axis=1), starts
