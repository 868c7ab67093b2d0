"""Words' candidate machines, set out side by side so that all are summed at once."""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np

from fstlearn.base import limits
from fstlearn.base.arrays import Indices
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.learners.sample import frequency_of
from fstlearn.maxent.paths import Graph, PathSums
from fstlearn.ot.compile.machine import CandidateMachine
from fstlearn.ot.system.system import System
from fstlearn.segments import BOUNDARY, Alphabet, Word, WordLike
from fstlearn.segments.packed import offsets_of

Pair = tuple[WordLike, WordLike]
PairsLike = (
    Iterable[Pair | tuple[WordLike, WordLike, float]] | Mapping[Pair, float] | Mapping[str, str]
)
Counts = dict[tuple[Word, Word], float]


class InputAlphabet(Alphabet):
    """A system's alphabet, in whose words a hyphen, like +, marks a morpheme boundary."""

    @staticmethod
    def of(system: System) -> "InputAlphabet":
        return InputAlphabet(system.alphabet.symbols, system.alphabet.spaced)

    def without_hyphens(self, word: WordLike) -> WordLike:
        has_hyphen = isinstance(word, Sequence) and "-" in word
        if not has_hyphen or any("-" in symbol for symbol in self.symbols):
            return word
        if isinstance(word, str):
            return word.replace("-", f" {BOUNDARY} " if self.is_spaced(word) else BOUNDARY)
        return [BOUNDARY if segment == "-" else segment for segment in word]

    def split(self, word: WordLike) -> Word:
        return super().split(self.without_hyphens(word))


def count_pairs(system: System, pairs: PairsLike) -> Counts:
    """Total the frequency of each distinct pair, grouped by input. Outputs lose any boundaries."""
    if not isinstance(system, System) or isinstance(pairs, str | os.PathLike):
        raise FstlearnError("Read the files first, with ot.load_system and read_counted_pairs.")
    items: Iterable[Any] = pairs
    if isinstance(pairs, Mapping):
        items = [(*k, v) if isinstance(v, Real) else (k, v) for k, v in pairs.items()]
    counts: Counts = defaultdict(float)
    alphabet = InputAlphabet.of(system)
    for item in items:
        if isinstance(item, str) or not hasattr(item, "__len__") or len(item) not in (2, 3):
            raise FstlearnError(
                f"{item!r} is not a pair. Give (input, output), or (input, output, frequency)."
            )
        surface = system.split_output(alphabet.without_hyphens(item[1]))
        counts[alphabet.split(item[0]), surface] += frequency_of(item)
    if not math.fsum(counts.values()):
        raise FstlearnError("There are no pairs with a frequency above 0. Give at least one.")
    place = {word: n for n, word in enumerate(dict.fromkeys(word for word, _ in counts))}
    return dict(sorted(counts.items(), key=lambda item: place[item[0][0]]))


def inputs_of(counts: Counts) -> tuple[list[tuple[Word, None]], Indices]:
    """A request for all the candidates of each input, and the offsets of its pairs."""
    sizes = Counter(word for word, _ in counts)
    return [(word, None) for word in sizes], offsets_of(list(sizes.values()))


def require_unambiguous(system: System) -> None:
    if not system.unambiguous:
        raise FstlearnError(
            "A constraint's acceptor has several paths for one candidate, which a sum would count "
            "several times. Give a deterministic acceptor."
        )


def candidates_of(
    system: System, requests: Iterable[tuple[Word, Word | None]]
) -> list[CandidateMachine]:
    """The machine of each input: all its candidates, or only those that have a given output."""
    require_unambiguous(system)
    machines, size = list[CandidateMachine](), 0
    for word, output in requests:
        machine = system.candidates(word, output=output)
        if not machine.num_states:
            wanted = "any output" if output is None else repr(system.alphabet.join(output))
            raise FstlearnError(
                f"GEN cannot make {wanted} from {system.alphabet.join(word)!r}. Correct the pair, "
                "or let GEN make the changes that it needs."
            ).about(word if output is None else (word, output))
        if (size := size + machine.violations.size) > limits.LATTICE_VIOLATION_COUNTS:
            raise BudgetError(
                f"The candidate machines of the first {len(machines):,} words pass the limit of "
                f"{limits.LATTICE_VIOLATION_COUNTS:,} arcs times constraints. Use fewer words."
            )
        machines.append(machine)
    return machines


def path_sums(machines: Sequence[CandidateMachine]) -> PathSums:
    """One set of paths for each machine, with the arcs in the machines' own order."""
    graphs = [
        Graph(one.source, one.target, np.array([one.start]), np.array([one.num_states]))
        for one in machines
    ]
    violations = np.concatenate([one.violations for one in machines], dtype=np.float64)
    return PathSums(Graph.union(graphs), violations)
