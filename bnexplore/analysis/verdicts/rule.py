"""The rule that turns evidence into verdicts. benchmarks/calibration.py chose its cuts, and judges them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.sweeps.choices import Value
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.graphs.consensus import consensus_links

SAMPLE = "sample"  # what a sensitive link depends on, if not on a choice
VERDICTS = ("robust", "sensitive", "unsupported")
MEASURES = ["settings", "resamples", "probability"]
FORWARD, BACKWARD = ([f"{measure}_{way}" for measure in MEASURES] for way in ("forward", "backward"))


class VerdictRule(NamedTuple):
    """A share must be above its cut, and a p-value below."""

    settings: float = 0.5
    resamples: float = 0.6
    probability: float = 0.5
    p_value: float = 0.01
    sensitive_support: float = 0.25
    sensitive_p_value: float = 0.05
    direction: float = 0.9
    sensitive_direction: float = 0.5
    rechecked_probability: float = 0.75  # beside the predictors that selection passed over


RULE = VerdictRule()


def link_verdicts(evidence: pd.DataFrame, rule: VerdictRule = RULE) -> np.ndarray:
    shares, p_value = evidence[MEASURES].to_numpy(), evidence["p_value"].to_numpy()
    robust = (shares > (rule.settings, rule.resamples, rule.probability)).all(axis=1) & (p_value < rule.p_value)
    sensitive = (shares.mean(axis=1) > rule.sensitive_support) & (p_value < rule.sensitive_p_value)
    return np.select([robust, sensitive], VERDICTS[:2], VERDICTS[2])


def direction_verdicts(evidence: pd.DataFrame, verdicts: np.ndarray, rule: VerdictRule = RULE) -> np.ndarray:
    """On a → b. A direction is never surer than its link."""
    shares = evidence[FORWARD].to_numpy()
    robust = (verdicts == "robust") & (shares > rule.direction).all(axis=1)
    sensitive = (verdicts != "unsupported") & (shares > rule.sensitive_direction).all(axis=1)
    known = evidence["one_way"].to_numpy() | robust & (evidence["unaided_forward"].to_numpy() <= rule.direction)
    return np.select([known, robust, sensitive], ["knowledge", *VERDICTS[:2]], VERDICTS[2])


_MOST_SETTINGS = 0.75  # A link that more of them find is not put down to a choice.
_LEAST_RANGE = 0.15


def judge(evidence: pd.DataFrame, grid: Grid, variables: Sequence[str]) -> pd.DataFrame:
    """Each pair is turned so that a → b is its likelier direction. The best supported links come first."""
    table = _turned(evidence)
    verdicts = np.where(table["explained_by"].notna(), "sensitive", link_verdicts(table))
    table = table.assign(
        verdict=verdicts, direction=direction_verdicts(table, verdicts), support=table[MEASURES].mean(axis=1)
    )
    table["depends_on"] = pd.Series([_cause(link, grid) for link in table.itertuples()], table.index, "str")
    table.loc[_closes_a_cycle(table, variables), "direction"] = "sensitive"
    order = table.assign(rank=table["verdict"].map(VERDICTS.index), doubt=-table["support"].round(9))
    return table.loc[order.sort_values(["rank", "doubt", "a", "b"]).index].reset_index(drop=True)


def _turned(evidence: pd.DataFrame) -> pd.DataFrame:
    lean = (evidence[FORWARD].to_numpy() - evidence[BACKWARD].to_numpy()).sum(axis=1).round(6)
    one_way = evidence["allowed_forward"] != evidence["allowed_backward"]
    turn = np.select([one_way, lean != 0], [evidence["allowed_backward"], lean < 0], evidence["b"] < evidence["a"])
    table = evidence.assign(one_way=one_way)
    ways = [(name, name.replace("forward", "backward")) for name in evidence.columns if name.endswith("forward")]
    for one, other in [("a", "b"), *ways]:
        table[one], table[other] = evidence[one].mask(turn, evidence[other]), evidence[other].mask(turn, evidence[one])
    return table


def shares_by_value(grid: Grid, a: str, b: str) -> dict[str, dict[Value, float]]:
    """[choice][value]: of the settings with that value that select both variables, the share that link them."""
    connections = grid.networks.between(a, b)
    shares = {}
    for places, (name, values) in zip(grid.places, grid.axes.items(), strict=True):
        found, tried = (
            np.bincount(places[chosen], minlength=len(values)) for chosen in (connections > 0, connections >= 0)
        )
        shares[name] = {value: float(found[i] / tried[i]) for i, value in enumerate(values) if tried[i]}
    return shares


def _cause(link: Any, grid: Grid) -> str | None:
    """The choice across whose values a sensitive link's share ranges most, if any makes a difference."""
    if link.verdict != "sensitive":
        return None
    if pd.notna(link.explained_by):
        return "keep"
    if link.settings > _MOST_SETTINGS:
        return SAMPLE
    ranges = {name: np.ptp([*shares.values()]) for name, shares in shares_by_value(grid, link.a, link.b).items()}
    widest = max(ranges, key=lambda name: ranges[name].round(9))
    return widest if ranges[widest] >= _LEAST_RANGE else SAMPLE


def _closes_a_cycle(table: pd.DataFrame, variables: Sequence[str]) -> np.ndarray:
    """Each direction is judged by itself, so the weakest of a ring of robust ones has to give way."""
    arrows = table[table["direction"].isin(["robust", "knowledge"]) & (table["verdict"] != "unsupported")]
    names = pd.Index(variables)
    strength = np.zeros((len(names),) * 2)
    sureness = arrows[FORWARD].min(axis=1) + (arrows["direction"] == "knowledge")
    strength[names.get_indexer(pd.Index(arrows["a"])), names.get_indexer(pd.Index(arrows["b"]))] = sureness
    links = consensus_links(variables, strength + strength.T, strength > 0, RULE.direction)
    closing = {(link.a, link.b) for link in links if not link.directed}
    return np.array([pair in closing for pair in zip(table["a"], table["b"], strict=True)], np.bool_) & (
        table["direction"].to_numpy() == "robust"
    )
