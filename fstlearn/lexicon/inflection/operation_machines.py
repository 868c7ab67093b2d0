"""An operation on a word as a machine, which guesses the letters that it will have to copy."""

from collections.abc import Iterator, Mapping
from itertools import product
from typing import NamedTuple

from fstlearn.base import limits
from fstlearn.lexicon.inflection.operations import C1, C2, V1, V2, Operation, is_vowel, passes
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.explorer import explore


class _Remainder(NamedTuple):
    """What is left of an operation, once the letters that it copies have been guessed.

    Attributes:
        way, old, new: The rest of its place, and what it has still to take and to put.
        consonants, vowels: The guesses that have still to be borne out.
        pending: Letters to write before reading on.
        first: The kind of letter that must be read next, C or V, if it matters.
        has_ended: Whether the word must end here.
    """

    way: tuple[str, ...]
    old: str
    new: str
    consonants: str = ""
    vowels: str = ""
    pending: str = ""
    first: str = ""
    has_ended: bool = False


def operation_machine(operation: Operation, labels: Mapping[str, int]) -> Arcs:
    """Return the machine of an operation, which is to be mirrored if that counts from the end."""
    bare = operation.without_onset
    ways = [(operation, "C"), (bare, "V")] if bare else [(operation, "")]

    def guesses(way: Operation, first: str) -> Iterator[_Remainder]:
        old, new = (text[:: -1 if way.from_end else 1] for text in way[2:])
        kinds = []
        for slots, are_vowels in ((C1 + C2, False), (V1 + V2, True)):
            count = max((n for n, slot in enumerate(slots, 1) if slot in old + new), default=0)
            kind = [letter for letter in labels if is_vowel(letter) == are_vowels]
            kinds.append(list(map("".join, product(kind, repeat=count))))
        for consonants, vowels in product(*kinds):
            table = dict(zip(map(ord, C1 + C2), consonants, strict=False))
            table.update(zip(map(ord, V1 + V2), vowels, strict=False))
            yield _Remainder(
                tuple(operation.place.split()),
                old.translate(table),
                new.translate(table),
                consonants,
                vowels,
                first=first,
            )

    def moves(state: _Remainder | None) -> Iterator[tuple[int, int, _Remainder | None]]:
        if state is None:
            yield from ((0, 0, guess) for way in ways for guess in guesses(*way))
        elif state.pending:
            yield 0, labels[state.pending[0]], state._replace(pending=state.pending[1:])
        elif state.new and not state.way:
            yield 0, labels[state.new[0]], state._replace(new=state.new[1:])
        elif not state.has_ended:
            for letter, label in labels.items():
                if (after := _reading(state, letter)) is not None:
                    first = labels[after.pending[0]] if after.pending else 0
                    yield label, first, after._replace(pending=after.pending[1:])
            is_open = all(part.endswith("*") for part in state.way)
            if state.way and is_open and not state.old + state.consonants + state.vowels:
                yield 0, 0, _Remainder((), "", "", pending=state.new, has_ended=True)

    arcs, states = explore(None, moves, max_arcs=limits.INFLECTION_ARCS)
    arcs.final[[state is not None and not any(state[:-1]) for state in states]] = 0
    return arcs


def _reading(state: _Remainder, letter: str) -> _Remainder | None:
    way, old, new, consonants, vowels, *_ = state
    if state.first and not passes(state.first, letter, old):
        return None
    if (vowels if is_vowel(letter) else consonants)[:1] not in ("", letter):
        return None
    guesses = (consonants, vowels[1:]) if is_vowel(letter) else (consonants[1:], vowels)
    while way and way[0].endswith("*") and not passes(way[0][0], letter, old):
        way = way[1:]
    if way:
        rest = way if way[0].endswith("*") else way[1:]
        return (
            _Remainder(rest, old, new, *guesses, letter) if passes(way[0][0], letter, old) else None
        )
    if old:
        return _Remainder((), old[1:], "", *guesses, new) if old[0] == letter else None
    return _Remainder((), "", "", *guesses, new + letter)
