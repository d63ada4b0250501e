"""The charts of a posterior: against the bootstrap, blankets, ancestors, orders, and the convergence of its chains."""

import numpy as np
import pandas as pd

from bnexplore.analysis.bootstrap import Bootstrap
from bnexplore.core.arrays import Floats
from bnexplore.core.wording import listed
from bnexplore.data.dataset import Dataset
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Heatmap, Line, Mark, Plot, Points, most_of
from bnexplore.figures.network.figure import NetworkFigure, Panel, edges_of, nodes_of, pair_label, with_labels
from bnexplore.posterior.mcmc.diagnostics import Diagnostics
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import METHODS
from bnexplore.posterior.summary import describe_method, percent

_FEWEST_BARS, _MOST_BARS, _MOST_ROWS = 5, 20, 30
_MOST_CELL_TEXTS = 14  # variables
_MOST_POINTS = 250  # of a trace
_LEAST_SHOWN = 0.005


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
        caption=f"{describe_method(result)} Resampling uses {run.settings.label}. Links at the top right hold by both "
        "measures. The two answer "
        "different questions and may use different scores, so a link far from the line deserves caution.",
        height=360,
    )


def blanket_chart(data: Dataset, result: Posterior, variable: str) -> Chart:
    arcs, labels = result.arcs, data.labels
    member = result.blankets[variable].drop(variable).sort_values(ascending=False, kind="stable")
    linked = (arcs[variable] + arcs.T[variable])[member.index].clip(upper=1)
    table = pd.DataFrame({"Variable": member.index.map(labels), "Adds information": member, "Linked directly": linked})
    table = table.reset_index(drop=True)
    shown = table.head(np.clip((member >= 0.005).sum(), _FEWEST_BARS, _MOST_BARS))
    rows, direct = np.arange(len(shown)), shown["Linked directly"].to_numpy()
    shared = (shown["Adds information"].to_numpy() - direct).clip(0)
    marks = [
        Bars(direct, rows, "Linked directly", 0, [f"Linked directly: {percent(p)}%" for p in direct], True),
        Bars(
            shared,
            rows,
            "Only because both point into a third variable",
            1,
            [f"Through a third variable: {percent(p)}%" for p in shared],
            True,
            base=direct,
        ),
    ]
    probability = Axis("Probability that it adds information", limits=(0, 1.02), percent=True)
    return Chart(
        f"What bears on {labels[variable]} (Markov blanket)",
        [Plot(marks, probability, Axis(categories=list(shown["Variable"])))],
        lambda: table,
        caption=f"{most_of(len(shown), len(table), 'variables')}Once the variables that add information (the Markov "
        f"blanket) are known, the others say nothing more about {labels[variable]}. {describe_method(result)}",
        height=110 + 22 * len(shown),
    )


def describe_blanket(data: Dataset, result: Posterior, variable: str) -> str:
    members, probability = next(iter(result.blanket_distribution(variable).items()))
    names, subject = listed(label for name, label in data.labels.items() if name in members), data.labels[variable]
    claim = f"all that bears on {subject} is in {names}" if names else f"no other variable bears on {subject}"
    return f"The likeliest answer, at {percent(probability)}%, is that {claim}."


def ancestor_chart(data: Dataset, result: Posterior) -> Chart:
    ancestors = result.ancestors
    ranked = ancestors.sum(axis=1).sort_values(ascending=False, kind="stable").index
    table = ancestors.loc[ranked, ranked].mask(np.eye(len(ranked), dtype=bool))
    table = table.rename(index=data.labels, columns=data.labels)
    caption = "The probability that a path of arrows leads from the row's variable to the column's."
    caption += " Under this score, arrows also reflect the form of the regressions." * result.favours_directions
    involved = table.sum(axis=0).to_numpy() + table.sum(axis=1).to_numpy()
    involved[ranked == data.outcome] = np.inf
    places = np.sort(np.argsort(-involved, kind="stable")[:_MOST_ROWS])
    return _heatmap(
        "Which variables lead to which", table, table.iloc[places, places], "", f"{caption} {describe_method(result)}"
    )


