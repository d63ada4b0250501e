"""`bnexplore describe`"""

import sys
from typing import Annotated, Any

import typer

from bnexplore.cli.options import with_options
from bnexplore.cli.progress import showing_progress
from bnexplore.cli.sources import DataOption, RowsOption, SourceArgument, VariablesOption, load_study
from bnexplore.data.settings import DesignSettings
from bnexplore.reading import ReadSettings
from bnexplore.report.table_formats import table_file

ByOption = Annotated[
    str | None, typer.Option(metavar="NAME", help="The groups. Default: the exposure, or else the outcome.")
]


@with_options(Design=DesignSettings, Reading=ReadSettings)
def describe(
    source: SourceArgument,
    table: DataOption = None,
    variables: VariablesOption = None,
    rows: RowsOption = None,
    by: ByOption = None,
    **options: Any,
) -> None:
    """Example: bnexplore describe trial.dta --by arm > baseline.csv"""
    with showing_progress():
        study = load_study(source, table, variables, options | {"rows": rows or None})
        described = study.described(by or study.settings["exposure"] or study.outcome)
    sys.stdout.buffer.write(table_file(described.round(3), "csv"))
