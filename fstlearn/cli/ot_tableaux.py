"""The commands of `fstlearn ot` that work on tableaux: rank, typology, show and convert."""

import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import click

import fstlearn as fl
from fstlearn.base.progress import with_progress
from fstlearn.cli.common import FILE, echo_json, echo_written, json_option, refuse_overwriting
from fstlearn.cli.tables import (
    read_main,
    tableaux_options,
)

if TYPE_CHECKING:
    from fstlearn.ot.tableaux.conflict import ConflictError
    from fstlearn.ot.tableaux.factorial import Language
    from fstlearn.ot.tableaux.solutions import Ranking, Weighting
    from fstlearn.ot.tableaux.tableau import Tableau, Tableaux

_STYLE = click.Choice(["text", "html", "latex"])

_frequencies_option = click.option(
    "--frequencies", type=FILE, help="The PairDistribution that goes with a Praat grammar."
)
_fix_option = click.option(
    "--fix", multiple=True, metavar="'A >> B'", help="Take a ranking as given. Can be repeated."
)
all_option = click.option(
    "--all", "bounded", is_flag=True, help="Take all of a system's candidates, even hopeless ones."
)
_inputs_option = click.option(
    "--inputs", "inputs_file", type=FILE, help="A file of inputs for a system, one on each line."
)


@click.command()
@click.argument("source", type=FILE)
@click.argument("pairs", type=FILE, required=False)
@click.option(
    "--method",
    "-m",
    type=click.Choice(["rcd", "bcd", "lfcd", "hg"], case_sensitive=False),
    default="rcd",
    show_default=True,
    help="bcd and lfcd keep faithfulness low; hg finds weights.",
)
@click.option("--hg", "harmonic", is_flag=True, help="The same as --method hg.")
@click.option("--most-frequent", is_flag=True, help="Where outputs vary, take the most frequent.")
@click.option("--allow-ties", is_flag=True, help="Accept a loser that ties with its winner.")
@click.option(
    "--faithfulness",
    multiple=True,
    metavar="NAME",
    help="Name each faithfulness constraint, in place of telling them by their names.",
)
@_fix_option
@_frequencies_option
@tableaux_options
@click.option("--hasse", type=FILE, help="Draw the necessary rankings: .svg, .pdf, .png or .dot.")
@click.option("--tableaux", "style", type=_STYLE, help="Print the tableaux under the result.")
@json_option
def rank(
    source: Path,
    pairs: Path | None,
    method: str,
    harmonic: bool,
    most_frequent: bool,
    allow_ties: bool,
    faithfulness: tuple[str, ...],
    fix: tuple[str, ...],
    frequencies: Path | None,
    hasse: Path | None,
    style: str | None,
    as_json: bool,
) -> None:
    """Find a ranking, or weights, under which the observed forms win.

    SOURCE is a tableau file, or a system (.toml) followed by a file of input-output PAIRS.
    If no grammar exists, a smallest set of conflicting pairs is printed and the exit status is 1.
    """
    refuse_overwriting(hasse, source, pairs, frequencies)
    if harmonic and method in ("bcd", "lfcd"):
        raise click.UsageError(f"Give --hg or --method {method}, not both.")
    method = "hg" if harmonic else method
    if hasse and method == "hg":
        raise click.UsageError("Weights have no Hasse diagram. Drop --hasse or --method hg.")
    if _is_system(source) != bool(pairs):
        raise click.UsageError("Give a tableau file alone, or a system (.toml) and its pairs.")
    if pairs:
        from fstlearn.learners.pairs import read_observed_pairs

        system, observed = fl.ot.load_system(source), read_main(read_observed_pairs, pairs)
        tableaux = system.tableaux_from_pairs(observed, harmonic=method == "hg")
        allow_ties |= system.gen.allows_ties
    else:
        tableaux = read_main(fl.read_tableaux, source, frequencies)
    tableaux = _with_fixed(tableaux, fix)
    if faithfulness:
        tableaux = tableaux.with_faithfulness(faithfulness)
    try:
        result = fl.ot.rank(tableaux, method, most_frequent=most_frequent, allow_ties=allow_ties)
    except fl.ot.ConflictError as conflict:
        _echo_conflict(conflict, as_json)
        raise
    if hasse and isinstance(result, fl.ot.Ranking):
        result.hasse().save(hasse)
    if as_json:
        echo_json(_solution_facts(result))
        return
    if style in (None, "text"):
        click.echo(f"{result}\n" if style else result)
    if style:
        click.echo(getattr(tableaux, f"to_{style}")(result))


