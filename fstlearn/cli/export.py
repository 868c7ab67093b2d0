"""fstlearn export: a grammar's machine as a file for OpenFst and pynini."""

from pathlib import Path

import click

import fstlearn as fl
from fstlearn.cli.common import (
    FILE,
    WRITE_GRAMMAR,
    echo_written,
    features_option,
    json_option,
    refuse_overwriting,
)
from fstlearn.cli.tables import (
    feature_table_options,
    read_features,
)


@click.command("export", short_help="Write a grammar as an FST, a FAR or AT&T text.")
@click.argument("model", type=FILE)
@click.option("--output", "-o", type=FILE, required=True, help=WRITE_GRAMMAR)
@click.option(
    "--tokens",
    type=click.Choice(["byte", "utf8", "segments"]),
    default="byte",
    show_default=True,
    help="What a label stands for. With segments, symbol tables are attached.",
)
@click.option("--symbols", type=FILE, help="Use the labels of this OpenFst symbol file instead.")
@click.option(
    "--format",
    "file_format",
    type=click.Choice(["fst", "far", "att", "fstl", "rules"]),
    help="The format, if the file's suffix does not say.",
)
@click.option("--separator", help="What stands between segments. Default: as in the training data.")
@click.option("--key", help="The machine's name in a FAR. Default: the file's stem.")
@click.option("--cascade", is_flag=True, help="Put a machine for each step in a FAR, not just one.")
@features_option
@feature_table_options
@json_option
def command(
    model: Path,
    output: Path,
    tokens: str,
    symbols: Path | None,
    file_format: str | None,
    separator: str | None,
    key: str | None,
    cascade: bool,
    features: Path | None,
    as_json: bool,
) -> None:
    """Write the machine of MODEL, which may also be a rule file.

    AT&T text comes with .isyms and .osyms files.
    """
    from fstlearn.machines.text.fst_files import read_symbols

    refuse_overwriting(output, model, symbols, features)
    grammar = fl.open_grammar(model, features=read_features(features, is_main=True))
    labels = tokens if symbols is None else read_symbols(symbols)
    files = fl.export(
        grammar,
        output,
        labels,
        file_format=file_format,
        separator=separator,
        key=key,
        cascade=cascade,
    )
    echo_written(files, as_json)
