"""The sides of contexts on the tier of syllables, listed from the shortest.

Sides that hold at the same syllables of the data are listed once, by the shortest.
"""

from collections.abc import Iterator, Mapping, Sequence
from heapq import heapify, heappop, heappush
from itertools import count, islice
from typing import NamedTuple

from fstlearn.induction import code_lengths
from fstlearn.induction.drafts import LEFT
from fstlearn.induction.stress.grid import Grid
from fstlearn.induction.stress.prominence import SyllableKind
from fstlearn.rules import Element, Pattern
from fstlearn.rules.pattern import Repeat
from fstlearn.segments import SegmentClass

Members = Mapping[SegmentClass, int]


class Term(NamedTuple):
    """So many syllables of one class, and how they repeat. An edge may stand for the one."""

    bits: float
    segments: SegmentClass | None
    size: int = 1
    repeat: Repeat = ""
    edge: bool = False


class SyllableRun(NamedTuple):
    """Terms from the furthest to the nearest, and the syllables that have them on one side."""

    bits: float
    members: int
    terms: tuple[Term, ...]

    def pattern(self, side: int) -> Pattern:
        """Return the side as a rule has it."""
        elements = []
        for number, term in enumerate(self.terms if side == LEFT else self.terms[::-1], 1):
            segments = term.segments or SegmentClass.word_edge()
            if term.edge and term.segments:
                segments = SegmentClass(among=(segments,), edge=True)
            elements += [Element(segments, term.repeat, number * (term.size > 1))] * term.size
        return Pattern(tuple(elements))


def shortest_sides(
    grid: Grid, kinds: Sequence[SyllableKind], side: int, most: int
) -> list[SyllableRun]:
    """Return the shortest sides over some kinds of syllable. The first is empty."""
    return list(islice(_sides(grid, [kind for kind in kinds if not kind.contexts], side), most))


def holding(grid: Grid, terms: Sequence[Term], members: Members, side: int) -> int:
    """Return the syllables that have some terms on one side, given the members of each class."""
    starts = _starts(grid, terms, members, grid.syllables | grid.edges, side)
    return grid.having(starts, side) & grid.syllables


def _sides(grid: Grid, kinds: Sequence[SyllableKind], side: int) -> Iterator[SyllableRun]:
    """This is Dijkstra's search, in which a node is the set of cells at which a match starts.

    A side waits with just the cheapest of the terms that it has yet to be given.
    """
    later = sorted(
        (term for kind in kinds for term in _terms(grid, kind)), key=lambda term: term.bits
    )
    everywhere, order = grid.syllables | grid.edges, count()
    members = {kind.segments: kind.members for kind in reversed(kinds)}
    # The total bits, a tie-breaker, the side so far, where it starts, and which term is next or -1.
    waiting = [
        (bits, next(order), x, _starts(grid, x, members, everywhere, side), -1)
        for bits, x in _openings(grid, kinds)
    ]
    heapify(waiting)
    seen = set[int]()
    while waiting:
        bits, _, terms, starts, number = heappop(waiting)
        if number >= 0:
            term = later[number]
            if number + 1 < len(later):
                total = bits - term.bits + later[number + 1].bits
                heappush(waiting, (total, next(order), terms, starts, number + 1))
            # Two stars in a side would be hard to read.
            if term.repeat == "*" and any(other.repeat == "*" for other in terms):
                continue
            terms, starts = (*terms, term), _starts(grid, (term,), members, starts, side)
        if starts and starts not in seen:
            seen.add(starts)
            yield SyllableRun(bits, grid.having(starts, side) & grid.syllables, terms)
            heappush(waiting, (bits + later[0].bits, next(order), terms, starts, 0))


def _openings(
    grid: Grid, kinds: Sequence[SyllableKind]
) -> Iterator[tuple[float, tuple[Term, ...]]]:
    """Yield the ways for a side to begin at its far end: with nothing, or with an edge."""
    yield 0, ()
    yield code_lengths.WORD_EDGE, (Term(0, None, edge=True),)
    for kind in kinds[1:]:
        end = Term(0, kind.segments, edge=True)
        yield code_lengths.SYLLABLE + kind.bits + code_lengths.MARK, (end,)
        # A run ends at whatever is not in it, so that takes no more saying than # does.
        for other in (x for x in kinds if x.members == grid.syllables & ~kind.members):
            runs = (term for term in _terms(grid, other) if term.repeat == "*")
            yield from ((code_lengths.WORD_EDGE + run.bits, (end, run)) for run in runs)


def _terms(grid: Grid, kind: SyllableKind) -> Iterator[Term]:
    bits, segments = code_lengths.SYLLABLE + kind.bits, kind.segments
    yield Term(bits, segments)
    yield Term(bits + code_lengths.OPTIONAL_SYLLABLE, segments, 1, "?")
    # Feet are made of a common kind of syllable.
    is_common = 4 * kind.members.bit_count() > grid.syllables.bit_count()
    for size in (1, 2, 3) if is_common else (1,):
        more = code_lengths.STAR + (size - 1) * code_lengths.STARRED_SYLLABLE
        yield Term(bits + more, segments, size, "*")


def _starts(grid: Grid, terms: Sequence[Term], members: Members, rest: int, side: int) -> int:
    """Return the cells at which some terms match, if they must be followed by one of `rest`."""
    for term in terms:
        own = members[term.segments] if term.segments else 0
        if term.edge:
            rest = own | grid.edges
            continue
        latest, rest = rest, rest if term.repeat else 0
        while latest:
            for _ in range(term.size):
                latest = own & grid.having(latest, side)
            latest, rest = latest & ~rest if term.repeat == "*" else 0, rest | latest
    return rest
