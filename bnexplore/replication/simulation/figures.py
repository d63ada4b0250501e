"""The figures of a simulation."""

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Bools
from bnexplore.core.wording import counted
from bnexplore.figures.chart.figure import Axis, Bars, Chart, Mark, Plot, Points
from bnexplore.figures.network.figure import Edge, Head, Key, NetworkFigure, Node, Panel, Stroke
from bnexplore.graphs.equivalence import dag_to_cpdag
from bnexplore.posterior.summary import DISAGREEMENT
from bnexplore.replication.simulation.experiment import MEASURES, REFERENCES, Experiment, Outcome
from bnexplore.replication.simulation.generator import variable_labels
from bnexplore.replication.simulation.methods import Run, run_name
from bnexplore.replication.simulation.truth import Truth
from bnexplore.replication.simulation.weightings import Weightings

_SETTLED = 0.9  # the share of a link's draws that one direction needs to earn an arrowhead
_TRUE = Key("True link", Stroke(width=1.6))
_REVERSED = Key("True link, wrong way", Stroke("blue", width=2.6))
_HIDDEN_CAUSE = Key("From a hidden common cause", Stroke("green", "dotted", 2.2))
_FALSE = Key("False link", Stroke("orange", "dashed", 1.8))
_HIDDEN = Key("To or from a hidden variable", Stroke("faint", width=1.0))
_HEADS = (
    Key("Direction: real in “The truth”, learned elsewhere", head="data"),
    Key("Direction from the beliefs", head="knowledge"),
)
_ARC_HEADERS = ["Cause", "Effect", "Cause's name in the file", "Effect's name in the file"]


def generating_figure(truth: Truth) -> NetworkFigure:
    arcs, hidden, labels = truth.generator.dag.arcs, set(truth.hidden), variable_labels(truth.generator)
    edges = [Edge(a, b, "data", (_HIDDEN if hidden & {a, b} else _TRUE).stroke) for a, b in arcs]
    subtitle = f"{len(truth.recorded)} recorded, {len(hidden)} hidden · {counted(len(arcs), 'arrow')}"
    return NetworkFigure(
        "The generating network",
        {name: Node(labels[name], "muted" if name in hidden else "plain") for name in truth.generator.nodes},
        [Panel("The network that the patients are drawn from", subtitle, edges)],
        lambda: pd.DataFrame([(labels[a], labels[b], a, b) for a, b in arcs], columns=_ARC_HEADERS),
        keys=[_TRUE, _HIDDEN, Key("True direction", head="data")],
        caption="The cases are drawn from this network, so its arrows are real causes. No method sees the greyed "
        "variables.",
        aspect=2.4,
    )


def learned_figure(experiment: Experiment) -> NetworkFigure:
    """The truth among the recorded variables, beside each method's first run."""
    truth, labels = experiment.truth, variable_labels(experiment.truth.generator)
    shown = {
        run: outcome
        for run, outcome in experiment.outcomes.items()
        if not run.repeat and run.budget in (0, experiment.settings.steps)
    }
    by_data = _heads(next(iter(shown.values())))  # The first run has no beliefs.
    panels = [_true_panel(truth), *(_panel(truth, run, outcome, by_data) for run, outcome in shown.items())]
    heads = {edge.head for panel in panels for edge in panel.edges}
    columns = 3 if len(truth.recorded) <= 12 else 2 if len(truth.recorded) <= 20 else 1
    return NetworkFigure(
        "What each method learns",
        {name: Node(labels[name]) for name in truth.recorded},
        panels,
        lambda: pd.DataFrame(
            [(panel.title, labels[edge.a], labels[edge.b], edge.tooltip) for panel in panels for edge in panel.edges],
            columns=["Method", "Variable A", "Variable B", "Link"],
        ),
        keys=[_TRUE, _REVERSED, _HIDDEN_CAUSE, _FALSE, *(key for key in _HEADS if key.head in heads)],
        caption="A true link is an arrow, or a path of arrows through hidden variables only. A method that weighs or "
        f"samples networks shows the links that most of them have, with an arrowhead if {_SETTLED:.0%} of those agree. "
        "The error (structure distance) is 0 for the truth, and a wholly wrong pair adds 2. In brackets: the "
        "order-search paper's name for the method.",
        columns=columns,
        aspect=(2.0, 1.2, 1.1)[columns - 1],
    )


def _true_panel(truth: Truth) -> Panel:
    names, shared = truth.recorded, np.triu(truth.directly_confounded) & ~truth.arcs
    edges = [Edge(names[a], names[b], "data", _TRUE.stroke, tooltip=_TRUE.text) for a, b in np.argwhere(truth.arcs)]
    edges += [
        Edge(names[a], names[b], "none", _HIDDEN_CAUSE.stroke, tooltip=_HIDDEN_CAUSE.text)
        for a, b in np.argwhere(shared)
    ]
    return Panel("The truth", counted(int(truth.arcs.sum()), "true link"), edges, highlighted=True)


