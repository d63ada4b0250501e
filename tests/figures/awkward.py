"""Figures whose names try every escape."""

import numpy as np
import pandas as pd

from bnexplore.figures.chart.figure import Axis, Bars, Chart, Heatmap, Line, Plot, Points, Rule
from bnexplore.figures.network.figure import Edge, Key, NetworkFigure, Node, Panel, Stroke

LONG = "Systolic blood pressure measured at the second outpatient visit after discharge."
UNBROKEN = "W" * 80
NAMES = [
    "=SUM(A1)",
    "糖尿病",
    '<b>"x" & y</b>',
    "$a_1$ cost",
    "back\\slash\\N",
    "a|b:[c]",
    "Größe ≥ 5 µm",
    LONG,
    UNBROKEN,
]
STROKES = [Stroke("ink"), Stroke("blue"), Stroke("green"), Stroke("orange", "dashed")]


def network(names=NAMES, panels=4, columns=2):
    nodes = {name: Node(name, "outcome" if i == 0 else "plain") for i, name in enumerate(names)}
    heads = ["none", "data", "knowledge"]
    edges = [Edge(names[(i - 1) // 2], names[i], heads[i % 3], STROKES[i % 4]) for i in range(1, len(names))]
    keys = [Key(f"Kind {i}", stroke) for i, stroke in enumerate(STROKES)]
    drawn = [Panel(names[i % len(names)], "Subtitle", edges[i:]) for i in range(panels)]
    return NetworkFigure("Awkward <network>", nodes, drawn, pd.DataFrame, keys, "The caption.", columns)


def heatmap(names=NAMES):
    values = np.linspace(0, 1, len(names) ** 2).reshape(len(names), -1)
    values[0, 1] = np.nan
    axis = Axis(categories=names)
    return Chart("Heatmap", [Plot([Heatmap(values, "Share", (0, 1), ".0%")], axis, axis)], pd.DataFrame, "The caption.")


def plots(names=NAMES):
    places = np.arange(len(names))
    bars = [Bars(places + 1, places + (i - 0.5) * 0.4, names[i], i, horizontal=True, thickness=0.4) for i in range(2)]
    lines = [Line([1, 10, 1000], [i, i + 2, i + 1], name, i) for i, name in enumerate(names)][2:]
    points = Points(places / 10, places, "Estimate", 3, x_interval=(places / 12, places / 8))
    rules = [Rule(0.2, name="Chance"), Rule(0.5, name="Threshold")]
    each = [
        Plot(bars, Axis(LONG), Axis(categories=names), names[1]),
        Plot([points, *rules], Axis("Share", percent=True), Axis(categories=names), LONG),
        Plot(lines, Axis("Patients", log=True), Axis(LONG), names[3]),
    ]
    return Chart("Plots", each, pd.DataFrame, "The caption.", columns=2, height=240)
