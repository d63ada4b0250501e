"""The charts of a posterior: against the bootstrap, blankets, ancestors and orders."""

import numpy as np
import pandas as pd

from bnexplore.analysis.bootstrap import Bootstrap
from bnexplore.data.dataset import Dataset
from bnexplore.figures.chart import Axis, Bars, Chart, Heatmap, Line, Mark, Plot, Points
from bnexplore.figures.network import NetworkFigure, Panel, edges_of, nodes_of, with_labels
from bnexplore.figures.varying import most_of, pair_label
from bnexplore.posterior.reading import percent
from bnexplore.posterior.result import Posterior
from bnexplore.wording import listed

_MOST_BARS = 20
_MOST_CELL_TEXTS = 14  # variables


def share_axis(title: str) -> Axis:
    return Axis(title, limits=(-0.03, 1.03), percent=True)


def equality_line() -> Line:
    return Line([0, 1], [0, 1], "Equal", style=5)


def bootstrap_chart(data: Dataset, result: Posterior, run: Bootstrap) -> Chart:
    frequency = pd.DataFrame(run.frequency, run.variables, run.variables).reindex_like(result.arcs).fillna(0)
    table, labels = result.links[["a", "b", "probability"]], data.labels
    a, b = (frequency.index.get_indexer(pd.Index(table[end])) for end in "ab")
    table = table.assign(frequency=frequency.to_numpy()[a, b]).query("probability >= 0.005 or frequency > 0")
    hover = [
        f"{pair_label(labels, a, b)}: {percent(p)}% probable, in {f:.0%} of resamples" for a, b, p, f in table.values
    ]
    marks: list[Mark] = [
        equality_line(),
        Points(table["frequency"], table["probability"], "A pair of variables", hover=hover),
    ]
    return Chart(
        "Posterior probability against bootstrap frequency",
        [Plot(marks, share_axis("Resamples that have the link"), share_axis("Probability of the link"))],
        lambda: with_labels(table, labels, probability="Probability", frequency="Frequency"),
        caption=f"Resampling uses {run.settings.label}. Links at the top right hold by both measures. The two answer "
        "different questions and may use different scores, so a link far from the line deserves caution.",
        height=360,
    )


def blanket_chart(data: Dataset, result: Posterior, variable: str) -> Chart:
    arcs, labels = result.arcs, data.labels
    member = result.blankets[variable].drop(variable).sort_values(ascending=False, kind="stable")
    linked = (arcs[variable] + arcs.T[variable])[member.index].clip(upper=1)
    table = pd.DataFrame({"Variable": member.index.map(labels), "In the blanket": member, "Linked directly": linked})
    shown = table.head(_MOST_BARS)
    rows, direct = np.arange(len(shown)), shown["Linked directly"].to_numpy()
    shared = (shown["In the blanket"].to_numpy() - direct).clip(0)
    marks = [
        Bars(direct, rows, "Linked directly", 0, [f"Linked directly: {percent(p)}%" for p in direct], True),
        Bars(
            shared,
            rows,
            "Only through a shared child",
            1,
            [f"Shared child: {percent(p)}%" for p in shared],
            True,
            base=direct,
        ),
    ]
    probability = Axis("Probability of being in the blanket", limits=(0, 1.02), percent=True)
    return Chart(
        f"The Markov blanket of {labels[variable]}",
        [Plot(marks, probability, Axis(categories=list(shown["Variable"])))],
        lambda: table,
        caption=f"{most_of(len(shown), len(table), 'variables')}Once the variables in its blanket are known, the "
        f"others say nothing more about {labels[variable]}.",
        height=110 + 22 * len(shown),
    )


def describe_blanket(data: Dataset, result: Posterior, variable: str) -> str:
    members, probability = next(iter(result.blanket_distribution(variable).items()))
    names = listed(label for name, label in data.labels.items() if name in members) or "empty"
    return f"The likeliest blanket of {data.labels[variable]}, at {percent(probability)}%, is {names}."


def ancestor_chart(data: Dataset, result: Posterior) -> Chart:
    ancestors = result.ancestors
    ranked = ancestors.sum(axis=1).sort_values(ascending=False, kind="stable").index
    table = ancestors.loc[ranked, ranked].mask(np.eye(len(ranked), dtype=bool))
    table = table.rename(index=data.labels, columns=data.labels)
    caption = "The probability that a path of arrows leads from the row's variable to the column's."
    return _heatmap("Which variables lead to which", table, "", caption)


def position_chart(data: Dataset, result: Posterior) -> Chart:
    positions = result.positions
    ranked = (positions @ positions.columns.to_numpy()).sort_values(kind="stable").index
    caption = "Arrows point only from earlier to later. A variable whose row is spread out has no settled place."
    return _heatmap("Each variable's place in the order", positions.loc[ranked].rename(data.labels), "Place", caption)


def _heatmap(title: str, table: pd.DataFrame, across: str, caption: str) -> Chart:
    table = table.rename(columns=str)
    cells = Heatmap(table.to_numpy(), "Probability", (0, 1), ".0%" if len(table) <= _MOST_CELL_TEXTS else "")
    return Chart(
        title,
        [Plot([cells], Axis(across, list(table.columns)), Axis(categories=list(table.index)))],
        lambda: table.reset_index(names="Variable", allow_duplicates=True),
        caption=caption,
        height=(90 if across else 190) + min(26 * len(table), 900),
    )


def top_dags_figure(data: Dataset, result: Posterior, count: int = 4) -> NetworkFigure | None:
    """None if a sampler drew no network often enough to tell its share."""
    tops = result.top_dags(count)
    panels = [
        Panel(f"Network {rank}", f"{_share(share)} of the probability", edges_of(dag, every_arrow=True), dag=dag)
        for rank, (dag, share) in enumerate(tops, 1)
    ]
    rows = [(rank, share, *arc) for rank, (dag, share) in enumerate(tops, 1) for arc in dag.arcs]
    figure = NetworkFigure(
        "The most probable networks",
        nodes_of(data),
        panels,
        lambda: with_labels(pd.DataFrame(rows, columns=["Network", "Share", "a", "b"]), data.labels),
        caption="Every arrow is shown, even where the data don't settle it. Equal shares often differ only in those.",
        columns=2,
        aspect=1.4,
        data=data,
    )
    return figure if tops else None


def describe_orders(data: Dataset, result: Posterior, count: int = 5) -> list[str]:
    return [
        f"{_share(share)}: {', '.join(data.labels[name] for name in order)}"
        for order, share in result.top_orders(count)
    ]


def _share(share: float) -> str:
    return f"{100 * share:.2g}%" if 1e-4 <= share < 0.99 else ">99%" if share > 0.5 else f"1 in {1 / share:,.0f}"
