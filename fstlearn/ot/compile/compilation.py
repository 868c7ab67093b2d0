"""A ranked grammar as one transducer, exact for words of every length.

GEN's candidates are filtered by one stratum after another; see `filtering`. OT is not always
finite-state (Frank & Satta 1998), so the filter may fail to close. Then the ranking is refused.
"""

from dataclasses import replace
from itertools import compress
from typing import TYPE_CHECKING

import numpy as np

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError
from fstlearn.grammar import Grammar
from fstlearn.ot.compile.automaton import Automaton
from fstlearn.ot.compile.filtering import keep_cheapest
from fstlearn.ot.compile.machine import intersect_all
from fstlearn.ot.compile.optima import levels_of
from fstlearn.ot.system.marks import Marks
from fstlearn.ot.tableaux.display import format_number
from fstlearn.ot.tableaux.strata import Strata, format_strata
from fstlearn.segments import Alphabet

if TYPE_CHECKING:
    from fstlearn.ot.system.system import System


class NotFiniteStateError(BudgetError):
    """No exact transducer was found for a ranking. Either none exists or it is past the budget."""


def compile_grammar(
    system: "System", grammar: Strata | dict[str, float], boundaries: bool, budget: int
) -> Grammar:
    """Return the relation from each input to the outputs of all its optima."""
    moves, machine = system.moves, system.machine
    wanted = machine.keeping(boundaries | (machine.reads != moves.boundary))
    automaton = wanted.unweighted()
    strata = ["the weights"] if isinstance(grammar, dict) else map(", ".join, grammar)
    for stratum, weights in zip(strata, levels_of(grammar, system.names), strict=True):
        weighted = _with_costs(automaton, system, weights)
        try:
            automaton = keep_cheapest(weighted, moves.input, budget)
        except BudgetError as error:
            raise NotFiniteStateError(
                f"No exact transducer was found for {_describe(grammar)}: on {stratum}, {error}. "
                "The grammar is too large or not finite-state. Evaluate it word by word "
                "(system.evaluate, or fstlearn ot eval), which is exact, or raise the budget."
            ) from None
    fst = automaton.labelled(moves.ilabel[automaton.move], moves.olabel[automaton.move])
    segments = Alphabet(system.segments)
    return Grammar(
        fst.optimize(),
        system.alphabet if boundaries else segments,
        segments,
        description=_describe(grammar),
        features=system.features,
    )


def _with_costs(automaton: Automaton, system: "System", weights: tuple[int, ...]) -> Automaton:
    """Return the automaton with one stratum's weighted violations as the cost of each arc.

    A constraint joins only when its turn comes: its guesses would hide which paths are hopeless.
    """
    candidates = Marks(np.arange(len(system.moves)), automaton)
    marked = intersect_all(candidates, list(compress(system.marks, weights)))
    if sum(weights) * int(marked.violations.max(initial=1)) > limits.ARC_COST:
        raise BudgetError("The weights have too many digits to compile exactly. Round them.")
    costs = marked.violations @ np.array([weight for weight in weights if weight], np.int64)
    return replace(marked, violations=costs[:, None])


def _describe(grammar: Strata | dict[str, float]) -> str:
    if isinstance(grammar, dict):
        return ", ".join(f"{name}={format_number(weight)}" for name, weight in grammar.items())
    return format_strata(grammar)
