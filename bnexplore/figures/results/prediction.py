"""Charts of a patient's probabilities, and of how well networks predict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.core.wording import counted, listed, percent
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Points, Rule, most_of
from bnexplore.models.accuracy import risk_interval
from bnexplore.models.answer import Answer
from bnexplore.models.prediction import Prediction
from bnexplore.models.validation import Validation

MOST_LEVELS_DRAWN = 48
_MOST_FINDINGS_DRAWN = 8
_PROBABILITY = Axis("Probability", limits=(-0.02, 1.02), percent=True)
_HEADINGS = {
    "low": "95% interval from",
    "high": "95% interval to",
    "least": "Lowest of the methods",
    "most": "Highest of the methods",
    "before": "With no findings",
    "brier": "Brier score",
    "difference": "Minus the baseline's",
    "difference_low": "Difference from",
    "difference_high": "Difference to",
}


def risk_chart(answer: Prediction) -> Chart:
    """The patient's probability, beside the plain count and what it would be without each finding."""
    rows = [("This patient", answer.probability, *answer.interval)]
    if len(answer.alike.time) and (answer.event or not answer.endpoint):
        rows.append((f"Plain count of {counted(len(answer.alike.time), 'patient')}", *risk_interval(answer.alike)))
    lined = len(rows)
    if len(answer.known) > 1:
        without = answer.without_each.sort_values(key=lambda risks: -abs(risks - answer.probability), kind="stable")
        rows += [(f"If {label} were unknown", risk, np.nan, np.nan) for label, risk in without.items()]
    table = pd.DataFrame(rows, columns=["estimate", "probability", "low", "high"])
    drawn = table.head(lined + _MOST_FINDINGS_DRAWN)
    marks: list[Mark] = [Rule(answer.before, name="With no findings")]
    for style, part in ((0, drawn[:1]), (2, drawn[1:lined]), (1, drawn[lined:])):
        if len(part):
            risks, hover = part["probability"].to_numpy(), _hover(part["estimate"].tolist(), part["probability"])
            interval = (part["low"].to_numpy(), part["high"].to_numpy()) if style != 1 else None
            marks.append(Points(risks, part.index.to_numpy(), style=style, hover=hover, x_interval=interval))
    axis = Axis(f"Probability of “{answer.event_label}”", limits=_PROBABILITY.limits, percent=True)
    return Chart(
        "Probability for this patient",
        [Plot(marks, axis, Axis(categories=drawn["estimate"].tolist()))],
        lambda: _with_findings(table, answer),
        caption=f"{most_of(len(drawn), len(table), 'rows')}Lines are 95% intervals. {_findings(answer)}",
        height=80 + 24 * max(len(drawn), 3),
    )


def curve_chart(answer: Prediction) -> Chart:
    """The risk of the event over time."""
    curve, endpoint, label = answer.curve, answer.endpoint, answer.predictor.model.cohort.outcome.label
    assert endpoint is not None
    times, risk, low, high, before = np.vstack([np.zeros(5), curve.to_numpy()]).T
    hover = [f"By {time:,.6g}: {percent(each)}" for time, each in zip(times, risk, strict=True)]
    marks: list[Mark] = [
        Line(times, risk, "This patient", hover=hover),
        *(Line(times, end, "95% interval", style=6) for end in (low, high)),
        *[Line(times, before, "With no findings", style=1)] * bool(answer.known),
        Rule(endpoint.horizon),
    ]
    x = Axis(endpoint.time_label + f" ({endpoint.unit})" * bool(endpoint.unit), limits=(0, 1.02 * times[-1]))
    y = Axis("Risk", limits=(0, min(1.1 * max(high.max(), before.max(), 0.05), 1.02)), percent=True)
    caption = f"The risk of “{label}” by each time. {_findings(answer)}"
    return Chart("Risk over time", [Plot(marks, x, y)], lambda: _with_findings(curve, answer), caption, height=260)


def outcome_chart(answer: Answer | Prediction) -> Chart:
    """The event's probability under each method, the chosen one first and with its interval."""
    risks, (low, high) = answer.by_method, answer.interval
    values, hover = risks.to_numpy(), [f"{method}: {percent(risk)}" for method, risk in risks.items()]
    interval = None if np.isnan(low) else ([min(low, values[0])], [max(high, values[0])])
    marks: list[Mark] = [Points(values[:1], [0], "Chosen", hover=hover[:1], x_interval=interval)]
    if len(values) > 1:
        marks.append(Points(values[1:], np.arange(1, len(values)), "Others", style=1, hover=hover[1:]))
    if isinstance(answer, Prediction):
        before, line = answer.before, "The line is a 95% interval. The other methods use bins and probability tables. "
    else:
        before = answer.before[answer.event_place]
        line = f"The line holds 95% of the networks learned from {counted(len(answer.resampled), 'resample')}. "
        line += "It misses a link too weak for any of them to find. "
    if not np.isnan(before):
        marks.append(Rule(before, name="With no findings"))
    axis = Axis(f"Probability of “{answer.event_label}”", limits=_PROBABILITY.limits, percent=True)
    blank = [np.nan] * (len(values) - 1)
    columns = {"method": risks.index, "probability": values, "low": [low, *blank], "high": [high, *blank]}
    return Chart(
        "Probability by method",
        [Plot(marks, axis, Axis(categories=list(risks.index)))],
        lambda: _with_findings(pd.DataFrame(columns), answer),
        caption=line * bool(interval) + _findings(answer),
        height=80 + 21 * max(len(values), 3),
    )


