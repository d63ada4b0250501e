"""The table or the saved study that a command works on."""

import ast
import os
import re
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import typer

from bnexplore.api.reports import is_study_file, open_quietly, study
from bnexplore.cli.console import errors
from bnexplore.core.errors import InputError
from bnexplore.core.wording import listed
from bnexplore.data.examples import cards
from bnexplore.data.sheet import Sheet
from bnexplore.data.survival import likely_time
from bnexplore.study.study import Study

SourceArgument = Annotated[
    str,
    typer.Argument(
        metavar="SOURCE",
        help=f"A table, a saved study (.json), or the example {listed(cards(), 'or')}. "
        "Options replace a study's own settings.",
    ),
]
DataOption = Annotated[
    str | None, typer.Option("--data", metavar="FILE", help="A study's table, unless it lies beside the study file.")
]
VariablesOption = Annotated[
    str | None,
    typer.Option(
        metavar="SHEET", help="Entries of the variable sheet, as in Python: \"{'ward': {'kind': 'categorical'}}\"."
    ),
]
RowsOption = Annotated[
    list[str] | None,
    typer.Option(
        "--rows",
        metavar="CONDITION",
        help='Analyse only the rows that meet it, as in "age >= 18" or "stage = III; IV". Give it once for each.',
        rich_help_panel="Preparing",
    ),
]


def load_study(source: str, data: str | None, variables: str | None, options: Mapping[str, Any]) -> Study:
    """`options` are settings by their names in a study file, None unless given. Prints what the user should know."""
    changes = {name: value for name, value in options.items() if value is not None}
    path = Path(source).expanduser()
    if os.path.isfile(path) and (path.suffix.lower() == ".json" or is_study_file(path)):  # noqa: PTH113
        loaded = open_quietly(path, data, changes)
    elif data is not None:
        raise InputError(
            f"--data names the table of a saved study, and “{source}” is not one. Check it, or drop --data."
        )
    else:
        loaded = study(source, **changes)
    if variables is not None:
        loaded = loaded.changed(sheet=_with_entries(loaded.sheet, variables))
    for note in (*loaded.notes, *loaded.data.notes):
        errors.print(re.sub(r"variables=(\{.*?\}\})", r'--variables "\1"', note))
    if loaded.settings["time"] is None and (time := likely_time(loaded.table, loaded.outcome)):
        errors.print(f"To analyse the outcome as a time to event, add: --time {shlex.quote(time)}")
    return loaded


def _with_entries(sheet: Sheet, text: str) -> Sheet:
    try:
        entries = [(str(name), dict(**edit)) for name, edit in ast.literal_eval(text.strip()).items()]
    except (ValueError, SyntaxError, TypeError, AttributeError, RecursionError):
        raise InputError("--variables can't be read. Write it as in \"{'ward': {'use': False}}\".") from None
    for name, changes in entries:
        sheet = sheet.extended(name, **changes)
    return sheet
