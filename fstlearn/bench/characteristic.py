"""The inputs of a characteristic sample, after Oncina, García & Vidal (1993).

The kernel is the first input that reaches each state, and each of those with one more segment.
Every kernel input is followed by endings that show how much is written on reaching its state, and
that tell its state from every other. The learners of local functions have a state for each window
of the last k - 1 segments, so for them the kernel must also reach every window.
"""

from collections.abc import Iterator
from itertools import combinations

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.bench.dataset import check_size
from fstlearn.bench.targets import Target
from fstlearn.learners.merging.structures import Window
from fstlearn.machines.explorer import breadth_first, shortest_path
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments.packed import Labels


def characteristic_inputs(target: Target, local: bool) -> list[Labels]:
    """Return the inputs for each direction in which the target is subsequential, shortest first."""
    words: set[Labels] = set()
    for side, step in (("", 1), ("right_", -1)):
        grammar = target.report.verdict(f"{side}subsequential").grammar
        if grammar is None or (machine := grammar.machine) is None:
            continue
        endings = _endings(machine)
        for window in [Window(1), *(_windows(target, bool(side)) if local else ())]:
            for prefix, state in _kernel(machine, window):
                words.update((prefix + ending)[::step] for ending in endings[state])
                check_size(len(words), f"The characteristic sample of {target.name}")
    if not words:
        raise FstlearnError(f"The target is {target.label}, so it has no characteristic sample.")
    return sorted(words, key=lambda word: (len(word), word))


def _windows(target: Target, right_to_left: bool) -> Iterator[Window]:
    """Yield the window of each local class that the target is in. ISL has no direction."""
    grammar = target.grammar
    for local in target.localities:
        if local.name == "isl" or local.right_to_left == right_to_left:
            alphabet = grammar.output_alphabet if local.on_output else grammar.input_alphabet
            tier = None if local.tier is None else frozenset(alphabet.encode(local.tier))
            yield Window(local.k, tier, local.on_output)


def _kernel(machine: Subsequential, window: Window) -> Iterator[tuple[Labels, int]]:
    """Yield each kernel input, and the state that it reaches."""

    def moves(node: tuple[int, Labels]) -> Iterator[tuple[int, tuple[int, Labels]]]:
        for label, (output, following) in machine.moves(node[0]).items():
            yield label, (following, window.step(node[1], label, output))

    yield (), machine.arcs.start
    for node, word_to in breadth_first((machine.arcs.start, window.start(machine.initial)), moves):
        word = word_to(node)
        for label, following in machine.arcs.moves(node[0]):
            yield (*word, label), following


def _endings(machine: Subsequential) -> list[set[Labels]]:
    """Return for each state the endings that follow every kernel input that reaches it."""
    if machine.num_states > limits.CHARACTERISTIC_STATES:
        raise BudgetError(
            f"The target has {machine.num_states:,} states, and a characteristic sample is made"
            f" for at most {limits.CHARACTERISTIC_STATES}. Use a random sample."
        )
    states = range(machine.num_states)
    onward = [_diverging_endings(machine, state) for state in states]
    endings = [set(diverging) for diverging in onward]
    for pair in combinations(states, 2):
        ending = _separating_ending(machine, pair, onward)
        for state in pair:
            if machine.tail(state, ending) is not None:
                endings[state].add(ending)
    return endings


def _diverging_endings(machine: Subsequential, state: int) -> list[Labels]:
    """Return one or two endings whose outputs have no common beginning."""
    # A node is a state, and the first label written so far.
    start: tuple[int, Labels] = state, ()

    def moves(node: tuple[int, Labels]) -> Iterator[tuple[int, tuple[int, Labels]]]:
        for label, (output, following) in machine.moves(node[0]).items():
            yield label, (following, (node[1] + output)[:1])

    def ending(avoided: Labels | None) -> Labels:
        def is_goal(node: tuple[int, Labels]) -> bool:
            final = machine.finals.get(node[0])
            return final is not None and (node[1] + final)[:1] != avoided

        return shortest_path(start, moves, is_goal)[0]

    shortest = ending(None)
    written = machine.tail(state, shortest)
    return [shortest, ending(written[:1])] if written else [shortest]


def _separating_ending(
    machine: Subsequential, pair: tuple[int, ...], onward: list[list[Labels]]
) -> Labels:
    """Return an ending to which two states of a minimal machine give different outputs."""

    def short_separator(states: tuple[int, ...]) -> Labels | None:
        one, other = states
        if machine.finals.get(one) != machine.finals.get(other):
            return ()
        for state, rival in ((one, other), (other, one)):
            for label, (output, following) in machine.moves(state).items():
                if (move := machine.step(rival, label)) is None or move[0] != output:
                    for ending in ((label, *rest) for rest in onward[following]):
                        if machine.tail(state, ending) != machine.tail(rival, ending):
                            return ending
        return None

    def moves(states: tuple[int, ...]) -> Iterator[tuple[int, tuple[int, ...]]]:
        for label in machine.moves(states[0]):
            yield label, tuple(machine.moves(state)[label][1] for state in states)

    path, reached = shortest_path(pair, moves, lambda states: short_separator(states) is not None)
    return (*path, *(short_separator(reached) or ()))
