"""The two published studies: python -m benchmarks.studies [RESAMPLES_TIMED_IN_PGMPY]

pgmpy would take many minutes over the sensitivity study. So each of its algorithms is timed on a few of the very
resamples that we use, and the mean is scaled to all of them. That leaves out, in pgmpy's favour, the 19 searches of
whole tables. Our time covers those too, and reading and preparing the tables.
"""

import sys
from functools import partial

import numpy as np

from benchmarks.peers import time_peer
from benchmarks.timing import duration, print_header, print_row, wall_and_processor
from bnexplore.analysis.resampling import draw_rows
from bnexplore.core.tasks import WORKERS
from bnexplore.data.dataset import Dataset
from bnexplore.replication.papers.order_search import run_order_study
from bnexplore.replication.papers.replication import ReplicationSettings
from bnexplore.replication.papers.sensitivity import run_sensitivity_study
from bnexplore.replication.papers.sensitivity_published import ALGORITHMS, METHODS
from bnexplore.replication.papers.sensitivity_searches import paper_searches

SETTINGS = ReplicationSettings()


def pgmpy_seconds(data: Dataset, algorithm: str, count: int) -> float:
    """The mean over the first resamples. pgmpy's tabu stops at once, as the paper's does."""
    times = []
    for index in range(count):
        rng = np.random.default_rng([SETTINGS.seed, index])
        timed = time_peer("pgmpy", algorithm, data.resample(draw_rows(data.n_rows, "bootstrap", rng), rng), limit=600)
        if isinstance(timed, str):
            sys.exit(f"pgmpy: {timed}")
        times.append(timed.seconds)
    return float(np.mean(times))


def main(count: int) -> None:
    total = 0.0
    print_header("Table", "Algorithm", f"pgmpy, mean of {count} resamples", f"× {SETTINGS.resamples}")
    for name, runs in paper_searches(SETTINGS).examples.items():
        for method in ALGORITHMS:
            seconds = pgmpy_seconds(runs.data, METHODS[method].algorithm, count)
            total += seconds * SETTINGS.resamples
            print_row(name, method, duration(seconds), duration(seconds * SETTINGS.resamples))
    print_header("Run", f"Wall, {WORKERS} cores", "Processor", f"pgmpy's {duration(total)} over each")
    for label, run in (("The paper's searches", paper_searches), ("With all that we add", run_sensitivity_study)):
        times = wall_and_processor(partial(run, SETTINGS), 5, budget=60)
        print_row(label, *map(duration, times), " / ".join(f"{total / seconds:,.0f}×" for seconds in times))
    times = wall_and_processor(partial(run_order_study, SETTINGS), 2, budget=60)
    print_row("The order-search study", *map(duration, times), "")


if __name__ == "__main__":
    main(int(sys.argv[1]) if len(sys.argv) > 1 else 3)
