"""`bnexplore report`"""

from pathlib import Path
from typing import Annotated, Any

import typer

from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.api.reports import write_report
from bnexplore.cli.console import errors, output
from bnexplore.cli.options import given, with_options
from bnexplore.cli.progress import showing_progress
from bnexplore.cli.scheduler import SchedulerOption, use_scheduler
from bnexplore.cli.sources import DataOption, RowsOption, SourceArgument, VariablesOption, load_study
from bnexplore.data.settings import DataSettings
from bnexplore.reading import ReadSettings
from bnexplore.study.export_settings import ExportSettings, ReportSettings


@with_options(
    Report=ReportSettings,
    Preparing=DataSettings,
    Searching=BootstrapSettings,
    Reading=ReadSettings,
    Figures=ExportSettings,
)
def report(
    context: typer.Context,
    source: SourceArgument,
    out: Annotated[Path, typer.Option(metavar="DIR", help="The folder to write to. No file in it is replaced.")],
    table: DataOption = None,
    variables: VariablesOption = None,
    rows: RowsOption = None,
    scheduler: SchedulerOption = None,
    **options: Any,
) -> None:
    """Example: bnexplore report cohort.xlsx --outcome died --out report"""
    use_scheduler(context, scheduler)
    groups = {"export": given(ExportSettings, options), "report": given(ReportSettings, options)}
    grouped = {*ExportSettings.model_fields, *ReportSettings.model_fields}
    others = {name: value for name, value in options.items() if name not in grouped}
    others |= groups | {"rows": rows or None}
    with showing_progress():
        files = write_report(load_study(source, table, variables, others), out)
    for note in files.notes:
        errors.print(note)
    output.print("\n".join(str(it) for it in (files.pdf, files.zip, files.study, files.docx, files.supplement) if it))
