"""Saving and opening a study, and writing its report."""

import os
import warnings
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any, NamedTuple

import pandas as pd

from bnexplore.core.errors import InputError
from bnexplore.core.files import explaining, write_files
from bnexplore.core.wording import listed
from bnexplore.data.examples import cards, example
from bnexplore.data.sheet import EMPTY_SHEET, Rows, Sheet, as_sheet
from bnexplore.graphs.knowledge import Knowledge, as_knowledge
from bnexplore.reading import ReadSettings, read_table
from bnexplore.reading.reader import bytes_of
from bnexplore.report.assembly import build_report
from bnexplore.report.bundle import DOCUMENTS, documents, report_zip
from bnexplore.study.file import MAX_BYTES, looks_like_study, parse_study, study_bytes
from bnexplore.study.settings import NO_TIME
from bnexplore.study.study import Origin, Study, new_study

FilePath = str | os.PathLike[str]


class ReportFiles(NamedTuple):
    pdf: Path
    zip: Path
    study: Path
    notes: list[str]  # what to know before sending a figure

    # These are no fields, so that a program can still unpack the four above.
    @property
    def docx(self) -> Path:
        return self.pdf.with_suffix(".docx")

    @property
    def supplement(self) -> Path | None:
        """Its PDF, if it was asked for. Its Word file lies beside it."""
        path = self.pdf.with_suffix(".supplement.pdf")
        return path if path.exists() else None


def study(
    table: pd.DataFrame | FilePath,
    outcome: str | None = None,
    *,
    variables: Sheet | Mapping[str, Mapping[str, Any]] = EMPTY_SHEET,
    rows: Rows = None,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Study:
    """A table with all its settings, to save or to report on. `table` is a DataFrame, a file or an example's name.

    An example that is given by name brings its own outcome, and that outcome's follow-up time.

    `settings` are those of `read_table`, `prepare`, `learn` and `bootstrap`, and groups such as `posterior={"ess": 2}`
    and `export={"width": "single"}`. The result has `data`, `network`, `assessment`, `comparison`, `bootstrap`,
    `posteriors`, `sweep`, `grid` and `ranking`, each computed when it is first asked for.
    """
    reading, values = _split(settings)
    frame, origin = _load(table, ReadSettings(**reading))
    if outcome is None and origin.example and isinstance(table, str):
        outcome, values = cards()[origin.example].outcome, {"time": cards()[origin.example].time} | values
    sheet = as_sheet(variables).with_rows(rows, getattr(frame, "columns", ()))
    return new_study(frame, origin, values | {"outcome": outcome}, sheet, as_knowledge(knowledge))


def save_study(study: Study, path: FilePath) -> Path:
    """Write the study file. It may replace an earlier study, but no other file."""
    path, content = Path(path).expanduser(), study_bytes(_checked(study))
    with explaining(path, "written"):
        if path.exists() and path.stat().st_size and not is_study_file(path):
            raise InputError(f"“{path}” exists and is not a study file. Choose another name, such as study.json.")
    write_files({path: content})
    return path


def open_study(path: FilePath, table: pd.DataFrame | FilePath | None = None, **changes: Any) -> Study:
    """Open a study file. Without `table`, it takes its example, or the file of its table's name that lies beside it.

    If the table is not the one that it was saved with, there is a warning, which is also in the result's `notes` and
    on the first page of its report. `changes` replace saved settings, and `rows` the saved conditions on rows.
    """
    opened = open_quietly(path, table, changes)
    for note in opened.notes:
        warnings.warn(note, stacklevel=2)
    return opened


def open_quietly(path: FilePath, table: pd.DataFrame | FilePath | None, changes: Mapping[str, Any]) -> Study:
    path = Path(path).expanduser()
    with explaining(path, "opened"), path.open("rb") as file:
        saved = parse_study(file.read(MAX_BYTES + 1))
    reading, values = _split(changes)
    rows = values.pop("rows", None)
    if values.get("outcome", saved.settings["outcome"]) != saved.settings["outcome"]:
        values = {**NO_TIME, **values}
    if table is None and saved.origin.example:
        return saved.applied_to(example(saved.origin.example), saved.origin, values, rows)
    if table is None:
        table = path.parent / Path(saved.origin.file or "").name
        if not os.path.isfile(table):  # noqa: PTH113 (`Path.is_file` raises on a name that is too long)
            raise InputError(f"{saved.needs} Name it: with --data on the command line, or as `table` in Python.")
    settings = saved.origin.reading.replace(**reading)
    if not (isinstance(table, str | os.PathLike) and (source := Path(table).expanduser()).is_file()):
        return saved.applied_to(*_load(table, settings), values, rows)
    saved, frame, settings = saved.read(bytes_of(source), settings)
    return saved.applied_to(frame, Origin(file=source.name, reading=settings), values, rows)


def is_study_file(path: Path) -> bool:
    with explaining(path, "opened"), path.open("rb") as file:
        return looks_like_study(file.read(1000))


def write_report(study: Study, folder: FilePath, **settings: Any) -> ReportFiles:
    """Write report.pdf, report.docx, report.zip and report.study.json. Nothing is replaced: a second is report-2.pdf.

    `supplement=True` adds the supplement, and `small_counts=True` shows the counts that are otherwise withheld.
    """
    folder, study = Path(folder).expanduser(), _checked(study)
    study = study.changed({f"report.{name}": value for name, value in settings.items()})
    nearest = next(place for place in (folder, *folder.absolute().parents) if os.path.lexists(place))
    if not (nearest.is_dir() and os.access(nearest, os.W_OK)):  # Before the work, which may be long.
        raise InputError(f"“{nearest}” is not a folder that can be written to. Choose another for the report.")
    report = build_report(study)
    written = documents(report)
    contents = {**written, ".zip": report_zip(report, written), ".study.json": study_bytes(study)}
    ends = {*contents, *DOCUMENTS}
    stems = ("report" if number == 1 else f"report-{number}" for number in count(1))
    stem = next(stem for stem in stems if not any(os.path.lexists(folder / (stem + end)) for end in ends))
    files = {folder / (stem + end): content for end, content in contents.items()}
    write_files(files, replace=False, make_folder=True)
    pdf_path, *_, zip_path, study_path = files
    return ReportFiles(pdf_path, zip_path, study_path, report.notes)


def _load(table: pd.DataFrame | FilePath, reading: ReadSettings) -> tuple[pd.DataFrame, Origin]:
    if not isinstance(table, str | os.PathLike):
        same = (name for name in cards() if isinstance(table, pd.DataFrame) and table.equals(example(name)))
        return table, Origin(next(same, None), reading=reading)
    if (path := Path(table).expanduser()).is_file():
        return read_table(path, **dict(reading)), Origin(file=path.name, reading=reading)
    if table in cards():
        return example(str(table)), Origin(str(table))
    raise InputError(f"“{table}” is neither a file nor an example. Check the path, or try {listed(cards(), 'or')}.")


def _split(settings: Mapping[str, Any]) -> tuple[dict[str, Any], dict[str, Any]]:
    """Those for reading, and the rest under their names in a study file."""
    reading: dict[str, Any] = {}
    values: dict[str, Any] = {}
    for name, value in settings.items():
        if name in ReadSettings.model_fields:
            reading[name] = value
        else:
            values |= (
                {f"{name}.{key}": it for key, it in value.items()} if isinstance(value, Mapping) else {name: value}
            )
    return reading, values


def _checked(study: object) -> Study:
    if not isinstance(study, Study):
        raise InputError(f"Expected a study, not a {type(study).__name__}. Make one with bnexplore.study(frame, ...).")
    return study
