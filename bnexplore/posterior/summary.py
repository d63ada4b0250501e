"""Summaries of a posterior: its headline sentence, and the pairs on which two posteriors differ."""

from collections.abc import Mapping

import pandas as pd

from bnexplore.core.wording import counted, listed
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import METHODS
from bnexplore.scores.catalogue import SCORES

LIKELY = 0.95
DISAGREEMENT = 0.2  # between the two weightings, on either arrow of a pair


def percent(probability: float) -> str:
    """Without the sign, and never quite 0 or 100."""
    return ">99" if probability > 0.99 else "~0" if probability < 0.005 else f"{100 * probability:.0f}"


def describe(result: Posterior, labels: Mapping[str, str], outcome: str | None) -> str:
    links = result.links
    likely, possible = (
        links[links["probability"] >= LIKELY],
        int(links["probability"].between(0.5, LIKELY, "left").sum()),
    )
    if likely.empty:
        return f"No link is {LIKELY:.0%} probable" + (
            f"; {possible} are more likely than not." if possible > 1 else "."
        )
    sentence = f"{counted(len(likely), 'link is', 'links are')} at least {LIKELY:.0%} probable"
    partners = [b if a == outcome else a for a, b in zip(likely["a"], likely["b"], strict=True) if outcome in (a, b)]
    if outcome and partners:
        return f"{sentence}. {labels[outcome]} is linked to {listed(map(labels.__getitem__, partners), most=2)}."
    return sentence + (f", but none with {labels[outcome]}." if outcome else ".")


def describe_method(*results: Posterior) -> str:
    """The score that they share, and the methods that ran, in the order of the results."""
    methods = ", then ".join(dict.fromkeys(METHODS[result.method].label for result in results))
    return f"Score: {SCORES[results[0].settings.score].label}. Method: {methods}."


def differences(first: Posterior, second: Posterior, least: float = DISAGREEMENT) -> pd.DataFrame:
    """The pairs with an arrow whose probability differs by at least `least`, the largest `difference` first."""
    links, arcs = first.links, second.arrows
    a, b = arcs.index.get_indexer(pd.Index(links["a"])), arcs.index.get_indexer(pd.Index(links["b"]))
    table = links.drop(columns="probability")
    table = table.assign(other_forward=arcs.to_numpy()[a, b], other_backward=arcs.to_numpy()[b, a])
    gaps = (table["forward"] - table["other_forward"]).abs(), (table["backward"] - table["other_backward"]).abs()
    table["difference"] = pd.concat(gaps, axis=1).max(axis=1)
    return table[table["difference"] >= least].sort_values("difference", ascending=False, kind="stable")


def with_belief(knowledge: Knowledge, a: str, b: str, probability: float) -> Knowledge:
    """With this belief in place of any other about the pair."""
    others = {pair: believed for pair, believed in knowledge.beliefs if set(pair) != {a, b}}
    return knowledge.replace(beliefs=others if probability == 0.5 else others | {(a, b): probability})
