"""A MaxEnt grammar as a weighted transducer.

Its arcs carry harmony, not probability. P(output | input) is the summed exp(-harmony) of the paths
that spell the pair, over that of all the input's paths, so the normalizer differs from input to
input and is not on the arcs. Each of GEN's candidates is one path.
"""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Self

import numpy as np
import pynini
from numpy.typing import ArrayLike

from fstlearn.base.options import whole_number
from fstlearn.base.reports import format_text
from fstlearn.grammar import Grammar
from fstlearn.grammar.cascade import Cascade
from fstlearn.grammar.model_file import Record
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.distribution import Distribution
from fstlearn.machines.transducer import Transducer
from fstlearn.maxent.lattices import require_unambiguous
from fstlearn.maxent.sums import divergence_error
from fstlearn.ot.candidates.machine import CandidateMachine
from fstlearn.ot.system.system import System
from fstlearn.ot.tableaux.strata import WeightsLike, as_weights
from fstlearn.segments import Alphabet


class MaxEntGrammar(Grammar):
    """Calling it gives the most probable output, with all its alignments added together."""

    _record_type = "maxent"

    def __init__(self, cascade: Cascade, *, weights: Mapping[str, float], **options: Any) -> None:
        table = [["constraint", "weight"], *([name, f"{w:.4f}"] for name, w in weights.items())]
        options.setdefault("description", format_text(table))
        super().__init__(cascade, **options)
        self._weights = dict(weights)

    @property
    def weights(self) -> dict[str, float]:
        """The weight of each constraint."""
        return dict(self._weights)

    @property
    def arc_type(self) -> str:
        """The arcs that its FSTs have: "standard", "log" or "log64"."""
        return self.cascade.arc_type

    def with_arc_type(self, arc_type: str) -> Self:
        """Return the same grammar, whose FSTs have "standard", "log" or "log64" arcs."""
        return self._from_record(self._to_record() | {"arc_type": arc_type})

    def _to_record(self) -> Record:
        return super()._to_record() | {"weights": self.weights}

    @classmethod
    def _from_record(cls, record: Record, **facts: Any) -> Self:
        weights = {str(name): float(weight) for name, weight in dict(record["weights"]).items()}
        return super()._from_record(record, weights=weights)


def harmony_cascade(fst: pynini.Fst, inputs: Alphabet, outputs: Alphabet, arc_type: str) -> Cascade:
    """Wrap a machine of harmonies with log64 arcs, refusing it if some input's sum diverges."""
    if fst.num_states():
        _require_convergence(Arcs.from_fst(fst))
    return Cascade.of(Transducer(fst, inputs, outputs), sums=True, arc_type=arc_type)


def grammar(
    system: System, weights: WeightsLike, arc_type: str = "standard", *, longest: int | None = None
) -> MaxEntGrammar:
    """Compile a system under weights, as a weighted transducer.

    Args:
        system: the segments, GEN and constraints.
        weights: one for each constraint, as in {"Max": 2, "Dep": 1} or "Max=2, Dep=1".
        arc_type: "standard", "log" or "log64", for the machines that the grammar hands out.
        longest: take only inputs of up to so many segments, as gradient alignment requires.

    Returns:
        A grammar whose arcs carry harmony, and which gives each output its probability.

    Raises:
        FstlearnError: a weight is missing, the sum over candidates diverges, or an acceptor
            gives a candidate several paths.
        NotFiniteStateError: the system has gradient alignment, and `longest` is not given.
    """
    require_unambiguous(system)
    vector = np.array(list(as_weights(weights, system.names).values()))
    if longest is None:
        machine = system.machine
    else:
        machine = system.candidate_set.up_to(whole_number("longest", longest))
    every_arc = np.arange(machine.num_arcs)
    fst = harmony_fst(machine, every_arc, machine.ilabel, machine.violations @ vector)
    return MaxEntGrammar(
        harmony_cascade(fst, system.alphabet, system.moves.outputs, arc_type),
        weights=dict(zip(system.names, vector.tolist(), strict=True)),
        features=system.features,
    )


def harmony_fst(
    machine: CandidateMachine, arcs: ArrayLike, ilabels: ArrayLike, harmonies: ArrayLike
) -> pynini.Fst:
    """A log64 machine of these arcs of a system's machine, with new input labels and weights."""
    chosen = np.asarray(arcs)
    return Arcs.build(
        source=machine.arcs.source[chosen],
        ilabel=ilabels,
        olabel=machine.olabel[chosen],
        target=machine.arcs.target[chosen],
        weight=harmonies,
        final=machine.arcs.final,
        start=machine.arcs.start,
    ).to_fst("log64")


def _require_convergence(arcs: Arcs) -> None:
    """A word's sum can diverge only through the arcs that read nothing, so sum all their paths."""
    silent = replace(arcs.select(arcs.ilabel == 0), final=np.zeros(arcs.num_states))
    if Distribution.of(silent) is None:
        raise divergence_error()
