"""The kinds of machine in an inflector's cascade, which all read a word in the making.

Such a word is a symbol for each part that has been chosen, a symbol for the tags, and the letters.
A word of letters alone is a finished form, which every machine leaves as it is.
"""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from typing import Any

import numpy as np
import pynini

from fstlearn.base.arrays import Floats
from fstlearn.lexicon.inflection.frames import EDGE, seen_as
from fstlearn.lexicon.inflection.operations import is_vowel
from fstlearn.lexicon.inflection.phonotactics import LetterRuns
from fstlearn.lexicon.inflection.respelling import joined
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.explorer import explore
from fstlearn.machines.pool import Pool

LabelOf = Mapping[str, int]
# The source, the two labels, the target and the weight.
ArcRow = tuple[int, int, int, int, float]

_START, _COPYING = 0, 1


def machine_of(moves: Sequence[ArcRow] | Floats, final: Iterable[float]) -> Arcs:
    """Return the machine of some arcs, which starts at state 0."""
    source, ilabel, olabel, target, weight = np.asarray(moves, float).reshape(-1, 5).T
    finals = np.fromiter(final, float)
    return Arcs.build(
        source=source, ilabel=ilabel, olabel=olabel, target=target, weight=weight, final=finals
    )


def copying(labels: Iterable[int], source: int, target: int) -> list[ArcRow]:
    """Return the arcs that copy any of some labels."""
    return [(source, label, label, target, 0) for label in labels]


def mirrored(machine: Arcs) -> Arcs:
    """Return the machine that does the same from the end of a word."""
    return Arcs.from_fst(pynini.reverse(machine.to_fst()))


class Scaffold:
    """A machine being built, with named states. It passes on the labels that come `before`."""

    def __init__(self, letters: LabelOf, before: Iterable[int] = ()) -> None:
        self.moves = copying(before, _START, _START)
        self.moves += copying(letters.values(), _START, _COPYING)
        self.moves += copying(letters.values(), _COPYING, _COPYING)
        self._states = Pool[Hashable](["start", None])
        self._pieces: dict[int, Arcs] = {}

    def __len__(self) -> int:
        return len(self._states)

    def state(self, *name: Hashable) -> int:
        """Return the state of a name."""
        return self._states.add(name)

    def entry(self, name: Any, build: Callable[[Any], Arcs]) -> int:
        """Return the state from which the machine of a name does the letters. None copies them."""
        state = self._states.add(name and ("piece", name))
        if name and state not in self._pieces:
            self._pieces[state] = build(name)
        return state

    def finished(self) -> Arcs:
        """Return the machine."""
        size = len(self._states)
        blocks = [np.array(self.moves, float)]
        finals = [np.where(np.arange(size) == _COPYING, 0, np.inf)]
        for state, piece in self._pieces.items():
            ends = piece.source + size, piece.target + size
            blocks.append(np.c_[ends[0], piece.ilabel, piece.olabel, ends[1], piece.weight])
            blocks.append(np.array([[state, 0, 0, size + piece.start, 0]]))
            finals.append(piece.final)
            size += piece.num_states
        return machine_of(np.concatenate(blocks), np.concatenate(finals))


def fronting(letters: LabelOf, tags: Iterable[int]) -> Arcs:
    """Return the machine that moves the tags from after a lemma to before it."""
    stage = Scaffold(letters)
    end = stage.entry("end", lambda _: machine_of([], [0]))
    for label in tags:
        state = stage.state(label)
        stage.moves += [(_START, 0, label, state, 0), (state, label, 0, end, 0)]
        stage.moves += copying(letters.values(), state, state)
    return stage.finished()


def offering(
    stage: Scaffold, offers: Iterable[tuple[int, int, float, Any]], gate: Callable[[Any], Arcs]
) -> Arcs:
    """Return the machine that adds a part: for some tags, at a cost, if a gate takes the lemma."""
    shared = dict[ArcRow, None]()
    for tags, part, cost, name in offers:
        first, second = stage.state(tags), stage.state(tags, name)
        stage.moves.append((first, 0, part, second, cost))
        shared[_START, tags, 0, first, 0] = None
        shared[second, 0, tags, stage.entry(name, gate), 0] = None
    stage.moves += shared
    return stage.finished()


def obeying(
    stage: Scaffold,
    names: Mapping[int, Mapping[int, Any]],
    build: Callable[[Any], Arcs],
    is_last: bool = False,
) -> Arcs:
    """Return the machine that runs the one named for the last part and the tags.

    If it `is_last` to need that part, it drops it.
    """
    shared = dict[ArcRow, None]()
    for part, own in names.items():
        distinct = set(own.values())
        state = stage.state(part) if len(distinct) > 1 else stage.state("all", *distinct)
        stage.moves.append((_START, part, part * (not is_last), state, 0))
        for tags, name in own.items():
            shared[state, tags, tags, stage.entry(name, build), 0] = None
    stage.moves += shared
    return stage.finished()


