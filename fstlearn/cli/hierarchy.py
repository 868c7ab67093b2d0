"""`fstlearn hierarchy`: contrastive feature hierarchies."""

import sys
from collections.abc import Callable
from functools import wraps
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import fstlearn as fl
from fstlearn.base import limits
from fstlearn.cli.common import (
    FILE,
    Command,
    echo_json,
    features_option,
    grammar_facts,
    grammar_output,
    json_option,
    refuse_overwriting,
    write_grammar,
)
from fstlearn.cli.tables import (
    read_features,
    read_main,
    table_options,
)

if TYPE_CHECKING:
    from fstlearn.hierarchy import Hierarchy
    from fstlearn.segments import FeatureTable


_class_option = click.option(
    "--class",
    "segment_class",
    type=click.Choice(["vowel", "consonant", "tone"]),
    help="Keep only these segments of PHOIBLE's inventories.",
)
_inventory_options = table_options("the inventory", "segment=2 or language=1,segments=3")
_order_option = click.option(
    "--order", help='Such as "low > round > ATR". Other features follow in column order.'
)
_budget_option = click.option(
    "--budget",
    type=click.IntRange(min=1),
    default=limits.TIED_SEGMENT_SETS,
    help="Stop after this many different sets of segments. The default is 100,000.",
)


def _takes_inventory(run: Command) -> Command:
    """Add the arguments that name an inventory, and pass on its feature table."""

    @click.argument("path", metavar="[INVENTORY]", type=FILE, required=False)
    @click.option("--segments", help='Such as "i e a o u": IPA, or a part of INVENTORY.')
    @click.option("--language", help="The name, code or ID of one inventory in the file.")
    @_class_option
    @_inventory_options
    @features_option
    @wraps(run)
    def with_inventory(
        path: Path | None,
        segments: str | None,
        language: str | None,
        segment_class: str | None,
        features: Path | None,
        **options: Any,
    ) -> None:
        refuse_overwriting(options.get("output"), path, features)
        table = read_features(features, is_main=path is None)
        if path is not None and " " in path.name and not (path.suffix or path.exists()):
            raise click.UsageError(f'For a list of segments, give --segments "{path}".')
        if path is not None:
            table = read_main(
                fl.hierarchy.read_inventory,
                path,
                language,
                features=table,
                segment_class=segment_class,
            )
        elif language or segment_class or (table is None and segments is None):
            raise click.UsageError("Give an INVENTORY file, or else --segments alone.")
        run(table if segments is None else fl.hierarchy.as_inventory(segments, table), **options)

    return with_inventory


def _by_feature(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str | None]:
    """Read each "cg: p t" as a feature and its segments; a bare feature stands for them all."""
    stated: dict[str, str | None] = {}
    for text in texts:
        feature, _, segments = map(str.strip, text.partition(":"))
        earlier = stated.get(feature, "")
        stated[feature] = f"{earlier} {segments}" if segments and earlier is not None else None
    return stated


def _primaries(
    context: click.Context, option: click.Parameter, texts: tuple[str, ...]
) -> dict[str, str]:
    primaries: dict[str, str] = {}
    for text in texts:
        secondary, _, primary = map(str.strip, text.partition(":"))
        if not primary or primaries.setdefault(secondary, primary) != primary:
            raise click.BadParameter(f"{secondary!r} needs one primary, as in anterior:coronal.")
    return primaries


def _segments_option(name: str, meaning: str) -> Callable[[Command], Command]:
    return click.option(
        name, multiple=True, callback=_by_feature, metavar='"FEATURE[: SEGMENTS]"', help=meaning
    )


def _takes_demands(run: Command) -> Command:
    run = _segments_option("--unspecified", "These must have no value. Repeatable.")(run)
    return _segments_option("--specified", "These must have a value. Repeatable.")(run)


def _takes_remedy(run: Command) -> Command:
    run = click.option(
        "--remedy",
        type=click.Choice(["primary-first", "repair"]),
        help="Choose the primary feature first (the default), or repair the tree afterwards.",
    )(run)
    return click.option(
        "--secondary",
        multiple=True,
        callback=_primaries,
        metavar="FEATURE:PRIMARY",
        help="Keep a feature below its primary one, as in anterior:coronal. Repeatable.",
    )(run)


def _takes_tree(run: Command) -> Command:
    """Add the options that choose a tree, and pass on that tree."""

    @_takes_inventory
    @_order_option
    @click.option(
        "--method",
        type=click.Choice(["id3", "sda"]),
        default="id3",
        help="id3 (the default): the order only breaks ties. sda: the order alone decides.",
    )
    @_takes_remedy
    @wraps(run)
    def with_tree(
        inventory: "FeatureTable",
        order: str | None,
        method: str,
        secondary: dict[str, str],
        remedy: str | None,
        **options: Any,
    ) -> None:
        if method == "id3":
            run(fl.hierarchy.id3(inventory, order, secondary=secondary, remedy=remedy), **options)
        elif secondary or remedy:
            raise click.UsageError("Remedies are for id3. With sda, order the primary first.")
        else:
            run(fl.hierarchy.successive_division(inventory, order), **options)

    return with_tree