@click.command()
@click.argument("source", type=FILE)
@click.argument("inputs", nargs=-1)
@_inputs_option
@click.option("--hg", "harmonic", is_flag=True, help="Harmonic Grammar in place of OT.")
@click.option(
    "--ties",
    type=click.Choice(["apart", "together"]),
    help="Whether tied candidates make a language each. Default: apart, as in OTSoft, for a "
    "tableau file, and together for a system.",
)
@_fix_option
@click.option("--limit", type=click.IntRange(1), help="Stop past this many languages.")
@click.option("--overt", is_flag=True, help="Count languages that sound alike as one.")
@click.option("--count", is_flag=True, help="Print only the number of languages.")
@tableaux_options
@json_option
def typology(
    source: Path,
    inputs: tuple[str, ...],
    inputs_file: Path | None,
    harmonic: bool,
    ties: str | None,
    fix: tuple[str, ...],
    limit: int | None,
    overt: bool,
    count: bool,
    as_json: bool,
) -> None:
    """List every language that the constraints allow, with its conditions.

    SOURCE is a tableau file, or a system (.toml) with INPUTS: by default, all short words.
    """
    tableaux = _with_fixed(_load(source, inputs, inputs_file, harmonic), fix)
    ties = ties or ("together" if _is_system(source) or overt else "apart")
    languages = fl.ot.typology(
        tableaux, "hg" if harmonic else "ot", ties=ties, limit=limit, overt=overt
    )
    if count:
        click.echo(len(languages))
        return
    # A listing that scrolls by on the terminal is its own sign of progress.
    is_visible = sys.stdout.isatty() and not as_json
    listed = with_progress(languages, "languages", shown=not is_visible)
    if as_json:
        facts = list(map(_language_facts, listed))
        echo_json({"theory": languages.theory, "inputs": tableaux.inputs, "languages": facts})
    else:
        click.echo(languages.summary())
        for number, language in enumerate(listed, 1):
            click.echo(f"\nLanguage {number}\n{language}")


@click.command()
@click.argument("file", type=FILE)
@click.option("--ranking", "-r", help="Such as 'A, B >> C'. Constraints in a stratum add up.")
@click.option("--weights", "-w", help="Such as 'A=2, B=1.5'.")
@click.option("--format", "style", type=_STYLE, default="text", show_default=True)
@_frequencies_option
@tableaux_options
@json_option
def show(
    file: Path,
    ranking: str | None,
    weights: str | None,
    style: str,
    frequencies: Path | None,
    as_json: bool,
) -> None:
    """Print a file's tableaux: as observed, or under a ranking or weights."""
    if ranking and weights:
        raise click.UsageError("Give --ranking or --weights, not both.")
    if _is_system(file):
        raise click.UsageError("For a system's tableaux, use fstlearn ot contenders.")
    tableaux, grammar = read_main(fl.read_tableaux, file, frequencies), ranking or weights
    if not as_json:
        click.echo(getattr(tableaux, f"to_{style}")(grammar))
    elif grammar:
        echo_json([_observed_facts(t) | {"optima": t.under(grammar).optima} for t in tableaux])
    else:
        echo_json(list(map(_observed_facts, tableaux)))


