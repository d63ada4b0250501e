"""Any figure as a file. Everything is first an SVG document, which typst turns into the other formats."""

from bnexplore.figures.chart import Chart
from bnexplore.figures.network import NetworkFigure
from bnexplore.figures.network_sheet import network_sheet
from bnexplore.figures.style import FONTS

Figure = NetworkFigure | Chart
FORMATS = {"svg": "image/svg+xml", "png": "image/png"}

_PAGE = b'#set page(width: auto, height: auto, margin: 0pt)\n#image(bytes(sys.inputs.svg), format: "svg")'
_DPI = 300


def figure_file(figure: Figure, format_: str) -> bytes:
    svg = _sheet(figure)
    if format_ == "svg":
        return svg.encode()
    import typst

    return typst.compile(_PAGE, format="png", ppi=_DPI, font_paths=[FONTS], sys_inputs={"svg": svg})


def _sheet(figure: Figure) -> str:
    if isinstance(figure, NetworkFigure):
        return network_sheet(figure)
    from bnexplore.figures.chart_matplotlib import chart_sheet  # Matplotlib is slow to import.

    return chart_sheet(figure)
