"""The syllabifier as a machine, which gives the parse of segments/syllables.py by one path.

Two small machines guess and then check: one each segment's role, reading backwards, and one what
each syllable is like. They are built for one label of each kind, and so do not grow with the table.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from itertools import product
from typing import NamedTuple

import numpy as np
import pynini

from fstlearn.base.arrays import Indices
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.explorer import explore
from fstlearn.machines.transducer import minimal
from fstlearn.segments.packed import ranges
from fstlearn.segments.syllables import (
    POSITIONS,
    SUPERHEAVY,
    Phonotactics,
    Position,
    Role,
    Sort,
    opens_syllable,
)

_NUMBERS = {position: number for number, position in enumerate(POSITIONS)}
# Whether a syllable is closed, and its weight.
_Rhyme = tuple[bool, int]


def syllabifier_arcs(
    phonotactics: Phonotactics, labels: Sequence[int], written: Sequence[int]
) -> Arcs:
    """Return the smallest machine that reads some labels, and writes written[n] for POSITIONS[n].

    Positions that are written alike are not told apart, which saves states.
    """
    chosen = np.asarray(labels, np.int64)
    _, firsts, kinds = np.unique(
        phonotactics.kinds()[chosen], return_index=True, return_inverse=True
    )
    examples = chosen[firsts]
    roles = _RoleAssigner(phonotactics, examples.tolist()).machine()
    fst = pynini.compose(roles, _weigher(phonotactics, examples.tolist(), written).arcsort())
    return _for_each_label(Arcs.from_fst(minimal(fst)), chosen, examples[kinds])


def _for_each_label(arcs: Arcs, labels: Indices, examples: Indices) -> Arcs:
    order = np.argsort(examples, kind="stable")
    first, last = (
        np.searchsorted(examples[order], arcs.ilabel, side) for side in ("left", "right")
    )
    arc = np.arange(arcs.num_arcs).repeat(last - first)
    return Arcs.build(
        source=arcs.source[arc],
        ilabel=labels[order[ranges(first, last - first)]],
        olabel=arcs.olabel[arc],
        target=arcs.target[arc],
        final=arcs.final,
        start=arcs.start,
    )


def _in_role(label: int, role: Role) -> int:
    return label * len(Role) + role


class _Margin(NamedTuple):
    """What has been read, backwards, since the last vowel.

    Attributes:
        role: That of the last segment, or NONE before the first.
        onset: The state of the automaton of onsets.
        vowel: The label of the last segment, if that is a vowel.
        gap: The strongest break since that segment.
        needs_vowel: Whether a consonant before another segment was made a coda, as no first one is.
        is_free: Whether a coda needs no check that the onset is the longest, being final or marked.
        is_initial: Whether an onset went past a break, or has no vowel, as only the first may.
    """

    role: Role = Role.NONE
    onset: int = 0
    vowel: int = 0
    gap: Sort = Sort.IGNORED
    needs_vowel: bool = False
    is_free: bool = True
    is_initial: bool = False


class _RoleAssigner:
    def __init__(self, phonotactics: Phonotactics, labels: list[int]) -> None:
        self._tactics, self._labels = phonotactics, labels

    def machine(self) -> pynini.Fst:
        arcs, states = explore(_Margin(), self._moves)
        ends = [not (s.needs_vowel or (s.vowel and s.role == Role.CODA)) for s in states]
        return pynini.reverse(replace(arcs, final=np.where(ends, 0, np.inf)).to_fst())

    def _moves(self, state: _Margin) -> Iterator[tuple[int, int, _Margin]]:
        for label in self._labels:
            sort = Sort(self._tactics.sort[label])
            if sort >= Sort.CONSONANT:
                step = self._vowel if sort == Sort.VOWEL else self._consonant
                for after in step(state, label):
                    yield label, _in_role(label, after.role), after
            else:
                gap = Sort.BREAK if Sort.BREAK in (sort, state.gap) else max(sort, state.gap)
                yield label, _in_role(label, Role.NONE), state._replace(gap=gap)

    def _vowel(self, state: _Margin, label: int) -> Iterator[_Margin]:
        joins = not state.gap and self._tactics.is_diphthong[label, state.vowel]
        if state.vowel and state.role == Role.CODA:
            roles = [Role.NUCLEUS] if joins else []
        elif state.role == Role.ONSET:
            is_allowed = state.gap or self._tactics.is_onset[state.onset]
            roles = [Role.NUCLEUS, Role.CODA] if is_allowed and not state.is_initial else []
        elif state.gap and not state.is_free and not state.vowel:
            roles = []
        else:
            roles = [Role.CODA] if joins else [Role.NUCLEUS, Role.CODA]
        return (_Margin(role, onset=1, vowel=label, is_free=False) for role in roles)

    def _consonant(self, state: _Margin, label: int) -> Iterator[_Margin]:
        tactics = self._tactics
        onset = int(tactics.longer[state.onset, label])
        is_broken = state.gap == Sort.BREAK or (state.gap == Sort.STRESS_MARK and not state.vowel)
        is_longer = bool(tactics.is_onset[onset])
        if state.role in (Role.NUCLEUS, Role.ONSET):
            yield _Margin(Role.ONSET, onset, is_initial=state.is_initial or is_broken)
            if state.is_initial:
                return
            if is_broken:
                yield _Margin(Role.CODA, needs_vowel=True)
            elif (state.vowel or tactics.is_onset[state.onset]) and not is_longer:
                yield _Margin(Role.CODA, onset, needs_vowel=True, is_free=False)
        elif not state.vowel and (state.is_free or not (is_broken or is_longer)):
            is_last = state.role == Role.NONE
            yield _Margin(Role.CODA, onset, needs_vowel=not is_last, is_free=state.is_free)
            if not (is_last or state.needs_vowel):
                yield _Margin(Role.ONSET, is_initial=True)


class _Weighing(NamedTuple):
    """The last segment's position, and what its syllable has shown of the guess so far.

    `final_weight` is less than `weight` if that segment would be extrametrical as a word's last.
    """

    last: Position = Position()
    closed: bool = False
    weight: int = 0
    final_weight: int = 0

    def adding(self, closes: bool, moras: int, is_extrametrical: bool = False) -> "_Weighing":
        weight = min(self.weight + moras, SUPERHEAVY)
        final_weight = self.weight if is_extrametrical else weight
        return _Weighing(self.last, self.closed or closes, weight, final_weight)

    @property
    def is_borne_out(self) -> bool:
        last = self.last
        return last.final and (self.closed, self.final_weight) == (last.closed, last.weight)


def _weigher(tactics: Phonotactics, labels: list[int], written: Sequence[int]) -> pynini.Fst:
    """Return the machine from labels in their roles to their positions."""
    # What makes no difference to the output need not be guessed.
    minds_closure, minds_weight = (
        any(written[n] != written[_NUMBERS[plain(at)]] for at, n in _NUMBERS.items())
        for plain in (
            partial(Position._replace, closed=False),
            partial(Position._replace, weight=0),
        )
    )
    guesses = tuple(
        product((False, True)[: 1 + minds_closure], range(1 + SUPERHEAVY * minds_weight))
    )
    moras = (tactics.moras * minds_weight).tolist()
    weighed = cache(partial(_weighed, guesses))

    def moves(state: _Weighing) -> Iterator[tuple[int, int, _Weighing]]:
        for label in labels:
            if tactics.sort[label] < Sort.CONSONANT:
                yield _in_role(label, Role.NONE), written[0], state
                continue
            for role in (
                Role.CODA,
                Role.NUCLEUS if tactics.sort[label] == Sort.VOWEL else Role.ONSET,
            ):
                closes = minds_closure and bool(tactics.sort[label] == Sort.CONSONANT)
                as_coda = closes, moras[Role.CODA][label]
                shared = as_coda if tactics.is_geminate[label] else (False, 0)
                own = as_coda if role == Role.CODA else (False, moras[role][label])
                is_extrametrical = bool(tactics.is_extrametrical[label])
                for after in weighed(state, role, own, shared, is_extrametrical):
                    yield _in_role(label, role), written[_NUMBERS[after.last]], after

    arcs, states = explore(_Weighing(), moves)
    return replace(arcs, final=np.where([s.is_borne_out for s in states], 0, np.inf)).to_fst()


def _weighed(
    guesses: Sequence[_Rhyme],
    state: _Weighing,
    role: Role,
    own: _Rhyme,
    shared: _Rhyme,
    is_extrametrical: bool,
) -> list[_Weighing]:
    """Return the states after a segment adds `own` to its syllable, and `shared` to the last."""
    last = state.last
    if initial := not last.role or opens_syllable(last.role, role):
        is_possible = (state.adding(*shared) if last.role else state).is_borne_out
        state, guesses = _Weighing(), guesses if is_possible else ()
    else:
        guesses = [(last.closed, last.weight)]
    state = state.adding(*own, is_extrametrical)
    return [
        state._replace(last=Position(role, initial, final, closed, weight))
        for closed, weight in guesses
        if initial == last.final and closed >= state.closed and weight >= state.final_weight
        for final in (False, True)
    ]
