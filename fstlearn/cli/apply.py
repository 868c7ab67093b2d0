"""fstlearn apply: the output of a grammar for each word."""

import json
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Any
from unicodedata import normalize

import click

import fstlearn as fl
from fstlearn.cli.common import FILE, WORD_FILE_SUFFIXES, features_option
from fstlearn.cli.machine_options import (
    dialect_option,
    open_machine,
    pass_through_option,
    tokens_option,
)
from fstlearn.cli.tables import (
    feature_table_options,
)

if TYPE_CHECKING:
    from fstlearn.grammar import Grammar

_MAX_REPORTED = 20


@click.command("apply", short_help="Apply a grammar to words.")
@click.argument("model", type=FILE)
@click.argument("words", nargs=-1)
@click.option("--input", "-i", "file", type=FILE, help="A file with a word on each line.")
@click.option("--all", "every", is_flag=True, help="Give every output, with tabs between.")
@click.option("--limit", type=click.IntRange(min=1), help="Give at most this many outputs.")
@click.option(
    "--weights/--no-weights",
    default=None,
    help="Follow each output with its weight. That is the default with --all, if there are any.",
)
@click.option("--derivations", is_flag=True, help="Show each rule that changes a word.")
@pass_through_option
@tokens_option
@dialect_option()
@features_option
@feature_table_options
@click.option("--json", "as_json", is_flag=True, help="Print a JSON object on each line.")
def command(
    model: Path,
    words: tuple[str, ...],
    file: Path | None,
    every: bool,
    limit: int | None,
    weights: bool | None,
    derivations: bool,
    pass_through: bool,
    tokens: str,
    dialect: str | None,
    features: Path | None,
    as_json: bool,
) -> None:
    """Print the output for each of WORDS, or for each line of a file or of standard input.

    WORDS may also be the name of one such file. A word with no output leaves an empty line and
    is reported on standard error, and the exit status is then 1.
    """
    from fstlearn.base.files import stream_lines

    grammar = open_machine(model, tokens, dialect, features)
    if file is not None and words:
        raise click.UsageError("Give words or --input, not both.")
    if len(words) == 1 and _names_a_file(words[0], grammar):
        file, words = Path(words[0]), ()
    grammar = grammar.with_pass_through() if pass_through else grammar
    lists_all = every or limit is not None or bool(weights)
    if derivations and (lists_all or pass_through):
        raise click.UsageError("--derivations follows one output, by the rules alone.")
    limit = 1 if weights and not every and limit is None else limit
    weights = lists_all and grammar.cascade.is_weighted if weights is None else weights
    read = failures = 0
    results: list[Any]
    for lines in [list(words)] if words else stream_lines(file):
        batch = _cleaned(lines, grammar)
        if lists_all:
            results = grammar.outputs_all(batch, limit, weights=weights)
            results = [outputs or None for outputs in results]
        else:
            results = grammar.apply_all(batch)
        if derivations:
            shown = zip(batch, results, strict=True)
            click.echo("\n".join(_derivation(grammar, *each, as_json) for each in shown))
        else:
            click.echo(_lines(batch, results, lists_all, weights, as_json))
        for index in [i for i, result in enumerate(results) if result is None and batch[i].strip()]:
            failures += 1
            if failures <= _MAX_REPORTED:
                place = f"{'word' if words else 'line'} {read + index + 1}"
                click.echo(f"{place}: {_reason(grammar, batch[index], lists_all)}", err=True)
        read += len(batch)
    if failures > _MAX_REPORTED:
        click.echo(f"In all, {failures:,} words were left without an output.", err=True)
    sys.exit(int(failures > 0))


def _names_a_file(argument: str, grammar: "Grammar") -> bool:
    """Tell a file from a word. words.txt is a file even if it is missing."""
    if argument.lower().endswith(WORD_FILE_SUFFIXES):
        return True
    is_file = len(argument) < 200 and Path(argument).exists() and not Path(argument).is_dir()
    if is_file and Path(argument).name == argument and _outputs(grammar, argument, 1):
        raise click.UsageError(
            f"{argument!r} is both a word and a file. Pipe in the word, or use --input."
        )
    return is_file


def _cleaned(words: list[str], grammar: "Grammar") -> list[str]:
    """Drop unseen characters, as tables do, unless they could be symbols of this machine."""
    from fstlearn.base.files import as_seen

    if grammar.cascade.reads_text:
        return words
    text, symbols = "".join(words), "".join(grammar.input_alphabet)
    return words if as_seen(symbols) != symbols or as_seen(text) == text else [*map(as_seen, words)]


def _outputs(grammar: "Grammar", word: str, limit: int | None) -> list[str] | None:
    try:
        return grammar.outputs(word, limit) or None
    except fl.FstlearnError:
        return None


def _lines(
    words: list[str], results: list[Any], lists_all: bool, weights: bool, as_json: bool
) -> str:
    if as_json:
        key = "outputs" if lists_all else "output"
        rows = [{"input": word, key: result} for word, result in zip(words, results, strict=True)]
        for row in rows if weights else ():
            row[key], row["weights"] = zip(*row[key], strict=True) if row[key] else (None, None)
        return "\n".join(map(json.JSONEncoder(ensure_ascii=False).encode, rows))
    if weights:
        results = [[f"{form}\t{_number(w)}" for form, w in found or ()] for found in results]
    if lists_all:
        return "\n".join("\t".join(outputs or ()) for outputs in results)
    return "\n".join([output or "" for output in results])


def _derivation(grammar: "Grammar", word: str, output: str | None, as_json: bool) -> str:
    """Return a word, and under it each step that changes the form."""
    from fstlearn.base.reports import format_text

    steps = [] if output is None else grammar.derivation(word)
    before = [normalize("NFC", word), *(form for _, form in steps)]
    steps = [step for step, old in zip(steps, before, strict=False) if step[1] != old]
    if as_json:
        listed = [{"rule": rule, "form": form} for rule, form in steps]
        return json.dumps({"input": word, "output": output, "steps": listed}, ensure_ascii=False)
    rows = [[f"  {form or '∅'}", rule] for rule, form in steps]
    return f"{word}\n{format_text(rows)}" if rows else word


def _number(weight: float) -> str:
    return f"{weight + 0.0:.6f}".rstrip("0").rstrip(".")


def _reason(grammar: "Grammar", word: str, lists_all: bool) -> str:
    try:
        (grammar.outputs if lists_all else grammar)(word)
    except fl.FstlearnError as error:
        return str(error)
    return f"The grammar has no output for {word!r}."
