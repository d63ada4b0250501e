"""How time and memory grow with the table, and what the second core gives. Linux only.

python -m benchmarks.scaling
"""

import multiprocessing
import os
import re
from dataclasses import replace
from functools import partial
from itertools import product
from pathlib import Path

import bnexplore as bx
from benchmarks.inputs import dataset
from benchmarks.timing import best_time, duration, print_header, print_row

ROWS = [f"{name}:{n_rows}" for name in ("alarm", "random-40-4-3") for n_rows in (10_000, 100_000, 1_000_000)]
CASES = dict.fromkeys((*ROWS, "random-1000-3-2:1000", "random-30-20-2:20000"), ("hc", "tabu", "ges", "pc", "best"))
EXACT = ["random-20-3-3:1000", "random-24-3-3:1000"]
SECOND_CORE = [*product(("breast_cancer", "alarm:10000"), ("best", "tabu")), ("hepar2:10000", "tabu")]


def resident(field: str) -> float:
    return int(re.findall(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 1024


def measure(spec: str, algorithm: str) -> str:
    """Time, the peak of memory above the prepared data, and the links found."""
    bx.learn(dataset("random-10-3-2:200" if algorithm == "exact" else "random-30-3-2:200"), algorithm=algorithm)
    data = dataset(spec)
    Path("/proc/self/clear_refs").write_text("5")  # Resets the peak.
    before = resident("VmRSS")
    # A new copy each time, so that packing its bitsets counts too.
    seconds, network = best_time(lambda: bx.learn(replace(data), algorithm=algorithm), budget=2, most=5)
    return f"{duration(seconds)}, {resident('VmHWM') - before:,.0f} MB, {len(network.arcs)} links"


def on_cores(spec: str, analysis: str, algorithm: str) -> float:
    data = dataset(spec)
    run = partial(getattr(bx, analysis), data, algorithm=algorithm)
    run()
    return best_time(run, budget=2)[0]


def main() -> None:
    processes = multiprocessing.get_context("spawn")
    print_header("Input", *next(iter(CASES.values())))
    with processes.Pool(1, maxtasksperchild=1) as pool:
        for spec, algorithms in CASES.items():
            print_row(spec, *(pool.apply(measure, (spec, algorithm)) for algorithm in algorithms))
        print_header("Input", "exact")
        for spec in EXACT:
            print_row(spec, pool.apply(measure, (spec, "exact")))
    print_header("Input", "Analysis", "One core", "Two cores", "Gain")
    cores = sorted(os.sched_getaffinity(0))
    for spec, algorithm in SECOND_CORE:
        for analysis in ("bootstrap", "grid"):
            times = []
            for count in (1, 2):
                os.sched_setaffinity(0, cores[:count])
                with processes.Pool(1) as pool:
                    times.append(pool.apply(on_cores, (spec, analysis, algorithm)))
            print_row(spec, f"{analysis}, {algorithm}", *map(duration, times), f"{times[0] / times[1]:.2f}×")


if __name__ == "__main__":
    main()
