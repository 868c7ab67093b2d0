"""A picture of a grammar or of a pynini machine, as bytes."""

import pynini

from fstlearn.drawing.graphviz import render_dot
from fstlearn.drawing.machines import StateNames, draw_machine, draw_transducer
from fstlearn.grammar.grammar import Grammar


def draw(
    grammar: Grammar | pynini.Fst, format: str = "svg", *, state_names: StateNames | None = None
) -> bytes:
    """Return a picture of a grammar's minimal machine, or of an FST with its symbol tables.

    Args:
        grammar: What to draw.
        format: "svg", "png", "pdf" or "dot".
        state_names: What to write in the states, by their numbers.

    Raises:
        BudgetError: The machine is too large to draw.
    """
    if isinstance(grammar, Grammar):
        dot = draw_transducer(grammar.cascade.composed, grammar.features, state_names)
    else:
        dot = draw_machine(grammar, state_names=state_names)
    return render_dot(dot, format)
