"""Any figure as a file. Everything is first an SVG document, which typst turns into the other formats."""

import re
import struct
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cache, cached_property
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element, fromstring

from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.wording import counted, listed
from bnexplore.figures.chart.figure import Chart
from bnexplore.figures.network.figure import NetworkFigure
from bnexplore.figures.network.sheet import fitted, network_sheet
from bnexplore.figures.sheet import Paragraph, document
from bnexplore.figures.style import FONTS, in_own_font
from bnexplore.study.export_settings import POINTS_A_MM, SMALLEST_TEXT, USUAL_PAGE, ExportSettings, Page

Figure = NetworkFigure | Chart
FORMATS = {"svg": "image/svg+xml", "pdf": "application/pdf", "png": "image/png", "tiff": "image/tiff"}
MOST_PIXELS = 80_000_000

_TEMPLATE = b"""#set document(title: sys.inputs.title, date: none)
#set page(width: auto, height: auto, margin: 0pt)
#image(bytes(sys.inputs.svg), format: "svg", width: float(sys.inputs.width) * 1pt)"""
_PNG_HEADER = 33  # bytes: the signature and the IHDR chunk


@dataclass(frozen=True, eq=False)
class Drawing:
    """A figure set on a page. Its measures are read from the document itself, and are in points."""

    title: str
    svg: str
    page: Page
    left_out: int = 0  # of a network's variables, so that the rest are legible

    @cached_property
    def _root(self) -> Element:
        return fromstring(self.svg)

    @cached_property
    def _texts(self) -> list[tuple[str, float]]:
        return list(_texts_under(self._root, 1.0))

    @property
    def height(self) -> float:
        return float(self._root.attrib["height"].removesuffix("pt"))

    @property
    def text_size(self) -> float:
        """That of the smallest text."""
        return min((size for _, size in self._texts), default=self.page.text_sizes[0])

    @property
    def missing_glyphs(self) -> list[str]:
        """The characters that no font on this computer has."""
        return [letter for letter in dict.fromkeys("".join(text for text, _ in self._texts)) if not has_glyph(letter)]

    @property
    def notes(self) -> list[str]:
        """What the user must know before sending the file."""
        notes = []
        if self.left_out:
            notes.append(
                f"To be legible at this width it leaves out {counted(self.left_out, 'variable')}, and says so. "
                "For them all, choose a larger width, or the extent “whole”."
            )
        if self.text_size < SMALLEST_TEXT:
            notes.append(
                f"This figure won't fit at this width: its smallest text is {int(10 * self.text_size) / 10} pt, and "
                f"journals ask for {SMALLEST_TEXT:g} pt. Choose a larger width, show fewer variables or shorten names."
            )
        elif self.height > self.page.height + 1:
            notes.append(
                f"To keep its text at {SMALLEST_TEXT:g} pt the figure is {self.height / POINTS_A_MM:,.0f} mm tall, "
                f"where {self.page.height / POINTS_A_MM:.0f} mm is usual. To fit one page, show less in it."
            )
        if missing := self.missing_glyphs:
            notes.append(
                f"No font on this computer has {listed((f'“{letter}”' for letter in missing), 'or', most=6)}, so PDF, "
                "PNG and TIFF show boxes there. Rename the variable, or install a font for its script and start again."
            )
        return notes

    def objection(self, format_: str, dpi: int) -> str:
        """Why there can be no such file, if so."""
        if format_ in ("png", "tiff") and self.page.width * self.height * (dpi / 72) ** 2 > MOST_PIXELS:
            return f"At {dpi} dpi this figure passes {MOST_PIXELS // 10**6} million pixels. Save it as PDF or SVG."
        return ""

    def file(self, format_: str, dpi: int = 300) -> bytes:
        if format_ not in FORMATS:
            raise unknown_name("figure format", format_, FORMATS)
        if objection := self.objection(format_, dpi):
            raise InputError(objection)
        if format_ == "svg":
            return self.svg.encode()
        if format_ == "pdf":
            return _typeset(self, format="pdf")
        png = _typeset(self, format="png", ppi=dpi)
        return _with_resolution(png, dpi) if format_ == "png" else _tiff(png, dpi, self.page.grey)


