"""Puts a figure on the page, with its caption, its numbers and its downloads."""

import time
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

import streamlit as st
from plotly.basedatatypes import BaseFigure

from bnexplore.core.paths import ASSETS
from bnexplore.figures.chart.figure import Chart
from bnexplore.figures.chart.screen import Spec, plotly_figure
from bnexplore.figures.files import Figure
from bnexplore.figures.network.figure import MOST_NODES_AT_ONCE, NetworkFigure, Panel, by_prominence, neighbourhood
from bnexplore.figures.network.svg import KEY_SIZE, Painter
from bnexplore.figures.results.sweep import Tracks
from bnexplore.figures.sheet import svg_element, xml_text
from bnexplore.figures.style import SCREEN
from bnexplore.report.network_formats import network_html
from bnexplore.ui.controls import Pair, pick_link, picked_link, synced_choice
from bnexplore.ui.downloads import download_buttons
from bnexplore.ui.session import session, widget_value
from bnexplore.ui.text import aside, show_table

_HTML = """<div class="figure">
<label class="scrubber"><span></span><input type="range" min="0" step="1"><output></output></label>
<ul class="legend"></ul><div class="body"><div class="panels"></div>
<div class="tracks" role="region" aria-label="What is present at each value" tabindex="0"></div></div></div>"""
# Plotly holds the browser for a tenth of a second, so a chart waits until a network above it has been painted.
_PAINT_SECONDS, _PAINTED_BY = 0.04, "network.painted_by"
_FOLLOWED = "neighbourhood.followed"
_CSS, _JS = ((ASSETS / name).read_text("utf-8") for name in ("network.css", "network.js"))


class Scrubber(NamedTuple):
    """A slider inside the figure that shows one panel at a time, live, where Streamlit's would wait for release."""

    label: str
    values: Sequence[str]  # one a panel
    default: int
    tracks: Sequence[Tracks] = ()  # shown beside the network, with the slider's column marked

    @property
    def scope(self) -> str:
        """A position holds only for the table and the setting at which it was chosen."""
        return f"{session().chosen} {self.values[self.default]}"

    def position(self, key: str) -> int:
        """Where the slider of the figure with this key stands."""
        scope, value = (widget_value(key) or {}).get("value") or (None, None)
        return self.values.index(value) if scope == self.scope and value in self.values else self.default


class _Unchecked(BaseFigure):
    """Streamlit has Plotly validate a dictionary, which takes most of a page's run, but trusts a figure."""

    def __init__(self, spec: Spec) -> None:
        self._spec = spec

    def to_dict(self) -> Spec:
        return self._spec


def show_chart(chart: Chart, key: str, numbers_shown: bool = False) -> None:
    if any(plot.marks for plot in chart.plots):
        time.sleep(max(session().values.get(_PAINTED_BY, 0) - time.monotonic(), 0))
        st.plotly_chart(_Unchecked(plotly_figure(chart)), key=key, config={"displayModeBar": False}, alt=chart.title)
        _footer(chart, key, numbers_shown)


