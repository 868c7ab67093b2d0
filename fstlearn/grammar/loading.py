"""Taking users' machines, or a file of them, as a cascade."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path

import pynini
import pywrapfst

from fstlearn.base.errors import FstlearnError
from fstlearn.grammar.cascade import Cascade
from fstlearn.machines.text.tokens import TokenType
from fstlearn.machines.transducer import Transducer


def cascade_of(fsts: Sequence[pynini.Fst], token_type: TokenType, sums: bool = False) -> Cascade:
    """Return the cascade of machines, which have symbol tables where they meet."""
    from fstlearn.machines.text.symbols import find_symbols

    for fst in fsts:
        if not isinstance(fst, pywrapfst.Fst):
            raise FstlearnError(
                f"A value of type {type(fst).__name__} is not a machine. Give a Grammar, a"
                " pynini.Fst, or the path of a model, rule or FST file."
            )
    if not all(a.output_symbols() and b.input_symbols() for a, b in pairwise(fsts)):
        raise FstlearnError("The machines of a cascade need symbol tables. Use fstlearn.compose.")
    if len(fsts) > 1 and isinstance(token_type, pynini.SymbolTableView):
        token_type = (
            "byte"  # The outer sides have that table attached, and the inner ones their own.
        )
    machines = [find_symbols(pynini.Fst.from_pywrapfst(fst), token_type) for fst in fsts]
    met = [first.over(first.inputs, second.inputs) for first, second in pairwise(machines)]
    return Cascade.of(*(Transducer(*machine) for machine in [*met, machines[-1]]), sums=sums)


def read_cascade(file: Path, member: str | None, token_type: TokenType) -> Cascade:
    """Return the cascade in a file of OpenFst's."""
    from fstlearn.machines.text.fst_files import read_fsts

    fsts = read_fsts(file, member)
    try:
        return cascade_of(fsts, token_type)
    except FstlearnError as error:
        raise type(error)(f"{file}{f':{member}' if member else ''}: {error}") from error
