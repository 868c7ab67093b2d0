"""How the commands that take other people's machines read them."""

from pathlib import Path
from typing import TYPE_CHECKING

import click

import fstlearn as fl
from fstlearn.cli.tables import (
    read_features,
)

if TYPE_CHECKING:
    from fstlearn.grammar import Grammar

tokens_option = click.option(
    "--tokens",
    type=click.Choice(["byte", "utf8"]),
    default="byte",
    show_default=True,
    help="The labels of an FST that has no symbol tables.",
)


def open_machine(
    path: Path, tokens: str, features: Path | None, *, has_data: bool = False
) -> "Grammar":
    """Return the grammar in a file of any kind. Without data, the main table is `features`."""
    return fl.open_grammar(
        path, token_type=tokens, features=read_features(features, is_main=not has_data)
    )
