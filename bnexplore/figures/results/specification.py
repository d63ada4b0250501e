"""The figures of all choices together: one link's specification curve, and the ranking of the choices.

The curve follows Simonsohn, Simmons and Nelson (2020), "Specification curve analysis", Nature Human Behaviour 4.
"""

import numpy as np
import pandas as pd

from bnexplore.analysis.sweeps.choices import CHOICES, Value
from bnexplore.analysis.sweeps.grid import STATES, Grid
from bnexplore.analysis.sweeps.ranking import ChoiceRanking
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.analysis.verdicts.departure import PENDING, LinkVerdicts
from bnexplore.analysis.verdicts.prose import Row
from bnexplore.analysis.verdicts.reasons import shares_by_value
from bnexplore.core.arrays import Bools
from bnexplore.core.wording import counted
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Mark, Plot, Points, Rule
from bnexplore.figures.network.figure import pair_label, with_labels
from bnexplore.graphs.distance import DISTANCES

Shares = dict[str, dict[Value, float]]  # [choice][value], in the order drawn
_LOOKS = {"linked": ("Linked", 0), "not linked": ("Not linked", 1), "not selected": ("A variable not selected", 6)}
_BIASES = {
    "bootstrap": "Resamples repeat patients, which adds links under lenient scores and overstates the score's effect.",
    "half": "Half of the patients support fewer links, which understates most choices.",
}
_MOST_DRAWN = 2000  # settings: more would be thinner than a pixel


def specification_curve(grid: Grid, a: str, b: str, labels: dict[str, str]) -> Chart:
    """The choice that most often adds or removes the link is at the top, as `grid.explain` names it."""
    table = grid.by_value(a, b)
    shares = {name: dict(table.loc[table["choice"] == name, ["value", "share"]].values) for name in grid.axes}
    reading = "the share of the row's settings that have the link. The choice that matters most is at the top."
    return _curve(grid, a, b, labels, {name: shares[name] for name in grid.by_influence(a, b)}, reading)


def verdict_curve(assessment: Assessment, a: str, b: str) -> Chart:
    """The curve in the verdict's own terms, so that its shares and its top choice are those that the verdict quotes."""
    link: Row = assessment.judged(a, b)
    grid, shares = assessment.grid, shares_by_value(assessment.grid, a, b)
    names = sorted(shares, key=lambda name: (name != link.depends_on, -np.ptp([*shares[name].values()] or [0])))
    order = "All of them use bins. The choice that matters most is at the top."
    reading = f"the share of the row's settings that have the link. {order}"
    return _curve(grid, a, b, assessment.data.all_labels, {name: shares[name] for name in names}, reading)


def _curve(grid: Grid, a: str, b: str, labels: dict[str, str], shares: Shares, reading: str) -> Chart:
    """One column a setting, sorted by whether it has the link, and marked in the rows of the values that it uses."""
    presence, names = grid.presence(a, b), list(shares)
    overall = (presence["state"] == "linked").mean()
    drawn = presence.sample(min(len(presence), _MOST_DRAWN), random_state=0)
    places = dict(zip(grid.axes, grid.places[:, drawn.index], strict=True))
    states = drawn["state"].cat.codes.to_numpy()
    order = np.lexsort([*(places[name] for name in names[::-1]), -states])
    rows, members = [f"All settings ({overall:.0%})"], [np.ones(len(order), np.bool_)]
    rules: list[Mark] = []
    for name in names:
        rules.append(Rule(len(rows) - 0.5, vertical=False))
        for value, share in shares[name].items():
            rows.append(f"{CHOICES[name].label}: {CHOICES[name].text(value)} ({share:.0%})")
            members.append(places[name][order] == grid.axes[name].index(value))
    bars = [
        _runs(np.array(members) & (states[order] == STATES.index(state)), *look)
        for state, look in _LOOKS.items()
        if STATES.index(state) in states
    ]
    sampled = f", {len(drawn):,} drawn at random" * (len(drawn) < len(presence))
    settings = Axis(f"{counted(len(presence), 'setting')}{sampled}, sorted by result", limits=(0, len(drawn)))
    return Chart(
        "Specification curve",
        [Plot([*rules, *bars], settings, Axis(categories=rows), pair_label(labels, a, b))],
        lambda: _readable(presence),
        f"Each thin column is one setting, marked in the rows of the values that it uses. In brackets: {reading}",
        height=70 + 19 * len(rows),
    )


