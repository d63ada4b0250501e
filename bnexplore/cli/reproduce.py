"""`bnexplore reproduce`"""

from pathlib import Path
from typing import Annotated, Any

import pandas as pd
import typer

from bnexplore.api.replication import STUDIES
from bnexplore.api.replication import reproduce as run_again
from bnexplore.cli.console import errors, output
from bnexplore.cli.options import given, with_options
from bnexplore.cli.progress import showing_progress
from bnexplore.core.errors import InputError
from bnexplore.core.files import write_files
from bnexplore.core.wording import counted
from bnexplore.figures.files import figure_file, file_stem
from bnexplore.replication.papers.figures import study_figures
from bnexplore.replication.papers.replication import Replication, ReplicationSettings
from bnexplore.report.table_formats import csv_file, workbook_file


@with_options(Running=ReplicationSettings)
def reproduce(
    out: Annotated[
        Path | None, typer.Option(metavar="DIR", help="A folder for the tables (CSV and Excel) and figures (SVG).")
    ] = None,
    study: Annotated[str | None, typer.Option(metavar="NAME", help=f"Only one of: {', '.join(STUDIES)}.")] = None,
    **options: Any,
) -> None:
    """Example: bnexplore reproduce --study sensitivity --out tables"""
    if out and out.exists() and not out.is_dir():
        raise InputError(f"“{out}” is a file. Give a folder for --out.")
    with showing_progress():
        results = {
            name: run_again(name, **given(ReplicationSettings, options)) for name in ([study] if study else STUDIES)
        }
    for result in results.values():
        _print_tables(result)
    for result in results.values():
        _print_conclusions(result)
    for name, result in results.items():
        if out:
            files = {out / name / file: content for file, content in _files(result).items()}
            write_files(files, make_folder=True)
            errors.print(f"Wrote {counted(len(files), 'file')} to {out / name}.")


def _print_tables(study: Replication) -> None:
    output.print(study.title, style="bold")
    output.print("\n".join(study.notes))
    for table in study.tables:
        output.print(f"\n{table.title}", style="bold")
        output.print(
            "\n".join([table.note, table.texts.to_string(index=False), *(f"* {text}" for text in table.reasons)])
        )
    output.print()


def _print_conclusions(study: Replication) -> None:
    output.print(f"\n{study.summary}", style="bold")
    output.print(study.key)
    for claim, verdict, evidence in study.conclusions:
        output.print(f"\n{verdict}: {claim}\n  {evidence}")


def _files(study: Replication) -> dict[str, bytes]:
    notes = [("Study", note) for note in (study.title, study.key, *study.notes)] + [
        (it.title, it.note) for it in study.tables
    ]
    notes.append(("Settings", ", ".join(f"{name} = {value}" for name, value in study.settings)))
    tables = {"Conclusions": study.verdicts} | {table.title: table.frame for table in study.tables}
    tables["Notes"] = pd.DataFrame(notes, columns=["On", "Note"])
    files = {f"{file_stem(title)}.csv": csv_file(table) for title, table in tables.items()}
    files |= {f"{file_stem(figure.title)}.svg": figure_file(figure, "svg") for figure in study_figures(study)}
    return files | {"tables.xlsx": workbook_file(tables)}
