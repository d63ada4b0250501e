"""Our searches beside the peers', from prepared data, with the BIC that each reached.

python -m benchmarks.searches [INPUT ...] [--method hc ...] [--peer bnlearn ...] [--limit SECONDS]
"""

from functools import partial
from typing import Annotated

import numpy as np
import typer

import bnexplore as bx
from benchmarks.inputs import dataset, generator
from benchmarks.peers import METHODS, Timed, installed_peers, time_peer
from benchmarks.timing import best_time, duration, print_header, print_row
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.knowledge import Knowledge, arc_matrix
from bnexplore.graphs.pdag import pdag_from
from bnexplore.search.nearest_dag import nearest_dag

INPUTS = ["heart", "breast_cancer", "pima", "alarm:10000", "hepar2:10000"]
RIVALS_OF_BEST = [("bnlearn", "tabu"), ("pyagrum", "hc"), ("pyagrum", "tabu"), ("andrey", "ges"), ("andrey", "boss")]


def as_dag(data: Dataset, timed: Timed) -> Dag:
    """A member of the class that a peer returned."""
    n = len(data.variables)
    graph, free = pdag_from(arc_matrix(timed.arcs, data.variables)), Knowledge().constraints(data.variables, n)
    return Dag(data.variables, nearest_dag(graph, free, np.ones((n, n))))


def compare_speed(spec: str, method: str, peers: list[str], limit: float) -> None:
    data = dataset(spec)
    run = (
        partial(bx.bootstrap, data, algorithm="hc")
        if method == "bootstrap"
        else partial(bx.learn, data, algorithm=method)
    )
    run()
    ours, result = best_time(run)
    results = {peer: time_peer(peer, method, data, limit) if method in METHODS[peer] else "" for peer in peers}

    def cell(timed: Timed | str) -> str:
        if isinstance(timed, str):
            return timed
        return duration(timed.seconds) + (
            "" if method == "bootstrap" else f" ({bx.score(data, as_dag(data, timed)):,.0f})"
        )

    fastest = min((timed.seconds for timed in results.values() if isinstance(timed, Timed)), default=None)
    ratio = f"{fastest / ours:,.0f}×" if fastest else f"over {limit / ours:,.0f}×" * any(results.values())
    print_row(spec, method, cell(Timed(ours, getattr(result, "arcs", []))), *map(cell, results.values()), ratio)


def compare_quality(spec: str, peers: list[str], limit: float) -> None:
    data, truth = dataset(spec), generator(spec.split(":")[0]).dag
    bx.learn(data)
    seconds, network = best_time(partial(bx.learn, data))
    rivals = [time_peer(peer, method, data, limit) if peer in peers else "" for peer, method in RIVALS_OF_BEST]

    def cell(timed: Timed | str) -> str:
        if isinstance(timed, str):
            return timed
        dag = as_dag(data, timed)
        return (
            f"{bx.score(data, dag) - bx.score(data, truth):+,.0f}, SHD {bx.shd(dag, truth)}, {duration(timed.seconds)}"
        )

    print_row(spec, *map(cell, [Timed(seconds, network.arcs), *rivals]))


def main(
    inputs: Annotated[list[str] | None, typer.Argument()] = None,
    method: list[str] | None = None,
    peer: list[str] | None = None,
    limit: float = 60,
) -> None:
    """The method `best` compares quality instead: BIC above the true network's, SHD to it, and time."""
    peers = peer or installed_peers()
    if method == ["best"]:
        print_header("Input", "bnexplore best", *map(" ".join, RIVALS_OF_BEST))
        for spec in inputs or [f"{name}:5000" for name in ("alarm", "insurance", "hailfinder", "hepar2")]:
            compare_quality(spec, peers, limit)
        return
    print_header("Input", "Method", "bnexplore", *peers, "Fastest peer ÷ ours")
    for spec in inputs or INPUTS:
        for name in method or ["hc", "tabu", "ges", "pc", "bootstrap"]:
            compare_speed(spec, name, peers, limit)


if __name__ == "__main__":
    typer.run(main)
