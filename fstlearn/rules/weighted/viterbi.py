"""The best outputs of many words, by one walk over the tables that the machines are made from.

Looking a word up in the machines takes a pass over its lattice for each, and each pass makes the
guesses of a bimachine. Here the right automata are run backwards, with nothing to guess, and all
the weights meet in one search (Viterbi 1967). It is exact, and breaks ties as they do.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from fstlearn.base.arrays import Array, Flags
from fstlearn.base.jit import compiled
from fstlearn.machines.weights import UNITS
from fstlearn.rules.weighted.competition import NEVER
from fstlearn.rules.weighted.machines import Scorers
from fstlearn.segments.packed import PackedWords, offsets_of

# Scores that are closer than this are tied.
_TOLERANCE = 0.5 / UNITS
# A word with more histories than this, in all or at one site, is left to the machines.
_NODES, _SLOTS = 1 << 17, 1 << 13


class Viterbi(NamedTuple):
    """The tables of all the matchers, and of all the bimachines, with their states numbered on.

    Attributes:
        first, count, bare: Each letter's rewrites, and their scores with no context.
        starts, arrival, rest, ranked: The matchers by delay, and their scores for each rank.
        opening, following, cells: The first state of each bimachine's left and right automaton,
            their moves, and what each state adds to the place of a rewrite in `scores`.
        num_static: How many of the bimachines, which come first, do not look at the output.
        written, bounds: What the rewrites write, end to end, as places in the order of symbols.
    """

    first: Array
    count: Array
    bare: Array
    starts: Array
    arrival: Array
    rest: Array
    ranked: Array
    opening: Array
    following: Array
    cells: Array
    scores: Array
    num_static: int
    written: Array
    bounds: Array

    @staticmethod
    def of(scorers: Scorers, ranks: Sequence[int]) -> "Viterbi":
        """Set out the tables, given the order of the output labels, which breaks ties."""
        windows, width = scorers.windows, len(scorers.bare)
        resting = offsets_of([len(w.matcher.arrival) for w in windows.scorers])
        arrived = offsets_of([len(w.matcher.rest) for w in windows.scorers])
        numbered = list(zip(windows.scorers, resting, arrived, strict=False))
        sides = [side.following for family in scorers.families for side in family.sides]
        opening = offsets_of(list(map(len, sides)))[:-1]
        scores, cells = [family.scores for family in scorers.families], []
        for table, base in zip(scores, offsets_of([table.size for table in scores]), strict=False):
            lefts, rights, _ = table.shape
            cells += [base + np.arange(lefts) * rights * width, np.arange(rights) * width]

        def joined(parts: list[Array], kind: type, *shape: int) -> Array:
            return np.concatenate([np.zeros((0, *shape), kind), *parts], dtype=kind)

        return Viterbi(
            windows.first,
            windows.counts,
            scorers.bare,
            np.array([w.start + at for w, at, _ in numbered], np.int64),
            joined(
                [w.matcher.arrival + at for w, _, at in numbered], np.int32, len(windows.letters)
            ),
            joined([w.matcher.rest + at for w, at, _ in numbered], np.int32),
            joined([w.scores for w in windows.scorers], np.float64, windows.num_ranks),
            opening.reshape(-1, 2),
            joined([side + at for side, at in zip(sides, opening, strict=True)], np.int32, width),
            joined(cells, np.int64),
            joined([table.ravel() for table in scores], np.float64),
            sum(not family.reads_output for family in scorers.families),
            np.array(ranks, np.int64)[scorers.strings.labels],
            scorers.strings.offsets,
        )

    def best(self, letters: PackedWords) -> tuple[PackedWords, Flags]:
        """Return the best rewrites of words whose letters are numbered from 1, where it can say."""
        chosen, is_settled = np.zeros(len(letters.labels), np.int32), np.zeros(len(letters), bool)
        _search(self, letters.labels.astype(np.int64), letters.offsets, chosen, is_settled)
        return PackedWords(chosen, letters.offsets), is_settled


@compiled
def _spelt(node: int, parents: Array, rewrites: Array, written: Array, bounds: Array) -> Array:
    """Return what the path to a node writes, after its length."""
    backwards = [0]
    while node:
        backwards.extend(written[bounds[rewrites[node]] : bounds[rewrites[node] + 1]][::-1])
        node = parents[node]
    backwards.append(len(backwards))
    return np.array(backwards[::-1])


@compiled
def _comes_first(node: int, other: int, parents: Array, rewrites: Array, tables: Viterbi) -> bool:
    """Say whether one path writes less than another, or as much that is earlier in order."""
    ours = _spelt(node, parents, rewrites, tables.written, tables.bounds)
    theirs = _spelt(other, parents, rewrites, tables.written, tables.bounds)
    for place in range(min(len(ours), len(theirs))):
        if ours[place] != theirs[place]:
            return bool(ours[place] < theirs[place])
    return False


@compiled
def _search(tables: Viterbi, text: Array, offsets: Array, chosen: Array, is_settled: Array) -> None:
    first, count, bare, starts, arrival, rest, ranked, opening, following, cells, scores, static = (
        tables[:12]
    )
    longest, families = max(np.diff(offsets).max(), 1), len(opening)
    local, ahead = np.zeros((longest, count.max())), np.zeros((longest, families), np.int64)
    states = np.zeros((_NODES, families - static), np.int32)
    totals = np.zeros(_NODES)
    parents, rewrites = np.zeros(_NODES, np.int32), np.zeros(_NODES, np.int32)
    slots, homes = np.zeros(_SLOTS, np.int32), np.zeros(_NODES, np.int32)
    for word in range(len(offsets) - 1):
        at, n = offsets[word], offsets[word + 1] - offsets[word]
        for i in range(n):
            for c in range(count[text[at + i]]):
                local[i, c] = bare[first[text[at + i]] + c]
        for delay in range(len(starts)):
            state = starts[delay]
            for i in range(-delay, n):
                arrived = arrival[state, text[at + i + delay] if i + delay < n else 0]
                state = rest[arrived]
                for c in range(count[text[at + i]] if i >= 0 else 0):
                    local[i, c] += ranked[arrived, c]
        for family in range(families):
            state = opening[family, 1]
            for i in range(n - 1, -1, -1):
                ahead[i, family], state = cells[state], following[state, first[text[at + i]]]
            state = opening[family, 0]
            if family >= static:
                states[0, family - static] = state
            for i in range(n if family < static else 0):
                rewrite = first[text[at + i]]
                for c in range(count[text[at + i]]):
                    local[i, c] += scores[cells[state] + ahead[i, family] + rewrite + c]
                state = following[state, rewrite]

        begin, end = 0, 1
        for i in range(n):
            size = end
            for c in range(count[text[at + i]]):
                if local[i, c] < NEVER / 2:
                    continue
                rewrite = first[text[at + i]] + c
                for node in range(begin, end):
                    if size == _NODES or size - end == _SLOTS // 2:
                        break
                    total, key = totals[node] + local[i, c], 0
                    for h in range(families - static):
                        state = states[node, h]
                        total += scores[cells[state] + ahead[i, static + h] + rewrite]
                        states[size, h] = following[state, rewrite]
                        key = (key + following[state, rewrite]) * 0x61C88647
                    # The table is never cleared: a slot counts only if its node points back to it.
                    slot, other = (key >> 20) & (_SLOTS - 1), size
                    while (
                        other == size and end <= slots[slot] < size and homes[slots[slot]] == slot
                    ):
                        other = slots[slot]
                        for h in range(families - static):
                            if states[other, h] != states[size, h]:
                                other, slot = size, (slot + 1) & (_SLOTS - 1)
                                break
                    totals[size], parents[size], rewrites[size] = total, node, rewrite
                    if other == size:
                        slots[slot], homes[size] = size, slot
                        size += 1
                    elif total > totals[other] + _TOLERANCE or (
                        total > totals[other] - _TOLERANCE
                        and _comes_first(size, other, parents, rewrites, tables)
                    ):
                        totals[other], parents[other], rewrites[other] = total, node, rewrite
            begin, end = end, end if size == _NODES or size - end == _SLOTS // 2 else size
        if begin == end:
            continue
        node = begin + int(np.argmax(totals[begin:end]))
        least = totals[node] - _TOLERANCE
        for other in range(begin, end):
            is_rival = other != node and totals[other] > least
            if is_rival and _comes_first(other, node, parents, rewrites, tables):
                node = other
        is_settled[word] = totals[node] > NEVER / 2
        for i in range(n - 1, -1, -1):
            chosen[at + i], node = rewrites[node], parents[node]
