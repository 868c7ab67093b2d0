"""Reading a user's domain or structure as a deterministic machine over a sample's segments."""

from dataclasses import replace
from typing import TypeAlias

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.errors import BudgetError, FstlearnError
from fstlearn.grammar import Grammar
from fstlearn.machines.arcs import Arcs, with_arc_type
from fstlearn.machines.budget import finish
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.subsets import ClosedSubsets
from fstlearn.machines.text.acceptors import read_acceptor
from fstlearn.segments import Alphabet
from fstlearn.segments.packed import Labels

GivenMachine: TypeAlias = Grammar | pynini.Fst

# What a machine may read before a word, between two segments, and after the word.
_MARKS = "⋊", " ", "⋉"


def read_domain(domain: GivenMachine, alphabet: Alphabet, right_to_left: bool) -> Subsequential:
    """Return the minimal acceptor of a machine's inputs, in the direction of learning."""
    acceptor = _input_states(_as_fst(domain, "domain"), alphabet)
    if right_to_left:
        backwards = pynini.reverse(acceptor.to_fst())
        acceptor = _input_states(backwards.set_input_symbols(alphabet.symbol_table()), alphabet)
    return acceptor.minimize()


def read_structure(
    structure: GivenMachine, alphabet: Alphabet, right_to_left: bool
) -> Subsequential:
    """Return a machine's states as they are: two with the same inputs may differ in output."""
    fst = _as_fst(structure, "structure")
    if right_to_left and isinstance(structure, Grammar) and structure.right_to_left:
        fst = pynini.reverse(fst) if structure.machine is None else structure.machine.to_fst()
        fst.set_input_symbols(structure.input_alphabet.symbol_table())
    return _input_states(fst, alphabet)


def _as_fst(machine: GivenMachine, role: str) -> pynini.Fst:
    fst = machine.fst if isinstance(machine, Grammar) else machine
    if not isinstance(fst, pynini.Fst):
        raise FstlearnError(f"The {role} must be a Grammar or a pynini.Fst, not {machine!r:.40}.")
    if fst.start() == pynini.NO_STATE_ID:
        raise FstlearnError(f"The {role} has no start state, so it accepts no word.")
    return fst


def _input_states(fst: pynini.Fst, alphabet: Alphabet) -> Subsequential:
    """Return the acceptor that is in one state for each state that `fst` reads a segment in.

    OpenFst's epsilon removal would instead copy a state for each long output that leads to it.
    """
    marks = [mark for mark in _MARKS if mark not in alphabet]
    acceptor, spellings = read_acceptor(fst, "byte", alphabet.symbols, marks)
    opening, gap, closing = (spellings.get(mark, ()) if mark in marks else () for mark in _MARKS)

    def step(begun: bool, label: int) -> tuple[Labels, bool] | None:
        spelling = spellings.get(alphabet.symbols[label - 1])
        return None if spelling is None else (gap * begun + spelling, bool(gap))

    speller = Subsequential.explore(
        False, alphabet.labels.values(), step, lambda _: closing, opening
    )
    unweighted = pynini.arcmap(with_arc_type(acceptor, "standard"), map_type="rmweight")
    # The other filters would copy states too, to keep a sum from counting a path twice.
    spelt = pynini.compose(speller.to_fst(), unweighted, compose_filter="trivial")
    if not spelt.num_states():
        return Subsequential.from_transitions([], {})
    arcs = Arcs.from_fst(spelt).with_one_end()
    reads = np.bincount(arcs.source[arcs.ilabel > 0], minlength=arcs.num_states) > 0
    subsets = ClosedSubsets(arcs, arcs.start, important=reads | arcs.is_final)
    while not subsets.is_complete:
        finish(limits.DECISION_STEPS, "Reading the given machine", subsets.grow)
        if subsets.num_arcs > limits.STRUCTURE_ARCS:
            raise BudgetError(
                f"The machine would have over {limits.STRUCTURE_ARCS:,} arcs, the limit."
            )
    members, final = subsets.members(), np.full(len(subsets.states), np.inf)
    final[members.owners[arcs.is_final[members.labels]]] = 0
    return Subsequential(replace(subsets.arcs(), final=final), ((),))
