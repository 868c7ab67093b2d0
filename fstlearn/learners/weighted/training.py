"""Fitting the weights of all frames, and keeping the rules that matter."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Floats, Indices
from fstlearn.induction.budget import Budget
from fstlearn.learners.weighted.bans import NeighbourBan
from fstlearn.learners.weighted.chunks import Chunked
from fstlearn.learners.weighted.frames import Frame
from fstlearn.learners.weighted.kernels import DRIFT, SQUARES, WEIGHT, Field, descend
from fstlearn.rules.weighted.competition import RuleTable
from fstlearn.segments.packed import PackedWords, offsets_of, ranges

_RATE = 0.3
# What a weight's squared gradients start from. One that is often met takes smaller first steps.
_NARROW_SQUARES, _BROAD_SQUARES = 1.0, 20.0
# A margin makes the best output right more often, and too sure, so weights are then scaled down.
_MARGIN, _SCALE = 4.0, 0.6
# Where this share of the pairs are variants there is no margin, which would distort their rates.
_VARYING_SHARE = 0.1
# Passes over the words with every rule, and then with those that are kept.
_PASSES, _MORE_PASSES = (3, 7), (6, 5)
# A sample with so many sites repays longer frames and more passes.
MANY_SITES = 80_000
# So many rules are kept at least, for each site, and at most.
_LEAST_RULES, _RULES_PER_SITE, _MOST_RULES = 20_000, 1.3, 1_000_000
_LEAST_WEIGHT = 0.05
_WORDS_AT_ONCE = 2000
# Rules with no context have one more, so that outputs hardly ever tie.
_DECIMALS = 3


class Fitted(NamedTuple):
    """Some rules, and for each the number of sites at which the data obeys it."""

    rules: RuleTable
    uses: Indices


def fit(
    frames: list[Frame],
    words: PackedWords,
    shares: Floats,
    chunked: Chunked,
    bans: list[NeighbourBan],
    budget: Budget,
) -> Iterator[Fitted]:
    """Yield for each frame the rules that are worth keeping, which for the first is all."""
    frames = sorted(frames, key=lambda frame: frame.following is not None)
    bases = offsets_of([frame.starts[-1] for frame in frames])
    field = _field(frames, bases, words, shares, chunked, bans)
    table = np.zeros((bases[-1], 4), np.float32)
    first = [_NARROW_SQUARES if frame.is_narrow else _BROAD_SQUARES for frame in frames]
    table[:, SQUARES] = squares = np.repeat(np.array(first, np.float32), np.diff(bases))
    margin, scale = (0.0, 1.0) if (shares < 1).mean() > _VARYING_SHARE else (_MARGIN, _SCALE)
    random = np.random.default_rng(0)
    passes = _PASSES if len(words.labels) < MANY_SITES else _MORE_PASSES
    train(field, table, passes[0], margin, random, budget)

    # A weight matters as it is large, and as its rule has often been in doubt.
    worth = np.abs(table[:, WEIGHT]) * (table[:, SQUARES] - squares) ** 0.25
    worth[np.abs(table[:, WEIGHT]) < _LEAST_WEIGHT] = 0
    worth[: bases[1]] = np.inf
    room = int(np.clip(_RULES_PER_SITE * len(words.labels), _LEAST_RULES, _MOST_RULES))
    cells = np.flatnonzero(worth)
    cells = np.sort(cells[np.argsort(-worth[cells], kind="stable")[: bases[1] + room]])
    # A weight whose steps have shrunk to nothing stays at 0.
    kept, table[:] = table[cells, WEIGHT], 0
    table[:, SQUARES] = np.inf
    table[cells, WEIGHT], table[cells, SQUARES] = kept, squares[cells]
    train(field, table, passes[1], margin, random, budget)

    for frame, begin, end in zip(frames, bases, bases[1:], strict=False):
        own = cells[slice(*cells.searchsorted([begin, end]))]
        weights = (scale * table[own, WEIGHT].astype(float)).round(_DECIMALS + (begin == 0))
        is_kept = (weights != 0) | (begin == 0)
        own = own[is_kept] - begin
        uses = np.bincount(_observed_cells(frame, field), minlength=end - begin)[own]
        yield Fitted(frame.rules(own, weights[is_kept], chunked), uses)


def train(
    field: Field,
    table: np.ndarray,
    passes: int,
    margin: float,
    random: np.random.Generator,
    budget: Budget,
    rate: float = _RATE,
) -> None:
    """Descend, and leave each weight at its average along the way, which is less noisy."""
    order = np.concatenate([random.permutation(len(field.shares)) for _ in range(passes)])
    work = 2 * len(field.offers) * field.rows.shape[1] / len(field.shares)
    done = 0
    while done < len(order) and not (done and budget.is_spent):
        words = order[done : done + _WORDS_AT_ONCE]
        descend(field, words, table, done, rate, margin)
        done += len(words)
        budget.spend(work * len(words))
        budget.report("weighing rules")
    table[:, WEIGHT] -= table[:, DRIFT] / max(done, 1)
    table[:, DRIFT] = 0


def _field(
    frames: list[Frame],
    bases: Indices,
    words: PackedWords,
    shares: Floats,
    chunked: Chunked,
    bans: list[NeighbourBan],
) -> Field:
    reads = chunked.reads
    first, last = (reads.searchsorted(words.labels, side) for side in ("left", "right"))
    rows = np.empty((len(words.labels), len(frames)), np.int32)
    for column, frame, base in zip(rows.T, frames, bases, strict=False):
        column[:] = base + frame.starts[frame.rows]
    histories = [frame.following for frame in frames if frame.following is not None]
    most = max((table.shape[1] for table in histories), default=0)
    following = np.zeros((len(reads), len(histories), most), np.int32)
    for number, table in enumerate(histories):
        following[:, number, : table.shape[1]] = table
    columns = np.stack([frame.columns for frame in frames], axis=1, dtype=np.int32)
    widths = np.stack([frame.widths for frame in frames], axis=1, dtype=np.int32)
    offers = PackedWords(ranges(first, last - first).astype(np.int32), offsets_of(last - first))
    owners, is_open = offers.owners, np.ones(len(offers.labels), np.bool_)
    for ban in bans:
        is_open &= ~ban.is_banned[offers.labels, ban.neighbours[owners]]
    counts = np.bincount(owners[is_open], minlength=len(offers))
    sites = chunked.observed, offers.labels[is_open], offsets_of(counts)
    return Field(words.offsets, shares, *sites, rows, columns, widths, following)


def _observed_cells(frame: Frame, field: Field) -> Indices:
    """Return the cell of the rule that the data obeys at each site."""
    states = np.zeros(len(field.observed), np.int64)
    if frame.following is not None:
        lengths = np.diff(field.offsets)
        for place in range(1, lengths.max()):
            before = field.offsets[:-1][lengths > place] + place - 1
            states[before + 1] = frame.following[field.observed[before], states[before]]
    cells = frame.starts[frame.rows] + frame.columns[field.observed]
    return np.asarray(cells + states * frame.widths[field.observed])
