"""Taking a user's machine as a Grammar."""

import os
from pathlib import Path
from typing import TypeAlias

import pynini

from fstlearn.base.errors import FstlearnError
from fstlearn.base.files import PathLike
from fstlearn.grammar.grammar import Grammar
from fstlearn.grammar.loading import open_grammar
from fstlearn.machines.text.tokens import TokenType

# What may be given wherever a machine is asked for.
MachineLike: TypeAlias = Grammar | pynini.Fst | PathLike


def as_grammar(machine: MachineLike, token_type: TokenType = "byte") -> Grammar:
    """Return a Grammar as it is, and make one of a pynini machine or a file."""
    if isinstance(machine, Grammar):
        return machine
    if isinstance(machine, str | os.PathLike):
        if not Path(machine).suffix and not Path(machine).exists():
            raise FstlearnError(
                f"There is no file {os.fspath(machine)!r}. For a word, give pynini.accep(word);"
                " for rules, fstlearn.parse_rules(text)."
            )
        return open_grammar(machine, token_type=token_type)
    return Grammar.from_fst(machine, token_type)
