"""What selection costs, on networks whose links are known. docs/calibration.md has the results.

python -m benchmarks.selection
"""

from typing import Any

import pandas as pd

import bnexplore as bx
from benchmarks.known_truth import draw

NETWORKS = {
    "12 to 29 predictors": ("child", "insurance", "random-20", "continuous-20"),
    "30 or more": ("alarm", "hepar2", "random-40", "continuous-40"),
}
RULES: dict[str, dict[str, Any]] = {
    "published": {"keep": 11, "linked_first": False},
    "default": {},
    "all": {"keep": 1000},
}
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


def main() -> None:
    rows = [
        {"tables": size, "rule": rule, **measure(network, seed, settings)}
        for size, networks in NETWORKS.items()
        for rule, settings in RULES.items()
        for network in networks
        for seed in SEEDS
    ]
    print(pd.DataFrame(rows).groupby(["tables", "rule"], sort=False).sum().to_string(), flush=True)


if __name__ == "__main__":
    main()