def pairing(
    stage: Scaffold,
    first: list[int],
    between: list[int],
    second: list[int],
    rest: list[int],
    costs: Floats,
) -> Arcs:
    """Return the machine that adds a cost for each pair of a first and a second part."""
    stage.moves += copying(rest, _COPYING, _COPYING)
    for label, row in zip(first, costs, strict=True):
        count, state = len(stage), stage.state(row.tobytes())
        stage.moves.append((_START, label, label, state, 0))
        if state == count:
            stage.moves += copying(between, state, state)
            pairs = zip(second, row.tolist(), strict=True)
            stage.moves += [(state, x, x, _COPYING, cost) for x, cost in pairs]
    return stage.finished()


def judging(phonotactics: LetterRuns, letters: LabelOf, tags: Iterable[int]) -> Arcs:
    """Return the machine that drops the tags, and adds the cost of the form's runs of letters."""
    histories, moves = Pool([EDGE + EDGE]), list[ArcRow]()
    for state, history in enumerate(histories.items):
        for letter, label in letters.items():
            after = histories.add(phonotactics.history(history + letter))
            moves.append((state, label, label, after, phonotactics.run_cost(history + letter)))
    final = [np.inf, *(phonotactics.run_cost(history + EDGE) for history in histories.items[1:])]
    stage = Scaffold(letters)
    entry = stage.entry("form", lambda _: machine_of(moves, final))
    stage.moves += [(_START, label, 0, entry, 0) for label in tags]
    return stage.finished()


def with_edge(edge: str, known: frozenset[str], letters: LabelOf) -> Arcs:
    """Return the acceptor of the words that start with this edge, and with no longer known one."""
    size = len(edge)
    moves: list[ArcRow] = [(at, letters[x], letters[x], at + 1, 0) for at, x in enumerate(edge)]
    moves += copying((letters[x] for x in letters if edge + x not in known), size, size + 1)
    moves += copying(letters.values(), size + 1, size + 1)
    return machine_of(moves, [*[np.inf] * size, 0, 0])


def weighing_start(weights: Mapping[str, float], view: str, cut: int, letters: LabelOf) -> Arcs:
    """Return the acceptor that weighs some contexts, which start after `cut` letters: a trie."""
    nodes = Pool(["", *(context[:n] for context in weights for n in range(len(context)))])
    states = {node: state for state, node in enumerate(nodes.items, cut)}
    past, seen = cut + len(states), [(label, seen_as(view, x)) for x, label in letters.items()]
    moves = [move for n in range(cut) for move in copying(letters.values(), n, n + 1)]
    moves += copying(letters.values(), past, past)
    moves += [
        (state, label, label, states.get(node + x, past), -weights.get(node + x, 0) if x else 0)
        for node, state in states.items()
        for label, x in seen
    ]
    return machine_of(moves, [*[np.inf] * cut, *(-weights.get(x + EDGE, 0) for x in states), 0])


def weighing_end(weights: Mapping[str, float], view: str, cut: int, letters: LabelOf) -> Arcs:
    """Return the same for contexts read from the end, after Aho & Corasick (1975).

    A mirrored trie would be smaller, but would guess all its states at every letter.
    """
    endings = {context[::-1]: weight for context, weight in weights.items()}
    nodes = Pool([EDGE, "", *(x[: n + 1] for x in endings for n in range(len(x)))])
    states = {node: state for state, node in enumerate(nodes.items)}
    size, seen = len(states), [(label, seen_as(view, x)) for x, label in letters.items()]
    moves = [move for n in range(size, size + cut) for move in copying(letters.values(), n, n + 1)]
    for node, state in states.items():
        tails = [node[at:] for at in range(len(node) + 1)]
        moves.append((state, 0, 0, size, -sum(endings.get(tail, 0) for tail in tails)))
        steps = {x: states[tail + x] for tail in tails[::-1] for _, x in seen if tail + x in states}
        moves += [(state, label, label, steps.get(x, states[""]), 0) for label, x in seen]
    return machine_of(moves, [*[np.inf] * (size + cut), 0])


def weighing_parity(weights: Mapping[str, float], letters: LabelOf) -> Arcs:
    """Return the acceptor that weighs a word by its number of vowels, even ("0") or odd ("1")."""
    moves = [(n, x, x, n ^ is_vowel(letter), 0) for letter, x in letters.items() for n in (0, 1)]
    return machine_of(moves, [-weights.get(parity, 0) for parity in "01"])


def taking_apart(spellings: Mapping[int, Sequence[int]]) -> Arcs:
    """Return the machine that writes each label as one or more."""

    def moves(rest: tuple[int, ...]) -> list[tuple[int, int, tuple[int, ...]]]:
        todo = [(0, rest)] if rest else spellings.items()
        return [(label, parts[0], tuple(parts[1:])) for label, parts in todo]

    machine, _ = explore(tuple[int, ...](), moves)
    machine.final[0] = 0
    return machine


def joining(letters: LabelOf, labels: LabelOf) -> Arcs:
    """Return the machine that puts Hangul together, holding back what may yet grow."""

    def moves(state: tuple[str, bool]) -> Iterator[tuple[int, int, tuple[str, bool]]]:
        held, has_ended = state
        if held:
            yield 0, labels[joined(held)], ("", True)
        for letter, label in () if has_ended else letters.items():
            done, rest = ("", held + letter) if len(joined(held + letter)) == 1 else (held, letter)
            yield label, labels.get(joined(done), 0), (rest, False)

    machine, states = explore(("", False), moves)
    machine.final[[not held for held, _ in states]] = 0
    return machine