@click.group("hierarchy")
def command() -> None:
    """Build and test contrastive feature hierarchies.

    An INVENTORY is a feature table, a file that lists IPA segments, or PHOIBLE's phoible.csv.
    """


@command.command()
@_takes_tree
@click.option(
    "--format",
    "form",
    type=click.Choice(["text", "table", "latex", "svg"]),
    default="text",
    help="What to print. The default is the tree as text, with its table.",
)
@click.option(
    "--output",
    "-o",
    type=FILE,
    help="Also write the tree (.svg .png .pdf .tex .txt) or its specifications (.tsv .csv).",
)
@json_option
def tree(tree: "Hierarchy", form: str, output: Path | None, as_json: bool) -> None:
    """Show an inventory's tree and contrastive specifications."""
    if output is not None:
        tree.save(output)
    if as_json:
        echo_json(tree.to_record())
    elif form == "text":
        click.echo(f"{tree.to_text(styled=True)}\n\n{tree.to_table()}")
    else:
        click.echo({"table": tree.to_table, "latex": tree.to_latex, "svg": tree.to_svg}[form]())


@command.command("compile")
@_takes_tree
@click.option(
    "--machine",
    type=click.Choice(["specifier", "restorer", "classifier"]),
    default="specifier",
    help="Segments to contrastive values (the default), the inverse, or all values to segments.",
)
@grammar_output(required=True)
@json_option
def compile_tree(tree: "Hierarchy", machine: str, output: Path, as_json: bool) -> None:
    """Save a tree as a model, for apply, compose and export."""
    grammar = getattr(tree, machine)()
    write_grammar(grammar, output)
    if as_json:
        echo_json(grammar_facts(grammar))
    else:
        click.echo(grammar)


@command.command()
@_takes_inventory
@click.option("--order", required=True, help='The proposed order, such as "low > round > ATR".')
@_segments_option("--matters", "The specifications that the analysis rests on. Repeatable.")
@_takes_remedy
@json_option
def check(inventory: "FeatureTable", order: str, as_json: bool, **options: Any) -> None:
    """Test whether entropy reproduces a proposed order."""
    result = fl.hierarchy.check_order(inventory, order, **options)
    if as_json:
        echo_json(result.to_record())
    else:
        click.echo(result)


@command.command()
@_takes_inventory
@_takes_demands
@click.option("--list", "listed", type=click.IntRange(min=0), default=0, help="Show this many.")
@_budget_option
@json_option
def count(inventory: "FeatureTable", listed: int, as_json: bool, **options: Any) -> None:
    """Count the trees that ties allow, and show what they share."""
    space = fl.hierarchy.allowed_trees(inventory, **options)
    trees = islice(space, min(listed, sys.maxsize))
    if as_json:
        echo_json(space.to_record() | {"trees": [tree.to_record() for tree in trees]})
        return
    click.echo(space)
    for tree in trees:
        click.echo(f"\n{tree.to_text(styled=True)}")


@command.command()
@_takes_inventory
@_takes_demands
@click.option("--limit", type=click.IntRange(1, 10**6), default=20, help="The default is 20.")
@_budget_option
@json_option
def orders(inventory: "FeatureTable", limit: int, as_json: bool, **options: Any) -> None:
    """Find the orders that give the specifications you need."""
    found = list(islice(fl.hierarchy.find_orders(inventory, **options), limit + 1))
    shown, is_complete = found[:limit], len(found) <= limit
    if as_json:
        echo_json({"families": [vars(family) for family in shown], "complete": is_complete})
        return
    click.echo("\n".join(map(str, shown)) or "Entropy allows no order that does this.")
    if not is_complete:
        click.echo("There are more. Raise --limit to see them.")


@command.command()
@click.argument("paths", metavar="INVENTORIES...", type=FILE, nargs=-1, required=True)
@_class_option
@_inventory_options
@features_option
@_order_option
@_budget_option
@click.option("--output", "-o", type=FILE, help="Write the rows here (.csv or .tsv).")
@click.option("--plot", type=FILE, help="Write the summary plot here (.svg, .png or .pdf).")
@json_option
def survey(
    paths: tuple[Path, ...],
    segment_class: str | None,
    features: Path | None,
    order: str | None,
    budget: int,
    output: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    """Find the root, depth and number of trees of many inventories."""
    for written in (output, plot):
        refuse_overwriting(written, *paths, features)
    inventories = read_main(
        fl.hierarchy.read_inventories,
        *paths,
        features=read_features(features),
        segment_class=segment_class,
    )
    result = fl.hierarchy.survey(inventories, order, budget=budget, progress=True)
    if output is not None:
        result.save(output)
    if plot is not None:
        result.plot(plot)
    if as_json:
        echo_json([row._asdict() for row in result])
    else:
        click.echo(result if output is None else result.summary())
