"""The page's address, which carries an example's settings. With an upload in use it carries nothing at all."""

import json
from collections.abc import Iterable, Mapping
from typing import Any

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import listed
from bnexplore.data.examples import cards
from bnexplore.data.settings import DataSettings
from bnexplore.data.survival import table_for
from bnexplore.study.settings import DEFAULTS, NO_TIME, SCORING, portable
from bnexplore.ui.session import FIRST_EXAMPLE, Session
from bnexplore.ui.text import problem

_EXPOSURE = ("exposure", "randomised")
_UNSEEN = {f"posterior.{name}" for name in ("own_score", *SCORING)}
# The other settings name columns.
_CARRIED = {key: it for key, it in portable(DEFAULTS).items() if key not in _UNSEEN} | {"keep": DEFAULTS["keep"]}


def arrive(tab: Session, address: Mapping[str, str]) -> None:
    tab.values["arrival"] = (apply_address(tab, address), address_of(tab))


def keep_in_address(tab: Session) -> None:
    """The address is read when the page loads. From then on it follows the session."""
    (refused, first), wanted = tab.get("arrival", ([], {})), address_of(tab)
    if st.query_params.to_dict() != wanted:
        st.query_params.from_dict(wanted)
    if refused and wanted == first:
        problem(f"The address has no usable value for {listed(refused)}, so the default is used.")
    else:
        tab.values["arrival"] = ([], first)


def address_of(tab: Session) -> dict[str, str]:
    """Only what differs from the defaults."""
    study = tab.study
    if (card := study.card) is None:
        return {}
    address = {"example": tab.chosen} if tab.chosen != FIRST_EXAMPLE else {}
    if study.outcome != card.outcome:
        address["outcome"] = study.outcome or ""
    for key, usual in study.for_outcome(study.outcome).items():
        if study.settings[key] != usual:
            address[key] = _spelt(study.settings[key] or "")
    address |= {key: _spelt(study.settings[key]) for key in _EXPOSURE if study.settings[key]}
    if not study.knowledge.tiers:
        address["tiers"] = "none"
    for key, default in _CARRIED.items():
        if (text := _spelt(study.settings[key])) != _spelt(default):
            address[key] = text
    return address


def apply_address(tab: Session, address: Mapping[str, str]) -> list[str]:
    """Returns the names whose values can't be used. The values themselves are a stranger's text, and aren't shown."""
    refused = []
    if address.get("example") in cards():
        tab.choose(address["example"])
    elif "example" in address:
        refused.append("example")
    if card := tab.study.card:
        if address.get("outcome") in ("", *card.columns):
            tab.edit(tab.study.for_outcome(address["outcome"] or None))
        elif "outcome" in address:
            refused.append("outcome")
        refused += _apply_together(tab, address, NO_TIME) + _apply_together(tab, address, _EXPOSURE)
        tiers = {"suggested": card.tiers, "none": ()}
        if address.get("tiers", "none") not in tiers:
            refused.append("tiers")
        elif "tiers" in address and not tab.table.has_work:
            tab.edit(knowledge=tab.study.knowledge.replace(tiers=tiers[address["tiers"]]))
    for key in (key for key in _CARRIED if key in address):
        try:
            tab.set(key, _read(address[key], _CARRIED[key]))
        except InputError:
            refused.append(key)
    return [f"“{name}”" for name in refused]


def _apply_together(tab: Session, address: Mapping[str, str], keys: Iterable[str]) -> list[str]:
    """For settings that make sense only together, so that all of them are refused or none."""
    if given := {key: address[key] or None for key in keys if key in address}:
        try:
            table_for(tab.study.table, tab.study.group(DataSettings).replace(**given))
        except InputError:
            return list(given)
        tab.edit(given)
    return []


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
