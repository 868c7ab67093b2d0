"""A random walk among grammars, each of which is as short as small changes can make it.

Two grammars of the same length may differ in what can be done next, so a step to a slightly longer
one is sometimes taken, by the rule of Metropolis. No step is tried twice from the same grammar.
"""

from collections.abc import Callable, Hashable, Iterator
from math import log
from random import Random

from fstlearn.induction.ordered.scoring import Hypothesis
from fstlearn.induction.ordered.search import NOTICEABLE_BITS

# The kinds of step from a grammar. Each yields where its steps lead, and has a share of the turns.
Steps = dict[Iterator[Hypothesis], float]

# A step that adds so many bits is taken one time in e.
_TEMPERATURE = 4.0
# After so many steps that find nothing shorter, the walk returns to the best grammar.
_LONGEST_DETOUR = 40


def idle_steps(
    start: Hypothesis,
    steps_from: Callable[[Hypothesis], Steps],
    behaviour: Callable[[Hypothesis], Hashable],
    random: Random,
) -> Iterator[int]:
    """Walk from a grammar, and yield after each step how many in a row have found nothing shorter.

    Grammars with the same `behaviour` count as one, which the shortest stands for. The walk ends
    when no step is left from any that it has stood on.
    """
    visited: dict[Hashable, tuple[Hypothesis, Steps]] = {}
    current, best, idle = start, start, 0
    while True:
        key = behaviour(current)
        if key not in visited or current.bits < visited[key][0].bits - NOTICEABLE_BITS:
            visited[key] = current, steps_from(current)
        if not (steps := visited[key][1]):
            if not (unfinished := [grammar for grammar, left in visited.values() if left]):
                return
            current = min(unfinished, key=lambda grammar: grammar.bits)
            continue
        [kind] = random.choices(list(steps), list(steps.values()))
        if (reached := next(kind, None)) is None:
            del steps[kind]
            continue
        allowance = -_TEMPERATURE * log(1 - random.random()) * (behaviour(reached) != key)
        if reached.bits < current.bits + allowance:
            current = reached
        idle = 0 if reached.bits < best.bits - NOTICEABLE_BITS else idle + 1
        best = min(best, reached, key=lambda grammar: grammar.bits)
        if idle % _LONGEST_DETOUR == 0:
            current = best
        yield idle
