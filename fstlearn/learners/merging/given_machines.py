"""Reading a user's domain or structure as a deterministic machine over a sample's segments."""

from typing import TypeAlias

import pynini

from fstlearn.base import limits
from fstlearn.base.errors import FstlearnError
from fstlearn.grammar import Grammar
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.subsequential import Subsequential
from fstlearn.machines.text.tokens import text_labels
from fstlearn.segments import Alphabet, normalize
from fstlearn.segments.packed import Labels

Machine: TypeAlias = Grammar | pynini.Fst

_OPENING, _CLOSING = "⋊", "⋉"

# The states that may read next, and whether the word may end.
_Subset = tuple[frozenset[int], bool]
# A subset, and the separator to read before the next segment.
_Position = tuple[_Subset, Labels]


def read_domain(domain: Machine, alphabet: Alphabet, right_to_left: bool) -> Subsequential:
    """Return the minimal acceptor of a machine's inputs, in the direction of learning."""
    acceptor = _input_states(_as_fst(domain, "domain"), alphabet)
    if right_to_left:
        backwards = pynini.reverse(acceptor.to_fst())
        acceptor = _input_states(backwards.set_input_symbols(alphabet.symbol_table()), alphabet)
    return acceptor.minimize()


def read_structure(structure: Machine, alphabet: Alphabet, right_to_left: bool) -> Subsequential:
    """Return a machine's states as they are: two with the same inputs may differ in output."""
    fst = _as_fst(structure, "structure")
    if right_to_left and isinstance(structure, Grammar) and structure.right_to_left:
        fst = pynini.reverse(fst) if structure.machine is None else structure.machine.to_fst()
        fst.set_input_symbols(structure.input_alphabet.symbol_table())
    return _input_states(fst, alphabet)


def _as_fst(machine: Machine, role: str) -> pynini.Fst:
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
    reader = _Reader(fst)
    spellings = [reader.spell(symbol) for symbol in alphabet]
    opening, closing, gap = (
        reader.spell(mark) if mark not in alphabet and reader.reads(mark) else ()
        for mark in (_OPENING, _CLOSING, " ")
    )

    def step(state: _Position, label: int) -> tuple[Labels, _Position] | None:
        subset = reader.after(state[0], state[1] + spellings[label - 1])
        return ((), (subset, gap)) if any(subset) else None

    start: _Position = reader.after(reader.closure({fst.start()}), opening), ()
    return Subsequential.explore(
        start,
        range(1, len(alphabet) + 1),
        step,
        lambda state: () if reader.after(state[0], closing)[1] else None,
        max_arcs=limits.STRUCTURE_ARCS,
    )


class _Reader:
    """Follows the input side of a machine over a symbol table or, if it has none, over bytes."""

    def __init__(self, fst: pynini.Fst) -> None:
        arcs, table = Arcs.from_fst(fst), fst.input_symbols()
        self._labels = None if table is None else {normalize(name): label for label, name in table}
        self._used = set(arcs.ilabel.tolist())
        self._is_final = arcs.is_final.tolist()
        self._targets: list[dict[int, list[int]]] = [{} for _ in range(arcs.num_states)]
        columns = (column.tolist() for column in (arcs.source, arcs.ilabel, arcs.target))
        for source, label, target in zip(*columns, strict=True):
            self._targets[source].setdefault(label, []).append(target)

    def spell(self, symbol: str) -> Labels:
        """Return the machine's labels for a segment; -1 stands for one that it lacks."""
        if self._labels is None:
            return text_labels(symbol, "byte")
        pieces = [symbol] if symbol in self._labels else symbol
        return tuple(self._labels.get(piece) or -1 for piece in pieces)

    def reads(self, symbol: str) -> bool:
        return self._used.issuperset(self.spell(symbol))

    def closure(self, states: set[int]) -> _Subset:
        queue = list(states)
        for state in queue:
            unseen = set(self._targets[state].get(0, ())) - states
            states |= unseen
            queue += unseen
        reading = frozenset(state for state in states if any(self._targets[state]))
        return reading, any(self._is_final[state] for state in states)

    def after(self, subset: _Subset, labels: Labels) -> _Subset:
        for label in labels:
            subset = self.closure({t for s in subset[0] for t in self._targets[s].get(label, ())})
        return subset
