"""Questions put to the network: one patient's probabilities, the tables behind them, and how well it predicts."""

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.figures.results.prediction import accuracy_chart, calibration_chart, marginals_chart, outcome_chart
from bnexplore.models.fit import FitSettings, PredictionSettings
from bnexplore.models.validation import ValidationSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.ui.controls import choose_several, choose_view, control, folded
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_chart
from bnexplore.ui.patient import choose_event, choose_variable, chosen_event, enter_findings
from bnexplore.ui.session import session
from bnexplore.ui.sidebar import choose_outcome
from bnexplore.ui.text import aside, bullets, finding, problem, say, show_table

PATIENT, TABLES, ACCURACY = VIEWS = ("One patient", "Probability tables", "How well it predicts")

study = session().study
data, search = study.data, study.search
if data.outcome is None:
    finding("Choose an outcome, to see its probability for a patient.")
    choose_outcome("page")
    st.stop()

headline = st.container()
view = choose_view("View", VIEWS, "what_if.view")


def change_methods() -> None:
    with st.container(horizontal=True):
        choose_event(data)
        estimator = control(FitSettings, "estimator")
        control(FitSettings, "smoothing", disabled=estimator != "smoothed")
        control(PredictionSettings, "resamples")
        control(ValidationSettings, "folds")
    choose_several("Other algorithms", "compare.algorithms", ALGORITHMS)
    choose_several("Other scores", "compare.scores", SCORES)


folded("Change the outcome level, the smoothing or the methods", "what_if", change_methods)
event = chosen_event(data)
others = study.compared_methods


def one_patient() -> None:
    left, right = st.columns([4, 5], gap="medium")
    with left:
        findings = enter_findings(data, study.network)
        aside("This describes patients like those in the table. It doesn't say what a treatment would do.")
        if data.selection:
            aside("Only the selected predictors are offered. For more, raise “Predictors to keep” under More settings.")
    settings = session().settings(PredictionSettings)
    predictor = study.predictor(settings, others)
    try:
        answer = predictor.query(findings, event)
    except InputError as error:
        with headline:
            finding("The network has no answer for these findings.")
        with right:
            problem(str(error))
        return
    with headline:
        finding(answer.summary)
    with right:
        bullets(answer.notes)
        show_chart(outcome_chart(answer), "methods")
    label = "What the findings say about the other variables"
    folded(label, "marginals", lambda: show_chart(marginals_chart(answer), "marginals"))


def probability_tables() -> None:
    fitted = study.fitted(session().settings(FitSettings))
    name = choose_variable(data)
    with headline:
        finding(fitted.describe(name))
    table = fitted.table(name).reset_index(drop=not fitted.parents(name))
    show_table(table)
    aside(
        "Each row gives the variable's probabilities among patients with the values on its left. A row that no patient "
        f"was seen in stays blank. The rows follow one network ({search.label}), whose directions may be arbitrary."
    )
    table_download("Probability table", lambda: table, "table")


def accuracy() -> None:
    validation = study.validation(study.group(ValidationSettings), others, event)
    with headline:
        finding(validation.summary)
    bullets(validation.notes)
    show_chart(accuracy_chart(validation), "accuracy")
    say(
        "The AUC is the chance that a patient with the outcome is ranked above one without. "
        "The Brier score is the mean squared error of the probabilities."
    )
    st.header("Do the probabilities come true?")
    model = st.selectbox("Network", list(validation.risks)[:-1], width=300)
    show_chart(calibration_chart(validation, model), "calibration")


{PATIENT: one_patient, TABLES: probability_tables, ACCURACY: accuracy}[view]()
