"""The scores without bins beside the peers', from freshly prepared data, so that normal scores and moments count.

python -m benchmarks.unbinned [mixed] [measurements] [memory] [--rows 1000 ...]
"""

import multiprocessing
import time
import warnings
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import pandas as pd
import typer
from threadpoolctl import threadpool_limits

import bnexplore as bx
from benchmarks.inputs import linear_table, mixed_table
from benchmarks.peers import time_bnlearn
from benchmarks.scaling import resident
from benchmarks.timing import best_time, duration, print_header, print_row, processor_time
from bnexplore.data.values import embedding_of
from bnexplore.graphs.equivalence import cpdag_to_dag


def time_ours(frame: pd.DataFrame, **settings: Any) -> tuple[float, Any]:
    outcome: dict[str, Any] = {"outcome": "died", "time": "time"} if "time" in frame else {}
    bx.learn(bx.prepare(frame.iloc[:100, -20:], **outcome), **settings)  # Loads the kernels.
    runs: list[tuple[float, Any]] = []
    while len(runs) < 4 and sum(seconds for seconds, _ in runs) < 2:
        runs.append(processor_time(partial(bx.learn, bx.prepare(frame, **outcome), **settings)))
    return min(runs, key=lambda run: run[0])


def compare_mixed(n_rows: int) -> None:
    import andrey

    frame = mixed_table(25, n_rows)
    peers = {f"bnlearn {method}": time_bnlearn(frame, f"{method}-cg", 600).seconds for method in ("hc", "tabu")}
    for method in ("hc", "ges"):
        search = partial(getattr(andrey, method), frame, score_func="local_score_degen_gauss")
        peers[f"andrey {method}"] = best_time(search, clock=time.process_time)[0]
    cases = [("gaussian", peer.split()[1], False, peer) for peer in peers]
    for score, method, cox, peer in [*cases, *(("regression", "tabu", cox, "bnlearn hc") for cox in (False, True))]:
        ours = time_ours(mixed_table(25, n_rows, cox), score=score, algorithm=method)[0]
        cells = f"{score}, {method}" + ", Cox outcome" * cox, duration(ours), peer, duration(peers[peer])
        print_row(f"25 × {n_rows:,}", *cells, f"{peers[peer] / ours:.1f}×")


def compare_measurements(n: int, degree: int) -> None:
    import flopsearch

    data = bx.prepare(frame := linear_table(n, degree, 1000))
    scores = np.column_stack([embedding_of(column).vectors[0] for column in data.unbinned.columns]).astype(float)
    theirs, cpdag = processor_time(partial(flopsearch.flop, scores, 1.0, restarts=20))
    dag = cpdag_to_dag(np.asarray(cpdag) > 0, ~np.eye(n, dtype=bool))
    assert dag is not None
    reached = bx.score(data, [(data.variables[a], data.variables[b]) for a, b in np.argwhere(dag)], score="gaussian")
    ours, network = time_ours(frame, score="gaussian")
    print_row(n, degree, duration(ours), duration(theirs), f"{ours / theirs:.2f}", f"{network.score - reached:+.1f}")


def measure_memory(blank: float) -> tuple[str, str]:
    """In a process of its own, on Linux."""
    bx.learn(bx.prepare(mixed_table(20, 200)), score="gaussian")
    frame = mixed_table(40, 1_000_000)
    for name in frame.columns[:20] if blank else ():
        frame[name] = frame[name].mask(np.random.default_rng(int(name[1:])).random(len(frame)) < blank)
    data = bx.prepare(frame)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident("VmRSS")
    seconds, _ = processor_time(partial(bx.learn, data, score="gaussian"))
    return duration(seconds), f"{resident('VmHWM') - before:,.0f} MB"


def main(
    parts: Annotated[list[str] | None, typer.Argument()] = None,
    rows: list[int] | None = None,
    variables: list[int] | None = None,
) -> None:
    warnings.simplefilter("ignore")
    threadpool_limits(1, "blas")  # On busy cores its idle threads spin, which would count as CPU time.
    if not parts or "mixed" in parts:
        print_header("Table", "Search", "bnexplore", "Peer", "Its time", "Peer ÷ ours")
        for n_rows in rows or [1000, 10_000, 100_000]:
            compare_mixed(n_rows)
    if not parts or "measurements" in parts:
        print_header("Variables", "Mean degree", "best", "flopsearch", "Ours ÷ theirs", "BIC above theirs")
        for n in variables or [46, 100, 300]:
            for degree in (2, 8):
                compare_measurements(n, degree)
    if not parts or "memory" in parts:
        print_header("Missing in half the columns", "Time", "Memory above the prepared data")
        with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
            for blank in (0.05, 0):
                print_row(f"{blank:.0%}", *pool.apply(measure_memory, (blank,)))


if __name__ == "__main__":
    typer.run(main)
