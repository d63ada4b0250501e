"""The command line: one file a command. Exit codes: 0 done, 2 bad input, 130 interrupted."""

import sys

import typer

from bnexplore.cli import dashboard, learn, report, reproduce
from bnexplore.cli.console import errors, showing_progress
from bnexplore.errors import InputError

app = typer.Typer(add_completion=False, pretty_exceptions_enable=False)
app.callback(invoke_without_command=True)(dashboard.dashboard)
app.command()(learn.learn)
app.command()(report.report)
app.command()(reproduce.reproduce)


def main() -> None:
    try:
        with showing_progress():
            app(prog_name="bnexplore")
    except InputError as error:
        errors.print(f"Error: {error}")
        sys.exit(2)
