"""Each picture format, read back by another program."""

import re
from dataclasses import replace
from io import BytesIO
from xml.etree.ElementTree import fromstring

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from pypdf import PdfReader

from bnexplore import InputError
from bnexplore.figures import files
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Plot, Points
from bnexplore.figures.chart.screen import plotly_figure
from bnexplore.figures.files import draw, figure_file, has_glyph
from bnexplore.figures.style import GREY_RAMP, RAMP, shades
from bnexplore.study.export_settings import ExportSettings
from tests.figures.awkward import NAMES, heatmap, network, plots

FIGURES = [network, heatmap, plots]
MILLIMETRES = {"single": 85, "double": 180, "slide": 338.67}
PLAIN = [f"Variable {i}" for i in range(7)]


def page(**settings):
    return ExportSettings(**settings).page


def read_pdf(data):
    """The only page, its text without white space, and the size in print of its smallest text."""
    (sheet,) = PdfReader(BytesIO(data)).pages
    sizes = []

    def visit(text, matrix, text_matrix, _font, size):
        if text.strip():
            sizes.append(size * np.hypot(*matrix[:2]) * np.hypot(*text_matrix[:2]))

    return sheet, "".join(sheet.extract_text(visitor_text=visit).split()), min(sizes)


@pytest.mark.parametrize("width", MILLIMETRES)
@pytest.mark.parametrize("make", FIGURES)
def test_a_pdf_has_its_true_width_every_name_and_legible_text_or_says_so(make, width):
    drawing = draw(make(), page(width=width, extent="whole"))
    sheet, text, smallest = read_pdf(drawing.file("pdf"))
    assert float(sheet.mediabox.width) * 25.4 / 72 == pytest.approx(MILLIMETRES[width], abs=0.02)
    for name in [*NAMES, "The caption."]:
        assert "".join(name.split()) in text or not all(map(has_glyph, name))
    assert smallest == pytest.approx(drawing.text_size, abs=0.02)
    assert (smallest < 6.99) == any("won't fit" in note for note in drawing.notes)
    assert smallest >= 6.99 or width == "single"


@pytest.mark.parametrize("width", MILLIMETRES)
@pytest.mark.parametrize("make", FIGURES)
def test_no_ink_reaches_the_edge(make, width):
    pixels = np.array(Image.open(BytesIO(draw(make(), page(width=width)).file("png", 100))).convert("L"))
    assert pixels.min() < 100
    assert min(pixels[0].min(), pixels[-1].min(), pixels[:, 0].min(), pixels[:, -1].min()) == 255


@pytest.mark.parametrize("make", FIGURES)
def test_an_svg_has_live_text_and_is_the_same_each_time(make):
    svg = figure_file(make(), "svg")
    text = "".join("".join(element.text.split()) for element in fromstring(svg).iterfind(".//{*}text"))
    assert all("".join(name.split()) in text for name in NAMES)
    assert svg == figure_file(make(), "svg")


@pytest.mark.parametrize("dpi", [300, 600])
@pytest.mark.parametrize("format_", ["png", "tiff"])
def test_a_raster_states_its_resolution(format_, dpi):
    image = Image.open(BytesIO(figure_file(network(PLAIN, 1), format_, ExportSettings(width="single", dpi=dpi))))
    image.load()
    assert image.format.lower() == format_
    assert float(image.info["dpi"][0]) == pytest.approx(dpi, abs=0.01)
    assert image.width == pytest.approx(85 / 25.4 * dpi, abs=1)


@pytest.mark.parametrize("make", FIGURES)
def test_greyscale_has_no_colour(make):
    pixels = np.array(Image.open(BytesIO(draw(make(), page(colour="grey")).file("png", 72))).convert("RGB"))
    assert np.ptp(pixels, axis=2).max() == 0


def test_greyscale_keeps_links_apart_that_differ_only_in_colour():
    root = fromstring(draw(network(), page(colour="grey")).svg)
    solid = {path.get("stroke") for path in root.iterfind(".//{*}path") if path.get("stroke-dasharray") == "none"}
    greys = sorted(int(colour[1:3], 16) for colour in solid)
    assert len(greys) == 3
    assert np.diff(greys).min() >= 0x50


def test_panels_are_lettered_and_reflowed_before_their_text_shrinks():
    def columns(width):
        drawing = draw(network(PLAIN, 4, columns=2), page(width=width))
        assert drawing.text_size >= 7
        headings = re.findall(r'<text x="([\d.]+)"[^>]*>([A-Z])\. ', drawing.svg)
        assert [letter for _, letter in headings] == list("ABCD")
        return len({x for x, _ in headings})

    assert (columns("double"), columns("single")) == (2, 1)


def test_a_figure_that_cannot_fit_says_so():
    drawing = draw(heatmap([f"Variable {i}" for i in range(30)]), page(width="single"))
    assert drawing.text_size < 7
    assert "won't fit" in drawing.notes[0]
    assert draw(heatmap(PLAIN)).notes == []


def test_a_glyph_that_no_font_has_is_named(monkeypatch):
    import typst

    monkeypatch.setattr(files, "fonts", lambda: typst.Fonts(False, font_paths=[files.FONTS]))
    monkeypatch.setattr(files, "has_glyph", has_glyph.__wrapped__)
    drawing = draw(network(["糖尿病", "Größe ≥ β"], 1))
    assert drawing.missing_glyphs == list("糖尿病")
    assert "“糖”, “尿” or “病”" in drawing.notes[0]


def test_too_many_pixels_and_unknown_formats_are_refused():
    with pytest.raises(InputError, match="million pixels"):
        draw(replace(plots(), height=20_000)).file("png", 600)
    with pytest.raises(InputError, match="no figure format"):
        figure_file(network(PLAIN, 1), "jpg")


@pytest.mark.parametrize(
    "plot",
    [Plot([]), Plot([Bars([], [])], Axis(categories=[])), Plot([Points([1], [np.nan])]), Plot([Bars([0], [0])])],
)
def test_an_empty_chart_still_has_a_file(plot):
    assert read_pdf(figure_file(Chart("Empty", [plot], pd.DataFrame, "Nothing here."), "pdf"))[1].endswith(
        "Nothinghere."
    )


@pytest.mark.parametrize("ramp", [RAMP, GREY_RAMP])
def test_text_in_cells_has_wcag_contrast(ramp):
    colours = shades(np.linspace(0, 1, 101), (0, 1), ramp)
    for colour in colours:
        red, green, blue = (c / 12.92 if c <= 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in colour)
        light = 0.2126 * red + 0.7152 * green + 0.0722 * blue + 0.05
        assert light / 0.05 >= 7


def test_the_screen_has_the_files_legend_and_numbers():
    from plotly.graph_objects import Figure

    screen = Figure(plotly_figure(plots(PLAIN)))
    legend = [each.name for each in (*screen.data, *screen.layout.shapes) if each.showlegend]
    assert sorted(legend) == sorted([*PLAIN, "Estimate", "Chance", "Threshold"])
    assert all(name.replace(" ", "") in read_pdf(figure_file(plots(PLAIN), "pdf"))[1] for name in legend)
    (cells,) = Figure(plotly_figure(heatmap(PLAIN))).data
    assert (cells.text[0][0], cells.text[0][1], cells.text[-1][-1]) == ("0%", "", "100%")
