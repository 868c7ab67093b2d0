"""Reading a machine over bytes as one over characters.

The behaviour of a character is the set of paths that read it, from every state at once. Prefixes
that have behaved alike so far are followed together, so all of Unicode takes a few thousand steps.
If most characters share a behaviour, as under a rule over any bytes, they become OTHER_LABEL.
Labels above it are not bytes, and are left as they are.
"""

from collections import defaultdict
from collections.abc import Iterator
from functools import cache, cached_property, reduce
from itertools import product
from math import prod

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.arrays import Indices
from fstlearn.base.errors import BudgetError
from fstlearn.machines.arcs import Arcs, with_arc_type
from fstlearn.machines.pool import Pool
from fstlearn.machines.text.tokens import feed, splitter
from fstlearn.machines.text.unicode import IDLE_BYTES, NEXT_STATE, OTHER_LABEL
from fstlearn.segments.packed import Labels

_FIRST_LEAD_BYTE = 0xC2

# Where a path began, where it is, what it wrote and its weight. In what it wrote, -1 - i is a copy
# of the character's byte number i, and _COPY a copy of the whole character.
_COPY = -5
_Path = tuple[int, int, Labels, float]
_Paths = tuple[_Path, ...]
# What an arc reads and writes, its weight and its target.
_ByteArc = tuple[int, int, float, int]
# Characters, as the bytes that each position may have.
_Span = tuple[list[int], ...]


class _ByteFollower:
    """Follows the paths of a machine a byte at a time."""

    def __init__(self, arcs: Arcs) -> None:
        self._arcs = arcs
        self._leaving, self._reading = cache(self._moves_from), cache(self._moves_on)
        self._paths = 0

    def first(self, least_byte: int) -> dict[int, list[_Path]]:
        """Return the paths of each byte that can begin a character."""
        arcs = self._arcs
        begins = (arcs.ilabel < 0x80) | ((arcs.ilabel >= _FIRST_LEAD_BYTE) & (arcs.ilabel <= 0xFF))
        states = np.unique(arcs.source[begins & (arcs.ilabel >= least_byte)]).tolist()
        return self.following(tuple((state, state, (), 0.0) for state in states), 0)

    def following(
        self, paths: _Paths, position: int, only: int | None = None
    ) -> dict[int, list[_Path]]:
        """Return the paths that go on with each byte, or with only one."""
        found = defaultdict(list)
        moves = self._leaving if only is None else self._reading(only).__getitem__
        for origin, state, written, weight in paths:
            for byte, label, step, target in moves(state):
                output = written + _marked(label, byte, position)
                found[byte].append((origin, target, output, weight + step))
        self._paths += sum(map(len, found.values()))
        if self._paths > limits.CHARACTER_PATHS:
            raise _too_varied()
        return found

    def settled(self, paths: list[_Path], byte: int, position: int, is_whole: bool) -> _Paths:
        """Follow arcs that read nothing: all within a character, and after it the forced ones."""
        queue: list[tuple[_Path, tuple[int, ...]]] = [(path, ()) for path in paths]
        settled = []
        for path, forks in queue:
            origin, state, written, weight = path
            if not self._has_silent_arc[state]:
                settled.append(path)
                continue
            if self._arcs.degrees[state] > 1 or self._arcs.final[state] < np.inf:
                settled.append(path)
                if is_whole:
                    continue
                if state in forks:
                    raise _too_varied()  # A loop has endless paths.
                forks = (*forks, state)
            for label, output, step, target in self._leaving(state):
                if not label:
                    copy = _marked(output, -1 if -1 - position in written else byte, position)
                    queue.append(((origin, target, written + copy, weight + step), forks))
            if (
                len(queue) - len(paths) > limits.SILENT_PATHS
                or len(written) > limits.SILENTLY_WRITTEN_BYTES
            ):
                raise _too_varied()
        return tuple(sorted(settled))

    def behaviour(self, spelling: bytes) -> _Paths:
        """Return the paths of one character."""
        paths: _Paths = tuple(
            (q, q, (), 0.0) for q, own in self._reading(spelling[0]).items() if own
        )
        self._paths = 0
        for position, byte in enumerate(spelling):
            ahead = self.following(paths, position, byte)[byte]
            paths = self.settled(ahead, byte, position, is_whole=position == len(spelling) - 1)
        return _as_copy(paths, len(spelling) - 1)

    @cached_property
    def _has_silent_arc(self) -> bytes:
        arcs = self._arcs
        return np.isin(np.arange(arcs.num_states), arcs.source[arcs.ilabel == 0]).tobytes()

    def _moves_from(self, state: int) -> list[_ByteArc]:
        return self._moves(slice(*self._arcs.offsets[state : state + 2]))

    def _moves_on(self, byte: int) -> dict[int, list[_ByteArc]]:
        """Return the moves from each state that read one byte."""
        own, moves = np.flatnonzero(self._arcs.ilabel == byte), defaultdict(list)
        for state, move in zip(self._arcs.source[own].tolist(), self._moves(own), strict=True):
            moves[state].append(move)
        return moves

    def _moves(self, own: slice | Indices) -> list[_ByteArc]:
        arcs = self._arcs
        columns = (c[own].tolist() for c in (arcs.ilabel, arcs.olabel, arcs.weight, arcs.target))
        return list(zip(*columns, strict=True))