def _runs(marked: Bools, name: str, style: int) -> Bars:
    """One bar for each unbroken run of marks in a row."""
    steps = np.diff(marked.astype(np.int64), axis=1, prepend=0, append=0)
    (rows, starts), (_, ends) = np.nonzero(steps > 0), np.nonzero(steps < 0)
    return Bars(ends - starts, rows, name, style, [name] * len(rows), horizontal=True, thickness=0.7, base=starts)


def _readable(presence: pd.DataFrame) -> pd.DataFrame:
    columns = {CHOICES[name].label: presence[name].map(CHOICES[name].text) for name in presence.columns[:-1]}
    return pd.DataFrame(columns | {"Link": presence["state"]})


def grid_table(grid: Grid, labels: dict[str, str], verdicts: LinkVerdicts | None = None) -> pd.DataFrame:
    links = grid.links.drop(columns=["a_to_b", "b_to_a"])
    links["depends_on"] = links["depends_on"].map({name: choice.label for name, choice in CHOICES.items()})
    if verdicts and verdicts is not PENDING:
        links.insert(
            2, "Verdict", [verdicts.of(a, b).capitalize() for a, b in zip(links["a"], links["b"], strict=True)]
        )
    absences = {"not_linked": "Selected, not linked", "not_selected": "Not selected"}
    return with_labels(links, labels, share="Linked", depends_on="Depends most on", **absences)


def ranking_chart(ranking: ChoiceRanking, kind: str = "class") -> Chart:
    table = ranking.measures(kind)
    rows, tried = np.arange(len(table)), pd.Series([CHOICES[name].text(value) for name, value in ranking.changes])
    tried = tried.groupby(np.array([name for name, _ in ranking.changes])).agg("; ".join).reindex(table["choice"])
    hover = [f"{mean:.1f} pairs, when changed to {values}" for mean, values in zip(table["mean"], tried, strict=True)]
    spread = table["range_high"] - table["range_low"]
    marks: list[Mark] = [
        Bars(
            spread, rows + 0.2, "95% of resamples", 5, hover, horizontal=True, thickness=0.16, base=table["range_low"]
        ),
        Points(table["mean"], rows - 0.1, "Mean, with its 95% interval", 1, hover, (table["low"], table["high"])),
        Points(table["whole_table"], rows + 0.2, "On the whole table", 0),
    ]
    labels = [CHOICES[name].label for name in table["choice"]]
    names = [
        label + f" (also {swapped:.1f} variables in or out)" * (swapped >= 0.05)
        for label, swapped in zip(labels, table["swapped"], strict=True)
    ]
    headers = {"choice": "Choice", "mean": "Mean SHD", "low": "95% from", "high": "95% to"}
    headers |= {"range_low": "Resamples from", "range_high": "Resamples to", "swapped": "Variables in or out"}
    headers |= {"whole_table": "On the whole table"}
    distance = Axis("Pairs of variables connected differently (SHD)")
    return Chart(
        "Which choice moves the network most",
        [Plot(marks if names else [], distance, Axis(categories=names))],
        lambda: table.assign(choice=labels, **{"Changed to": tried.to_numpy()}).rename(columns=headers),
        "Each choice is changed by itself, from the current settings to its other usual values, on the same "
        f"{ranking.settings.resamples} resamples. {_BIASES[ranking.settings.scheme]} "
        f"Networks are compared on the variables that they share. {DISTANCES[kind].description}",
        height=90 + 30 * len(table),
    )
