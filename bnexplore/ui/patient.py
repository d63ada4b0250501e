"""The boxes in which a patient's findings are entered."""

import re
from functools import partial

import streamlit as st

from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag
from bnexplore.models.answer import event_level, outcome_of
from bnexplore.ui.controls import synced, synced_choice
from bnexplore.ui.session import session
from bnexplore.ui.text import aside

_MOST_IN_VIEW, _NEAREST, _BOX_WIDTH = 14, 8, 200


def enter_findings(data: Dataset, network: Dag) -> dict[str, str | None]:
    """A box for each predictor or, of many, for those nearest to the outcome and any that the user adds.

    A finding holds for as long as its variable has the same levels.
    """
    chosen = _choices("findings")
    predictors = {column.name: column for column in data.columns if column.name != data.outcome}
    names = list(predictors)
    if len(predictors) > _MOST_IN_VIEW:
        added = [variable.name for variable in chosen if variable.name in predictors]
        names = list(dict.fromkeys([*_nearest_first(data, network)[:_NEAREST], *added]))
    with st.container(horizontal=True, vertical_alignment="bottom", gap="xsmall"):
        for name in names:
            with st.container(gap=None, width=_BOX_WIDTH):
                _finding_box(predictors[name], f"finding.{data.position(name)}", chosen)
    labels = session().study.labels
    if rest := {name: labels[name] for name in predictors if name not in names}:
        st.selectbox(
            "Add another finding",
            index=None,
            placeholder=f"Search the other {len(rest):,} variables",
            help="The boxes above are for the variables nearest to the outcome in the network.",
            **synced_choice("finding.add", rest, None, lambda name: name and chosen.setdefault(predictors[name], None)),
        )
    findings = {name: chosen.get(variable) for name, variable in predictors.items()}
    if any(findings.values()):
        st.button("Clear the findings", on_click=chosen.clear, type="tertiary")
    return findings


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


def _nearest_first(data: Dataset, network: Dag) -> list[str]:
    """The predictors, by the number of links between them and the outcome."""
    linked, reached = network.matrix | network.matrix.T, [network.variables.index(outcome_of(data).name)]
    for place in reached:
        reached += [other for other in linked[place].nonzero()[0] if other not in reached]
    return list(dict.fromkeys([*(network.variables[place] for place in reached), *data.variables]))[1:]


def _choices(kind: str) -> dict[Variable, str | None]:
    """Kept with this table alone, and out of the settings: a patient's findings belong in no study file or address."""
    return session().table.memory.setdefault(f"what_if.{kind}", {})


def _finding_box(variable: Variable, key: str, chosen: dict[Variable, str | None]) -> None:
    aside(variable.label)
    # Even a hidden label is read as Markdown, so the one for screen readers keeps only the words.
    words = " ".join(re.findall(r"[^\W_]+", variable.label)) or "Finding"
    state = synced(key, chosen.get(variable), partial(chosen.__setitem__, variable))
    st.selectbox(words, variable.levels, index=None, placeholder="Unknown", label_visibility="collapsed", **state)
