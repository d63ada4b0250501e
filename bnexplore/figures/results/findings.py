"""The figures of the verdicts."""

from typing import Any

import pandas as pd

from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.analysis.verdicts.prose import doubt_of, reason_in_brief
from bnexplore.analysis.verdicts.reasons import EXPLAINED, SAMPLE
from bnexplore.core.wording import percent
from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import (
    Edge,
    Head,
    Key,
    NetworkFigure,
    Panel,
    Stroke,
    edges_of,
    link_table,
    nodes_of,
    width_for,
    with_labels,
)
from bnexplore.search.network import Network

SHARE_HEADERS = {"settings": "Settings", "resamples": "Resamples", "probability": "Probability"}
_KEYS = {
    "robust": Key("Robust", Stroke("blue", width=3.0)),
    "sensitive": Key("Sensitive, to what is named", Stroke("orange", "dashed", 1.6)),
    "unsupported": Key("Unsupported", Stroke("faint", "dotted", 1.3)),
}
_UNCHECKED = Key("Not yet checked", Stroke("faint"))
_HEADS: dict[str, Head] = {"robust": "data", "knowledge": "knowledge"}
_DIRECTIONS = {
    "robust": "A → B, robust",
    "sensitive": "A → B, sensitive",
    "unsupported": "Unsettled",
    "knowledge": "A → B, your knowledge",
}
_SHORT_CAUSES = {name: name for name in (*CHOICES, SAMPLE)} | {
    "missing": "gaps",
    EXPLAINED: "indirect?",
}
_ASPECT = 1.4


def findings_figure(assessment: Assessment) -> NetworkFigure:
    """Unsupported links are drawn only if the single network has them, since those are the ones that would mislead."""
    links = assessment.links.query("verdict != 'unsupported' or in_network")
    return NetworkFigure(
        "Findings",
        nodes_of(assessment.data),
        [_panel([_edge(link) for link in links.itertuples()], "The data support no link between these variables.")],
        lambda: findings_table(assessment),
        [key for verdict, key in _KEYS.items() if verdict in set(links["verdict"])],
        "Thicker links have more support. Only robust and known directions have an arrowhead."
        + " Unsupported links are drawn if the single network has them." * ("unsupported" in set(links["verdict"])),
        aspect=_ASPECT,
    )


def first_figure(data: Dataset, network: Network) -> NetworkFigure:
    """What is shown while the evidence is gathered."""
    edges = [edge._replace(stroke=_UNCHECKED.stroke) for edge in edges_of(network)]
    return NetworkFigure(
        "A single network",
        nodes_of(data),
        [_panel(edges, "The single network has no link.")],
        lambda: link_table(network, data),
        [_UNCHECKED],
        f"{network.settings.label}, at the current settings.",
        aspect=_ASPECT,
    )


def findings_table(assessment: Assessment) -> pd.DataFrame:
    links, timed = assessment.links, assessment.data.outcome if assessment.data.follow_up else None
    readable = links[["a", "b"]].assign(
        Verdict=links["verdict"].str.capitalize() + links["required"].map({True: ", required by you", False: ""}),
        Reason=pd.Series([reason_in_brief(link) for link in links.itertuples()], dtype="str"),
        Direction=links["direction"]
        .map(_DIRECTIONS)
        .mask((links["b"] == timed) & (links["direction"] == "knowledge"), "A → B, a time to event"),
    )
    table = readable.join(links[[*SHARE_HEADERS, "p_value"]])
    return with_labels(table, assessment.data.labels, p_value="Corrected p", **SHARE_HEADERS)


def _panel(edges: list[Edge], if_empty: str) -> Panel:
    return Panel(edges=edges, note="" if edges else if_empty)


def _edge(link: Any) -> Edge:
    depends = f". {reason_in_brief(link)}" * (link.verdict != "robust")
    tooltip = (
        f"{link.verdict.capitalize()}{depends}{'; required by you' * link.required}\n"
        f"{link.settings:.0%} of settings, {link.resamples:.0%} of resamples, "
        f"probability {percent(link.probability)}"
    )
    stroke = _KEYS[link.verdict].stroke
    if link.verdict == "robust":
        stroke = stroke._replace(width=width_for(link.support))
    label = "required" if link.required else _SHORT_CAUSES[doubt_of(link)] if link.verdict == "sensitive" else ""
    return Edge(link.a, link.b, _HEADS.get(link.direction, "none"), stroke, label, tooltip, link.support)
