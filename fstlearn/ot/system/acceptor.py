"""Any weighted pynini acceptor as a constraint."""

from dataclasses import KW_ONLY, dataclass, replace

import numpy as np
import pynini

from fstlearn.base import limits
from fstlearn.base.arrays import Integers
from fstlearn.base.errors import FstlearnError
from fstlearn.machines.arcs import Arcs
from fstlearn.machines.subsequential import Subsequential
from fstlearn.ot.candidates.moves import Moves
from fstlearn.ot.candidates.violations import Marks, ViolationArcs
from fstlearn.ot.system.constraints import CompiledConstraint, Constraint, Setting
from fstlearn.segments import normalize
from fstlearn.segments.packed import Labels


@dataclass(frozen=True)
class Acceptor(Constraint):
    """As many marks as the least weight that an acceptor gives to the output.

    The acceptor reads segments by its symbol table, or else as "byte" or "utf8" text. With the
    table of `System.gen_fst`'s outputs, it reads moves, and so sees the input and syllables too.
    A candidate that it rejects is out of the competition.
    """

    fst: pynini.Fst
    _: KW_ONLY
    token_type: str = "byte"
    faithfulness: bool = False

    def __post_init__(self) -> None:
        super().__post_init__()
        if not isinstance(self.fst, pynini.Fst):
            raise FstlearnError(f"The machine of constraint {self.name} must be a pynini.Fst.")
        vars(self).update(fst=self.fst.copy(), is_faithfulness=self.faithfulness)

    def compile(self, setting: Setting) -> CompiledConstraint:
        from fstlearn.machines.text.acceptors import read_acceptor

        _check(self.fst)
        table = self.fst.input_symbols()
        reads_moves = table is not None and table.name() == "moves"
        kind, names = _kinds(setting.moves, reads_moves)
        known = set(names) if table is None else {normalize(name) for _, name in table} | {""}
        if missing := [name for name in names if name not in known]:
            raise FstlearnError(f"The acceptor's symbol table lacks {missing[0]!r}. Add it.")
        acceptor, spellings = read_acceptor(self.fst, self.token_type, list(filter(None, names)))
        ours = pynini.compose(_speller(names, spellings | {"": ()}, int(kind[-1])), acceptor)
        arcs = Arcs.from_fst(ours.project("input").rmepsilon())
        unread = np.setdiff1d(setting.moves.olabel, [0, *(arcs.ilabel - 1)])
        if not arcs.num_states or (len(unread) and not reads_moves):
            segment = setting.moves.outputs.symbols[unread[0] - 1]
            raise FstlearnError(
                f"The acceptor takes no word with {segment!r}. Let it read every segment, and "
                "attach its symbol table or give its token_type: byte or utf8."
            )
        is_deterministic = bool(ours.properties(pynini.I_DETERMINISTIC, True))
        return CompiledConstraint(
            Marks(kind, _as_violations(arcs)), False, reads_moves, is_deterministic
        )


def _kinds(moves: Moves, reads_moves: bool) -> tuple[Integers, list[str]]:
    """Return the kind of each move, and what the acceptor is shown of each kind."""
    if reads_moves:
        return np.arange(len(moves)), [name for _, name in moves.symbol_table()][1:]
    kind = np.where(moves.output == moves.end, len(moves.outputs), moves.olabel)
    return kind, ["", *moves.outputs.symbols[:-1], ""]


def _check(fst: pynini.Fst) -> None:
    arcs = Arcs.from_fst(fst)
    if fst.arc_type() != "standard" or (arcs.ilabel != arcs.olabel).any():
        raise FstlearnError("The machine must be an acceptor with standard (tropical) arcs.")
    weights = np.concatenate([arcs.weight, arcs.final[arcs.is_final]])
    if len(
        odd := weights[
            (weights != weights.round()) | (weights < 0) | (weights > limits.CONSTRAINT_ARC_WEIGHT)
        ]
    ):
        raise FstlearnError(
            f"The acceptor has a weight of {odd[0]:g}. Weights count violations, so use whole "
            f"numbers from 0 to {limits.CONSTRAINT_ARC_WEIGHT:,}."
        )


def _speller(names: list[str], spellings: dict[str, Labels], last: int) -> pynini.Fst:
    """Return the transducer from kinds of move, ending with `last`, to their spellings."""
    transitions = [
        (0, kind + 1, spellings[name], int(kind == last))
        for kind, name in enumerate(names)
        if name in spellings
    ]
    return Subsequential.from_transitions(transitions, {1: ()}).to_fst().arcsort("olabel")


def _as_violations(arcs: Arcs) -> ViolationArcs:
    """Lead the arcs that end the word to one final state, with the final weights on them."""
    ends, end = arcs.is_final[arcs.target], int(arcs.is_final.argmax())
    weight = arcs.weight + np.where(ends, arcs.final[arcs.target], 0)
    final = np.where(np.arange(arcs.num_states) == end, 0, np.inf)
    joined = replace(arcs, target=np.where(ends, end, arcs.target), final=final)
    return ViolationArcs.of(joined, arcs.ilabel - 1, weight.astype(np.int32)[:, None])
