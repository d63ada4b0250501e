"""The page's address, which carries an example's settings. With an upload in use it carries nothing at all."""

import json
from collections.abc import Mapping
from typing import Any

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import listed
from bnexplore.data.examples import cards
from bnexplore.study.settings import DEFAULTS, completed
from bnexplore.ui.state import Workspace
from bnexplore.ui.text import problem

_ARRIVAL = "address.arrival"
# These two name columns, and belong to a table rather than to the tab.
_CARRIED = {key: default for key, default in DEFAULTS.items() if key not in ("outcome", "order")}


def keep_in_address(work: Workspace) -> None:
    """A tab's first run reads the address. From then on the address follows the workspace."""
    if _ARRIVAL not in st.session_state:
        refused = apply_address(work, st.query_params.to_dict())
        st.session_state[_ARRIVAL] = (refused, address_of(work))
    (refused, first), wanted = st.session_state[_ARRIVAL], address_of(work)
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)
    if refused and wanted == first:
        problem(f"The address has no usable value for {listed(refused)}, so the default is used.")
    elif refused:
        st.session_state[_ARRIVAL] = ([], first)


def address_of(work: Workspace) -> dict[str, str]:
    """Only what differs from the defaults."""
    if (card := cards().get(work.chosen)) is None:
        return {}
    source = work.source
    address = {"example": work.chosen} if work.chosen != next(iter(cards())) else {}
    if source.outcome != card.outcome:
        address["outcome"] = source.outcome or ""
    if source.knowledge.tiers == card.tiers:
        address["tiers"] = "suggested"
    for key, default in _CARRIED.items():
        if (text := _spelt(work.values.get(key, default))) != _spelt(default):
            address[key] = text
    return address


def apply_address(work: Workspace, address: Mapping[str, str]) -> list[str]:
    """Returns the names whose values can't be used. The values themselves are a stranger's text, and aren't shown."""
    refused = []
    if address.get("example") in cards():
        work.chosen = address["example"]
    elif "example" in address:
        refused.append("example")
    if card := cards().get(work.chosen):
        if address.get("outcome") in ("", *card.columns):
            work.source.outcome = address["outcome"] or None
        elif "outcome" in address:
            refused.append("outcome")
        if address.get("tiers") == "suggested":
            work.source.knowledge = work.knowledge.replace(tiers=card.tiers)
        elif "tiers" in address:
            refused.append("tiers")
    for key in (key for key in _CARRIED if key in address):
        try:
            work.values[key] = as_widget_value(completed({key: _read(address[key], _CARRIED[key])})[key])
        except InputError:
            refused.append(key)
    return [f"“{name}”" for name in refused]


def as_widget_value(value: Any) -> Any:
    return list(value) if isinstance(value, tuple) else value


def _spelt(value: Any) -> str:
    if isinstance(value, tuple | list):
        return ",".join(value)
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")


def _read(text: str, default: Any) -> Any:
    if isinstance(default, tuple):
        return list(dict.fromkeys(filter(None, text.split(","))))
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return text
