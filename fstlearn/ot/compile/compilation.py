"""A ranked grammar as one transducer, exact for words of every length.

GEN's candidates are filtered by one stratum after another; see `filtering`. OT is not always
finite-state (Frank & Satta 1998), so the filter may fail to close. Then the ranking is refused.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import compress

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.grammar import Grammar
from fstlearn.ot.candidates.candidate_set import NotFiniteStateError
from fstlearn.ot.candidates.machine import CandidateMachine, intersect_all
from fstlearn.ot.candidates.optima import levels_of
from fstlearn.ot.candidates.violations import Marks, ViolationArcs
from fstlearn.ot.compile.filtering import keep_cheapest
from fstlearn.ot.tableaux.display import format_number
from fstlearn.ot.tableaux.strata import Strata, format_strata
from fstlearn.segments import Alphabet, FeatureTable


def compile_grammar(
    machine: CandidateMachine,
    marks: Sequence[Marks],
    grammar: Strata | dict[str, float],
    *,
    features: FeatureTable,
    boundaries: bool,
    budget: int,
) -> Grammar:
    """Return the relation from each input to the outputs of all its optima.

    `marks` are the constraints of the machine, each on its own.
    """
    moves = machine.moves
    wanted = machine.arcs.select(boundaries | (machine.reads != moves.boundary))
    acceptor = wanted.unweighted()
    strata = ["the weights"] if isinstance(grammar, dict) else map(", ".join, grammar)
    for stratum, weights in zip(strata, levels_of(grammar, machine.constraints), strict=True):
        weighted = _with_costs(Marks(np.arange(len(moves)), acceptor), marks, weights)
        try:
            acceptor = keep_cheapest(weighted, moves.input, budget)
        except BudgetError as error:
            raise NotFiniteStateError(
                f"No exact transducer was found for {_describe(grammar)}: on {stratum}, {error}. "
                "The grammar is too large or not finite-state. Evaluate it word by word "
                "(system.evaluate, or fstlearn ot eval), which is exact, or raise the budget."
            ) from None
    fst = acceptor.labelled(moves.ilabel[acceptor.move], moves.olabel[acceptor.move])
    return Grammar(
        fst.optimize(),
        moves.alphabet if boundaries else Alphabet(moves.alphabet.symbols[:-1]),
        Alphabet(moves.outputs.symbols[:-1]),
        description=_describe(grammar),
        features=features,
    )


def _with_costs(
    candidates: Marks, marks: Sequence[Marks], weights: tuple[int, ...]
) -> ViolationArcs:
    """Return the acceptor with one stratum's weighted violations as the cost of each arc.

    A constraint joins only when its turn comes: its guesses would hide which paths are hopeless.
    """
    marked = intersect_all(candidates, list(compress(marks, weights)))
    if sum(weights) * int(marked.violations.max(initial=1)) > limits.ARC_COST:
        raise BudgetError("The weights have too many digits to compile exactly. Round them.")
    costs = marked.violations @ np.array([weight for weight in weights if weight], np.int64)
    return replace(marked, violations=costs[:, None])


def _describe(grammar: Strata | dict[str, float]) -> str:
    if isinstance(grammar, dict):
        return ", ".join(f"{name}={format_number(weight)}" for name, weight in grammar.items())
    return format_strata(grammar)