def marginals_chart(answer: Answer | Prediction) -> Chart:
    """Every variable without a finding: the outcome, then those that the findings moved most."""
    data = (answer.from_tables if isinstance(answer, Prediction) else answer).data
    table, labels = answer.table, data.labels
    moved = (table["probability"] - table["before"]).abs().round(9).groupby(table["variable"]).transform("sum")
    ranked = table.assign(other=table["variable"] != data.outcome, still=-moved)
    table = table.loc[ranked.sort_values(["other", "still", "variable"], kind="stable").index]
    table = table.assign(variable=table["variable"].map(labels))
    drawn = table.head(MOST_LEVELS_DRAWN)
    names, places = (drawn["variable"] + ": " + drawn["level"]).tolist(), np.arange(len(drawn))
    now = drawn["probability"].to_numpy()
    interval = np.fmin(drawn["low"].to_numpy(), now), np.fmax(drawn["high"].to_numpy(), now)
    marks = [
        Points(drawn["before"].to_numpy(), places, "With no findings", 6, _hover(names, drawn["before"])),
        Points(now, places, "This patient", 0, _hover(names, drawn["probability"]), x_interval=interval),
    ]
    lines = " Lines are 95% intervals." * bool(drawn["low"].notna().any())
    cut = f" The first {len(drawn)} of {len(table):,} levels are drawn; the numbers hold all." * (
        len(drawn) < len(table)
    )
    return Chart(
        "Probabilities for this patient",
        [Plot(marks if names else [], _PROBABILITY, Axis(categories=names))],
        lambda: _with_findings(table, answer),
        caption=f"Variables that the findings move most come first.{lines}{cut} {_findings(answer)}",
        height=80 + 20 * len(drawn),
    )


def accuracy_chart(validation: Validation) -> Chart:
    scores, measure = validation.scores, validation.measure
    models, last = scores["model"].tolist(), len(scores) - 1
    groups = [("Chosen network", 0, [0]), ("Other networks", 1, list(range(1, last))), (models[-1], 2, [last])]
    aucs: list[Mark] = [Rule(0.5, name="No information")]
    briers: list[Mark] = [Rule(validation.uninformed_brier, name="No information")]
    for name, style, rows in groups:
        if rows:
            part = scores.iloc[rows]
            auc, brier, interval = part["auc"], part["brier"], (part["low"].to_numpy(), part["high"].to_numpy())
            hover = [f"{models[row]}: {measure} {auc[row]:.3f}, Brier score {brier[row]:.3f}" for row in rows]
            aucs.append(Points(auc.to_numpy(), rows, name, style, hover, x_interval=interval))
            briers.append(Points(brier.to_numpy(), rows, name, style, hover))
    worst = max(scores["brier"].max(), validation.uninformed_brier)
    lowest = min(scores["low"].min(), 0.5) - 0.03
    return Chart(
        "Cross-validated accuracy",
        [
            Plot(aucs, Axis(f"{measure} (higher is better)", limits=(lowest, 1.01)), Axis(categories=models)),
            Plot(
                briers,
                Axis("Brier score (lower is better)", limits=(0, 1.1 * worst)),
                Axis(categories=[""] * len(models)),
            ),
        ],
        lambda: _headed(scores).rename(columns={"Auc": measure}),
        caption=f"{validation.settings.folds}-fold cross-validation of {counted(len(validation.events), 'patient')}, "
        f"{validation.events.sum():,} with {'the event' if measure != 'AUC' else f'“{validation.event_label}”'}. "
        "All that is learned from the table, filling included, is learned afresh in each fold. "
        f"{models[-1]} has the chosen network's predictors. Lines are 95% intervals.",
        columns=2,
        height=80 + 21 * max(len(models), 3),
    )


def calibration_chart(validation: Validation, model: str) -> Chart:
    """One network beside the baseline."""
    groups = {name: validation.calibration(name) for name in dict.fromkeys([model, validation.baseline])}
    ends = _PROBABILITY.limits
    x, y = Axis("Predicted probability", limits=ends, percent=True), Axis("Observed share", limits=ends, percent=True)
    plots = []
    for name, table in groups.items():
        predicted, observed, low, high = table[["predicted", "observed", "low", "high"]].to_numpy().T
        rows = zip(table["patients"], predicted, observed, strict=True)
        hover = [
            f"{counted(size, 'patient')}: {percent(risk)} predicted, {share:.0%} observed" for size, risk, share in rows
        ]
        points = Points(
            predicted, observed, style=2 * (name == validation.baseline), hover=hover, y_interval=(low, high)
        )
        plots.append(Plot([Line([0, 1], [0, 1], "Perfect calibration", style=6), points], x, y, name))
    return Chart(
        "Calibration",
        plots,
        lambda: _headed(pd.concat(groups, names=["model"]).reset_index("model")),
        caption=f"Held-out patients, grouped by their predicted probability of “{validation.event_label}”. "
        "Below the diagonal the risk was overstated. Lines are 95% intervals."
        + " The observed shares allow for censoring."
        * (validation.measure != "AUC"),
        columns=len(plots),
    )


def _findings(answer: Answer | Prediction) -> str:
    """So that a downloaded figure or table says whom it is about."""
    return f"Findings: {listed(f'{label} = {value}' for label, value in answer.findings.items()) or 'none'}."


def _with_findings(table: pd.DataFrame, answer: Answer | Prediction) -> pd.DataFrame:
    return _headed(table.assign(outcome=answer.event_label, findings=_findings(answer).removeprefix("Findings: ")[:-1]))


def _hover(names: Sequence[str], probabilities: pd.Series) -> list[str]:
    return [f"{name}, {percent(probability)}" for name, probability in zip(names, probabilities, strict=True)]


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: _HEADINGS.get(name, name.capitalize()))
