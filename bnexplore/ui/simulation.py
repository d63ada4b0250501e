"""The Simulation page's choice of a network and of the variables to hide."""

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.replication.simulation.generator import MAX_MEGABYTES, Generator, alarm, open_bif, variable_labels
from bnexplore.replication.simulation.settings import CLOSE, SPARSE, SUBSETS
from bnexplore.replication.simulation.truth import Truth, best_connected, truth_of
from bnexplore.ui.controls import remembered
from bnexplore.ui.session import session, widget_value
from bnexplore.ui.text import aside, problem

PREFIX = "simulation."
_OWN, _UPLOADED = "own", "uploaded"
_SOURCES = {
    CLOSE: f"Nine variables close together ({CLOSE})",
    SPARSE: f"Nine variables far apart ({SPARSE})",
    _OWN: "Your choice of variables",
    _UPLOADED: "Your own network (BIF file)",
}
_FILE, _REFUSAL = PREFIX + "file", PREFIX + "refusal"


def choose_source() -> str:
    return st.selectbox(
        "What is recorded",
        list(_SOURCES),
        format_func=_SOURCES.__getitem__,
        help="The first three use ALARM, a model of a patient under anaesthesia with 37 variables. Those that are not "
        "recorded stay hidden from the methods.",
        width=320,
        **remembered(PREFIX + "source", CLOSE),
    )


def choose_truth(source: str) -> Truth | None:
    """None until a file has been opened."""
    if source in SUBSETS:
        return truth_of(alarm(), SUBSETS[source])
    generator = alarm() if source == _OWN else _uploaded()
    if generator is None:
        return None
    name = f"{PREFIX}recorded.{source}"
    first = list(SUBSETS[CLOSE]) if source == _OWN else best_connected(generator)
    recorded = st.multiselect(
        "Recorded variables",
        list(generator.nodes),
        format_func=variable_labels(generator).__getitem__,
        help="The methods see only these. All others are hidden.",
        **remembered(name, first, place=str(id(generator))),
    )
    return truth_of(generator, recorded)


def _uploaded() -> Generator | None:
    """A bad file leaves the one before it in use."""
    key, values = PREFIX + "uploader", session().values

    def receive() -> None:
        values.pop(_REFUSAL, None)
        if file := widget_value(key):
            try:
                values[_FILE] = file.name, open_bif(file.getvalue())
                values.pop(f"{PREFIX}recorded.{_UPLOADED}", None)
            except InputError as error:
                values[_REFUSAL] = str(error)

    st.file_uploader("A network in BIF", key=key, on_change=receive, max_upload_size=MAX_MEGABYTES)
    if refusal := values.get(_REFUSAL):
        problem(refusal)
    if _FILE not in values:
        return None
    name, generator = values[_FILE]
    aside(f"In use: {name}, with {len(generator.nodes):,} variables.")
    return generator
