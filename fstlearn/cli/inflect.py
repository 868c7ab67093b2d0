"""fstlearn inflect: the forms of lemmas, or the lemmas and tags of forms."""

import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import click

import fstlearn as fl
from fstlearn.cli.common import FILE, echo_json, json_option

if TYPE_CHECKING:
    from fstlearn.lexicon.inflection.inflector import Inflector

# A lemma, a form and tags, in UniMorph's order.
_InflectedWord = tuple[str, str, str]


@click.command("inflect", short_help="Inflect lemmas, or analyse forms.")
@click.argument("model", type=FILE)
@click.argument("words", nargs=-1, metavar="[LEMMA [TAGS]...]")
@click.option("--input", "-i", "file", type=FILE, help="A file with a request on each line.")
@click.option("--analyse", "--analyze", is_flag=True, help="Take forms, and give lemmas and tags.")
@click.option("--guess", is_flag=True, help="With --analyse, give new lemmas too.")
@click.option("--trust", is_flag=True, help="Say how far to trust each form, and give its rivals.")
@json_option
def command(
    model: Path,
    words: tuple[str, ...],
    file: Path | None,
    analyse: bool,
    guess: bool,
    trust: bool,
    as_json: bool,
) -> None:
    """Print the form of LEMMA for each of TAGS, or with no tags its whole paradigm.

    MODEL is what learn-lexicon saved from lemmas, forms and tags. With no lemma, each line of a
    file or of standard input has a lemma and, after a tab, its tags; a form between them is
    ignored. Results are then triples too. A request that fails is reported on standard error, and
    the exit status is 1.

    \b
    fstlearn inflect turkish.fstl kedi 'N;GEN;SG'
    fstlearn inflect turkish.fstl --analyse kedinin
    """
    if words and file is not None:
        raise click.UsageError("Give words or --input, not both.")
    if guess and not analyse:
        raise click.UsageError("--guess goes with --analyse.")
    if trust and analyse:
        raise click.UsageError("--trust goes without --analyse.")
    if not isinstance(inflector := fl.load(model), fl.Inflector):
        raise fl.FstlearnError(
            f"{model} was not learned from lemmas, forms and tags. Use fstlearn apply."
        )
    found: list[_InflectedWord] = []
    has_failed = False
    for place, cells in _requests(words, file, analyse):
        try:
            found += _analyses(inflector, cells, guess) if analyse else _forms(inflector, cells)
        except fl.FstlearnError as error:
            click.echo(f"{place}: {error}", err=True)
            has_failed = True
            found.append(("", cells[0], "") if analyse else (cells[0], "", cells[-1]))
    judgements = [inflector.judge(x, tags) if trust and form else None for x, form, tags in found]
    results = list(zip(found, judgements, strict=True))
    if as_json:
        echo_json(
            [
                dict(zip(("lemma", "form", "tags"), word, strict=True))
                | (one._asdict() if one else {})
                for word, one in results
            ]
        )
    elif found:
        shown = slice(1, 2) if len(words) > 1 and not analyse else slice(None)
        rows = ([*word[shown], *([one.remark] if one else [])] for word, one in results)
        click.echo("\n".join(map("\t".join, rows)))
    sys.exit(int(has_failed))


def _requests(
    words: tuple[str, ...], file: Path | None, analyse: bool
) -> Iterator[tuple[str, list[str]]]:
    """Yield the cells of each request, after what a message calls it."""
    from fstlearn.base.files import as_seen, stream_lines

    if words:
        lemma, *all_tags = words
        rows = [[w] for w in words] if analyse or not all_tags else [[lemma, t] for t in all_tags]
        yield from (("Error", row) for row in rows)
        return
    for number, line in enumerate((line for lines in stream_lines(file) for line in lines), 1):
        if line.strip():
            yield f"line {number}", [as_seen(cell).strip() for cell in line.rstrip().split("\t")]


def _forms(inflector: "Inflector", cells: list[str]) -> list[_InflectedWord]:
    lemma, tags = cells[0], cells[:3][-1]
    if len(cells) > 1:
        return [(lemma, inflector.inflect(lemma, tags), tags)]
    if ";" in lemma:
        raise fl.FstlearnError(
            f"{lemma!r} seems to hold tags. Put a tab between a lemma and its tags."
        )
    return [(lemma, form, tags) for tags, form in inflector.paradigm(lemma).items()]


def _analyses(inflector: "Inflector", cells: list[str], guess: bool) -> list[_InflectedWord]:
    if len(cells) > 1:
        raise fl.FstlearnError("The line has several columns. Give one form on each line.")
    if not (found := inflector.analyse(cells[0], guess=guess)):
        advice = "" if guess else " For new lemmas, add --guess."
        raise fl.FstlearnError(f"No lemma has the form {cells[0]!r}.{advice}")
    return [(lemma, cells[0], tags) for lemma, tags in found]
