"""Options and output that several commands share."""

import json
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

import click

import fstlearn as fl

if TYPE_CHECKING:
    from collections.abc import Sequence

    from fstlearn.grammar import Grammar, Mismatch

Command = Callable[..., None]

# Readers name a missing file themselves, in the same words as from Python.
FILE = click.Path(path_type=Path, dir_okay=False)

MAX_LISTED = 20
WORD_FILE_SUFFIXES = (".txt", ".tsv", ".csv")
WRITE_GRAMMAR = "Write the grammar, as the suffix says: .fstl, .rules, .fst, .far or .att."

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON, for programs.")
features_option = click.option(
    "--features", "-f", type=FILE, help="A feature table. The default is IPA features."
)


def grammar_output(
    *names: str, required: bool = False, help: str = WRITE_GRAMMAR
) -> Callable[[Command], Command]:
    """Add -o, or another option that names a grammar to write. Its suffix is checked at once."""

    def checked(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
        if path is not None:
            from fstlearn.grammar.exporting import format_of

            format_of(path, "fstl")
        return path

    names = names or ("--output", "-o")
    return click.option(*names, type=FILE, required=required, callback=checked, help=help)


class Interrupted(click.ClickException):
    """Ctrl-C, with the exit status that shells give it."""

    exit_code = 130


def echo_json(value: object) -> None:
    """Print a result as JSON."""
    click.echo(json.dumps(value, ensure_ascii=False, indent=2))


def echo_written(files: "Sequence[Path]", as_json: bool) -> None:
    """Name the files that a command has written."""
    if as_json:
        echo_json({"files": [str(file) for file in files]})
    else:
        click.echo(f"Wrote {', '.join(map(str, files))}.")


def write_grammar(grammar: "Grammar", path: Path, tokens: str = "byte") -> list[Path]:
    """Write a grammar in the format that the suffix names, or else as a model."""
    from fstlearn.grammar.exporting import export, format_of

    return export(grammar, path, tokens, file_format=format_of(path, "fstl"))


def refuse_overwriting(output: Path | None, *inputs: Path | None) -> None:
    """Stop before the work if its result would replace one of its inputs, or has nowhere to go."""
    from fstlearn.base.files import archive_member, reporting_os_errors

    if output is None:
        return
    with reporting_os_errors("write", output):
        output.parent.stat()
        files = [archive_member(path)[0] for path in inputs if path is not None]
        if output.exists() and any(file.exists() and output.samefile(file) for file in files):
            raise fl.FstlearnError(f"{output} is an input of this command. Write to another file.")


def mismatch_rows(grammar: "Grammar", mismatches: "Sequence[Mismatch]") -> list[dict[str, object]]:
    """Return mismatches as text, written as the grammar writes words."""
    inputs, outputs = grammar.input_alphabet, grammar.output_alphabet
    return [
        {
            "input": inputs.join(word, spaced=True),
            "expected": outputs.join(expected, spaced=True),
            "actual": None if actual is None else outputs.join(actual, spaced=True),
        }
        for word, expected, actual in mismatches
    ]


def grammar_facts(grammar: "Grammar") -> dict[str, object]:
    """Return what --json says of a grammar."""
    return {
        "kind": grammar.kind,
        "right_to_left": grammar.right_to_left,
        "states": grammar.num_states,
        "input_alphabet": grammar.input_alphabet.symbols,
        "output_alphabet": grammar.output_alphabet.symbols,
        "description": str(grammar),
        "exceptions": mismatch_rows(grammar, grammar.exceptions),
    }


def format_mismatches(
    grammar: "Grammar", mismatches: "Sequence[Mismatch]", most: int | None
) -> str:
    """Return a table of at most so many mismatches."""
    from fstlearn.base.reports import format_text

    rows = [
        ["(no output)" if cell is None else cell or "∅" for cell in row.values()]
        for row in mismatch_rows(grammar, mismatches[:most])
    ]
    table = format_text([["input", "expected", "the grammar gives"], *rows])
    return table + f"\nand {len(mismatches) - len(rows):,} more" * (len(rows) < len(mismatches))


def echo_grammar(grammar: "Grammar", as_json: bool, all_exceptions: bool = False) -> None:
    """Print a grammar, with its size and exceptions as comments so that rules still read back."""
    from fstlearn.grammar.listing import summarize
    from fstlearn.segments.syllables import is_sign

    if as_json:
        echo_json(grammar_facts(grammar))
        return
    notes = [summarize(grammar.cascade)] if grammar.description else []
    if (table := grammar.features) is not None and grammar.description:
        plain = [s for s in table if not (s == "+" or is_sign(s) or table.has_features(s))]
        notes += [f"Symbols with no features: {' '.join(plain)}"] * bool(plain)
    if grammar.exceptions:
        notes.append(f"Training pairs that it does not derive: {len(grammar.exceptions):,}")
        most = None if all_exceptions else MAX_LISTED
        notes += format_mismatches(grammar, grammar.exceptions, most).split("\n")
        notes[-1] += " (show --exceptions lists them all)" * notes[-1].endswith(" more")
    click.echo("\n".join([str(grammar), *(f"% {note}" for note in notes)]))
