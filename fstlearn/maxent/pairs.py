"""Fitting straight from pairs, with GEN's whole candidate set summed on the machine.

The probability of a pair is the sum over the input's paths that spell the output, over the sum
over all its paths. Alignments and syllable structure are hidden. Both sums are exact, and one
evaluation takes time in proportion to the arcs of the distinct words' machines.
"""

import math
import os
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from numbers import Real
from typing import Any

import numpy as np

from fstlearn.base.arrays import Indices
from fstlearn.base.errors import FstlearnError
from fstlearn.base.tables import Records, naming_lines
from fstlearn.learners.sample import frequency_of
from fstlearn.maxent.data import Data
from fstlearn.maxent.fitting import fit
from fstlearn.maxent.lattices import candidates_of, path_sums
from fstlearn.maxent.likelihood import Likelihood
from fstlearn.maxent.result import Fit
from fstlearn.maxent.weighted import MaxEntGrammar, grammar
from fstlearn.ot.system.forms import ObservedPairs
from fstlearn.ot.system.system import System
from fstlearn.ot.tableaux.strata import WeightsLike
from fstlearn.segments import BOUNDARY, Alphabet, Word, WordLike
from fstlearn.segments.packed import offsets_of

CountedPairsLike = ObservedPairs | Mapping[tuple[WordLike, WordLike], float] | Mapping[str, str]
PairCounts = dict[tuple[Word, Word], float]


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


def count_pairs(system: System, pairs: CountedPairsLike) -> PairCounts:
    """Total the frequency of each distinct pair, grouped by input. Outputs lose any boundaries."""
    if not isinstance(system, System) or isinstance(pairs, str | os.PathLike):
        raise FstlearnError("Read the files first, with ot.load_system and read_counted_pairs.")
    items: Iterable[Any] = pairs
    if isinstance(pairs, Mapping):
        items = [(*k, v) if isinstance(v, Real) else (k, v) for k, v in pairs.items()]
    counts: PairCounts = defaultdict(float)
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


def inputs_of(counts: PairCounts) -> tuple[list[tuple[Word, None]], Indices]:
    """A request for all the candidates of each input, and the offsets of its pairs."""
    sizes = Counter(word for word, _ in counts)
    return [(word, None) for word in sizes], offsets_of(list(sizes.values()))


class PairData(Data):
    """Pairs and the system that gives their candidates. It goes wherever tableaux go.

    A pair counts once each time that it occurs, unless a third item gives its frequency.
    """

    def __init__(self, system: System, pairs: CountedPairsLike) -> None:
        self.system = system
        self._source = pairs[:] if isinstance(pairs, Records) else None
        with naming_lines(pairs):
            self._counts = count_pairs(system, pairs)

    @property
    def constraints(self) -> tuple[str, ...]:
        return self.system.names

    @property
    def faithfulness(self) -> tuple[bool, ...]:
        return self.system.faithfulness

    @cached_property
    def likelihood(self) -> Likelihood:
        inputs, offsets = inputs_of(self._counts)
        with naming_lines(self._source):
            parses = path_sums(candidates_of(self.system, self._counts)).simplified()
        possible = path_sums(candidates_of(self.system, inputs))
        return Likelihood(possible, parses, offsets, np.array(list(self._counts.values())))

    def forms(self) -> tuple[tuple[str, ...], tuple[str, ...]]:
        inputs, outputs = zip(*self._counts, strict=True)
        return tuple(map(self.system.forms.join, inputs)), tuple(
            map(self.system.forms.join, outputs)
        )

    def without(self, names: Iterable[str]) -> "PairData":
        return PairData(self.system.without(names), self._source or self._counts)

    def grammar(self, weights: WeightsLike, longest: int | None = None) -> MaxEntGrammar:
        return grammar(self.system, weights, longest=longest)


def fit_pairs(system: System, pairs: CountedPairsLike, **options: Any) -> Fit:
    """Fit a system's weights to (input, output) pairs, with the options of `fit`.

    Args:
        system: the segments, GEN and constraints.
        pairs: inputs with their outputs, and perhaps frequencies; or a mapping from pairs to these.

    Returns:
        The fit, whose `grammar` is a weighted transducer.

    Raises:
        FstlearnError: GEN cannot make a pair, or as for `fit`.
        BudgetError: the words' candidate machines are too large together.
    """
    return fit(PairData(system, pairs), **options)
