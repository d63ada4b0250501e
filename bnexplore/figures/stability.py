"""The figures of resampling."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.analysis.bootstrap import Bootstrap, wilson_interval
from bnexplore.analysis.paired import summarise_distances
from bnexplore.data.dataset import Dataset
from bnexplore.figures.chart import Axis, Bars, Chart, Plot, Points
from bnexplore.figures.network import Edge, Key, NetworkFigure, Panel, Stroke, nodes_of, width_for, with_labels
from bnexplore.graphs.consensus import Link
from bnexplore.graphs.distance import DISTANCES
from bnexplore.wording import counted

THRESHOLDS = tuple(percent / 100 for percent in range(20, 101, 5))
_MOST_BARS = 25
_HEADERS = {"frequency": "Frequency", "low": "95% from", "high": "95% to"}
_DIRECTION_HEADERS = {"a_to_b": "A → B", "b_to_a": "B → A", "unsettled": "Unsettled"}


def consensus_figure(data: Dataset, run: Bootstrap, thresholds: Sequence[float] = THRESHOLDS) -> NetworkFigure:
    """One panel for each threshold."""
    links = run.consensus(min(thresholds))
    allowed = run.knowledge.constraints(data.variables, len(data.variables)).allowed

    def edge(link: Link) -> Edge:
        known = not allowed[data.position(link.b), data.position(link.a)]
        head = "none" if not link.directed else "knowledge" if known else "data"
        stroke = Stroke(width=width_for(link.strength))
        return Edge(link.a, link.b, head, stroke, f"{100 * link.strength:.0f}", f"In {link.strength:.0%} of resamples")

    edges, panels = [edge(link) for link in links], []
    for threshold in thresholds:
        shown = edges[: sum(link.strength >= threshold - 1e-12 for link in links)]
        note = "" if shown else "No link comes back this often. Lower the threshold to see weaker ones."
        panels.append(Panel(f"At least {threshold:.0%} of resamples", counted(len(shown), "link"), shown, note))
    return NetworkFigure(
        "Links by resampling frequency",
        nodes_of(data),
        panels,
        lambda: with_labels(run.links.query("frequency > 0"), data.labels, **_HEADERS, **_DIRECTION_HEADERS),
        keys=[Key(f"{share:.0%} of resamples", Stroke(width=width_for(share))) for share in (1.0, 0.75, 0.5)],
        caption=f"{run.settings.label}, {counted(run.settings.resamples, 'resample')}. Numbers are percentages. "
        "An arrowhead needs most of the resamples that have the link to settle that direction.",
    )


def frequency_chart(data: Dataset, runs: Sequence[Bootstrap]) -> Chart:
    """The most frequent links, one bar for each method."""
    mean = np.triu(np.mean([run.frequency for run in runs], axis=0))
    a, b = np.unravel_index(
        np.argsort(-mean, axis=None, kind="stable")[: min(np.count_nonzero(mean), _MOST_BARS)], mean.shape
    )
    names = [f"{data.columns[i].label} — {data.columns[j].label}" for i, j in zip(a, b, strict=True)]
    thickness, bars = 0.8 / len(runs), []
    for place, run in enumerate(runs):
        frequency, label = run.frequency[a, b], run.settings.label
        bars.append(
            Bars(
                frequency,
                np.arange(len(a)) - 0.4 + (place + 0.5) * thickness,
                label,
                style=place,
                hover=[f"{label}: {share:.0%}" for share in frequency],
                horizontal=True,
                thickness=thickness,
                interval=wilson_interval(frequency, run.settings.resamples),
            )
        )

    def table() -> pd.DataFrame:
        each = [run.links.query("frequency > 0").assign(Method=run.settings.label) for run in runs]
        return with_labels(pd.concat(each)[["a", "b", "Method", *_HEADERS]], data.labels, **_HEADERS)

    return Chart(
        "Link frequency by method",
        [Plot(bars, Axis("Resamples that have the link", limits=(0, 1.01), percent=True), Axis(categories=names))],
        table,
        caption=f"The {counted(len(a), 'most frequent link')}. Whiskers are 95% intervals for the frequency that "
        "endless resampling would give; they are not confidence intervals for the link.",
        height=90 + len(a) * (14 + 6 * len(runs)),
    )


def distance_distributions(distances: pd.DataFrame, kind: str) -> Chart:
    """For each two methods, how the SHD between them is spread over the resamples."""
    summary = summarise_distances(distances)
    shapes = []
    for row, (_, shd) in enumerate(distances.groupby(["first", "second"], sort=False)["shd"]):
        values, counts = np.unique(shd, return_counts=True)
        hover = [f"{value} apart in {counted(count, 'resample')}" for value, count in zip(values, counts, strict=True)]
        heights = -0.62 * counts / counts.max()
        shapes.append(Bars(values, heights, "Resamples", style=5, hover=hover, base=np.full(len(values), row + 0.2)))
    medians = Points(
        summary["median"],
        np.arange(len(summary)) + 0.3,
        "Median, and the range of 95% of resamples",
        style=1,
        hover=[
            f"Median {median:g}, mean {mean:.1f}"
            for median, mean in zip(summary["median"], summary["mean"], strict=True)
        ],
        x_interval=(summary["low"], summary["high"]),
    )
    pairs = Axis(categories=list(summary["first"] + " against " + summary["second"]))
    headers = {"first": "Method", "second": "Against", "mean": "Mean SHD", "median": "Median", **_HEADERS}
    return Chart(
        "Differences between methods over resamples",
        [Plot([*shapes, medians], Axis("Pairs of variables connected differently (SHD)"), pairs)],
        lambda: summary.rename(columns=headers),
        caption=f"Both methods see the same resamples. {DISTANCES[kind].description}",
        height=90 + 52 * len(summary),
    )
