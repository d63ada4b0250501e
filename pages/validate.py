"""The findings tried on other patients: which robust links replicate, and how well the model predicts there."""

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.figures.results.external import external_calibration_chart, links_table, replication_chart
from bnexplore.models.external.result import RULE
from bnexplore.models.external.settings import NO_PAIRINGS
from bnexplore.study.second import SecondTable
from bnexplore.ui.controls import choose_view
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_chart
from bnexplore.ui.patient import chosen_event
from bnexplore.ui.second_table import choose_second, pairing_editor, second_choice, set_pairings
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, first_bullets, problem, say, show_table

LINKS, PREDICTIONS, COLUMNS = VIEWS = ("Links", "Predictions", "Columns")

study, choice, headline = session().study, second_choice(), st.container()
with st.container():
    second = choose_second(choice)
if second is None:
    with headline:
        finding("Do the findings hold in other patients?")
        say(
            "Open a table from another study, or hold out a site or some years of this one. Each robust link is "
            "measured again there, and the model's predictions are checked against what happened."
        )
    st.stop()
try:
    # The bins of a measured outcome, and the horizon of a time to event, are the first part's own.
    has_levels = study.outcome and not study.data.follow_up and study.table.column(study.outcome).levels
    event = chosen_event(study.data) if has_levels else None
    result = study.validated(second, choice.pairings, study.verdict_settings.evidence, event)
except InputError as error:
    with headline:
        finding("The two tables can't be compared.")
    problem(str(error))
    if choice.pairings != NO_PAIRINGS:
        st.button("Clear the pairings", on_click=set_pairings, args=(NO_PAIRINGS,))
    st.stop()

view = choose_view("View", VIEWS, "second.view")
with headline:
    finding(
        result.predictions.summary
        if view == PREDICTIONS and result.predictions
        else result.tables.summary
        if view == COLUMNS
        else result.summary
    )
if view != COLUMNS and result.tables.unmatched:
    problem(f"{result.tables.unmatched} See why, and pair them, under Columns.")
if view != COLUMNS and result.tables.remarks:
    aside(" ".join(result.tables.remarks))


def links() -> None:
    bullets(result.differences)
    show_chart(replication_chart(result), "replication")
    if result.retests:
        st.header("Both sizes")
        table = links_table(result)
        st.dataframe(table, hide_index=True, height=min(36 * len(table) + 38, 580))
        aside(RULE)
    first_bullets([*result.remarks, *result.tables.changes], 4, "on the second table")


def predictions() -> None:
    if (found := result.predictions) is None:
        say(result.obstacle)
        return
    chart, words = st.columns([5, 4], gap="medium")
    with chart:
        show_chart(external_calibration_chart(result), "calibration")
    with words:
        bullets(found.sentences)
        show_table(found.scores.set_axis(["Measure", "Estimate", "95% interval from", "To"], axis=1))
        table_download("Predictions in the second table", lambda: found.scores, "scores")
    first_bullets([*found.notes, *result.tables.changes], 4, "on the second table")
    aside("The model is that of What if, fitted to the first table alone.")


def columns() -> None:
    first_bullets(result.tables.notes, 6, "on the columns")
    st.header("Pair a variable")
    pairing_editor(choice, result.tables)
    st.header("The patients of both tables")
    table = result.columns.assign(variable=[it.first.label for it in result.tables.matches.values()])
    show_table(table.set_axis(["Variable", "Column", "Compared", "First table", "Second table", "Note"], axis=1))
    aside("A measurement is given as its median and quartiles.")
    if isinstance(second, SecondTable) and (notes := second.frame.attrs["notes"]):
        st.header("How the second file was read")
        first_bullets(notes, 4, "on how it was read")


{LINKS: links, PREDICTIONS: predictions, COLUMNS: columns}[view]()
