"""The charts that show whether a sampler has converged. They hold estimates, and don't call them probabilities."""

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats
from bnexplore.data.dataset import Dataset
from bnexplore.figures.chart.figure import Axis, Chart, Line, Mark, Plot, Points
from bnexplore.figures.results.posterior_charts import equality_line, share_axis
from bnexplore.posterior.mcmc.diagnostics import Diagnostics
from bnexplore.posterior.result import Posterior

_MOST_POINTS = 250  # of a trace
_LEAST_SHOWN = 0.005


def describe_reliability(result: Posterior) -> str:
    """Of a result that is exact or has converged."""
    if (diagnostics := result.diagnostics) is None:
        return "These probabilities are exact: every possible network was weighed by how well it fits the data."
    return (
        f"These probabilities were estimated by sampling networks. {len(diagnostics.scores)} independent runs agree, "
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


def trace_chart(diagnostics: Diagnostics) -> Chart:
    traces = diagnostics.traces
    shown = traces.iloc[:: -(-len(traces) // _MOST_POINTS)]
    lines = [Line(shown.index.to_numpy(), shown[name], name, style) for style, name in enumerate(shown.columns)]
    return Chart(
        "The chains' traces",
        [Plot(lines, Axis("Network drawn, after the warm-up"), Axis("Fit of the network (log score)"))],
        lambda: traces.reset_index(names="Draw"),
        caption="Runs that have settled (converged) overlap in one level band. A drift or a run apart is a bad sign.",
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
        caption="Each point is one arrow. Estimates that agree lie on the line.",
        columns=max(len(plots), 1),
        height=340,
    )


def _against(points: list[Points], across: str, up: str, title: str, gaps: Floats) -> Plot:
    marks: list[Mark] = [equality_line(), *points]
    return Plot(
        marks, share_axis(across), share_axis(up), f"{title}: at most {100 * np.abs(gaps).max():.1f} points apart"
    )
