"""How often the default consensus has a link where there is none, and how many real links it keeps.

python -m benchmarks.permutation_null alarms heart pima --algorithm hc
python -m benchmarks.permutation_null power sachs child insurance alarm --algorithm hc
python -m benchmarks.permutation_null cost heart breast_cancer pima --scores bic
"""

import argparse
from time import process_time
from typing import Any

import numpy as np
import pandas as pd

import bnexplore as bx
from benchmarks.inputs import known_network
from bnexplore.analysis.bootstrap import MAJORITY
from bnexplore.data.examples import cards
from bnexplore.scores.catalogue import SCORES

ROWS = 400
TABLES_A_FLOOR = 10


def shuffled(frame: pd.DataFrame, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    return pd.DataFrame({name: column.array.take(rng.permutation(len(frame))) for name, column in frame.items()})


def false_alarms(name: str, tables: int, settings: dict[str, Any]) -> str:
    """Shuffled tables differ only in their luck, so each is held against the floors of the others as well."""
    example = name in cards()
    frame, outcome = (
        (bx.example(name), cards()[name].outcome) if example else (known_network(name).sample(ROWS, 0), None)
    )
    runs = [bx.bootstrap(bx.prepare(shuffled(frame, seed), outcome), seed=seed, **settings) for seed in range(tables)]
    floors = [run.floor for run in runs[::TABLES_A_FLOOR]]
    fixed = np.mean([run.frequency.max() > MAJORITY for run in runs])
    alarms = np.mean([bool(run.consensus(floor=floor)) for run in runs for floor in floors])
    return f"cut of one half {fixed:6.1%}, default {alarms:5.1%}, floor {np.mean([it.frequency for it in floors]):.0%}"


def power(names: list[str], tables: int, settings: dict[str, Any]) -> str:
    counts = np.zeros((2, 3))
    for network in map(known_network, names):
        truth = set(map(frozenset, network.dag.arcs))
        for seed in range(tables):
            run = bx.bootstrap(network.sample(ROWS, seed), seed=seed, **settings)
            for row, links in zip(counts, (run.consensus(MAJORITY + 1e-9), run.consensus()), strict=True):
                row += (len(truth & {frozenset(link[:2]) for link in links}), len(links), len(truth))
    texts = [f"{true / real:.0%} of true links, {1 - true / found:.1%} false" for true, found, real in counts]
    return f"cut of one half {texts[0]}; default {texts[1]}"


def cost(name: str, settings: dict[str, Any]) -> str:
    data = bx.prepare(bx.example(name), cards()[name].outcome)
    for _ in range(2):  # The first round loads the kernels.
        started, run, resampled = process_time(), bx.bootstrap(data, **settings), process_time()
        floor, ended = run.floor, process_time()
    bootstraps = (ended - resampled) / (resampled - started)
    return f"floor {floor.frequency:.0%} in {ended - resampled:.2f} s of CPU time, or {bootstraps:.1f} bootstraps"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["alarms", "power", "cost"])
    parser.add_argument("names", nargs="+", help="examples, or networks in pgmpy's wheel")
    parser.add_argument("--tables", type=int)
    parser.add_argument("--scores", nargs="+", default=list(SCORES))
    parser.add_argument("--algorithm", default="best")
    parser.add_argument("--scheme", default="bootstrap")
    parser.add_argument("--reprepare", action="store_true")
    options = parser.parse_args()
    for score in options.scores:
        settings = {"score": score} | {name: getattr(options, name) for name in ("algorithm", "scheme", "reprepare")}
        if options.measure == "power":
            print(f"{score:5}", power(options.names, options.tables or 3, settings), flush=True)
            continue
        for name in options.names:
            alarms = options.measure == "alarms"
            text = false_alarms(name, options.tables or 200, settings) if alarms else cost(name, settings)
            print(f"{score:5} {name:14} {text}", flush=True)


if __name__ == "__main__":
    main()
