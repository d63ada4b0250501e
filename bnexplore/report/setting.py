"""A report as plain strings and drawings, which the PDF and the Word file both set, so that they say the same."""

import re
from collections.abc import Iterable
from importlib.metadata import version
from typing import Any

import numpy as np
import pandas as pd

from bnexplore.figures.style import text_width
from bnexplore.report.content import Block, Bullets, Lead, Numbers, Picture, Report
from bnexplore.report.names import one_line
from bnexplore.study.export_settings import USUAL_PAGE

Item = dict[str, Any]
_MOST_ROWS = 40
_TEXT, _PADDING, _WIDEST_WORD = 8, 12, 110  # points
_LONGEST_UNBROKEN = 26  # characters, such as an estimate with its interval
_NUMBER = re.compile(r"[<>−\d]|\[withheld\]$|Reference$|not estimable$|$")


def set_out(report: Report) -> Item:
    sections = [
        {"title": title, "blocks": [_block(report, block) for block in blocks if not _is_empty(block)]}
        for title, blocks in report.sections.items()
    ]
    return {
        "title": one_line(report.title),
        "program": f"bnexplore {version('bnexplore')}",
        "notes": [*map(one_line, report.study.notes)],
        "sections": sections,
    }


def _is_empty(block: Block) -> bool:
    return isinstance(block, Bullets) and not block.items


def _block(report: Report, block: Block) -> Item:
    if isinstance(block, str):
        return {"kind": "text", "text": one_line(block)}
    if isinstance(block, Lead):
        return {"kind": "lead", "text": one_line(block.text)}
    if isinstance(block, Bullets):
        return {"kind": "bullets", "items": list(map(one_line, block.items))}
    content, remark = _picture(report, block) if isinstance(block, Picture) else _numbers(block)
    heading = one_line(f"{report.label(block)}. {block.title}.")
    return content | {"heading": heading, "caption": " ".join(map(one_line, filter(None, [block.caption, remark])))}


def _picture(report: Report, picture: Picture) -> tuple[Item, str]:
    drawing = report.drawings[picture]
    scale = min(1, drawing.page.height / drawing.height)
    remark = "It is reduced to fit the page; the ZIP file has it at full size."
    size = {"width": scale * drawing.page.width, "height": scale * drawing.height}
    return {"kind": "picture", "drawing": drawing, **size}, remark * (scale < 0.99)


def _numbers(numbers: Numbers) -> tuple[Item, str]:
    whole = numbers.table if numbers.brief is None else numbers.brief
    shown = whole.head(_MOST_ROWS)
    columns = [[_cell(value, str(name)) for value in column] for name, column in shown.items()]
    if numbers.grouped:
        columns[0] = [name * (name != above) for name, above in zip(columns[0], ["", *columns[0]], strict=False)]
    named = 1 + numbers.grouped  # The first columns name the row, though a level may look like a number.
    content = {
        "kind": "table",
        "header": [one_line(str(name)) for name in shown.columns],
        "numeric": [place >= named and all(map(_NUMBER.match, cells)) for place, cells in enumerate(columns)],
        "widths": _widths([one_line(str(name)) for name in shown.columns], columns),
        "rows": [list(row) for row in zip(*columns, strict=True)],
    }
    remark = f"The first {len(shown)} of {len(whole):,} rows; the ZIP file has them all."
    return content, remark * (len(shown) < len(whole))


def _widths(header: list[str], columns: list[list[str]]) -> list[float]:
    """Each column has room for its longest word. What is left goes to the cells, and only then to the header."""

    def widest(texts: Iterable[str], bold: bool = False) -> float:
        return max((text_width(text, _TEXT, bold) for text in texts), default=0) + _PADDING

    pairs = list(zip(header, columns, strict=True))
    words = [
        min(max(widest(name.split(), True), widest(" ".join(cells).split())), _WIDEST_WORD) for name, cells in pairs
    ]
    short = [widest(cell for cell in cells if len(cell) <= _LONGEST_UNBROKEN) for cells in columns]
    widths = np.array(words) * min(1, USUAL_PAGE.width / sum(words))
    for wanted in (short, [*map(widest, columns)], [widest([name], True) for name in header]):
        lacking = np.maximum(np.array(wanted) - widths, 0)
        widths += lacking * min(1, max(USUAL_PAGE.width - widths.sum(), 0) / (lacking.sum() or 1))
    return (widths * USUAL_PAGE.width / widths.sum()).round(1).tolist()


def _cell(value: Any, header: str) -> str:
    if pd.isna(value) or value == "":
        return ""
    if isinstance(value, float) and header.endswith(" p"):
        return "<0.001" if value < 0.001 else f"{value:.3f}"
    if isinstance(value, float):  # A share that only rounds to 0 or 1 must not read as never or always.
        return "<0.01" if 0 < value < 0.005 else ">0.99" if 0.995 <= value < 1 else f"{value:.2f}"
    return f"{value:,}" if isinstance(value, int) else one_line(str(value))