def _heads(outcome: Outcome) -> Bools:
    return outcome.arcs > _SETTLED * (outcome.arcs + outcome.arcs.T)


def _panel(truth: Truth, run: Run, outcome: Outcome, by_data: Bools) -> Panel:
    arcs, names, edges = outcome.arcs, truth.recorded, []
    linked, heads = arcs + arcs.T, _heads(outcome)
    if run.method == "pc":  # Its other directions are arbitrary.
        heads &= ~dag_to_cpdag(arcs > 0).T
    for x, y in np.argwhere(np.triu(linked > 0.5)):
        key = _HIDDEN_CAUSE if truth.directly_confounded[x, y] else _FALSE
        if truth.arcs[x, y]:
            key = _REVERSED if heads[y, x] else _TRUE
        a, b = (y, x) if heads[y, x] else (x, y)
        head: Head = "none" if not heads[a, b] else "knowledge" if run.beliefs and not by_data[a, b] else "data"
        edges.append(Edge(names[a], names[b], head, key.stroke, tooltip=key.text))
    subtitle = f"Error {outcome.distances['structure_truth']:.1f}" + " · not yet settled" * (outcome.converged is False)
    return Panel(run_name(run), subtitle, edges, "" if edges else "No link at this number of cases.")


def distance_chart(experiment: Experiment, measure: str) -> Chart:
    """One row a method, and in it one point a budget."""
    runs, plots = experiment.runs, []
    row_of = {label: row for row, label in enumerate(runs["label"].unique())}
    names = {run.label: run_name(run) for run in experiment.outcomes}
    offsets = dict(zip((0, *experiment.settings.budgets), (0, -0.25, 0, 0.25), strict=True))
    for reference, option in REFERENCES.items():
        marks: list[Mark] = []
        for style, (budget, offset) in enumerate(offsets.items()):
            column = f"{measure}_{reference}"
            spread = runs[runs["budget"] == budget].groupby("label")[column].agg(["mean", "min", "max"]).dropna()
            name, rows = f"{budget:,} steps" if budget else "No sampling", spread.index.map(row_of).to_numpy()
            hover = [f"{label}, {name.lower()}: {mean:.2f}" for label, mean in spread["mean"].items()]
            ends = np.minimum(spread["min"], spread["mean"]), np.maximum(spread["max"], spread["mean"])
            if len(spread):
                marks.append(Points(spread["mean"], rows + offset, name, style, hover, x_interval=ends))
        if marks:
            plots.append(
                Plot(marks, Axis("Distance"), Axis(categories=[names[label] for label in row_of]), option.label)
            )
    return Chart(
        f"{MEASURES[measure].label} distance by method and budget",
        plots,
        lambda: experiment.distances(measure),
        caption=f"Means and ranges over {experiment.settings.repeats} repeats; less is better. "
        f"{MEASURES[measure].description} The exact answer weighs all networks, without beliefs. A sampler's own "
        "target weighs them with its beliefs, so that distance is sampling error alone.",
        columns=len(plots),
        height=110 + 31 * len(row_of),
    )


def pair_answers(experiment: Experiment, likeliest: bool) -> pd.DataFrame:
    table = experiment.pair_table(likeliest)
    return table.assign(Method=table["Method"].map({run.label: run_name(run) for run in experiment.outcomes}))


def pair_types(truth: Truth) -> pd.DataFrame:
    table, labels = truth.table, variable_labels(truth.generator)
    return table.assign(X=table["X"].map(labels), Y=table["Y"].map(labels))


def hint_chart(weightings: Weightings) -> Chart:
    hint = weightings.hint
    table = pd.DataFrame(
        {
            "The weightings": ["Disagree", "Agree"],
            "Pairs": [hint.marked, hint.unmarked],
            "With a hidden common cause": [hint.marked_confounded, hint.unmarked_confounded],
            "Share": [hint.when_marked, hint.otherwise],
        }
    )
    names = [f"{kind} ({counted(pairs, 'pair')})" for kind, pairs in table.iloc[:, :2].itertuples(index=False)]
    shares = Axis("Pairs with a hidden common cause", limits=(0, 1), percent=True)
    return Chart(
        "Disagreement as a sign of a hidden cause",
        [Plot([Bars(table["Share"].fillna(0), [0, 1], horizontal=True)], shares, Axis(categories=names))],
        lambda: table,
        caption=f"Over {weightings.settings.samples} fresh samples of {weightings.settings.cases:,} cases. The two "
        f"weightings disagree on a pair if either arrow differs by {100 * DISAGREEMENT:.0f} points, as on the "
        "Posterior page. A useful sign would make the first bar much the longer.",
        height=170,
    )
