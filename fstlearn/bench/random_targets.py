"""Seeded random total functions of a given class and size.

A machine is drawn onward, so that its states are those of the class's definition. It is drawn
again until it has exactly the number of states, or the least k, that was asked for.
"""

from collections.abc import Callable, Hashable
from functools import cache
from random import Random
from string import ascii_lowercase

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.bench.options import check_truth, check_whole, unknown
from fstlearn.bench.targets import Locality, Target
from fstlearn.checks import verify
from fstlearn.grammar import Grammar
from fstlearn.learners.merging.structures import Window
from fstlearn.machines.subsequential import Subsequential
from fstlearn.segments import Alphabet
from fstlearn.segments.packed import Labels

RANDOM_PREFIX = "random-"
RANDOM_CLASSES = ("isl", "osl", "input-tsl", "output-tsl", "subsequential")

_ATTEMPTS = 200
_LONGEST_OUTPUT = 2


def random_target(
    kind: str = "subsequential",
    *,
    states: int | None = None,
    k: int | None = None,
    alphabet_size: int = 4,
    right_to_left: bool = False,
    seed: int = 0,
) -> Target:
    """Return a random total function, whose arcs write up to two segments.

    Args:
        kind: "isl", "osl", "input-tsl", "output-tsl" or "subsequential". A tier is a random half
            of the alphabet.
        states: the size of a subsequential function; by default 5.
        k: the least window of any other; by default 2.
        alphabet_size: the number of segments.
        right_to_left: whether words are read from their end.
        seed: the same seed gives the same function.

    Raises:
        FstlearnError: an option is wrong, or no function of that class and size was found.
        BudgetError: the machine would be too large.
    """
    if kind not in RANDOM_CLASSES:
        raise unknown("class of random target", kind, RANDOM_CLASSES)
    is_local = kind != "subsequential"
    measure, size, other = ("k", k, states) if is_local else ("states", states, k)
    if other is not None:
        raise FstlearnError(f"A random {kind} target is sized by {measure} alone. Give only that.")
    size = (2 if is_local else 5) if size is None else size
    check_whole(measure, size)
    check_whole("alphabet_size", alphabet_size)
    check_whole("seed", seed, 0)
    check_truth("right_to_left", right_to_left)
    if (
        alphabet_size ** min(size, 64) if is_local else alphabet_size * size
    ) > limits.RANDOM_TARGET_ARCS:
        raise BudgetError(
            f"A random target has at most {limits.RANDOM_TARGET_ARCS:,} arcs. Ask for a smaller"
            " one."
        )

    name = f"{RANDOM_PREFIX}{kind}:{measure}={size},alphabet_size={alphabet_size},seed={seed}"
    name += ",right_to_left=true" if right_to_left else ""
    generator, alphabet = Random(int(seed)), _alphabet(alphabet_size)
    labels = range(1, alphabet_size + 1)
    for _ in range(_ATTEMPTS):
        tier = generator.sample(labels, (len(labels) + 1) // 2) if kind.endswith("tsl") else None
        if is_local:
            window = Window(size, frozenset(tier) if tier else None, kind in ("osl", "output-tsl"))
            machine = _with_outputs(generator, labels, (), window.step)
        else:
            machine = _free_machine(generator, labels, size)
        if _is_as_asked(Grammar(machine, alphabet, alphabet), kind, size):
            grammar = Grammar(machine, alphabet, alphabet, right_to_left=bool(right_to_left))
            class_name = "right_" * bool(right_to_left) + kind.replace("-", "_")
            tiered = Locality(class_name, size, alphabet.decode(sorted(tier))) if tier else None
            return Target(name, grammar, "random", drawn_from=tiered)
    raise FstlearnError(f"No target like {name} was found. Use a larger alphabet or {measure}.")


def _alphabet(size: int) -> Alphabet:
    if size <= len(ascii_lowercase):
        return Alphabet(tuple(ascii_lowercase[:size]))
    return Alphabet(tuple(f"s{number:0{len(str(size))}}" for number in range(1, size + 1)))


def _is_as_asked(grammar: Grammar, kind: str, size: int) -> bool:
    if kind == "subsequential":
        return grammar.num_states == size
    report = verify(grammar)
    strictly_local = report.verdict("isl" if kind in ("isl", "input-tsl") else "osl")
    if not kind.endswith("tsl"):
        return strictly_local.k == size
    is_two_local = report.verdict(kind.replace("-", "_")).holds
    return strictly_local.holds is False and is_two_local == (size == 2)


def _free_machine(generator: Random, labels: range, states: int) -> Subsequential:
    # A random spanning tree comes first, so that every state is reached.
    following: dict[tuple[Hashable, int], int] = {}
    unused: list[tuple[int, int]] = []
    for state in range(states):
        if state:
            following[unused.pop(generator.randrange(len(unused)))] = state
        unused += [(state, label) for label in labels]
    following |= {arc: generator.randrange(states) for arc in unused}
    return _with_outputs(generator, labels, 0, lambda state, label, _: following[state, label])


def _with_outputs(
    generator: Random, labels: range, start: Hashable, follow: Callable[..., Hashable]
) -> Subsequential:
    """Give random outputs to the states that `follow(state, label, output)` reaches."""

    def string() -> Labels:
        return tuple(generator.choices(labels, k=generator.randint(0, _LONGEST_OUTPUT)))

    @cache
    def outputs(state: Hashable) -> list[Labels]:
        """Return the final output, and then each label's. They have no common beginning."""
        final, *written = (string() for _ in range(len(labels) + 1))
        is_onward = len({output[0] for output in (final, *written) if output}) > 1
        return [final if is_onward else (), *written]

    def step(state: Hashable, label: int) -> tuple[Labels, Hashable]:
        return outputs(state)[label], follow(state, label, outputs(state)[label])

    return Subsequential.explore(start, labels, step, lambda state: outputs(state)[0]).minimize()
