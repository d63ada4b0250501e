"""The command line: one file a command. Exit codes: 0 done, 1 a fault, 2 bad input, 130 interrupted."""

import io
import sys

import typer

from bnexplore.cli.commands import COMMANDS, LazyCommands
from bnexplore.cli.console import errors
from bnexplore.cli.dashboard import dashboard
from bnexplore.core.errors import InputError

app = typer.Typer(
    cls=LazyCommands,
    add_completion=False,
    pretty_exceptions_enable=False,
    subcommand_metavar="[COMMAND]",
    context_settings={"help_option_names": ["--help", "-h"]},
)
app.callback(invoke_without_command=True, epilog="Each command has its own help: bnexplore learn --help")(dashboard)
for name, summary in COMMANDS.items():
    app.command(name, help=summary)(lambda: None)


def main() -> None:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")  # Windows gives a redirected stream no “λ”.
    try:
        sys.exit(app(prog_name="bnexplore", standalone_mode=False) or 0)
    except typer.TyperException as error:
        _fail(f"{error.format_message()} (See --help.)", 2)
    except InputError as error:
        _fail(str(error), 2)
    except MemoryError:
        _fail("The computer ran out of memory. Close other programs, or use fewer rows or variables.", 1)


def _fail(message: str, code: int) -> None:
    errors.print("Error:", *message.splitlines())
    sys.exit(code)
