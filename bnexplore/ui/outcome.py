"""Choosing the outcome, the exposure and, for a time to event, its follow-up time, event and horizon."""

from collections.abc import Callable, Mapping
from functools import partial
from typing import Any, Literal

import streamlit as st

from bnexplore.core.wording import quoted
from bnexplore.data.account import usual_event
from bnexplore.data.binning import discretise
from bnexplore.data.column import Column, Endpoint
from bnexplore.data.settings import DataSettings
from bnexplore.data.survival import may_be_time
from bnexplore.study.settings import NO_EXPOSURE, NO_TIME
from bnexplore.ui.controls import remembered, synced, synced_choice
from bnexplore.ui.session import session
from bnexplore.ui.text import aside

_BOX_WIDTH = 190  # on a page, where the boxes stand in a row


def choose_outcome(place: str) -> None:
    tab = session()
    study, time = tab.study, tab.get("time")
    labels, columns = study.labels, {column.name: column for column in study.table.columns}
    status = columns.get(study.outcome or "")
    times = {name: labels[name] for name, it in columns.items() if it is not status and may_be_time(it)}
    times.pop(tab.get("exposure"), None)
    with st.container(horizontal=place != "sidebar", vertical_alignment="top" if place == "sidebar" else "bottom"):
        _box(place, "outcome", labels, lambda name: tab.edit(tab.study.for_outcome(name)))
        if time is not None or (status and status.levels and times and (not study.card or study.card.time)):
            _box(place, "time", times, lambda name: tab.edit(({} if name else dict(NO_TIME)) | {"time": name}))
        if time is not None and status and status.levels:
            _choose_endpoint(place, status)
        elif status and status.levels and (place != "sidebar" or tab.get("event") is not None):
            usual = status.levels[usual_event(*discretise(status, 2, "quantile"), study.table)]
            _box(place, "event", {level: level for level in status.levels}, partial(tab.set, "event"), usual)
        if status:
            _choose_exposure(place, {name: text for name, text in labels.items() if name not in (status.name, time)})


def _choose_exposure(place: str, texts: Mapping[str, str]) -> None:
    tab, field = session(), DataSettings.model_fields["randomised"]
    _box(place, "exposure", texts, lambda name: tab.edit({**NO_EXPOSURE, "exposure": name}))
    if tab.get("exposure") is not None:
        st.checkbox(field.title or "", help=field.description, **remembered("randomised", place=place))


def _choose_endpoint(place: str, status: Column) -> None:
    """A box that is left empty shows, greyed, what the table decides."""
    tab, levels = session(), {level: level for level in status.levels or ()}
    found = next((it.follow_up.endpoint for it in tab.study.table_in_use.columns if it.follow_up), None)
    _box(place, "event", levels, partial(_set_level, "event"), found.event if found else "Choose")
    if len(levels) > 2 or tab.get("censored") is not None:
        assumed = ", ".join(found.censored) if found else "Choose"
        _box(place, "censored", levels, partial(_set_level, "censored"), assumed)
    if place == "sidebar":
        _choose_horizon(place, found)
    if found and found.competing:
        aside(f"Competing {'event' if len(found.competing) == 1 else 'events'}: {quoted(found.competing, 4)}.")


def _choose_horizon(place: str, found: Endpoint | None) -> None:
    tab, field = session(), DataSettings.model_fields["horizon"]
    st.number_input(
        field.title or "",
        min_value=0.0,
        value=None,
        step=1.0,
        format="%g",
        placeholder=f"{found.horizon:,.10g} {found.unit}" if found else "Automatic",
        help=field.description,
        width=_width(place),
        **synced(f"{place}.horizon", tab.get("horizon"), lambda horizon: tab.set("horizon", horizon or None)),
    )


def _set_level(name: str, level: str | None) -> None:
    """A level leaves the role that it had."""
    tab = session()
    tab.edit({role: None for role in ("event", "censored") if tab.get(role) == level} | {name: level})


def _box(place: str, name: str, texts: Mapping[str, str], store: Callable[[Any], object], empty: str = "None") -> None:
    field, value = DataSettings.model_fields[name], session().get(name)
    if value is not None and value not in texts:  # It may since have been left out, or merged.
        texts = {
            **texts,
            value: value if name in ("event", "censored") else session().study.all_labels.get(value, value),
        }
    st.selectbox(
        field.title or "",
        index=None,
        placeholder=empty,
        help=field.description,
        width=_width(place),
        **synced_choice(f"{place}.{name}", texts, value, store),
    )


def _width(place: str) -> int | Literal["stretch"]:
    return "stretch" if place == "sidebar" else _BOX_WIDTH
