"""The report as a Word file, with real headings, lists and tables. Text goes in as runs, so it is never markup."""

from datetime import datetime
from io import BytesIO
from typing import Any
from zipfile import ZipFile

from bnexplore.report.archive import packed
from bnexplore.report.content import Report
from bnexplore.report.setting import Item, set_out
from bnexplore.study.export_settings import ExportSettings

MIME = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
_PAGE, _MARGIN = (210, 297), 15  # mm, as in the PDF
_CELL = "Table Text"
_STYLES = {"Normal": 9.5, "Title": 18, "Heading 1": 13, "Caption": 8.5, _CELL: 8}  # points


def report_docx(report: Report) -> bytes:
    """It carries no date or author, so the same report gives the same bytes."""
    content, document = set_out(report), _new_document()
    properties = document.core_properties
    properties.title, properties.author, properties.comments = content["title"][:255], "", content["program"]
    properties.created = properties.modified = datetime(2000, 1, 1)
    document.add_heading(content["title"], 0)
    for note in content["notes"]:
        document.add_paragraph().add_run(note).italic = True
    for section in content["sections"]:
        document.add_heading(section["title"], 1)
        for item in section["blocks"]:
            _add(document, item, report.study.group(ExportSettings).dpi)
    document.save(file := BytesIO())
    with ZipFile(file) as saved:
        return packed({name: saved.read(name) for name in saved.namelist()})


def _new_document() -> Any:
    from docx import Document
    from docx.enum.style import WD_STYLE_TYPE
    from docx.shared import Mm, Pt, RGBColor

    document: Any = Document()
    page = document.sections[0]
    page.page_width, page.page_height = map(Mm, _PAGE)
    page.left_margin = page.right_margin = page.top_margin = page.bottom_margin = Mm(_MARGIN)
    document.styles.add_style(_CELL, WD_STYLE_TYPE.PARAGRAPH)
    for name, size in _STYLES.items():
        style = document.styles[name]
        style.element.get_or_add_rPr()._remove_rFonts()  # A theme's font would win over a named one.
        style.font.name, style.font.size, style.font.color.rgb = "Arial", Pt(size), RGBColor(0, 0, 0)
        style.font.bold = name in ("Title", "Heading 1")
        spacing = style.paragraph_format
        spacing.line_spacing, spacing.space_after = 1.0, Pt(1.5 if name == _CELL else 6)
        spacing.space_before = Pt({_CELL: 1.5, "Caption": 9, "Heading 1": 12}.get(name, 0))
    return document


def _add(document: Any, item: Item, dpi: int) -> None:
    from docx.shared import Pt

    if item["kind"] == "bullets":
        for text in item["items"]:
            document.add_paragraph(text, "List Bullet")
    elif item["kind"] == "picture":
        paragraph = document.add_paragraph()
        paragraph.paragraph_format.keep_with_next, paragraph.paragraph_format.space_before = True, Pt(9)
        picture = paragraph.add_run().add_picture(BytesIO(item["drawing"].file("png", dpi)), Pt(item["width"]))
        picture._inline.docPr.set("descr", item["heading"])
        _caption(document, item)
    elif item["kind"] == "table":
        _caption(document, item).paragraph_format.keep_with_next = True
        _table(document, item)
    else:
        document.add_paragraph().add_run(item["text"]).bold = item["kind"] == "lead" or None


def _caption(document: Any, item: Item) -> Any:
    paragraph = document.add_paragraph(style="Caption")
    paragraph.add_run(item["heading"]).bold = True
    paragraph.add_run(" " + item["caption"])
    return paragraph


def _table(document: Any, item: Item) -> None:
    """With a journal's three rules, and a header that repeats on each page."""
    from docx.enum.text import WD_ALIGN_PARAGRAPH
    from docx.oxml import OxmlElement
    from docx.oxml.ns import qn
    from docx.shared import Pt

    rows, widths, style = [item["header"], *item["rows"]], item["widths"], document.styles[_CELL]
    table = document.add_table(len(rows), len(widths))
    table.autofit = False
    for column, width in zip(table.columns, widths, strict=True):
        column.width = Pt(width)
    for number, (row, texts) in enumerate(zip(table.rows, rows, strict=True)):
        for flag in ["w:cantSplit", *["w:tblHeader"] * (number == 0)]:
            row._tr.get_or_add_trPr().append(OxmlElement(flag))
        sides = ["top"] * (number == 0) + ["bottom"] * (number in (0, len(rows) - 1))
        for cell, text, width, numeric in zip(row.cells, texts, widths, item["numeric"], strict=True):
            cell.width, paragraph = Pt(width), cell.paragraphs[0]
            paragraph._p.style = style.style_id  # The public setter searches all the styles for each cell.
            paragraph.alignment = WD_ALIGN_PARAGRAPH.RIGHT if numeric else None
            paragraph.paragraph_format.keep_with_next = number < min(3, len(rows) - 1) or None
            paragraph.add_run(text).bold = number == 0 or None
            if sides:
                cell._tc.get_or_add_tcPr().append(borders := OxmlElement("w:tcBorders"))
                borders.extend(OxmlElement(f"w:{it}", {qn("w:val"): "single", qn("w:sz"): "6"}) for it in sides)
