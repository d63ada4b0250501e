"""The Download menu of a figure or a table. Nothing is drawn until it is opened, and no file until it is asked for."""

import threading
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib import import_module
from typing import Any, get_args

import pandas as pd
import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.settings import OneOf, annotation_of
from bnexplore.figures.files import FORMATS, Figure, draw, file_stem, fonts
from bnexplore.figures.network.figure import NetworkFigure
from bnexplore.figures.sheet import lettered, matplotlib_lock
from bnexplore.models.fit import FitSettings, fit_network
from bnexplore.report.network_formats import NETWORK_FORMATS, binning_caveat, direction_caveat, network_file, objection
from bnexplore.report.table_formats import TABLE_FORMATS, table_file
from bnexplore.study.export_settings import POINTS_A_MM, ExportSettings
from bnexplore.ui.controls import inside, remembered
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, problem

PREFIX = "export."  # of `ExportSettings` among the study's settings
_MENU_WIDTH = 560
_QUIET_SECONDS = 1.5


@st.fragment
def download_buttons(figure: Figure, key: str) -> None:
    """A fragment, so that using the menu neither reruns the page nor closes a dialog."""
    _load_in_background()
    menu = _menu(key)
    if not menu.open:
        return
    with inside(menu, key, width=_MENU_WIDTH, gap="xsmall"):
        settings = _choose_settings(figure, key)
        if isinstance(figure, NetworkFigure):
            place = _choose_panel(figure, key)
            shown = figure if place is None else figure.only(place)
            _picture_buttons(shown, settings, key)
            _network_buttons(shown, key)
        else:
            _picture_buttons(figure, settings, key)
        with _row("Numbers"):
            _table_buttons(figure.title, figure.table, key)


@st.fragment
def table_download(title: str, table: Callable[[], pd.DataFrame], key: str) -> None:
    """The menu of a table that belongs to no figure. `table` is called outside the page's run."""
    menu = _menu(key)
    if menu.open:
        with inside(menu, key, horizontal=True):
            _table_buttons(title, table, key)


def _menu(key: str) -> Any:
    return st.popover("Download", type="tertiary", icon=":material/download:", key=f"{key}-menu", on_change="rerun")


def _choose_settings(figure: Figure, key: str) -> ExportSettings:
    for name, field in ExportSettings.model_fields.items():
        if name == "extent" and not isinstance(figure, NetworkFigure):
            continue
        named = annotation_of(field, OneOf)
        labels: Mapping[Any, str] = (
            {value: option.label for value, option in named.options.items()}
            if named
            else {dpi: f"{dpi} dpi" for dpi in get_args(field.annotation)}
        )
        with _row(field.title or name):
            st.segmented_control(
                field.title or name,
                list(labels),
                format_func=labels.__getitem__,
                required=True,
                label_visibility="collapsed",
                **remembered(PREFIX + name, field.default, place=key),
            )
    return session().settings(ExportSettings, PREFIX)


def _choose_panel(figure: NetworkFigure, key: str) -> int | None:
    """None for the whole figure."""
    if len(figure.panels) == 1:
        return None
    count = len(figure.panels)
    titles = {lettered(panel.title, i, count): i for i, panel in enumerate(figure.panels) if panel.applicable}
    with _row("Panel"):
        title = st.selectbox("Panel", ["All panels", *titles], key=f"{key}-panel", label_visibility="collapsed")
    return titles.get(title)


def _picture_buttons(figure: Figure, settings: ExportSettings, key: str) -> None:
    drawing = draw(figure, settings.page)
    with _row("Figure"):
        for format_, mime in FORMATS.items():
            file, reason = partial(drawing.file, format_, settings.dpi), drawing.objection(format_, settings.dpi)
            _button(format_.upper(), file, f"{_stem(figure)}.{format_}", mime, f"{key}-{format_}", reason)
        size = f"{drawing.page.width / POINTS_A_MM:.0f} × {drawing.height / POINTS_A_MM:,.0f} mm"
        aside(f"{size}, text from {int(10 * drawing.text_size) / 10:g} pt")
    for note in drawing.notes:
        problem(note)


def _network_buttons(figure: NetworkFigure, key: str) -> None:
    if len(figure.panels) > 1:
        with _row("Network"):
            aside("Choose one panel for HTML, DOT, GraphML, DAGitty and the other network formats.")
        return
    panel, fit = figure.panels[0], session().settings(FitSettings)
    offered = [format_ for format_ in NETWORK_FORMATS if not objection(figure, panel, format_)]
    unfitted = _why_unfitted(figure, fit)
    with _row("Network"), st.container(horizontal=True, gap="xsmall"):
        for format_ in offered:
            kind, file = NETWORK_FORMATS[format_], partial(network_file, figure, panel, format_, fit)
            name, reason = f"{_stem(figure)}.{format_}", unfitted if kind.needs == "tables" else ""
            _button(kind.label, file, name, kind.mime, f"{key}-{format_}", reason, kind.description)
    if caveat := unfitted or f"{direction_caveat(panel)} {binning_caveat(figure, panel)}".strip():
        aside(caveat)


def _why_unfitted(figure: NetworkFigure, fit: FitSettings) -> str:
    """A download that fails can't give its reason, so try first."""
    try:
        if figure.data is not None and figure.panels[0].dag is not None:
            fit_network(figure.data, figure.panels[0].dag, fit)
    except InputError as error:
        return str(error)
    return ""


def _table_buttons(title: str, table: Callable[[], pd.DataFrame], key: str) -> None:
    def file(format_: str) -> bytes:
        return table_file(table(), format_, title)

    for format_, kind in TABLE_FORMATS.items():
        _button(kind.label, partial(file, format_), f"{file_stem(title)}.{format_}", kind.mime, f"{key}-{format_}")


def _stem(figure: Figure) -> str:
    alone = isinstance(figure, NetworkFigure) and len(figure.panels) == 1 and figure.panels[0].title
    return file_stem(f"{figure.title} {alone}" if alone and alone != figure.title else figure.title)


def _row(label: str) -> Any:
    row = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
    row.markdown(f"**{label}**", width=80)
    return row


def _button(
    label: str, file: Callable[[], bytes], name: str, mime: str, key: str, refusal: str = "", help_: str | None = None
) -> None:
    st.download_button(label, file, name, mime, key, help_, on_click="ignore", disabled=bool(refusal))


@cache
def _load_in_background() -> None:
    """Once the first page is drawn, so that the first download is as quick as any other."""

    def load() -> None:
        fonts()
        import_module("bnexplore.figures.chart.printed")
        with matplotlib_lock:
            import_module("pyvis.network")

    timer = threading.Timer(_QUIET_SECONDS, load)
    timer.daemon = True
    timer.start()
