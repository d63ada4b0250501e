"""A report's documents, and its ZIP file: those, the texts, the study file, and every figure and table by itself."""

from collections.abc import Iterator, Mapping

import pandas as pd

from bnexplore.core.tasks import run_tasks
from bnexplore.figures.files import Drawing, file_stem
from bnexplore.report.archive import packed
from bnexplore.report.content import Numbers, Picture, Report
from bnexplore.report.pdf import report_pdf
from bnexplore.report.table_formats import csv_file, workbook_file
from bnexplore.report.word import report_docx
from bnexplore.study.export_settings import ExportSettings
from bnexplore.study.file import study_bytes

DOCUMENTS = (".pdf", ".docx", ".supplement.pdf", ".supplement.docx")  # how their names end
_FORMATS = ("svg", "pdf", "png")


def documents(report: Report) -> dict[str, bytes]:
    """By how their names end."""
    files = (write(it) for it in report.with_supplement for write in (report_pdf, report_docx))
    return dict(zip(DOCUMENTS, files, strict=False))


def report_zip(report: Report, written: Mapping[str, bytes]) -> bytes:
    """`written` are its `documents`."""
    named = {f"report{end}": content for end, content in written.items()}
    return packed(named | dict(_texts(report)) | _figures(report) | _tables(report))


def _texts(report: Report) -> Iterator[tuple[str, bytes]]:
    yield "study.json", study_bytes(report.study)
    yield "methods.txt", report.methods_text.encode()
    if report.supplement:
        yield "methods-in-full.txt", report.supplement.methods_text.encode()
    yield "captions.txt", report.captions_text.encode()
    dpi = report.study.group(ExportSettings).dpi
    refusals = [(label, drawing.objection("png", dpi)) for label, _, drawing in report.figure_files]
    if notes := [*report.study.notes, *report.notes, *(f"{label}: {reason}" for label, reason in refusals if reason)]:
        yield "notes.txt", "\n".join([*notes, ""]).encode()


def _figures(report: Report) -> dict[str, bytes]:
    dpi = report.study.group(ExportSettings).dpi
    wanted = {
        f"figures/{_stem(label, picture)}.{format_}": (drawing, format_)
        for label, picture, drawing in report.figure_files
        for format_ in _FORMATS
        if not drawing.objection(format_, dpi)
    }
    return dict(zip(wanted, run_tasks(_file, dpi, list(wanted.values()), "files"), strict=True))


def _file(dpi: int, wanted: tuple[Drawing, str]) -> bytes:
    return wanted[0].file(wanted[1], dpi)


def _tables(report: Report) -> dict[str, bytes]:
    items: list[tuple[str, Picture | Numbers, pd.DataFrame]] = []
    for part in report.with_supplement:
        items += [(part.label(it), it, it.table) for it in part.tables]
        items += [(part.label(it), it, it.figure.table()) for it in part.pictures]
    files = {f"tables/{_stem(label, item)}.csv": csv_file(table) for label, item, table in items}
    sheets = {f"{label} {item.title}": table for label, item, table in items}
    return files | ({"tables.xlsx": workbook_file(sheets)} if sheets else {})


def _stem(label: str, item: Picture | Numbers) -> str:
    kind, number = label.split()
    series = number.rstrip("0123456789")
    return file_stem(f"{kind} {series}{number.removeprefix(series):0>2} {item.title}")
