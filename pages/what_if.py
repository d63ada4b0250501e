"""Questions put to the network: one patient's probabilities, the tables behind them, and how well it predicts."""

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.figures.results.prediction import (
    accuracy_chart,
    calibration_chart,
    curve_chart,
    marginals_chart,
    outcome_chart,
    risk_chart,
)
from bnexplore.models.fit import FitSettings, PredictionSettings
from bnexplore.models.validation import ValidationSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.ui.controls import choose_several, choose_view, control, folded, remembered
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import show_chart
from bnexplore.ui.outcome import choose_outcome
from bnexplore.ui.patient import choose_event, choose_horizon, choose_variable, chosen_event, enter_findings
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, problem, say, show_table

PATIENT, TABLES, ACCURACY = VIEWS = ("One patient", "Probability tables", "How well it predicts")

study = session().study
data = study.data
if data.outcome is None:
    finding("Choose an outcome, to see its probability for a patient.")
    choose_outcome("page")
    st.stop()

headline = st.container()
view = choose_view("View", VIEWS, "what_if.view")


def change_methods() -> None:
    with st.container(horizontal=True):
        if not data.follow_up:
            choose_event(data)
        control(ValidationSettings, "folds")
    aside("These settings act only on the probability tables, which the answer can be compared with.")
    with st.container(horizontal=True):
        estimator = control(FitSettings, "estimator")
        control(FitSettings, "smoothing", disabled=estimator != "smoothed")
        control(PredictionSettings, "resamples", "what_if.")
    choose_several("Other algorithms", "compare.algorithms", ALGORITHMS)
    choose_several("Other scores", "compare.scores", {name: it for name, it in SCORES.items() if it.binned})


folded("Change the outcome level, the smoothing or the methods", "what_if", change_methods)
event = chosen_event(data)
others = study.compared_methods
with_bins = {} if study.search.binned else {"score": "bic"}
search = study.search.replace(**with_bins)


def one_patient() -> None:
    resamples = session().settings(PredictionSettings, "what_if.").resamples
    settings = session().settings(PredictionSettings).replace(resamples=resamples, **with_bins)
    predictor = study.risk_predictor(settings, others)
    left, right = st.columns([4, 5], gap="medium")
    with left:
        horizon = choose_horizon(predictor.model)
        findings = enter_findings(predictor.model)
        aside("This describes patients like those in the table. It doesn't say what a treatment would do.")
    try:
        answer = predictor.predict(findings, event, horizon)
    except InputError as error:
        with headline:
            finding("There is no answer for this time.")
        with right:
            problem(str(error))
        return
    with headline:
        finding(answer.summary)
    with right:
        for warning in answer.warnings:
            problem(warning)
        bullets(note for note in answer.notes if note not in answer.warnings)
        if answer.endpoint:
            show_chart(curve_chart(answer), "curve")
        show_chart(risk_chart(answer), "risk")
    folded("What probability tables would have given", "methods", lambda: show_chart(outcome_chart(answer), "methods"))
    label = "What the findings say about the other variables, by probability tables"
    folded(label, "marginals", lambda: show_chart(marginals_chart(answer), "marginals"))


def probability_tables() -> None:
    fitted = study.fitted(search, session().settings(FitSettings))
    name = choose_variable(data)
    with headline:
        finding(fitted.describe(name))
    table = fitted.table(name).reset_index(drop=not fitted.parents(name))
    show_table(table)
    aside(
        "Each row gives the variable's probabilities among patients with the values on its left. A row that no patient "
        f"was seen in stays blank. The rows follow one network ({search.label}), whose directions may be arbitrary. "
        "A patient's answer comes from a regression without bins, and not from these tables."
    )
    table_download("Probability table", lambda: table, "table")


def accuracy() -> None:
    compared = st.toggle("Compare with probability tables", **remembered("what_if.compared", False))
    settings = study.group(ValidationSettings).replace(**with_bins)
    validation = study.validation(settings, others if compared else (), event, regression=True)
    with headline:
        finding(validation.summary)
    bullets(validation.notes)
    show_chart(accuracy_chart(validation), "accuracy")
    ranked = "with the outcome is ranked above one without"
    if data.follow_up:
        ranked = "who has the event is ranked above one who goes longer without it"
    say(
        f"The {validation.measure} is the chance that a patient {ranked}. "
        "The Brier score is the mean squared error of the probabilities."
    )
    st.header("Do the probabilities come true?")
    models = list(validation.risks)[:-1]
    model = st.selectbox("Network", models, width=300) if compared else models[0]
    show_chart(calibration_chart(validation, model), "calibration")


{PATIENT: one_patient, TABLES: probability_tables, ACCURACY: accuracy}[view]()
