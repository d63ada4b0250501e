"""The charts of a prepared table: distributions, cross-tabulations, and what selection kept."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.analysis.association import Association
from bnexplore.core.wording import listed
from bnexplore.data.codes import level_sizes
from bnexplore.data.column import Column, Variable
from bnexplore.data.dataset import Dataset
from bnexplore.data.selection import Selection
from bnexplore.data.table import Table
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Plot, Rule, most_of
from bnexplore.figures.results.survival import survival_chart

_HISTOGRAM_BARS = 24
_MOST_PREDICTORS = 40


def distribution_chart(data: Dataset, names: Sequence[str]) -> Chart:
    """A histogram with its cut points for each measurement, and bars for each category."""
    places, observed = [data.position(name) for name in names], data.observed
    levels = {place: data.columns[place].levels for place in places}
    sizes = {place: level_sizes(observed[place], data.arity[place]) for place in places}
    if (
        data.follow_up and data.outcome and data.outcome in names
    ):  # Its codes are partly drawn, so show what was recorded.
        at, statuses = data.position(data.outcome), data.account.statuses
        levels[at], sizes[at] = tuple(statuses), np.array([*statuses.values()])

    def plot(place: int) -> Plot:
        variable = data.columns[place]
        column = data.source.column(variable.name) if data.source else None
        if column and column.levels is None:
            return _histogram(column, variable)
        bars = Bars(np.arange(len(levels[place])), sizes[place])
        return Plot([bars], Axis(categories=levels[place]), title=variable.label)

    def table() -> pd.DataFrame:
        rows = [(data.columns[i].label, *level) for i in places for level in zip(levels[i], sizes[i], strict=True)]
        return pd.DataFrame(rows, columns=["Variable", "Level", "Patients with it recorded"])

    return Chart(
        "Distributions and cut points",
        [plot(place) for place in places],
        table,
        caption="Heights are numbers of patients with a recorded value. A score with bins sees only which bin a value "
        "is in; a score without bins sees the values.",
        columns=min(len(places), 3),
        height=215,
    )


def _histogram(column: Column, variable: Variable) -> Plot:
    values = column.cells[~column.missing]
    low, high = values.min(), values.max()
    if (values % 1 == 0).all() and 0 < high - low < 1e9:
        # Bars that span unequal numbers of whole values would show peaks that aren't there.
        step = np.ceil((high - low + 1) / _HISTOGRAM_BARS)
        edges = np.arange(low - 0.5, high + step, step)
    else:
        edges = np.histogram_bin_edges(values, _HISTOGRAM_BARS)
    counts, _ = np.histogram(values, edges)
    bars = Bars((edges[1:] + edges[:-1]) / 2, counts, thickness=0.9 * (edges[1] - edges[0]))
    cuts = Axis(f"Cut at {listed((f'{cut:.4g}' for cut in variable.cuts), most=3)}" if variable.cuts else "")
    title = f"{variable.label} ({column.unit})" if column.unit else variable.label
    return Plot([bars, *(Rule(cut, name="Cut point") for cut in variable.cuts)], cuts, title=title)


def selection_chart(selection: Selection, labels: dict[str, str]) -> Chart:
    """Each predictor's information about the outcome, and the reason why it was kept or passed over."""
    table = selection.table
    shown, kept = table.head(_MOST_PREDICTORS), table["step"].notna()
    linked_first = table["standing"].nunique() > 1
    weakest = table.loc[kept & ~table["pinned"], "standing"].min()
    reasons = [_reason(row, labels, weakest) for row in table.to_dict("records")]
    bars = [
        Bars(rows["information"], rows.index, name, style, [reasons[i] for i in rows.index], horizontal=True)
        for name, style, rows in (
            ("Kept, in the order chosen", 0, shown[kept[shown.index]]),
            ("Left out", 6, shown[~kept[shown.index]]),
        )
    ]
    names = Axis(categories=[labels[name] for name in shown["variable"]])
    numbers = {
        "Predictor": table["variable"].map(labels),
        "Information": table["information"],
        "Overlap": table["overlap"],
    }
    return Chart(
        "Selection of predictors",
        [Plot(bars, Axis("Information about the outcome (nats)"), names)],
        lambda: pd.DataFrame(numbers | {"Why": reasons}),
        caption=most_of(len(shown), len(table), "predictors")
        + "Predictors linked to the outcome beyond chance come first. " * linked_first
        + "Each step keeps the predictor with the most information after taking off λ × its overlap: its mean "
        "absolute correlation with those already kept. Information is measured on bins, whatever the score.",
        height=80 + 20 * len(shown),
    )


def _reason(row: dict, labels: dict[str, str], weakest: int) -> str:
    """`weakest` is the lowest standing against chance among the predictors that were chosen."""
    if row["pinned"]:
        return "Always kept, at your request."
    if pd.isna(row["step"]) and row["standing"] < weakest:
        return "Left out: its link to the outcome could more easily be chance than those kept."
    if not row["shortlisted"]:
        return "Left out: not among the most informative, from which the choice is made."
    if row["step"] == 1:
        return "Kept first: the most informative."
    overlap = f"{row['overlap']:.2f}, most with {labels[row['closest']]}"
    if pd.isna(row["step"]):
        return f"Left out: too little information for its overlap ({overlap})."
    return f"Kept at step {row['step']}: the most information for its overlap ({overlap})."


def selection_summary(data: Dataset, n_variables: int) -> str:
    patients = f"{data.n_rows:,} patients"
    if data.selection is None or data.outcome is None:
        return f"All {n_variables:,} variables of {patients} go into the network."
    return (
        f"{len(data.columns) - 1} of {n_variables - 1:,} predictors of {data.labels[data.outcome]} "
        f"go into the network, from {patients}."
    )


def sheet_summary(table: Table, data: Dataset | None) -> str:
    """One sentence on the columns. `data` is None if the table or the settings allow no analysis."""
    used, every = len(table.columns), len(table.entries)
    used += (timed := any(column.follow_up for column in table.columns))
    if data is None:
        return f"{used:,} of {every:,} columns could be used, but nothing can be analysed yet."
    sentence = f"All {every:,} columns are used" if used == every else f"{used:,} of {every:,} columns are used"
    if len(data.columns) + timed < used:
        sentence += f", and selection keeps {len(data.columns) + timed:,}"
    if count := len(data.cautions):
        sentence += "; one point needs a second look" if count == 1 else f"; {count:,} points need a second look"
    return sentence + "."


def association_chart(association: Association) -> Chart:
    if association.survival:
        return survival_chart(association.survival)
    across, within, shares = association.across, association.within, association.shares
    sizes, starts = association.counts.sum(axis=1), shares.cumsum(axis=1) - shares
    bars = [
        Bars(
            shares[:, level],
            np.arange(len(sizes)),
            f"{within.label}: {name}",
            style=level,
            hover=[f"{name}: {share:.0%}" for share in shares[:, level]],
            horizontal=True,
            base=starts[:, level],
        )
        for level, name in enumerate(within.levels)
    ]
    groups = Axis(across.label, [f"{name} (n = {size:,.0f})" for name, size in zip(across.levels, sizes, strict=True)])
    return Chart(
        "Cross-tabulation",
        [Plot(bars, Axis("Share of patients", limits=(0, 1), percent=True), groups)],
        lambda: association.table.reset_index(allow_duplicates=True),
        caption="Patients with both values recorded. The counts are not adjusted for any other variable.",
        height=120 + 34 * len(sizes),
    )
