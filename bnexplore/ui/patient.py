"""The boxes in which a patient's findings are entered."""

import re
from functools import partial

import streamlit as st

from bnexplore.analysis.prediction.findings import event_level, outcome_of
from bnexplore.data.dataset import Dataset
from bnexplore.data.variable import Variable
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.state import workspace
from bnexplore.ui.text import aside

_MOST_IN_VIEW = 12


def enter_findings(data: Dataset) -> dict[str, str | None]:
    """A box for each predictor. A finding holds for as long as its variable has the same levels."""
    chosen = _choices("findings")
    predictors = [column for column in data.columns if column.name != data.outcome]
    with st.container(height=430 if len(predictors) > _MOST_IN_VIEW else "content", border=False, gap="xsmall"):
        for first in range(0, len(predictors), 2):
            pair = enumerate(predictors[first : first + 2], first)
            for column, (place, variable) in zip(
                st.columns(2, gap="xsmall", vertical_alignment="bottom"), pair, strict=False
            ):
                with column, st.container(gap=None):
                    _finding_box(variable, f"finding.{place}", chosen)
    findings = {variable.name: chosen.get(variable) for variable in predictors}
    st.button("Clear the findings", on_click=chosen.clear, type="tertiary", disabled=not any(findings.values()))
    return findings


def choose_event(data: Dataset) -> str:
    """The level of the outcome whose probability is shown."""
    outcome, chosen = outcome_of(data), _choices("event")
    levels = outcome.levels[: len(outcome.levels) - outcome.gap_level]
    event = chosen.get(outcome) or levels[event_level(data)]
    return st.selectbox(
        "Outcome level",
        levels,
        help="The level whose probability is shown. It is set against all the others.",
        **synced("page.event", event, partial(chosen.__setitem__, outcome)),
    )


def choose_variable(data: Dataset) -> str:
    """The outcome comes first."""
    work = workspace()
    texts = {name: work.labels[name] for name in sorted(data.variables, key=lambda name: name != data.outcome)}
    chosen = st.session_state.get("what_if.table")
    store = partial(st.session_state.__setitem__, "what_if.table")
    return st.selectbox(
        "Table of", width=360, **synced_choice("page.table", texts, chosen if chosen in texts else data.outcome, store)
    )


def _choices(kind: str) -> dict[Variable, str | None]:
    """Kept in this tab alone, and out of the settings: a patient's findings belong in no study file or address."""
    return st.session_state.setdefault(f"what_if.{kind}.{workspace().chosen}", {})


def _finding_box(variable: Variable, key: str, chosen: dict[Variable, str | None]) -> None:
    aside(variable.label)
    # Even a hidden label is read as Markdown, so the one for screen readers keeps only the words.
    words = " ".join(re.findall(r"[^\W_]+", variable.label)) or "Finding"
    state = synced(key, chosen.get(variable), partial(chosen.__setitem__, variable))
    st.selectbox(words, variable.levels, index=None, placeholder="Unknown", label_visibility="collapsed", **state)
