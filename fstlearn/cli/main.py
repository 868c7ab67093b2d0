"""The command group: it loads a subcommand when asked, and reports a user's mistake in a line."""

import gc
import io
import sys
import warnings
from importlib import import_module
from typing import Any

import click

import fstlearn as fl
from fstlearn.cli.common import Interrupted
from fstlearn.cli.tables import reporting_tables

COMMANDS = (
    "learn",
    "learn-lexicon",
    "inflect",
    "apply",
    "evaluate",
    "show",
    "export",
    "verify",
    "compose",
    "hierarchy",
    "ot",
    "maxent",
    "bench",
)
# A large file makes millions of tuples. At Python's usual rate, searching them for cycles takes a
# third of the time.
_OBJECTS_BETWEEN_COLLECTIONS = 200_000


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = import_module(f"fstlearn.cli.{cmd_name.replace('-', '_')}").command
        return command

    def invoke(self, ctx: click.Context) -> Any:
        # Results are IPA, which a Windows code page cannot write to a pipe.
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(encoding="utf-8", errors="backslashreplace")
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        try:
            with reporting_tables(ctx), warnings.catch_warnings():
                warnings.simplefilter("default", UserWarning)
                warnings.showwarning = _show_warning
                return super().invoke(ctx)
        except fl.FstlearnError as error:
            raise click.ClickException(str(error)) from error
        except click.exceptions.NoArgsIsHelpError:
            raise
        except click.UsageError as error:
            usage = f" See {error.ctx.command_path} --help." if error.ctx else ""
            raise click.UsageError(_sentence(error.format_message()) + usage) from error
        except BrokenPipeError:
            raise  # Click ends quietly.
        except OSError as error:
            raise click.ClickException(f"{error}.") from error
        except MemoryError as error:
            raise click.ClickException("There is not enough memory. Use less data.") from error
        except (KeyboardInterrupt, SystemError) as error:
            if not _is_interruption(error):
                raise
            raise Interrupted("Interrupted.") from error


def _sentence(message: str) -> str:
    return message if message.endswith((".", "?", "?)")) else f"{message}."


def _show_warning(message: object, *_: object, **__: object) -> None:
    click.echo(f"Warning: {message}", err=True)


def _is_interruption(error: BaseException | None) -> bool:
    """Numba reports Ctrl-C as a SystemError that it caused."""
    return error is not None and (
        isinstance(error, KeyboardInterrupt) or _is_interruption(error.__cause__)
    )


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(fl.__version__, prog_name="fstlearn")
def main() -> None:
    """Learn phonological grammars from data, as OpenFst machines."""
