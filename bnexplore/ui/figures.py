"""Puts a figure on the page, with its caption, its numbers and its downloads."""

import time
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import streamlit as st

from bnexplore.figures.chart import Chart
from bnexplore.figures.chart_plotly import plotly_figure
from bnexplore.figures.files import Figure
from bnexplore.figures.neighbourhood import MOST_NODES_AT_ONCE, by_prominence, neighbourhood
from bnexplore.figures.network import NetworkFigure, Panel
from bnexplore.figures.network_html import network_html
from bnexplore.figures.network_svg import KEY_SIZE, Painter, svg_element, xml_text
from bnexplore.figures.style import SCREEN
from bnexplore.paths import ASSETS
from bnexplore.ui.downloads import download_buttons
from bnexplore.ui.text import aside, show_table

_HTML = """<div class="figure">
<label class="scrubber"><span></span><input type="range" min="0" step="1"><output></output></label>
<ul class="legend"></ul><div class="panels"></div></div>"""
# Plotly holds the browser for a tenth of a second, so a chart waits until a network above it has been painted.
_PAINT_SECONDS, _PAINTED_BY = 0.04, "network.painted_by"
_CSS, _JS = ((ASSETS / name).read_text("utf-8") for name in ("network.css", "network.js"))


class Scrubber(NamedTuple):
    """A slider inside the figure that shows one panel at a time, live, where Streamlit's would wait for release."""

    label: str
    values: Sequence[str]  # one a panel
    default: int

    def position(self, key: str) -> int:
        """Where the slider of the figure with this key stands."""
        value = (st.session_state.get(key) or {}).get("value")
        return self.values.index(value) if value in self.values else self.default


def show_chart(chart: Chart, key: str) -> None:
    if any(plot.marks for plot in chart.plots):
        time.sleep(max(st.session_state.get(_PAINTED_BY, 0) - time.monotonic(), 0))
        st.plotly_chart(plotly_figure(chart), key=key, config={"displayModeBar": False}, alt=chart.title)
        _footer(chart, key)


def show_network(
    figure: NetworkFigure,
    key: str,
    on_pick: Callable[[str, str], None] | None = None,
    scrubber: Scrubber | None = None,
) -> None:
    """`on_pick(a, b)` is called when the user clicks a link."""
    if len(figure.nodes) > MOST_NODES_AT_ONCE:
        figure = _choose_part(figure, key)
    painter, size = Painter(figure, SCREEN, interactive=True), figure.layout.size
    at = scrubber.position(key) if scrubber else 0
    data = {
        "panels": [_panel_data(painter, panel) for panel in figure.panels],
        "legend": [(svg_element(KEY_SIZE, sample, 'aria-hidden="true"'), text) for sample, text in painter.legend()],
        "columns": figure.columns,
        "width": size.real,
        "height": size.imag,
        "pickable": on_pick is not None,
        "slider": scrubber and {"label": scrubber.label, "values": list(scrubber.values), "at": at},
    }
    component = st.components.v2.component("bnexplore_network", html=_HTML, css=_CSS, js=_JS)
    events: dict[str, Any] = {f"on_{event}_change": lambda: None for event in ("pick", "drag", "value")}
    result = component(key=key, data=data, **events)
    st.session_state[_PAINTED_BY] = time.monotonic() + _PAINT_SECONDS
    _footer(figure.only(at) if scrubber else figure, key)
    if result.drag is not None and result.drag < len(figure.panels):
        _drag_dialog(figure, figure.panels[result.drag])
    elif on_pick and result.pick:
        names = dict(enumerate(figure.nodes))
        a, b = (names.get(int(number)) for number in result.pick.split("-"))
        if a is not None and b is not None:
            on_pick(a, b)


def _choose_part(figure: NetworkFigure, key: str) -> NetworkFigure:
    names = by_prominence(figure)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        centre = st.selectbox(
            "Show the neighbourhood of",
            names,
            format_func=lambda name: figure.nodes[name].label,
            key=f"{key}-centre-{hash(tuple(figure.nodes.items()))}",
            help="Type to search.",
            width=320,
        )
        whole = st.toggle(f"Show all {len(names):,} variables", key=f"{key}-whole")
    return figure if whole else neighbourhood(figure, centre)


def _panel_data(painter: Painter, panel: Panel) -> dict[str, Any]:
    label = f'role="group" aria-label="{xml_text(panel.title or painter.figure.title)}"'
    svg = svg_element(painter.figure.layout.size, painter.panel(panel), label) if panel.applicable else None
    texts = {"title": panel.title, "subtitle": panel.subtitle, "note": panel.note}
    return texts | {"svg": svg, "highlighted": panel.highlighted}


@st.dialog("Drag the variables", width="large")
def _drag_dialog(figure: NetworkFigure, panel: Panel) -> None:
    aside("Scroll to zoom.")
    st.iframe(network_html(figure, panel), height=480, alt=figure.title)


def _footer(figure: Figure, key: str) -> None:
    if figure.caption:
        aside(figure.caption)
    with st.container(horizontal=True, vertical_alignment="center", key=f"{key}-tools"):
        numbers = st.toggle("Show the numbers", key=f"{key}-numbers")
        download_buttons(figure, key)
    if numbers:
        show_table(figure.table())
