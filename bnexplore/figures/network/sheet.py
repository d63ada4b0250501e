"""A network figure as one SVG document: lettered panels above the legend."""

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import NamedTuple

from bnexplore.figures.network.figure import MOST_NODES_AT_ONCE, NetworkFigure, by_prominence, neighbourhood
from bnexplore.figures.network.layout import FONT_SIZE
from bnexplore.figures.network.svg import EDGE_LABEL_SIZE, KEY_SIZE, Painter
from bnexplore.figures.sheet import (
    Footer,
    Paragraph,
    best_arrangement,
    document,
    footer,
    lettered,
    moved,
    paragraph,
    stacked,
    text_sizes,
)
from bnexplore.figures.style import GREY, PAPER, Palette
from bnexplore.study.export_settings import SMALLEST_TEXT, USUAL_PAGE, Page

_OTHER_ASPECTS = (0.4, 1.0, 3.0)
_SPREADS = (1.0, 1.3, 1.6, 2.0)
_MANY_LINKS, _MOST_LABELS = 25, 50
_NEIGHBOURHOODS = (20, 16, 12, 9, 6)  # variables
_NARROWEST_PANEL = 13  # in ems, for its heading
_GREYS = range(0, 0xAB, 0x11)


class _Grid(NamedTuple):
    figure: NetworkFigure
    columns: int
    size: float  # of the headings and the legend
    cell: float
    scale: float  # of the drawings
    headings: list[list[Paragraph]]
    footer: Footer
    text_size: float

    def heading_height(self, row: int) -> float:
        """Only panels that have a drawing count: a note in place of one takes its room."""
        drawn = [i for i in self.places(row) if self.figure.panels[i].applicable]
        return max((sum(part.height for part in self.headings[i]) for i in drawn), default=0)

    def row_height(self, row: int) -> float:
        longest = max(sum(part.height for part in self.headings[i]) for i in self.places(row))
        drawn = any(self.figure.panels[i].applicable for i in self.places(row))
        return max(self.heading_height(row) + drawn * self.scale * self.figure.layout.size.imag, longest) + self.size

    def places(self, row: int) -> range:
        return range(row * self.columns, min((row + 1) * self.columns, len(self.headings)))

    @property
    def rows(self) -> range:
        return range(-(-len(self.headings) // self.columns))

    @property
    def height(self) -> float:
        return self.size / 2 + sum(map(self.row_height, self.rows)) + self.footer.height


def fitted(figure: NetworkFigure, page: Page) -> NetworkFigure:
    """In a shape that is legible on the page: whole if it can be, or else the largest neighbourhood that is.

    If none is, it stays as it is. Several panels may pass the page's height, and are not tested for crowding.
    """
    sizes = [most for most in _NEIGHBOURHOODS if most < len(figure.nodes) and not page.whole]
    parts = (neighbourhood(figure, by_prominence(figure)[0], most=most) for most in sizes)
    whole = [figure] * (len(figure.nodes) <= MOST_NODES_AT_ONCE)
    return next((shaped for part in chain(whole, parts) for shaped in _legible_shapes(part, page)), figure)


def _legible_shapes(figure: NetworkFigure, page: Page) -> Iterator[NetworkFigure]:
    if len(figure.panels) > 1:
        yield from [figure] * any(grid.text_size >= SMALLEST_TEXT for grid in _grids(figure, page))
        return
    panel, dense = figure.panels[0], len(figure.panels[0].edges) > _MANY_LINKS
    if sum(bool(edge.label) for edge in panel.edges) > _MOST_LABELS:
        return
    for aspect in dict.fromkeys((figure.aspect, *_OTHER_ASPECTS)):
        shapes = []
        for spread in _SPREADS:
            shaped = figure if (aspect, spread) == (figure.aspect, 1) else replace(figure, aspect=aspect, spread=spread)
            painter = Painter(shaped, PAPER)
            grid = _grid(shaped, [text for _, text in painter.legend()], page, 1, page.text_sizes[-1])
            if grid.text_size < SMALLEST_TEXT or round(grid.height) > round(page.height):
                break
            shapes.append(painter)
            if not dense and not painter.is_crowded(panel):
                yield shaped
        # Many links need all the width that there is.
        yield from (it.figure for it in reversed(shapes) if dense and not it.is_crowded(panel))


def network_sheet(figure: NetworkFigure, page: Page = USUAL_PAGE) -> str:
    grid = best_arrangement(_grids(figure, page), page)
    assert grid is not None
    painter = Painter(grid.figure, _grey_palette(figure) if page.grey else PAPER)
    inset = (grid.cell - grid.scale * grid.figure.layout.size.real) / 2
    top, parts = grid.size / 2, []
    for row in grid.rows:
        for column, place in enumerate(grid.places(row)):
            corner = complex(page.margin + column * (grid.cell + grid.size), top)
            parts.append(stacked(grid.headings[place], corner))
            if figure.panels[place].applicable:
                corner += complex(inset, grid.heading_height(row))
                parts.append(moved(painter.panel(figure.panels[place]), corner, grid.scale))
        top += grid.row_height(row)
    # Samples take the drawings' scale, since the width of a line has a meaning.
    for (sample, _), at in zip(painter.legend(), grid.footer.samples, strict=True):
        parts.append(moved(sample, at + 1j * (top - grid.scale * KEY_SIZE.imag / 2), grid.scale))
    parts.append(moved(grid.footer.svg, 1j * top))
    return document(figure.title, "".join(parts), page, grid.height)


def _grids(figure: NetworkFigure, page: Page) -> Iterator[_Grid]:
    """The screen's arrangement first, then other numbers of columns, and only then other places for the nodes."""
    legend = [text for _, text in Painter(figure, PAPER).legend()]
    on_screen = min(figure.columns, len(figure.panels))
    for aspect in dict.fromkeys((figure.aspect, *_OTHER_ASPECTS)):
        shaped = figure if aspect == figure.aspect else replace(figure, aspect=aspect)
        for columns in (*range(on_screen, 0, -1), *range(on_screen + 1, len(figure.panels) + 1)):
            for size in text_sizes(page):
                if columns == 1 or page.width / columns >= _NARROWEST_PANEL * size:
                    yield _grid(shaped, legend, page, columns, size)


def _grid(figure: NetworkFigure, legend: list[str], page: Page, columns: int, size: float) -> _Grid:
    cell = (page.width - 2 * page.margin - (columns - 1) * size) / columns
    headings = [
        [
            paragraph(lettered(panel.title, place, len(figure.panels)), cell, size, bold=True),
            paragraph(panel.subtitle, cell, size),
            paragraph(panel.note, cell, size),
        ]
        for place, panel in enumerate(figure.panels)
    ]
    smallest = EDGE_LABEL_SIZE if any(edge.label for panel in figure.panels for edge in panel.edges) else FONT_SIZE
    widest = min(cell / figure.layout.size.real, 1.15 * size / FONT_SIZE)
    below = footer(legend, figure.caption, widest * KEY_SIZE.real, page, size)
    grid = _Grid(figure, columns, size, cell, widest, headings, below, size)
    to_fit_height = widest - (grid.height - page.height) / (len(grid.rows) * figure.layout.size.imag)
    legible = math.ceil(1e4 * SMALLEST_TEXT / smallest) / 1e4
    scale = min(widest, max(to_fit_height, legible))
    return grid._replace(scale=scale, text_size=min(size, scale * smallest))


def _grey_palette(figure: NetworkFigure) -> Palette:
    """Each colour gets the grey farthest from those of the colours that it shares a dash with."""
    dashes: dict[str, set[str]] = defaultdict(set)
    drawn = [edge.stroke for panel in figure.panels for edge in panel.edges]
    for stroke in drawn + [key.stroke for key in figure.legend]:
        dashes[stroke.colour].add(stroke.dash)
    greys = {"ink": int(GREY.ink[1:3], 16), "faint": int(GREY.faint[1:3], 16)}
    for colour in sorted(dashes.keys() - greys.keys()):
        rivals = [grey for other, grey in greys.items() if dashes[other] & dashes[colour]]
        greys[colour] = max(_GREYS, key=lambda grey: min((abs(grey - rival) for rival in rivals), default=0))
    return GREY._replace(**{colour: "#" + f"{grey:02X}" * 3 for colour, grey in greys.items()})
