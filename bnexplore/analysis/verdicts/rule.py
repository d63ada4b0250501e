"""The rule that turns evidence into verdicts. benchmarks/calibration.py measures its cuts.

A link's support is s = (2 × its share of resamples + its share of settings) / 3. It is robust if its corrected p-value
is below 10^(3s − c), so that a link which comes back less often needs a smaller one, and below a ceiling. It must also
come back in some resamples: a misfitting regression can give a tiny p-value to a link that no other model sees.
Among categories with many levels, where that happens most, probability tables must find it in most resamples. The
link of a named exposure to the outcome was not searched for, so its p-value need only be below the ceiling.

A direction is robust only if every kind of model has it. One kind alone prefers directions for reasons of its own, as
where linear and logistic regressions meet.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.verdicts.evidence import CANDIDATE
from bnexplore.graphs.consensus import consensus_links

VERDICTS = ("robust", "sensitive", "unsupported")
MEASURES = ["settings", "resamples", "probability"]


class VerdictRule(NamedTuple):
    """A share must be above its cut, and a p-value below."""

    strictness: float = 4.3  # c
    p_value: float = 0.02
    resamples: float = CANDIDATE
    tables: float = 0.5  # of the resamples, for a tabular pair
    first_p_value: float = 0.003  # of the table's strongest link, so that a table with none seldom gets one
    sensitive_p_value: float = 0.05
    direction: float = 0.85  # of the resamples with the link, and of its support
    sensitive_direction: float = 0.5

    def needed(self, support: "float | np.ndarray") -> np.ndarray:
        """The p-value that a link with this support must be below."""
        return np.minimum(10.0 ** (3 * np.asarray(support) - self.strictness), self.p_value)


RULE = VerdictRule()


def link_verdicts(evidence: pd.DataFrame, rule: VerdictRule = RULE) -> np.ndarray:
    """Of the rows of one table."""
    p_value, recurs = evidence["p_value"].to_numpy(), evidence["resamples"].to_numpy() > rule.resamples
    robust = recurs & (p_value < rule.needed(evidence["support"].to_numpy()))
    robust &= ~evidence["tabular"].to_numpy() | (evidence["resamples_tables"].to_numpy() > rule.tables)
    planned = evidence["planned"].to_numpy()
    robust &= p_value[robust & ~planned].min(initial=1) < rule.first_p_value
    robust |= planned & (p_value < rule.p_value)
    sensitive = recurs | planned | (evidence["gain_in_network"] > 0)
    sensitive &= evidence["p_in_network"] < rule.sensitive_p_value
    return np.select([robust, sensitive], VERDICTS[:2], VERDICTS[2])


def direction_verdicts(evidence: pd.DataFrame, verdicts: np.ndarray, rule: VerdictRule = RULE) -> np.ndarray:
    """On a → b. A direction is never surer than its link."""
    share = evidence["resamples_forward"].to_numpy()
    agreed = (evidence[["resamples_forward", "tables_forward", "support"]] > rule.direction).all(axis=1).to_numpy()
    robust = (verdicts == "robust") & agreed & evidence["regression_forward"].to_numpy()
    sensitive = (verdicts != "unsupported") & (share > rule.sensitive_direction)
    known = evidence["one_way"].to_numpy() | robust & (evidence["unaided_forward"].to_numpy() <= rule.direction)
    return np.select([known, robust, sensitive], ["knowledge", *VERDICTS[:2]], VERDICTS[2])


def judge(evidence: pd.DataFrame, verdicts: np.ndarray, variables: Sequence[str]) -> pd.DataFrame:
    """Each pair is turned so that a → b is its likelier direction, and gets a verdict on that."""
    table = turned(evidence)
    table = table.assign(
        verdict=pd.array(verdicts, "str"), direction=pd.array(direction_verdicts(table, verdicts), "str")
    )
    table.loc[_in_a_triangle(table), "direction"] = "sensitive"
    table.loc[_closes_a_cycle(table, variables), "direction"] = "sensitive"
    return table


def turned(evidence: pd.DataFrame) -> pd.DataFrame:
    columns = {name: evidence[name].to_numpy() for name in evidence.columns}
    lean = (columns["resamples_forward"] - columns["resamples_backward"]).round(6)
    one_way = columns["allowed_forward"] != columns["allowed_backward"]
    turn = np.select([one_way, lean != 0], [columns["allowed_backward"], lean < 0], columns["b"] < columns["a"])
    ways = [(name, name.replace("forward", "backward")) for name in columns if name.endswith("forward")]
    for one, other in [("a", "b"), *ways]:
        columns[one], columns[other] = np.where(turn, [columns[other], columns[one]], [columns[one], columns[other]])
    return pd.DataFrame(columns | {"one_way": one_way}).astype({"a": "str", "b": "str"})


def _in_a_triangle(table: pd.DataFrame) -> np.ndarray:
    """An unrecorded cause links all its effects to each other, and the arrows among them can look certain."""
    near = defaultdict[str, set[str]](set)
    for a, b in table.loc[table["verdict"] == "robust", ["a", "b"]].to_numpy():
        near[a].add(b)
        near[b].add(a)
    shared = np.array([bool(near[a] & near[b]) for a, b in zip(table["a"], table["b"], strict=True)], np.bool_)
    return shared & (table["direction"].to_numpy() == "robust")


def _closes_a_cycle(table: pd.DataFrame, variables: Sequence[str]) -> np.ndarray:
    """Each direction is judged by itself, so the weakest of a ring of robust ones has to give way."""
    arrows = table[table["direction"].isin(["robust", "knowledge"]) & (table["verdict"] != "unsupported")]
    names = pd.Index(variables)
    strength = np.zeros((len(names),) * 2)
    sureness = arrows["resamples_forward"] + (arrows["direction"] == "knowledge")
    strength[names.get_indexer(pd.Index(arrows["a"])), names.get_indexer(pd.Index(arrows["b"]))] = sureness
    links = consensus_links(variables, strength + strength.T, strength > 0, RULE.direction)
    closing = {(link.a, link.b) for link in links if not link.directed}
    return np.array([pair in closing for pair in zip(table["a"], table["b"], strict=True)], np.bool_) & (
        table["direction"].to_numpy() == "robust"
    )
