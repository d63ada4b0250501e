"""What selection costs, on networks whose links are known. docs/calibration.md has the results.

python -m benchmarks.selection
"""

from typing import Any

import pandas as pd

import bnexplore as bx
from benchmarks.known_truth import draw
from bnexplore.analysis.verdicts.rule import link_verdicts

NETWORKS = {
    "12 to 29 predictors": ("child", "insurance", "random-20", "continuous-20"),
    "30 or more": ("alarm", "hepar2", "random-40", "continuous-40"),
}
RULES: dict[str, dict[str, Any]] = {
    "published": {"keep": 11, "linked_first": False},
    "default": {},
    "all": {"keep": 1000},
}
OUTCOMES = {"alarm": "BP", "child": "Disease", "insurance": "Accident"}
ROWS, SEEDS = 400, range(10)


def measure(network: str, seed: int, settings: dict[str, Any]) -> dict[str, int]:
    """Each seed takes another outcome, from the variables with the most links."""
    frame, truth = draw(network, ROWS, seed)
    true = set(map(frozenset, truth.arcs))
    outcome = sorted(frame.columns[frame.nunique() > 1], key=lambda name: (-sum(name in link for link in true), name))[
        seed
    ]
    data = bx.prepare(frame, outcome, **settings)
    found = set(map(frozenset, bx.learn(data, algorithm="tabu").arcs))
    own = {link for link in true if outcome in link}
    return {
        "outcome's neighbours": len(own),
        "kept": sum(link <= set(data.variables) for link in own),
        "true links": len(found & true),
        "false links": len(found - true),
    }


def robust_links(network: str, seed: int, settings: dict[str, Any]) -> dict[str, int]:
    """With and without the check against the predictors that were passed over."""
    frame, truth = draw(network, ROWS, seed)
    true = set(map(frozenset, truth.arcs))
    links = bx.assess(bx.prepare(frame, OUTCOMES[network], **settings), algorithm="hc").links
    real = links[["a", "b"]].apply(frozenset, axis=1).isin(true)
    robust = {"unchecked": link_verdicts(links) == "robust", "checked": links["verdict"] == "robust"}
    kinds = {"true": real, "false": ~real}
    return {f"{how} {kind}": int((robust[how] & kinds[kind]).sum()) for how in robust for kind in kinds}


def main() -> None:
    rows = [
        {"tables": size, "rule": rule, **measure(network, seed, settings)}
        for size, networks in NETWORKS.items()
        for rule, settings in RULES.items()
        for network in networks
        for seed in SEEDS
    ]
    print(pd.DataFrame(rows).groupby(["tables", "rule"], sort=False).sum().to_string(), flush=True)
    rows = [
        {"network": network, "rule": rule, **robust_links(network, seed, RULES[rule])}
        for network in OUTCOMES
        for rule in ("published", "default")
        for seed in range(5)
    ]
    print(pd.DataFrame(rows).groupby(["network", "rule"], sort=False).sum().to_string())


if __name__ == "__main__":
    main()
