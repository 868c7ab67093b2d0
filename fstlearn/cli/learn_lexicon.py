"""fstlearn learn-lexicon: underlying forms and rules from paradigms."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fstlearn as fl
from fstlearn.cli.common import (
    FILE,
    echo_json,
    features_option,
    grammar_output,
    json_option,
    mismatch_rows,
    refuse_overwriting,
    write_grammar,
)
from fstlearn.cli.tables import (
    read_features,
    read_main,
    read_other,
    table_keywords,
    table_options,
)

if TYPE_CHECKING:
    from fstlearn.lexicon import Analysis
    from fstlearn.lexicon.inflection.inflector import Inflector
    from fstlearn.lexicon.trust import HeldOutCells


@click.command("learn-lexicon", short_help="Learn underlying forms and rules from paradigms.")
@click.argument("paradigms", type=FILE)
@grammar_output()
@table_options("PARADIGMS", "stem=1,inflections=3-8 or lemma=1,form=3,tags=2")
@features_option
@click.option(
    "--learner",
    type=click.Choice(["auto", "rules", "isl2", "inflection"]),
    default="auto",
    show_default=True,
    help="rules finds ordered feature rules. isl2 is exact, for one local process."
    " inflection inflects lemmas. auto is inflection for lemmas and tags, and otherwise rules.",
)
@click.option(
    "--time-budget",
    type=float,
    metavar="SECONDS",
    help="The longest to search. The default for rules is about a minute's work.",
)
@click.option(
    "--trace",
    type=click.Path(path_type=Path, file_okay=False),
    help="For isl2: a folder for pictures of each step.",
)
@click.option(
    "--lexicon", type=FILE, help="For rules: morphemes and their underlying forms, to keep."
)
@click.option("--trusted", type=FILE, help="For rules: a rule file to keep, and learn around.")
@click.option(
    "--relearn",
    is_flag=True,
    default=None,
    help="For rules: predict held-out cells by five more searches, and not by refitting.",
)
@click.option("--derivations", is_flag=True, help="Print the derivation of every word.")
@click.option("--predict", is_flag=True, help="Print a form for each gap in the paradigms.")
@click.option(
    "--new-stems",
    type=FILE,
    help="More paradigms, laid out alike, whose stems are inferred without changing the rules.",
)
@json_option
def command(
    paradigms: Path,
    output: Path | None,
    features: Path | None,
    learner: str,
    derivations: bool,
    predict: bool,
    new_stems: Path | None,
    as_json: bool,
    **options: object,
) -> None:
    """Learn from PARADIGMS, whose forms have no boundaries marked.

    Each line has a word's morphemes, as in CAT-PL, and its form; or a lemma, a form and tags. Or
    else the file is a table, with a row for each stem and a column for each inflection. Ctrl-C
    stops the search, and prints the best analysis so far.
    """
    given: dict[str, Any] = {name: value for name, value in options.items() if value is not None}
    refuse_overwriting(
        output, paradigms, features, new_stems, *map(given.get, ("lexicon", "trusted"))
    )
    words, table = read_main(fl.read_paradigms, paradigms), read_features(features)
    new_words = (
        None
        if new_stems is None
        else read_other(fl.read_paradigms, new_stems, like=words, **table_keywords())
    )
    analysis = fl.learn_lexicon(words, learner, table, **given)
    if not isinstance(analysis, fl.Analysis):
        if derivations or new_stems:
            raise click.UsageError(
                "--derivations and --new-stems need --learner rules. To inflect a new lemma, save"
                " the model and use fstlearn inflect."
            )
        _report_inflection(analysis, output, predict, as_json)
        return
    if new_words is not None:
        analysis = analysis.extended(new_words)
    if output is not None:
        write_grammar(analysis, output)
    if as_json:
        echo_json(_facts(analysis, derivations, predict))
        return
    from fstlearn.lexicon import report

    sections = [str(analysis)]
    sections += [report.derivations_by_stem(analysis)] if derivations else []
    sections += [report.predictions(analysis, analysis.predict())] if predict else []
    click.echo("\n\n".join(sections))


def _report_inflection(
    inflector: "Inflector", output: Path | None, predict: bool, as_json: bool
) -> None:
    from fstlearn.lexicon.report import as_text

    if output is not None:
        write_grammar(inflector, output)
    gaps = inflector.predictions().items() if predict else ()
    if as_json:
        facts = {"lemmas": inflector.lemmas, "tags": inflector.tags, "sections": inflector.sections}
        listed = [{"lemma": lemma, "tags": tags} | one._asdict() for (lemma, tags), one in gaps]
        echo_json(
            facts | {"held_out": inflector.held_out} | ({"predictions": listed} if predict else {})
        )
    else:
        rows = [(lemma, one.form, tags, one.remark) for (lemma, tags), one in gaps]
        more = (
            {"Predictions": rows or [("none: the paradigms have no gaps", "", "", "")]}
            if predict
            else {}
        )
        click.echo(as_text({**inflector.sections, **more}))


def _facts(analysis: "Analysis", derivations: bool, predict: bool) -> dict[str, object]:
    from fstlearn.lexicon.report import rule_lines

    facts: dict[str, object] = {
        "lexicon": dict(analysis.lexicon),
        "rules": rule_lines(analysis),
        "fixed": analysis.fixed,
        "support": [rule._asdict() | {"is_weak": rule.is_weak} for rule in analysis.support],
        "held_out": analysis.held_out and _held_out_facts(analysis, analysis.held_out),
        "phonology": str(analysis.phonology),
        "states": analysis.phonology.num_states,
        "orderings": [ordering._asdict() for ordering in analysis.orderings],
        "exceptions": mismatch_rows(analysis, analysis.exceptions),
        "rivals": [rival._asdict() | {"lexicon": dict(rival.lexicon)} for rival in analysis.rivals],
        "notes": analysis.notes,
    }
    if derivations:
        _, *columns = zip(*analysis.derivation().rows, strict=True)
        facts["derivations"] = [{"word": word, "steps": steps} for word, *steps in columns]
    if predict:
        facts["predictions"] = [prediction._asdict() for prediction in analysis.predict()]
    return facts


def _held_out_facts(analysis: "Analysis", held_out: "HeldOutCells") -> dict[str, object]:
    return {
        "right": held_out.right,
        "tested": len(held_out.cells),
        "accuracy": held_out.accuracy,
        "is_relearned": held_out.is_relearned,
        "misses": mismatch_rows(analysis, held_out.misses),
    }