@click.command()
@click.argument("source", type=FILE)
@click.argument("inputs", nargs=-1)
@_inputs_option
@click.option("--output", "-o", type=FILE, help="The file to write. Default: standard output.")
@click.option(
    "--format",
    type=click.Choice(["otsoft", "csv"]),
    help="Default: csv if the output's name ends in .csv, else otsoft.",
)
@click.option("--hg", "harmonic", is_flag=True, help="Keep a system's HG contenders too.")
@all_option
@_frequencies_option
@tableaux_options
@json_option
def convert(
    source: Path,
    inputs: tuple[str, ...],
    inputs_file: Path | None,
    output: Path | None,
    format: str | None,
    harmonic: bool,
    bounded: bool,
    frequencies: Path | None,
    as_json: bool,
) -> None:
    """Write tableaux for OTSoft and OT-Help, or as CSV for maxent.ot and hgR.

    SOURCE is a tableau file, or a system (.toml) whose contenders for INPUTS are written.
    """
    refuse_overwriting(output, source, inputs_file, frequencies)
    tableaux = _load(source, inputs, inputs_file, harmonic, frequencies, bounded)
    if output:
        fl.ot.write_tableaux(tableaux, output, format)
        echo_written([output], as_json)
    elif as_json:
        echo_json(list(map(_observed_facts, tableaux)))
    else:
        click.echo(fl.ot.format_tableaux(tableaux, format or "otsoft"), nl=False)
    for higher, lower in tableaux.fixed_rankings:
        click.echo(f"The format has no place for the fixed ranking {higher} >> {lower}.", err=True)


COMMANDS = [rank, typology, show, convert]


def _is_system(source: Path) -> bool:
    return source.suffix.lower() == ".toml"


def _load(
    source: Path,
    inputs: Sequence[str],
    inputs_file: Path | None,
    harmonic: bool,
    frequencies: Path | None = None,
    bounded: bool = False,
) -> "Tableaux":
    if not _is_system(source):
        if inputs or inputs_file:
            raise click.UsageError("A tableau file has its own inputs. Give it alone.")
        return read_main(fl.read_tableaux, source, frequencies)
    system = fl.ot.load_system(source)
    words = [*inputs, *(read_main(fl.ot.read_forms, inputs_file, system) if inputs_file else ())]
    return system.tableaux(
        words if inputs or inputs_file else None, harmonic=harmonic, bounded=bounded
    )


def _with_fixed(tableaux: "Tableaux", rankings: Sequence[str]) -> "Tableaux":
    for ranking in rankings:
        tableaux = tableaux.with_fixed_ranking(ranking)
    return tableaux


def _echo_conflict(conflict: "ConflictError", as_json: bool) -> None:
    if as_json:
        pairs = [pair._asdict() for pair in conflict.pairs]
        echo_json(
            {"constraints": conflict.constraints, "conflict": pairs, "smallest": conflict.smallest}
        )
    else:
        click.echo(conflict.table())


def tableau_facts(tableau: "Tableau") -> dict[str, object]:
    """Return what --json says of a tableau's candidates."""
    marks = tableau.violations
    return {
        "input": tableau.input,
        "constraints": tableau.constraints,
        "candidates": tableau.candidates,
        "hidden": tableau.hidden,
        "violations": (marks if (marks % 1).any() else marks.astype(int)).tolist(),
    }


def _observed_facts(tableau: "Tableau") -> dict[str, object]:
    return tableau_facts(tableau) | {"frequencies": tableau.frequencies.tolist()}


def _solution_facts(result: "Ranking | Weighting") -> dict[str, object]:
    if isinstance(result, fl.ot.Weighting):
        return {"weights": result.weights, "parses": result.parses}
    return {
        "strata": result.strata,
        "conditions": [vars(condition) for condition in result.conditions],
        "necessary": result.necessary,
        "parses": result.parses,
    }


def _language_facts(language: "Language") -> dict[str, object]:
    grammar = (
        {"weights": language.weights} if language.theory == "hg" else {"strata": language.strata}
    )
    conditions = [vars(condition) for condition in language.conditions]
    overt = {"overt": language.overt} if language.tableaux.hidden else {}
    return {"winners": language.winners, **overt, **grammar, "conditions": conditions}