class NamedCharacters:
    """The characters that a machine for any text treats unlike the rest, found one at a time."""

    def __init__(self, arcs: Arcs) -> None:
        self._follower = _ByteFollower(arcs)
        self._answers: dict[str, bool] = {}

    @cached_property
    def _usual(self) -> _Paths:
        return self._follower.behaviour(bytes([IDLE_BYTES[0], 0x80, 0x80, 0x80]))

    def __contains__(self, character: object) -> bool:
        if (key := str(character)) not in self._answers:
            spelling = tuple(key.encode())
            try:
                own = _for_character(self._follower.behaviour(bytes(spelling)), spelling)
                self._answers[key] = own != _for_character(self._usual, spelling)
            except BudgetError:
                self._answers[key] = True  # Then text reaches the machine as it is written.
        return self._answers[key]


def _marked(output: int, byte: int, position: int) -> Labels:
    return (-1 - position,) if output == byte else (output,) if output else ()


def _too_varied() -> BudgetError:
    return BudgetError(
        f"The machine tells over {limits.CHARACTERS:,} characters apart, or has over"
        f" {limits.CHARACTER_PATHS:,}"
        " paths through them, so it cannot be read as characters. Compose it with the closure of"
        " the letters that you use, on both sides."
    )


def _behaviours(arcs: Arcs, least_byte: int) -> dict[_Paths, list[_Span]]:
    """Group the characters whose first byte is at least `least_byte` by their paths."""
    walker = _ByteFollower(arcs)
    whole: dict[_Paths, list[_Span]] = defaultdict(list)
    prefixes: dict[tuple[int, _Paths], list[_Span]] = {(0, ()): [()]}
    for position in range(4):
        longer: dict[tuple[int, _Paths], list[_Span]] = defaultdict(list)
        for (state, paths), spans in prefixes.items():
            ahead = walker.following(paths, position) if state else walker.first(least_byte)
            alike = defaultdict(list)
            for byte, after in NEXT_STATE[state].items():
                if byte >= least_byte:
                    behaviour = walker.settled(ahead[byte], byte, position, is_whole=not after)
                    alike[after, behaviour].append(byte)
            if not state and not any({*IDLE_BYTES} <= {*choices} for choices in alike.values()):
                raise _too_varied()
            for (after, behaviour), choices in alike.items():
                group = longer[after, behaviour] if after else whole[_as_copy(behaviour, position)]
                group += [(*span, choices) for span in spans]
        prefixes = longer
    return whole


def _as_copy(behaviour: _Paths, last_position: int) -> _Paths:
    """Write copies of all of a character's bytes as one, so that its length no longer shows."""
    copy = tuple(range(-1, -2 - last_position, -1))

    def joined(written: Labels) -> Labels:
        if written == copy:
            return (_COPY,)
        at = written.index(-1) if -1 in written else 0
        if written[at : at + len(copy)] != copy:
            return written
        return (*written[:at], _COPY, *written[at + len(copy) :])

    return tuple(sorted((origin, end, joined(text), cost) for origin, end, text, cost in behaviour))


def _for_character(behaviour: _Paths, spelling: Labels) -> list[_Path]:
    def spelt(written: Labels) -> Labels:
        parts = (spelling if x == _COPY else (spelling[-1 - x] if x < 0 else x,) for x in written)
        return sum(parts, ())

    return sorted((origin, end, spelt(written), cost) for origin, end, written, cost in behaviour)


def _size(spans: list[_Span]) -> int:
    return sum(prod(map(len, span)) for span in spans)


