"""How commands read tables: --columns and --header, and the line that says what was read."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

import fstlearn as fl

if TYPE_CHECKING:
    from logging import LogRecord

    from fstlearn.segments import FeatureTable

Read = TypeVar("Read")
Decorated = TypeVar("Decorated", bound=Callable[..., Any])

_OPTIONS, _DATA, _UNSAID = "table options", "data read", "lines to say"


def table_options(table: str, example: str) -> Callable[[Decorated], Decorated]:
    """Add the options for a command's main table, which `read_main` then uses."""

    def keep(context: click.Context, option: click.Parameter, value: object) -> None:
        if value is not None:
            context.meta.setdefault(_OPTIONS, {})[option.name] = value

    columns = click.option(
        "--columns",
        metavar="ROLE=COLUMN,...",
        expose_value=False,
        callback=keep,
        help=f"Name the columns of {table} by heading or number, as in {example}.",
    )
    header = click.option(
        "--header/--no-header",
        default=None,
        expose_value=False,
        callback=keep,
        help=f"Say whether {table} has a header.",
    )
    return lambda function: columns(header(function))


pairs_options = table_options("PAIRS", "input=2,output=IPA")
tableaux_options = table_options("the table", "frequency=3 or constraints=3-9")
feature_table_options = table_options("the feature table", "segment=2")


def read_main(reader: Callable[..., Read], *arguments: Any, **keywords: Any) -> Read:
    """Read the table that --columns and --header describe."""
    return _read(reader, arguments, keywords | table_keywords(), has_options=True)


def read_other(reader: Callable[..., Read], *arguments: Any, **keywords: Any) -> Read:
    """Read a further table. No option describes it, so a refusal says how to edit it."""
    return _read(reader, arguments, keywords, has_options=False)


def read_features(path: Path | None, *, is_main: bool = False) -> "FeatureTable | None":
    """Return the table that --features names, if it was given."""
    return None if path is None else (read_main if is_main else read_other)(fl.read_features, path)


def table_keywords() -> dict[str, Any]:
    """Return the options that were given for the main table."""
    return dict(_meta().get(_OPTIONS, {}))


@contextmanager
def reporting_tables(context: click.Context) -> Iterator[None]:
    """Run a command. Say what it read or, if it fails over a word, which line has the word.

    A terminal is told as soon as a table is read. A log or a pipe is told at the end, so that a
    run that fails leaves just its error there.
    """
    try:
        yield
    except fl.FstlearnError as error:
        from fstlearn.base.tables import ColumnsError
        from fstlearn.base.tables.records import name_line

        if isinstance(error, ColumnsError):  # Another file names it, so no option describes it.
            raise fl.FstlearnError(error.advising(None)) from error
        name_line(error, context.meta.get(_DATA, ()))
        raise
    except SystemExit:
        _say(context.meta)
        raise
    _say(context.meta)


def _say(meta: dict[str, Any]) -> None:
    if lines := meta.pop(_UNSAID, None):
        click.echo(" ".join(lines), err=True)


def _meta() -> dict[str, Any]:
    return click.get_current_context().meta


def _read(
    reader: Callable[..., Read],
    arguments: tuple[Any, ...],
    keywords: dict[str, Any],
    has_options: bool,
) -> Read:
    from fstlearn.base.tables import ColumnsError
    from fstlearn.base.tables.columns import LOG

    lines: list[str] = []

    def collect(record: "LogRecord") -> bool:
        lines.append(record.getMessage())
        return False

    level = LOG.level
    LOG.setLevel("INFO")
    LOG.addFilter(collect)
    try:
        result = reader(*arguments, **keywords)
    except ColumnsError as error:
        raise fl.FstlearnError(error.advising("command" if has_options else None)) from error
    finally:
        LOG.removeFilter(collect)
        LOG.setLevel(level)
    _meta().setdefault(_UNSAID, {}).update(dict.fromkeys(lines))
    _meta().setdefault(_DATA, []).append(result)
    if sys.stderr.isatty():
        _say(_meta())
    return result
