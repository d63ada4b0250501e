"""The ZIP file of a report: the PDF, the texts, the study file, and every figure and table by itself."""

from collections.abc import Iterator
from io import BytesIO
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import pandas as pd

from bnexplore.core.tasks import run_tasks
from bnexplore.figures.files import Drawing, file_stem
from bnexplore.report.content import Numbers, Picture, Report
from bnexplore.report.table_formats import csv_file, workbook_file
from bnexplore.study.export_settings import ExportSettings
from bnexplore.study.file import study_bytes

_FORMATS = ("svg", "pdf", "png")


def report_zip(report: Report, pdf: bytes) -> bytes:
    """Entries carry no date, so the same report gives the same bytes."""
    with ZipFile(packed := BytesIO(), "w") as archive:
        for name, content in {"report.pdf": pdf, **dict(_texts(report)), **_figures(report), **_tables(report)}.items():
            entry = ZipInfo(name)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return packed.getvalue()


def _texts(report: Report) -> Iterator[tuple[str, bytes]]:
    yield "study.json", study_bytes(report.study)
    yield "methods.txt", report.methods_text.encode()
    yield "methods-in-full.txt", report.full_methods_text.encode()
    yield "captions.txt", report.captions_text.encode()
    dpi = report.study.group(ExportSettings).dpi
    refusals = [(report.label(it), drawing.objection("png", dpi)) for it, drawing in report.exported.items()]
    if notes := [*report.study.notes, *report.notes, *(f"{label}: {reason}" for label, reason in refusals if reason)]:
        yield "notes.txt", "\n".join([*notes, ""]).encode()


def _figures(report: Report) -> dict[str, bytes]:
    dpi = report.study.group(ExportSettings).dpi
    wanted = {
        f"figures/{_stem(report, picture)}.{format_}": (drawing, format_)
        for picture, drawing in report.exported.items()
        for format_ in _FORMATS
        if not drawing.objection(format_, dpi)
    }
    return dict(zip(wanted, run_tasks(_file, dpi, list(wanted.values()), "files"), strict=True))


def _file(dpi: int, wanted: tuple[Drawing, str]) -> bytes:
    return wanted[0].file(wanted[1], dpi)


def _tables(report: Report) -> dict[str, bytes]:
    items: list[tuple[Picture | Numbers, pd.DataFrame]] = [(it, it.table) for it in report.tables]
    items += [(it, it.figure.table()) for it in report.pictures]
    files = {f"tables/{_stem(report, item)}.csv": csv_file(table) for item, table in items}
    return files | {"tables.xlsx": workbook_file({f"{report.label(it)} {it.title}": table for it, table in items})}


def _stem(report: Report, item: Picture | Numbers) -> str:
    kind, number = report.label(item).split()
    return file_stem(f"{kind} {number:0>2} {item.title}")
