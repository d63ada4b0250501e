"""The table that a command works on."""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from bnexplore.cli.options import given
from bnexplore.data.examples import cards, example
from bnexplore.data.reading import ReadSettings, read_table
from bnexplore.errors import InputError
from bnexplore.wording import listed

SourceArgument = Annotated[
    str, typer.Argument(metavar="FILE|EXAMPLE", help=f"A table, or the example {listed(cards(), 'or')}.")
]


def load_source(source: str, options: dict[str, Any]) -> tuple[pd.DataFrame, str | None]:
    """The table and its outcome. An example brings its own, unless the user names another."""
    if Path(source).is_file():
        return read_table(source, **given(ReadSettings, options)), options.get("outcome")
    if source in cards():
        return example(source), options.get("outcome") or cards()[source].outcome
    raise InputError(f"“{source}” is neither a file nor an example. Check the path, or try {listed(cards(), 'or')}.")