def position_chart(data: Dataset, result: Posterior) -> Chart:
    positions = result.positions
    ranked = (positions @ positions.columns.to_numpy()).sort_values(kind="stable").index
    caption = "Arrows point only from earlier to later. A variable whose row is spread out has no settled place."
    table = positions.loc[ranked].rename(data.labels)
    shown = table.iloc[np.unique(np.linspace(0, len(table) - 1, _MOST_ROWS).round().astype(int))]
    if len(table) > _MOST_ROWS:  # Runs of places are pooled, so that their numbers can be read.
        run = -(-len(table) // _MOST_CELL_TEXTS)
        shown = shown.T.groupby(lambda place: f"from {place - (place - 1) % run}", sort=False).sum().T
    return _heatmap("Each variable's place in the order", table, shown, "Place", f"{caption} {describe_method(result)}")


def _heatmap(title: str, table: pd.DataFrame, shown: pd.DataFrame, across: str, caption: str) -> Chart:
    table, shown = table.rename(columns=str), shown.rename(columns=str)
    cells = Heatmap(shown.to_numpy(), "Probability", (0, 1), ".0%" if len(shown) <= _MOST_CELL_TEXTS else "")
    return Chart(
        title,
        [Plot([cells], Axis(across, list(shown.columns)), Axis(categories=list(shown.index)))],
        lambda: table.reset_index(names="Variable", allow_duplicates=True),
        caption=most_of(len(shown), len(table), "variables") + caption,
        height=(90 if across else 190) + 26 * len(shown),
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
        caption="Every arrow is shown, even where the data don't settle it. Equal shares often differ only in those. "
        + describe_method(result),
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


def describe_reliability(result: Posterior) -> str:
    """Of a result that is exact or has converged."""
    if (diagnostics := result.diagnostics) is None:
        return "These probabilities are exact: every possible network was weighed by how well it fits the data."
    return (
        f"These probabilities were estimated by the {METHODS[result.method].label}. "
        f"{len(diagnostics.scores)} independent runs agree, "
        f"and the error is within {100 * diagnostics.tolerance:g} percentage points."
    ) + " Very unlikely links were ruled out beforehand, to save time." * bool(result.pruning)


def describe_mixing(diagnostics: Diagnostics) -> str:
    if len(diagnostics.scores) < 2:
        return "It takes at least two independent runs (chains) to measure their agreement."
    return (
        f"The disagreement between the independent runs, or chains, is {diagnostics.rhat:.3f} (R-hat: 1 is none, and "
        f"below 1.01 is good). The {diagnostics.scores.size:,} networks drawn are worth "
        f"{diagnostics.effective_sample_size:,.0f} independent ones (the effective sample size). "
        f"The runs made {diagnostics.fresh_starts.sum():,} fresh starts."
    )


def trace_chart(diagnostics: Diagnostics, method: str = "") -> Chart:
    traces = diagnostics.traces
    shown = traces.iloc[:: -(-len(traces) // _MOST_POINTS)]
    lines = [Line(shown.index.to_numpy(), shown[name], name, style) for style, name in enumerate(shown.columns)]
    return Chart(
        "The chains' traces",
        [Plot(lines, Axis("Network drawn, after the warm-up"), Axis("Fit of the network (log score)"))],
        lambda: traces.reset_index(names="Draw"),
        caption="Runs that have settled (converged) overlap in one level band. A drift or a run apart is a bad sign."
        + f" {method}".rstrip(),
        height=280,
    )


def agreement_chart(data: Dataset, sampled: Posterior, exact: Posterior | None) -> Chart:
    """Each chain against the first and, if there is an exact answer, the sampler against it."""
    chains, labels = sampled.chain_arcs, np.array(list(data.labels.values()), dtype=object)
    truth = exact.arcs.to_numpy() if exact else np.zeros_like(chains[0])
    a, b = np.nonzero(np.maximum(chains.max(axis=0), truth) >= _LEAST_SHOWN)
    estimates, names = chains[:, a, b], list(labels[a] + " → " + labels[b])
    table = pd.DataFrame({"Arrow": names} | {f"Chain {number}": own for number, own in enumerate(estimates, 1)})
    plots = []
    if len(chains) > 1:
        others = [
            Points(estimates[0], own, f"Chain {style + 1}", style, names) for style, own in enumerate(estimates[1:], 1)
        ]
        plots.append(_against(others, "Chain 1", "Other chains", "Chain against chain", np.ptp(chains, axis=0)))
    if exact:
        table["Exact"], pooled = truth[a, b], [Points(truth[a, b], estimates.mean(axis=0), "All chains", 0, names)]
        plots.append(_against(pooled, "Exact", "Sampler", "Sampler against exact", chains.mean(axis=0) - truth))
    return Chart(
        "Agreement of the estimates",
        plots,
        lambda: table,
        caption=f"Each point is one arrow. Estimates that agree lie on the line. {describe_method(sampled)}",
        columns=max(len(plots), 1),
        height=340,
    )


def _against(points: list[Points], across: str, up: str, title: str, gaps: Floats) -> Plot:
    marks: list[Mark] = [equality_line(), *points]
    return Plot(
        marks, share_axis(across), share_axis(up), f"{title}: at most {100 * np.abs(gaps).max():.1f} points apart"
    )
