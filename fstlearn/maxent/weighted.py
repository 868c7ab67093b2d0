"""A MaxEnt grammar as a weighted transducer.

Its arcs carry harmony, not probability. P(output | input) is the summed exp(-harmony) of the paths
that spell the pair, over that of all the input's paths, so the normalizer differs from input to
input and is not on the arcs. Each of GEN's candidates is one path.
"""

from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, NamedTuple, Self, cast

import numpy as np
import pynini
from numpy.typing import ArrayLike

from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.base.reports import format_text
from fstlearn.grammar import Grammar
from fstlearn.grammar.model_file import Record
from fstlearn.machines.arcs import Arcs, with_arc_type
from fstlearn.machines.distribution import Distribution
from fstlearn.machines.text import tokens
from fstlearn.maxent.lattices import require_unambiguous
from fstlearn.maxent.paths import divergence_error
from fstlearn.maxent.prior import whole_number
from fstlearn.maxent.result import weight_vector
from fstlearn.ot.compile.machine import CandidateMachine
from fstlearn.ot.system.system import System
from fstlearn.ot.tableaux.strata import WeightsLike, one_of
from fstlearn.segments import Alphabet, Word, WordLike
from fstlearn.segments.packed import Labels

_TIED = 1e-9


class Output(NamedTuple):
    form: str | Word
    probability: float


class MaxEntGrammar(Grammar):
    """Calling it gives the most probable output, with all its alignments added together."""

    record_type: ClassVar[str] = "maxent"

    def __init__(
        self,
        fst: pynini.Fst,
        input_alphabet: Alphabet,
        output_alphabet: Alphabet,
        *,
        weights: Mapping[str, float],
        arc_type: str = "standard",
        **options: Any,
    ) -> None:
        """Wrap a machine of harmonies with log64 arcs, refusing it if some input's sum diverges."""
        one_of(arc_type, ("standard", "log", "log64"), "arc type")
        if fst.num_states():
            _require_convergence(Arcs.from_fst(fst))
        table = [["constraint", "weight"], *([name, f"{w:.4f}"] for name, w in weights.items())]
        options.setdefault("description", format_text(table))
        super().__init__(fst, input_alphabet, output_alphabet, **options)
        self._weights = dict(weights)
        self.arc_type = arc_type

    @cached_property
    def _exact(self) -> pynini.Fst:
        """Standard and log arcs round to float32, so probabilities come from this machine."""
        return cast("pynini.Fst", self._source).arcsort()

    @cached_property
    def _fst(self) -> pynini.Fst:
        return with_arc_type(self._exact, self.arc_type).arcsort()

    @property
    def weights(self) -> dict[str, float]:
        return dict(self._weights)

    @property
    def kind(self) -> str:
        return "weighted"

    @property
    def machine(self) -> None:
        return None

    @property
    def right_to_left(self) -> bool:
        return False

    def with_arc_type(self, arc_type: str) -> Self:
        """The same grammar, whose machine has "standard", "log" or "log64" arcs."""
        return self.from_record(self.to_record() | {"arc_type": arc_type})

    def to_fst(
        self,
        token_type: tokens.TokenType = "byte",
        *,
        separator: str | None = None,
        arc_type: str | None = None,
    ) -> pynini.Fst:
        """As for any grammar, but with another `arc_type` if one is given."""
        if arc_type is None:
            return super().to_fst(token_type, separator=separator)
        return self.with_arc_type(arc_type).to_fst(token_type, separator=separator)

    def n_best(self, word: WordLike, n: int = 10) -> list[Output]:
        """The n most probable outputs, with their probabilities."""
        ranked = self._distribution(word).best(whole_number("n", n))
        return [Output(self._written(labels, word), chance) for labels, chance in ranked]

    def probability(self, word: WordLike, output: WordLike) -> float:
        """P(output | word)."""
        return self._distribution(word).probability(self.output_alphabet.encode(output))

    def sample(self, word: WordLike, n: int = 1, seed: int | None = None) -> list[str | Word]:
        """Draw n outputs, each with its probability."""
        random = np.random.default_rng(None if seed is None else whole_number("seed", seed))
        drawn = self._distribution(word).sample(whole_number("n", n), random)
        return [self._written(labels, word) for labels in drawn]

    def outputs(self, word: WordLike, limit: int | None = None) -> list[Any]:
        """Every output, the most probable first; or only the first `limit`."""
        if limit is not None:
            return [output.form for output in self.n_best(word, limit)]
        forms, distribution = super().outputs(word), self._distribution(word)
        encode = self.output_alphabet.encode
        return sorted(forms, key=lambda form: -distribution.probability(encode(form)))

    def _best(self, labels: Labels) -> list[Labels]:
        word = self.input_alphabet.decode(labels)
        found = self._distribution(word).best(2)
        return [output for output, chance in found if chance > found[0][1] * (1 - _TIED)]

    def _distribution(self, word: WordLike) -> Distribution:
        reader = tokens.linear_fst(self.input_alphabet.encode(word), "log64")
        arcs = Arcs.from_fst(pynini.compose(reader, self._exact))
        if not arcs.num_states:
            raise FstlearnError(f"The grammar has no output for {word!r}.")
        if (distribution := Distribution.of(arcs)) is None:
            raise BudgetError(f"The sum over the candidates of {word!r} overflows. Split the word.")
        return distribution

    def to_record(self) -> Record:
        return super().to_record() | {"weights": self.weights, "arc_type": self.arc_type}

    @classmethod
    def from_record(cls, record: Record) -> Self:
        weights = {str(name): float(weight) for name, weight in dict(record["weights"]).items()}
        arguments = cls.arguments_from_record(record)
        return cls(**arguments, weights=weights, arc_type=record["arc_type"])


def grammar(system: System, weights: WeightsLike, arc_type: str = "standard") -> MaxEntGrammar:
    """Compile a system under weights. `arc_type` is "standard", "log" or "log64"."""
    require_unambiguous(system)
    vector = weight_vector(weights, system.names)
    machine = system.machine
    every_arc = np.arange(len(machine.source))
    return MaxEntGrammar(
        harmony_fst(machine, every_arc, machine.ilabel, machine.violations @ vector),
        system.alphabet,
        system.alphabet,
        weights=dict(zip(system.names, vector.tolist(), strict=True)),
        arc_type=arc_type,
        features=system.features,
    )


def harmony_fst(
    machine: CandidateMachine, arcs: ArrayLike, ilabels: ArrayLike, harmonies: ArrayLike
) -> pynini.Fst:
    """A log64 machine of these arcs of a system's machine, with new input labels and weights."""
    chosen = np.asarray(arcs)
    return Arcs.build(
        source=machine.source[chosen],
        ilabel=ilabels,
        olabel=machine.olabel[chosen],
        target=machine.target[chosen],
        weight=harmonies,
        final=np.arange(machine.num_states) == machine.final,
        start=machine.start,
    ).to_fst("log64")


def _require_convergence(arcs: Arcs) -> None:
    """A word's sum can diverge only through the arcs that read nothing, so sum all their paths."""
    silent = replace(arcs.select(arcs.ilabel == 0), final=np.zeros(arcs.num_states))
    if Distribution.of(silent) is None:
        raise divergence_error()