def gather_characters(fst: pynini.Fst, allow_other: bool) -> tuple[pynini.Fst, list[int]]:
    """Return a trim machine that reads code points, given one that reads valid UTF-8.

    Also return the characters that OTHER_LABEL does not stand for, if the machine has it.
    """
    arcs = Arcs.from_fst(fst.copy().arcsort())
    least_byte = 1 if IDLE_BYTES[0] in arcs.ilabel else 0x80
    groups = _behaviours(arcs, least_byte)
    usual = max(groups, key=lambda behaviour: _size(groups[behaviour]))
    del groups[usual]
    if (
        (usual and not allow_other)
        or any(label < 0 and label != _COPY for path in usual for label in path[2])
        or sum(map(_size, groups.values())) > limits.CHARACTERS
        or sum(len(behaviour) * _size(spans) for behaviour, spans in groups.items())
        > limits.CHARACTER_PATHS
    ):
        raise _too_varied()
    paths = {OTHER_LABEL: list(usual)}
    for behaviour, spans in groups.items():
        for spelling in (spelling for span in spans for spelling in product(*span)):
            if (own := _for_character(behaviour, spelling)) != _for_character(usual, spelling):
                paths[ord(bytes(spelling).decode())] = own
    kept = arcs.select((arcs.ilabel < least_byte) | (arcs.ilabel > 0xFF))
    gathered = _with_paths(kept, paths).to_fst(fst.arc_type()).connect()
    return gathered, [label for label in paths if usual and label != OTHER_LABEL]


def gather_outputs(fst: pynini.Fst) -> pynini.Fst:
    """Return a machine that writes code points, given a trim one that writes valid UTF-8."""
    try:
        return gather_characters(pynini.invert(fst), allow_other=False)[0].invert()
    except BudgetError:
        # Composing a deletion with a later rule leaves a loop between the bytes of a character.
        # A decoder waits through it, at the cost of writing each character an arc late.
        spellings = _written_spellings(Arcs.from_fst(fst))
    points = [ord(bytes(text).decode()) if len(text) > 1 else text[0] for text in spellings]
    decoder = with_arc_type(splitter(spellings, ()).to_fst(), fst.arc_type())
    return feed(fst, decoder.relabel_pairs(opairs=list(enumerate(points, 1))))


def _written_spellings(arcs: Arcs) -> list[Labels]:
    """Return the labels of each character that a machine writes."""
    is_byte = (arcs.olabel >= 0x80) & (arcs.olabel <= 0xFF)
    spellings: set[Labels] = {(label,) for label in arcs.olabel[~is_byte].tolist() if label}
    leads = np.c_[arcs.olabel, arcs.target][is_byte & (arcs.olabel >= _FIRST_LEAD_BYTE)]
    begun = Pool[tuple[Labels, int]](((byte,), state) for byte, state in leads.tolist())
    for text, state in begun.items:
        span = slice(arcs.offsets[state], arcs.offsets[state + 1])
        for byte, target in zip(
            arcs.olabel[span].tolist(), arcs.target[span].tolist(), strict=True
        ):
            longer = (*text, byte) if byte else text
            if reduce(lambda state, byte: NEXT_STATE[state][byte], longer, 0):
                begun.add((longer, target))
            else:
                spellings.add(longer)
        if len(spellings) > limits.CHARACTERS or len(begun) > limits.SILENT_PATHS:
            raise _too_varied()
    return sorted(spellings)


def _with_paths(arcs: Arcs, paths: dict[int, list[_Path]]) -> Arcs:
    """Add a chain of arcs for each path. A copy is written by the arc that reads."""
    rows, weights = [], []
    # Chains that end alike share their states, each of which is named by its one arc.
    links = Pool[tuple[int, int, int]]()
    for label, own in paths.items():
        for source, end, written, weight in own:
            first, *rest = _aligned(label, written)
            for link in reversed(rest):
                end = arcs.num_states + links.add((*link, end))
            rows.append((source, *first, end))
            weights.append(weight)
    rows += [(state, *link) for state, link in enumerate(links.items, arcs.num_states)]
    sources, ilabel, olabel, target = np.array(rows, dtype=np.int64).reshape(-1, 4).T
    return arcs.extended(
        new_states=len(links),
        source=sources,
        ilabel=ilabel,
        olabel=olabel,
        weight=weights + [0.0] * len(links),
        target=target,
    )


def _aligned(label: int, written: Labels) -> Iterator[tuple[int, int]]:
    reading = written.index(_COPY) if _COPY in written else 0
    for position, output in enumerate(written or (0,)):
        yield label if position == reading else 0, OTHER_LABEL if output == _COPY else output
