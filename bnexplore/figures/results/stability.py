"""The figures of resampling."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from bnexplore.analysis.bootstrap import MAJORITY, Bootstrap, summarise_distances, wilson_interval
from bnexplore.analysis.permutation_null import PermutationNull
from bnexplore.analysis.verdicts.departure import LinkVerdicts
from bnexplore.core.wording import counted
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Line, Mark, Plot, Points, Rule, most_of
from bnexplore.figures.network.figure import (
    Edge,
    Head,
    Key,
    NetworkFigure,
    Panel,
    Stroke,
    nodes_of,
    width_for,
    with_labels,
)
from bnexplore.figures.results.verdict_marks import judged_label, with_verdicts
from bnexplore.graphs.consensus import Link
from bnexplore.graphs.distance import DISTANCES

DEFAULT_CUT = "Above noise"
_THRESHOLDS = tuple(percent / 100 for percent in range(30, 101, 5))
_MOST_BARS = 25
_HEADERS = {"frequency": "Frequency", "low": "95% from", "high": "95% to"}
_ABSENCE_HEADERS = {"not_linked": "Selected, not linked", "not_selected": "Not selected"}
_DIRECTION_HEADERS = {"a_to_b": "A → B", "b_to_a": "B → A", "unsettled": "Unsettled"}


def cuts(floor: PermutationNull | None) -> dict[str, float | None]:
    """The threshold slider's stops by name, in order. None is the default cut, which the permutation null sets."""
    stops: list[tuple[str, float | None]] = [(f"{share:.0%}", share) for share in _THRESHOLDS]
    below = sum(share <= max(floor.frequency if floor else 0, MAJORITY) for share in _THRESHOLDS)
    return dict([*stops[:below], (DEFAULT_CUT, None), *stops[below:]])


def consensus_figure(
    run: Bootstrap, floor: PermutationNull | None, verdicts: LinkVerdicts | None = None
) -> NetworkFigure:
    """One panel for each of `cuts(floor)`. Without a floor, links are drawn as not yet checked against it."""
    links = run.consensus(_THRESHOLDS[0])
    clear = {frozenset(link[:2]) for link in run.consensus(floor=floor)} if floor else set()
    edges = dict(zip(links, _edges(run, links, clear), strict=True))
    if verdicts and floor:  # The strokes go to the verdicts, so the label tells which links are within noise.
        edges |= {
            it: edge._replace(label=f"({edge.label})") for it, edge in edges.items() if frozenset(it[:2]) not in clear
        }
    majority = [link for link in links if link.strength > MAJORITY]
    kept = [link for link in majority if not floor or frozenset(link[:2]) in clear]
    drawn = {name for link in links for name in link[:2]}
    nodes = nodes_of(run.data, [name for name in run.data.all_labels if name in drawn or name in run.data.variables])
    muted, panels = frozenset(nodes) - set(run.data.variables), []
    floor_text = f"noise floor {floor.frequency:.0%}" if floor else "measuring the noise floor"
    for name, threshold in cuts(floor).items():
        shown = kept if threshold is None else [link for link in links if link.strength >= threshold - 1e-12]
        title = (
            f"In at least {name} of resamples" if threshold else "In most resamples" + ", and above noise" * bool(floor)
        )
        note = (
            "" if shown else "No link comes back this often. " + "Drag the slider left for weaker ones." * bool(links)
        )
        subtitle = f"{counted(len(shown), 'link')} · {floor_text}"
        panels.append(Panel(title, subtitle, [edges[link] for link in shown], note, muted=muted))
    doubtful = (
        "Within noise: this method alone can't tell it from chance" if floor else "Not yet checked against chance"
    )
    figure = NetworkFigure(
        "Links by resampling frequency",
        nodes,
        panels,
        lambda: _link_table(run, clear if floor else None),
        keys=[Key("Above noise; thicker is more often", _stroke(0.9, True)), Key(doubtful, _stroke(0.6, False))],
        caption=f"{run.settings.label}, {counted(run.settings.resamples, 'resample')}. "
        "A resample is a new set of patients drawn at random from yours. "
        "The noise floor is how often links come back by chance, in copies of the table with each column shuffled. "
        "An arrowhead needs most of the resamples that have the link to settle that direction."
        + " Greyed variables were selected only in some resamples, and not from the whole table."
        * bool(muted),
        # With these the layout is the same whatever the floor, so nothing moves when it arrives.
        also_placed=[Panel(edges=[edges[link] for link in majority if link not in kept])],
    )
    brackets = " A frequency in brackets is within noise: this method alone can't tell it from chance." * bool(floor)
    return with_verdicts(figure, verdicts, f"Thicker links come back more often.{brackets}")


