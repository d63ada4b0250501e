"""The boxes in which a patient's findings are entered."""

import re
from functools import partial
from typing import Any

import streamlit as st

from bnexplore.data.column import Column
from bnexplore.data.dataset import Dataset
from bnexplore.models.answer import event_level, outcome_of
from bnexplore.models.risk import RiskModel
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.session import session
from bnexplore.ui.text import aside

_MOST_IN_VIEW, _STRONGEST, _BOX_WIDTH = 14, 8, 190


def enter_findings(model: RiskModel) -> dict[str, Any]:
    """A box for each predictor, the most influential first; or of many, for the first few and any that the user adds.

    A finding holds for as long as its variable has the same levels or unit.
    """
    chosen, columns = _choices("findings"), model.cohort.predictors
    predictors = {columns[place].name: columns[place] for place in (-model.influence).argsort(kind="stable")}
    keys = {name: (name, column.levels, column.unit) for name, column in predictors.items()}
    names = list(predictors)
    if len(predictors) > _MOST_IN_VIEW:
        names = list(dict.fromkeys([*names[:_STRONGEST], *(key[0] for key in chosen if key in keys.values())]))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for name in names:
            with st.container(gap=None, width=_BOX_WIDTH):
                store = partial(chosen.__setitem__, keys[name])
                _finding_box(predictors[name], synced(f"finding.{hash(keys[name])}", chosen.get(keys[name]), store))
    labels = session().study.labels
    if rest := {name: labels[name] for name in predictors if name not in names}:
        st.selectbox(
            "Add another finding",
            index=None,
            placeholder=f"Search the other {len(rest):,} variables",
            help="The boxes above are for the variables that say most about the outcome.",
            **synced_choice("finding.add", rest, None, lambda name: name and chosen.setdefault(keys[name], None)),
        )
    findings = {name: chosen[key] for name, key in keys.items() if chosen.get(key) is not None}
    if findings:
        st.button("Clear the findings", on_click=chosen.clear, type="tertiary")
    return findings


def choose_horizon(model: RiskModel) -> float | None:
    """The time by which the risk is given, for a time to event. An empty box means the study's own horizon."""
    if (follow_up := model.cohort.outcome.follow_up) is None:
        return None
    endpoint, chosen = follow_up.endpoint, _choices("horizon")
    with st.container(gap=None, width=_BOX_WIDTH):
        aside("Risk by this time" + f" ({endpoint.unit})" * bool(endpoint.unit))
        state = synced(
            "page.risk_by", chosen.get(endpoint, float(endpoint.horizon)), partial(chosen.__setitem__, endpoint)
        )
        return _number_box("Risk by this time", f"{endpoint.horizon:.7g}", state)


def chosen_event(data: Dataset) -> str:
    """The level of the outcome whose probability is shown."""
    outcome = outcome_of(data)
    return _choices("event").get(outcome) or outcome.levels[event_level(data)]


def choose_event(data: Dataset) -> None:
    outcome = outcome_of(data)
    st.selectbox(
        "Outcome level",
        outcome.levels[: len(outcome.levels) - outcome.missing_level],
        help="The level whose probability is shown. It is set against all the others.",
        **synced("page.event", chosen_event(data), partial(_choices("event").__setitem__, outcome)),
    )


def choose_variable(data: Dataset) -> str:
    """The outcome comes first."""
    labels, memory = session().study.labels, session().table.memory
    texts = {name: labels[name] for name in sorted(data.variables, key=lambda name: name != data.outcome)}
    chosen = memory.get("what_if.table")
    store = partial(memory.__setitem__, "what_if.table")
    return st.selectbox(
        "Table of", width=360, **synced_choice("page.table", texts, chosen if chosen in texts else data.outcome, store)
    )


def _choices(kind: str) -> dict[Any, Any]:
    """Kept with this table alone, and out of the settings: a patient's findings belong in no study file or address."""
    return session().table.memory.setdefault(f"what_if.{kind}", {})


def _finding_box(column: Column, state: dict[str, Any]) -> None:
    aside(column.label + f" ({column.unit})" * bool(column.unit))
    # Even a hidden label is read as Markdown, so the one for screen readers keeps only the words.
    words = " ".join(re.findall(r"[^\W_]+", column.label)) or "Finding"
    if column.levels is None:
        _number_box(words, "Unknown", state)
    else:
        st.selectbox(words, column.levels, index=None, placeholder="Unknown", label_visibility="collapsed", **state)


def _number_box(label: str, placeholder: str, state: dict[str, Any]) -> float | None:
    options: dict[str, Any] = {"format": "%g", "placeholder": placeholder, "label_visibility": "collapsed", **state}
    return st.number_input(label, value=None, step=1.0, **options)
