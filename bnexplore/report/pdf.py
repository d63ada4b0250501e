"""The report as a PDF. All text reaches the template as JSON data, so none of it is ever read as markup."""

import json
from importlib.metadata import version
from typing import Any

import pandas as pd

from bnexplore.core.paths import ASSETS
from bnexplore.core.wording import listed
from bnexplore.figures.files import fonts, has_glyph
from bnexplore.report.content import Block, Bullets, Lead, Numbers, Picture, Report
from bnexplore.report.names import one_line
from bnexplore.study.export_settings import SMALLEST_TEXT

_MOST_ROWS = 40
_TALLEST_FIGURE = 600  # points: what a page leaves beside a heading and a caption


def report_pdf(report: Report) -> bytes:
    import typst

    sections = [
        {"title": title, "blocks": [_block(report, block) for block in blocks if not _is_empty(block)]}
        for title, blocks in report.sections.items()
    ]
    document = {"title": one_line(report.title), "program": f"bnexplore {version('bnexplore')}", "sections": sections}
    notes = [*report.study.notes, *_missing_glyphs(json.dumps(document, ensure_ascii=False))]
    inputs = {"report": json.dumps(document | {"notes": list(map(one_line, notes))})}
    return typst.compile((ASSETS / "report.typ").read_bytes(), font_paths=fonts(), sys_inputs=inputs)


def _is_empty(block: Block) -> bool:
    return isinstance(block, Bullets) and not block.items


def _missing_glyphs(text: str) -> list[str]:
    missing = listed((f"U+{ord(letter):04X}" for letter in sorted(set(text)) if not has_glyph(letter)), "or", most=6)
    note = f"No font on this computer has {missing}, so boxes stand there. Rename the variable, or install a font."
    return [note] * bool(missing)


def _block(report: Report, block: Block) -> dict[str, Any]:
    if isinstance(block, str):
        return {"kind": "text", "text": one_line(block)}
    if isinstance(block, Lead):
        return {"kind": "lead", "text": one_line(block.text)}
    if isinstance(block, Bullets):
        return {"kind": "bullets", "items": list(map(one_line, block.items))}
    content, remark = _picture(report, block) if isinstance(block, Picture) else _numbers(block)
    heading = one_line(f"{report.label(block)}. {block.title}.")
    return content | {"heading": heading, "caption": one_line(f"{block.caption} {remark}")}


def _picture(report: Report, picture: Picture) -> tuple[dict[str, Any], str]:
    drawing = report.drawings[picture]
    scale = min(1, _TALLEST_FIGURE / drawing.height)
    remark = "Its text is small at this size; the ZIP file has it as SVG and PDF, which enlarge without loss."
    content = {"kind": "picture", "svg": drawing.svg, "width": scale * drawing.page.width}
    return content, remark * (scale * drawing.text_size < SMALLEST_TEXT - 1)


def _numbers(numbers: Numbers) -> tuple[dict[str, Any], str]:
    shown = numbers.table.head(_MOST_ROWS)
    columns = [[_cell(value, str(name)) for value in column] for name, column in shown.items()]
    content = {
        "kind": "table",
        "header": [one_line(str(name)) for name in shown.columns],
        "numeric": [pd.api.types.is_numeric_dtype(kind) for kind in shown.dtypes],
        "cells": [cell for row in zip(*columns, strict=True) for cell in row],
    }
    remark = f"The first {len(shown)} of {len(numbers.table):,} rows; the ZIP file has them all."
    return content, remark * (len(shown) < len(numbers.table))


def _cell(value: Any, header: str) -> str:
    if pd.isna(value) or value == "":
        return ""
    if isinstance(value, float) and header.endswith(" p"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if isinstance(value, float):  # A share that only rounds to 0 or 1 must not read as never or always.
        return "<0.01" if 0 < value < 0.005 else ">0.99" if 0.995 <= value < 1 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else one_line(str(value))