def _edges(run: Bootstrap, links: Sequence[Link], clear: set[frozenset[str]]) -> list[Edge]:
    allowed = run.data.constrained(run.knowledge).constraints(run.variables, len(run.variables)).allowed
    position, edges = {name: i for i, name in enumerate(run.variables)}, []
    for a, b, share, directed in links:
        head: Head = "none" if not directed else "data" if allowed[position[b], position[a]] else "knowledge"
        tooltip, selected = f"In {share:.0%} of resamples", run.selected[position[a], position[b]]
        if selected < 1:
            tooltip += f"; selected but not linked in {selected - share:.0%}; not selected in {1 - selected:.0%}"
        stroke = _stroke(share, frozenset((a, b)) in clear)
        edges.append(Edge(a, b, head, stroke, f"{share:.0%}", tooltip, share))
    return edges


def _stroke(share: float, clear: bool) -> Stroke:
    return Stroke(width=width_for(share)) if clear else Stroke("faint", "dashed", width_for(share))


def _link_table(run: Bootstrap, clear: set[frozenset[str]] | None) -> pd.DataFrame:
    table = run.links.query("frequency > 0")
    if clear is not None:
        table.insert(3, DEFAULT_CUT, [frozenset(pair) in clear for pair in zip(table["a"], table["b"], strict=True)])
    table = table if run.settings.reprepare else table.drop(columns=list(_ABSENCE_HEADERS))
    return with_labels(table, run.data.all_labels, **_HEADERS, **_ABSENCE_HEADERS, **_DIRECTION_HEADERS)


def frequency_chart(
    runs: Sequence[Bootstrap], floors: Sequence[PermutationNull], verdicts: LinkVerdicts | None = None
) -> Chart:
    """The most frequent links, with one bar and one noise floor for each method. All share resamples and variables."""
    mean, labels = np.triu(np.mean([run.frequency for run in runs], axis=0)), runs[0].data.all_labels
    order = np.argsort(-mean, axis=None, kind="stable")[: min(np.count_nonzero(mean), _MOST_BARS)]
    (a, b), rows, thickness = np.unravel_index(order, mean.shape), np.arange(len(order)), 0.8 / len(runs)
    marks: list[Mark] = []
    for place, run in enumerate(runs):
        frequency, label = run.frequency[a, b], run.settings.label
        heights, hover = rows - 0.4 + (place + 0.5) * thickness, [f"{label}: {share:.0%}" for share in frequency]
        interval = wilson_interval(frequency, run.settings.resamples)
        marks.append(Bars(frequency, heights, label, place, hover, True, thickness, interval=interval))
    for place, (run, floor) in enumerate(zip(runs, floors, strict=True)):
        name = f"Noise floor {floor.frequency:.0%}" + f" ({run.settings.label})" * (len(runs) > 1)
        line = Line([floor.frequency] * 2, [-0.5, len(rows) - 0.5], name, place, [name] * 2)
        marks.append(line if len(runs) > 1 else Rule(floor.frequency, name=name))
    if ((selected := runs[0].selected[a, b]) < 1).any():
        hover = [f"Both selected in {share:.0%}" for share in selected]
        marks.append(Points(selected, rows, "Both variables selected", style=6, hover=hover))

    def table() -> pd.DataFrame:
        each = [
            run.links.query("frequency > 0").assign(Method=run.settings.label, floor=floor.frequency)
            for run, floor in zip(runs, floors, strict=True)
        ]
        columns = ["a", "b", "Method", *_HEADERS, *(_ABSENCE_HEADERS if runs[0].settings.reprepare else ()), "floor"]
        return with_labels(pd.concat(each)[columns], labels, floor="Noise floor", **_HEADERS, **_ABSENCE_HEADERS)

    names = [
        judged_label(labels, runs[0].variables[i], runs[0].variables[j], verdicts=verdicts)
        for i, j in zip(a, b, strict=True)
    ]
    frequencies = Axis("Resamples that have the link", limits=(0, 1.02), percent=True)
    return Chart(
        "Link frequency by method",
        [Plot(marks if names else [], frequencies, Axis(categories=names))],
        table,
        caption=f"{most_of(len(rows), int(np.count_nonzero(mean)), 'links')}A bar that ends left of its method's noise "
        "floor is no more frequent than a chance link can be under that method, and may still be a real link. "
        "Whiskers are 95% intervals for the frequency that "
        "endless resampling would give; they are not confidence intervals for the link.",
        height=110 + len(rows) * (14 + 6 * len(runs)),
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
