"""The figures of the verdicts."""

from typing import Any

import pandas as pd

from bnexplore.analysis.sizes.size import ARCH, FALLS, MIXED, RISES, U_SHAPE, Size
from bnexplore.analysis.sizes.terms import HAZARD_RATIO, MEAN_DIFFERENCE, ODDS_RATIO
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.analysis.verdicts.departure import UNCHECKED
from bnexplore.analysis.verdicts.prose import reason_in_brief
from bnexplore.core.wording import percent
from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import (
    Edge,
    Head,
    NetworkFigure,
    Panel,
    edges_of,
    link_table,
    nodes_of,
    width_for,
    with_labels,
)
from bnexplore.figures.results.verdict_marks import VERDICT_KEYS
from bnexplore.search.network import Network

SHARE_HEADERS = {"settings": "Settings", "resamples": "Resamples", "probability": "Probability"}
_HEADS: dict[str, Head] = {"robust": "data", "knowledge": "knowledge"}
_DIRECTIONS = {
    "robust": "A → B, robust",
    "sensitive": "A → B, sensitive",
    "unsupported": "Unsettled",
    "knowledge": "A → B, your knowledge",
}
_SIGNS = {
    RISES: "they rise together",
    FALLS: "one falls as the other rises",
    U_SHAPE: "higher at both ends",
    ARCH: "highest in the middle",
    MIXED: "differs by level",
}
_SHORT = {MEAN_DIFFERENCE: "MD", ODDS_RATIO: "OR", HAZARD_RATIO: "HR"}
_LEADING_WIDTHS = {"robust": 3.4, "sensitive": 2.2, "unsupported": 0.0}
_ASPECT = 1.4


def findings_figure(assessment: Assessment) -> NetworkFigure:
    """The robust and sensitive links, and any that the user required. The outcome's stand out, with their sizes."""
    data, links = assessment.data, assessment.judgements.query("verdict != 'unsupported' or required")
    leads = (links["a"] == data.outcome) | (links["b"] == data.outcome)
    sizes = [assessment.size(a, b) for a, b in zip(links["a"], links["b"], strict=True)]
    edges = [_edge(*each, bool(leads.any())) for each in zip(links.itertuples(), sizes, leads, strict=True)]
    linked, drawn = {*links["a"], *links["b"]}, {edge.label.partition(" ")[0] for edge in edges}
    nodes = nodes_of(data)
    nodes |= {
        name: it._replace(role="muted") for name, it in nodes.items() if it.role == "plain" and name not in linked
    }
    signs = "; ".join(f"{sign} {meaning}" for sign, meaning in _SIGNS.items() if sign in drawn)
    measures = dict.fromkeys(
        size.measure for size, edge in zip(sizes, edges, strict=True) if _SHORT[size.measure] in edge.label
    )
    sized = "".join(f"{_SHORT[it]} is the {it}, for the amounts or levels in the table of sizes. " for it in measures)
    return NetworkFigure(
        "Findings",
        nodes,
        [_panel(edges, "The data support no link between these variables.")],
        lambda: findings_table(assessment),
        [key for verdict, key in VERDICT_KEYS.items() if verdict in set(links["verdict"])],
        f"Signs: {signs}. " * bool(signs) + f"{sized}Only robust and known directions have an arrowhead.",
        aspect=_ASPECT,
    )


def first_figure(data: Dataset, network: Network) -> NetworkFigure:
    """What is shown while the evidence is gathered."""
    edges = [edge._replace(stroke=VERDICT_KEYS[UNCHECKED].stroke) for edge in edges_of(network)]
    return NetworkFigure(
        "A single network",
        nodes_of(data),
        [_panel(edges, "The single network has no link.")],
        lambda: link_table(network, data),
        [VERDICT_KEYS[UNCHECKED]],
        f"{network.settings.label}, at the current settings.",
        aspect=_ASPECT,
    )


def findings_table(assessment: Assessment) -> pd.DataFrame:
    links, timed = assessment.links, assessment.data.outcome if assessment.data.follow_up else None
    sizes = [assessment.size(a, b) for a, b in zip(links["a"], links["b"], strict=True)]
    readable = links[["a", "b"]].assign(
        Verdict=links["verdict"].str.capitalize() + links["required"].map({True: ", required by you", False: ""}),
        Size=pd.Series([size.in_brief for size in sizes], dtype="str"),
        Reason=pd.Series([reason_in_brief(link) for link in links.itertuples()], dtype="str"),
        Direction=links["direction"]
        .map(_DIRECTIONS)
        .mask((links["b"] == timed) & (links["direction"] == "knowledge"), "A → B, a time to event"),
    )
    table = readable.join(links[[*SHARE_HEADERS, "p_value"]])
    table["Size of"] = pd.Series([size.of_what for size in sizes], dtype="str")
    return with_labels(table, assessment.data.labels, p_value="Corrected p", **SHARE_HEADERS)


def _panel(edges: list[Edge], if_empty: str) -> Panel:
    return Panel(edges=edges, note="" if edges else if_empty)


def _edge(link: Any, size: Size, leads: bool, some_lead: bool) -> Edge:
    depends = f". {reason_in_brief(link)}" * (link.verdict != "robust")
    tooltip = (
        f"{link.verdict.capitalize()}{depends}{'; required by you' * link.required}\n"
        f"{link.settings:.0%} of settings, {link.resamples:.0%} of resamples, "
        f"probability {percent(link.probability)}\n{size.in_brief}: {size.of_what}"
    )
    stroke = VERDICT_KEYS[link.verdict].stroke
    if link.verdict == "robust":
        stroke = stroke._replace(width=width_for(link.support))
    if some_lead:
        stroke = stroke._replace(
            width=max(stroke.width, _LEADING_WIDTHS[link.verdict]) if leads else min(stroke.width, 1.2)
        )
    words = [size.sign] * (link.verdict != "unsupported")
    if leads and link.verdict == "robust" and size.is_clear and size.sign in (RISES, FALLS) and not size.pairs[1:]:
        words = [_SHORT[size.measure], size.with_interval(size.leading).partition(" (")[0]]
    label = " ".join([*words, *["required"] * link.required]).strip()
    return Edge(link.a, link.b, _HEADS.get(link.direction, "none"), stroke, label, tooltip, link.support)
