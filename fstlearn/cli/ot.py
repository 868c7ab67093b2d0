"""`fstlearn ot`, and its commands that need a system: contenders, eval, compile and learn."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fstlearn as fl
from fstlearn.base.progress import with_progress
from fstlearn.cli.common import (
    FILE,
    WORD_FILE_SUFFIXES,
    echo_json,
    grammar_facts,
    grammar_output,
    json_option,
    refuse_overwriting,
    write_grammar,
)
from fstlearn.cli.ot_tableaux import COMMANDS, all_option, tableau_facts
from fstlearn.cli.tables import (
    read_main,
    read_other,
    table_options,
)

if TYPE_CHECKING:
    from fstlearn.ot import SurfaceResult, System

_system_argument = click.argument("system_file", metavar="SYSTEM", type=FILE)


def _grammar_options(function: Callable[..., Any]) -> Callable[..., Any]:
    ranking = click.option("--ranking", "-r", help="Such as 'A, B >> C'. A stratum adds up marks.")
    weights = click.option("--weights", "-w", help="For Harmonic Grammar, such as 'A=2, B=1.5'.")
    return ranking(weights(function))


@click.group("ot", commands=COMMANDS, short_help="Rank, evaluate and compile OT grammars.")
def command() -> None:
    """Optimality Theory: tableaux, rankings, typologies and compiled grammars."""


@command.command()
@_system_argument
@click.argument("words", nargs=-1, required=True)
@_grammar_options
@click.option("--include", multiple=True, metavar="OUTPUT", help="Show this output too.")
@click.option("--hg", "harmonic", is_flag=True, help="Show all that win under some weights.")
@all_option
@click.option("--no-ties", is_flag=True, help="Show one of the candidates with the same marks.")
@click.option("--format", "style", type=click.Choice(["text", "html", "latex"]), default="text")
@json_option
def contenders(
    system_file: Path,
    words: tuple[str, ...],
    ranking: str | None,
    weights: str | None,
    include: tuple[str, ...],
    harmonic: bool,
    bounded: bool,
    no_ties: bool,
    style: str,
    as_json: bool,
) -> None:
    """Print the tableau of every candidate that wins under some ranking."""
    system = fl.ot.load_system(system_file)
    options: dict[str, Any] = {"include": include, "harmonic": harmonic, "ties": not no_ties}
    options["bounded"] = bounded
    texts, facts = [], []
    for word in words:
        if ranking or weights:
            shown = system.explain(word, _grammar(system, ranking, weights), **options)
            texts.append(getattr(shown, f"to_{style}")())
            facts.append(tableau_facts(shown.tableau) | {"optima": shown.optima})
        else:
            tableau = system.tableau(word, **options)
            texts.append(getattr(tableau, f"to_{style}")())
            facts.append(tableau_facts(tableau))
    if as_json:
        echo_json(facts)
    else:
        click.echo("\n\n".join(texts))


@command.command("eval")
@_system_argument
@click.argument("words", nargs=-1)
@_grammar_options
@click.option("--parses", is_flag=True, help="Show the syllables and feet of the optima.")
@click.option("--inputs", type=FILE, help="A file of more words, one on each line.")
@table_options("--inputs", "word=2")
@json_option
def evaluate(
    system_file: Path,
    words: tuple[str, ...],
    ranking: str | None,
    weights: str | None,
    parses: bool,
    inputs: Path | None,
    as_json: bool,
) -> None:
    """Print each word and the outputs of all its optima, with tabs between them.

    WORDS may also be the name of a file of them.
    """
    if len(words) == 1 and not inputs and words[0].lower().endswith(WORD_FILE_SUFFIXES):
        inputs, words = Path(words[0]), ()
    if not words and not inputs:
        raise click.UsageError("Give some words, or a file of them with --inputs.")
    system = fl.ot.load_system(system_file)
    grammar = _grammar(system, ranking, weights)
    listed = [*words, *(read_main(fl.ot.read_forms, inputs, system) if inputs else ())]
    results = [
        (word, system.evaluate(word, grammar, parses=parses))
        for word in with_progress(listed, "words")
    ]
    if as_json:
        echo_json([{"input": word, "outputs": outputs} for word, outputs in results])
        return
    for word, outputs in results:
        click.echo("\t".join([word, *(str(output) or "∅" for output in outputs)]))


@command.command("compile")
@_system_argument
@_grammar_options
@grammar_output(required=True)
@click.option("--boundaries", is_flag=True, help="Accept + in inputs.")
@click.option("--budget", type=click.IntRange(1), help="Give up past this many states.")
@json_option
def compile_grammar(
    system_file: Path,
    ranking: str | None,
    weights: str | None,
    output: Path,
    boundaries: bool,
    budget: int | None,
    as_json: bool,
) -> None:
    """Compile a ranking to one exact transducer, for apply, verify, compose and export."""
    refuse_overwriting(output, system_file)
    system = fl.ot.load_system(system_file)
    limits = {"budget": budget} if budget else {}
    grammar = system.grammar(_grammar(system, ranking, weights), boundaries=boundaries, **limits)
    write_grammar(grammar, output)
    if as_json:
        echo_json(grammar_facts(grammar))
    else:
        click.echo(f"Wrote {output}: {grammar.kind}, {grammar.num_states} states.")


@command.command()
@_system_argument
@click.argument("forms", type=FILE)
@grammar_output()
@click.option("--inputs", type=FILE, help="The inputs that define the typology, one on each line.")
@click.option("--order", default=2, show_default=True, help="The n of the n-grams.")
@click.option("--continuation", default=2 / 3, help="The chance that an input goes on: 2/3.")
@click.option("--criterion", type=click.Choice(["entropy", "likelihood"]), default="entropy")
@table_options("FORMS", "word=2")
@json_option
def learn(
    system_file: Path,
    forms: Path,
    output: Path | None,
    inputs: Path | None,
    order: int,
    continuation: float,
    criterion: str,
    as_json: bool,
) -> None:
    """Choose a ranking from surface FORMS alone, one on each line, and print every score."""
    refuse_overwriting(output, system_file, forms, inputs)
    system = fl.ot.load_system(system_file)
    result = fl.ot.learn_from_surface(
        system,
        with_progress(read_main(fl.ot.read_forms, forms, system), "words"),
        read_other(fl.ot.read_forms, inputs, system) if inputs else None,
        order=order,
        continuation=continuation,
        criterion=criterion,
    )
    if as_json:
        echo_json(_learning_facts(result))
    else:
        click.echo(result)
    if output:
        write_grammar(result.grammar, output)


def _grammar(
    system: "System", ranking: str | None, weights: str | None
) -> tuple[tuple[str, ...], ...] | dict[str, float]:
    from fstlearn.ot.tableaux.strata import as_strata, as_weights

    if ranking and not weights:
        return as_strata(ranking, system.names)
    if weights and not ranking:
        return as_weights(weights, system.names)
    raise click.UsageError("Give either --ranking or --weights.")


def _learning_facts(result: "SurfaceResult") -> dict[str, object]:
    numbers = ("entropy", "unigram_entropy", "log_likelihood")
    return {
        "ranking": result.ranking,
        "forms": result.num_forms,
        "scores": [
            {"ranking": score.language.ranking} | {name: getattr(score, name) for name in numbers}
            for score in result.scores
        ],
        "ruled_out": [{"ranking": each.ranking, "by": form} for each, form in result.ruled_out],
        "unscored": [language.ranking for language in result.unscored],
    }
