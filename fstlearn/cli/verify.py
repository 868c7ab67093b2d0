"""fstlearn verify: exact verdicts on a machine."""

from pathlib import Path

import click

import fstlearn as fl
from fstlearn.cli.common import FILE, echo_json, features_option, json_option
from fstlearn.cli.machine_options import open_machine, tokens_option
from fstlearn.cli.tables import (
    feature_table_options,
)

EXIT_FAILED = 1
EXIT_UNDECIDED = 3


@click.command("verify", short_help="Decide whether a machine is subsequential, local and more.")
@click.argument("machine", type=FILE)
@click.option(
    "--expect",
    "expectations",
    metavar="CLAIM",
    multiple=True,
    help="Check only this, such as functional, isl:2 or not-osl. May be repeated.",
)
@click.option("--equivalent-to", "other", type=FILE, help="Check that it equals this machine.")
@click.option("--budget", type=click.IntRange(min=1), help="Steps allowed for each search.")
@tokens_option
@features_option
@feature_table_options
@json_option
def command(
    machine: Path,
    expectations: tuple[str, ...],
    other: Path | None,
    budget: int | None,
    tokens: str,
    features: Path | None,
    as_json: bool,
) -> None:
    """Report on MACHINE: a model, a rule file, an FST, AT&T text or ARCHIVE.far:MEMBER.

    Exits with 1 if something that was expected is false, or else with 3 if a verdict is undecided.
    """
    from fstlearn.checks.report import format_verdicts

    try:
        grammar, *others = (
            open_machine(path, tokens, features) for path in (machine, other) if path
        )
    except fl.BudgetError as error:
        click.echo(f"Undecided: {error}", err=True)
        raise SystemExit(EXIT_UNDECIDED) from error
    options = {} if budget is None else {"budget": budget}
    report = fl.verify(grammar, **options)
    expected = {claim: report.expect(claim) for claim in expectations}
    for second in others:
        expected["equivalent"] = fl.equivalent(grammar, second, **options)
    shown = expected or report.verdicts
    if as_json:
        echo_json({name: v.to_dict() for name, v in shown.items()} | {"notes": report.notes})
    else:
        click.echo(format_verdicts(list(shown.values()), report.notes))
    if any(verdict.holds is False for verdict in expected.values()):
        raise SystemExit(EXIT_FAILED)
    if not all(verdict.decided for verdict in shown.values()):
        raise SystemExit(EXIT_UNDECIDED)
