"""Charts of a patient's probabilities, and of how well networks predict."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.core.wording import counted, percent
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Points, Rule
from bnexplore.models.answer import Answer
from bnexplore.models.validation import BASELINE, Validation

MOST_LEVELS_DRAWN = 48
_PROBABILITY = Axis("Probability", limits=(-0.02, 1.02), percent=True)
_HEADINGS = {
    "low": "95% interval from",
    "high": "95% interval to",
    "least": "Lowest of the methods",
    "most": "Highest of the methods",
    "before": "With no findings",
    "auc": "AUC",
    "brier": "Brier score",
    "difference": "AUC minus regression's",
    "difference_low": "Difference from",
    "difference_high": "Difference to",
}


def outcome_chart(answer: Answer) -> Chart:
    """The event's probability under each method, the chosen one first and with its interval."""
    risks, (low, high) = answer.by_method, answer.interval
    values, hover = risks.to_numpy(), [f"{method}: {percent(risk)}" for method, risk in risks.items()]
    interval = None if np.isnan(low) else ([min(low, values[0])], [max(high, values[0])])
    marks: list[Mark] = [Points(values[:1], [0], "Chosen", hover=hover[:1], x_interval=interval)]
    if len(values) > 1:
        marks.append(Points(values[1:], np.arange(1, len(values)), "Others", style=1, hover=hover[1:]))
    if not np.isnan(before := answer.before[answer.event_place]):
        marks.append(Rule(before, name="With no findings"))
    axis = Axis(f"Probability of “{answer.event_label}”", limits=_PROBABILITY.limits, percent=True)
    blank = [np.nan] * (len(values) - 1)
    columns = {"method": risks.index, "probability": values, "low": [low, *blank], "high": [high, *blank]}
    return Chart(
        "Probability by method",
        [Plot(marks, axis, Axis(categories=list(risks.index)))],
        lambda: _headed(pd.DataFrame(columns)),
        caption=f"The line holds 95% of the networks learned from {counted(len(answer.resampled), 'resample')}. "
        "It misses a link too weak for any of them to find." * bool(interval),
        height=80 + 21 * max(len(values), 3),
    )


def marginals_chart(answer: Answer) -> Chart:
    """Every variable without a finding: the outcome, then those that the findings moved most."""
    table, labels = answer.table, answer.data.labels
    moved = (table["probability"] - table["before"]).abs().round(9).groupby(table["variable"]).transform("sum")
    ranked = table.assign(other=table["variable"] != answer.data.outcome, still=-moved)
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
    lines = " Lines hold 95% of the resampled networks." * bool(drawn["low"].notna().any())
    cut = f" The first {len(drawn)} of {len(table):,} levels are drawn; the numbers hold all." * (
        len(drawn) < len(table)
    )
    return Chart(
        "Probabilities for this patient",
        [Plot(marks if names else [], _PROBABILITY, Axis(categories=names))],
        lambda: _headed(table),
        caption="Variables that the findings move most come first." + lines + cut,
        height=80 + 20 * len(drawn),
    )


def accuracy_chart(validation: Validation) -> Chart:
    scores = validation.scores
    models, last = scores["model"].tolist(), len(scores) - 1
    groups = [("Chosen network", 0, [0]), ("Other networks", 1, list(range(1, last))), (BASELINE, 2, [last])]
    aucs: list[Mark] = [Rule(0.5, name="No information")]
    briers: list[Mark] = [Rule(validation.uninformed_brier, name="No information")]
    for name, style, rows in groups:
        if rows:
            part = scores.iloc[rows]
            auc, brier, interval = part["auc"], part["brier"], (part["low"].to_numpy(), part["high"].to_numpy())
            hover = [f"{models[row]}: AUC {auc[row]:.3f}, Brier score {brier[row]:.3f}" for row in rows]
            aucs.append(Points(auc.to_numpy(), rows, name, style, hover, x_interval=interval))
            briers.append(Points(brier.to_numpy(), rows, name, style, hover))
    worst = max(scores["brier"].max(), validation.uninformed_brier)
    lowest = min(scores["low"].min(), 0.5) - 0.03
    return Chart(
        "Cross-validated accuracy",
        [
            Plot(aucs, Axis("AUC (higher is better)", limits=(lowest, 1.01)), Axis(categories=models)),
            Plot(
                briers,
                Axis("Brier score (lower is better)", limits=(0, 1.1 * worst)),
                Axis(categories=[""] * len(models)),
            ),
        ],
        lambda: _headed(scores),
        caption=f"{validation.settings.folds}-fold cross-validation of {counted(len(validation.events), 'patient')}, "
        f"{validation.events.sum():,} with “{validation.event_label}”. Filling, binning, selection and the search are "
        "redone in each fold. The regression has the same predictors, unbinned. Lines are 95% intervals.",
        columns=2,
        height=80 + 21 * max(len(models), 3),
    )


def calibration_chart(validation: Validation, model: str) -> Chart:
    """One network beside the baseline."""
    groups = {name: validation.calibration(name) for name in dict.fromkeys([model, BASELINE])}
    ends = _PROBABILITY.limits
    x, y = Axis("Predicted probability", limits=ends, percent=True), Axis("Observed share", limits=ends, percent=True)
    plots = []
    for name, table in groups.items():
        predicted, observed, low, high = table[["predicted", "observed", "low", "high"]].to_numpy().T
        rows = zip(table["patients"], predicted, observed, strict=True)
        hover = [
            f"{counted(size, 'patient')}: {percent(risk)} predicted, {share:.0%} observed" for size, risk, share in rows
        ]
        points = Points(predicted, observed, style=2 * (name == BASELINE), hover=hover, y_interval=(low, high))
        plots.append(Plot([Line([0, 1], [0, 1], "Perfect calibration", style=6), points], x, y, name))
    return Chart(
        "Calibration",
        plots,
        lambda: _headed(pd.concat(groups, names=["model"]).reset_index("model")),
        caption=f"Held-out patients, grouped by their predicted probability of “{validation.event_label}”. "
        "Below the diagonal the risk was overstated. Lines are 95% intervals.",
        columns=len(plots),
    )


def _hover(names: Sequence[str], probabilities: pd.Series) -> list[str]:
    return [f"{name}, {percent(probability)}" for name, probability in zip(names, probabilities, strict=True)]


def _headed(table: pd.DataFrame) -> pd.DataFrame:
    return table.rename(columns=lambda name: _HEADINGS.get(name, name.capitalize()))