def show_network(
    figure: NetworkFigure,
    key: str,
    scrubber: Scrubber | None = None,
    chosen: Pair | None = None,
    pickable: bool = False,
) -> None:
    """`chosen` is highlighted. With it, or if `pickable`, a click on a link makes that the tab's picked link."""
    pickable = pickable or bool(chosen)
    if chosen and not figure.nodes.keys() >= set(chosen):
        chosen = None
    if len(figure.nodes) > MOST_NODES_AT_ONCE:
        figure = _choose_part(figure, key, chosen)
    painter, size, names = Painter(figure, SCREEN, interactive=True), figure.layout.size, list(figure.nodes)
    at = scrubber.position(key) if scrubber else 0
    data = {
        "panels": [_panel_data(painter, panel) for panel in figure.panels],
        "legend": [(svg_element(KEY_SIZE, sample, 'aria-hidden="true"'), text) for sample, text in painter.legend()],
        "columns": figure.columns,
        "width": size.real,
        "height": size.imag,
        "pickable": pickable,
        "names": names,
        "chosen": painter.pair_code(*chosen) if chosen and set(chosen) <= set(names) else None,
        "slider": scrubber and scrubber._asdict() | {"at": at, "scope": scrubber.scope},
    }

    def remember_pick() -> None:
        """Before the next run, so that all of that run shows the new link."""
        # The click names its variables, since it may come from a drawing that this one has replaced.
        if pair := widget_value(key).get("pick"):
            pick_link(*pair)

    component = st.components.v2.component("bnexplore_network", html=_HTML, css=_CSS, js=_JS)
    events: dict[str, Any] = {f"on_{event}_change": lambda: None for event in ("drag", "value")}
    result = component(key=key, data=data | {"version": _version(key, data)}, on_pick_change=remember_pick, **events)
    session().values[_PAINTED_BY] = time.monotonic() + _PAINT_SECONDS
    _footer(figure.only(at) if scrubber else figure, key)
    for place, panel in enumerate(figure.panels):
        if result.drag == [place, panel.title]:
            _drag_dialog(figure, panel)


def _choose_part(figure: NetworkFigure, key: str, chosen: Pair | None) -> NetworkFigure:
    """It opens on the outcome, or else on the chosen link, and follows a link that is picked outside the view."""
    texts = {name: figure.nodes[name].label for name in by_prominence(figure)}
    state, name = session().table.memory, f"neighbourhood.{session().study.outcome}"
    first = next(iter(texts))
    if chosen and figure.nodes[first].role != "outcome":
        first = chosen[0]
    centre = state[name] if state.get(name) in texts else first
    if chosen and set(chosen) == set(picked_link()) and state.get(_FOLLOWED) != set(chosen):
        state[_FOLLOWED] = set(chosen)
        if not neighbourhood(figure, centre).nodes.keys() >= set(chosen):
            state[name] = centre = chosen[0]
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(":material/search: Around", width="content")
        box = synced_choice(f"{key}-centre", texts, centre, partial(state.__setitem__, name))
        st.selectbox("Show the variables around", width=280, label_visibility="collapsed", **box)
        whole = st.toggle(f"Show all {len(texts):,} variables", key=f"{key}-whole")
    return figure if whole else neighbourhood(figure, centre, chosen if chosen and centre in chosen else ())


def _version(key: str, data: dict[str, Any]) -> float:
    """Rises whenever the figure changes, so that the browser can drop a drawing that arrives late."""
    digest, version = session().values.get(f"{key}.sent", (None, 0.0))
    if digest != (now := hash(repr(data))):
        version = max(time.time(), version + 1)
        session().values[f"{key}.sent"] = now, version
    return version


def _panel_data(painter: Painter, panel: Panel) -> dict[str, Any]:
    label = f'role="group" aria-label="{xml_text(panel.title or painter.figure.title)}"'
    svg = svg_element(painter.figure.layout.size, painter.panel(panel), label) if panel.applicable else None
    texts = {"title": panel.title, "subtitle": panel.subtitle, "note": panel.note}
    return texts | {"svg": svg, "highlighted": panel.highlighted}


@st.dialog("Drag the variables", width="large")
def _drag_dialog(figure: NetworkFigure, panel: Panel) -> None:
    aside("Scroll to zoom.")
    st.iframe(network_html(figure, panel), height=480, alt=figure.title)


def _footer(figure: Figure, key: str, numbers_shown: bool = False) -> None:
    if figure.caption:
        aside(figure.caption)
    with st.container(horizontal=True, vertical_alignment="center", key=f"{key}-tools"):
        numbers = st.toggle("Show the numbers", numbers_shown, key=f"{key}-numbers")
        download_buttons(figure, key)
    if numbers:
        show_table(figure.table())