def draw(figure: Figure, page: Page = USUAL_PAGE) -> Drawing:
    if isinstance(figure, NetworkFigure):
        shown = fitted(figure, page)
        return Drawing(figure.title, network_sheet(shown, page), page, len(figure.nodes) - len(shown.nodes))
    from bnexplore.figures.chart.printed import chart_sheet  # Matplotlib is slow to import.

    return Drawing(figure.title, chart_sheet(figure, page), page)


class _NotebookChart(Chart):
    def _repr_svg_(self) -> str:
        return draw(self).svg


class _NotebookNetwork(NetworkFigure):
    def _repr_svg_(self) -> str:
        return draw(self).svg


def for_notebook(figure: Figure) -> Figure:
    """The same figure, able to show itself in Jupyter. Descriptions alone know nothing of their renderers."""
    kind = _NotebookChart if isinstance(figure, Chart) else _NotebookNetwork
    return kind(**{field.name: getattr(figure, field.name) for field in fields(figure)})


def figure_file(figure: Figure, format_: str, settings: ExportSettings | None = None) -> bytes:
    settings = settings or ExportSettings()
    return draw(figure, settings.page).file(format_, settings.dpi)


def file_stem(title: str) -> str:
    """A name that every file system takes."""
    return "-".join(re.findall(r"\w+", title.lower()))[:60].strip("-") or "figure"


@cache
def fonts() -> Any:
    """Ours and the computer's, for typst's `font_paths`. Finding them is slow where there are many."""
    import typst

    return typst.Fonts(font_paths=[FONTS])


@cache
def has_glyph(character: str) -> bool:
    """Typst draws a box without a word, except in PDF/A, which forbids it."""
    if in_own_font(character):
        return True
    import typst

    sample = document("Glyph", Paragraph((character,), 8).svg(0), USUAL_PAGE, 20)
    try:
        _typeset(Drawing("Glyph", sample, USUAL_PAGE), format="pdf", pdf_standards=["a-2b"])
    except typst.TypstError as error:
        return "could not be displayed" not in error.message
    return True


def _typeset(drawing: Drawing, **options: Any) -> bytes:
    import typst

    inputs = {"svg": drawing.svg, "title": drawing.title, "width": str(drawing.page.width)}
    return typst.compile(_TEMPLATE, font_paths=fonts(), sys_inputs=inputs, **options)


def _texts_under(element: Element, scale: float) -> Iterator[tuple[str, float]]:
    for child in element:
        if child.tag.endswith("}text"):
            yield child.text or "", scale * float(child.attrib["font-size"])
        elif len(child):
            zoom = re.search(r"scale\(([\d.]+)\)", child.get("transform", ""))
            yield from _texts_under(child, scale * float(zoom[1]) if zoom else scale)


def _with_resolution(png: bytes, dpi: int) -> bytes:
    """Adds the pHYs chunk. Pillow would compress the whole image again."""
    dots_a_metre = round(dpi / 0.0254)
    chunk = b"pHYs" + struct.pack(">IIB", dots_a_metre, dots_a_metre, 1)
    return png[:_PNG_HEADER] + struct.pack(">I13sI", 9, chunk, zlib.crc32(chunk)) + png[_PNG_HEADER:]


def _tiff(png: bytes, dpi: int, grey: bool) -> bytes:
    """Without transparency and with LZW compression, as journals ask."""
    from PIL import Image

    image = Image.open(BytesIO(png)).convert("L" if grey else "RGB")
    image.save(tiff := BytesIO(), "TIFF", compression="tiff_lzw", dpi=(dpi, dpi))
    return tiff.getvalue()
