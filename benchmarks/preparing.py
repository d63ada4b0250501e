"""Preparing 1,000,000 × 40 as a multiple of a bare `pandas.read_csv`, and what each rule for gaps does to a network.

Run: python -m benchmarks.preparing [time|alarm|chance]...
"""

import io
import sys
from functools import partial

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv

import bnexplore as bx
from benchmarks.reading import bare_read, cohort
from benchmarks.timing import best_seconds
from bnexplore.data.dataset import Dataset
from bnexplore.reading import read_table
from bnexplore.replication.simulation.generator import alarm
from bnexplore.scores.catalogue import SCORES

MOST_RATIO = 3.0  # for reading and preparing together


def blanked(frame: pd.DataFrame, share: float, seed: int) -> pd.DataFrame:
    return frame.mask(np.random.default_rng([seed, 1]).random(frame.shape) < share)


def links(data: Dataset, **settings: str) -> set[frozenset[str]]:
    return {frozenset(arc) for arc in bx.learn(data, knowledge=None, **settings).arcs}


def time_against_pandas() -> bool:
    """The limit is held on the plain cohort, whose measurements have 2% gaps."""
    ratios = []
    for share in (0.0, 0.05, 0.2):
        file = io.BytesIO()
        table = pa.table(blanked(cohort(1_000_000), share, 0))
        pyarrow.csv.write_csv(table, file, pyarrow.csv.WriteOptions(quoting_style="none"))
        data = file.getvalue()
        bare, reading = best_seconds(partial(bare_read, data, {})), best_seconds(partial(read_table, data))
        preparing = best_seconds(partial(bx.prepare, read_table(data), "sign0"))
        ratios.append((reading + preparing) / bare)
        print(
            f"{share:3.0%} more gaps   pandas {bare:.2f} s   prepare {preparing / bare:.2f}×   in all {ratios[-1]:.2f}×"
        )
    return ratios[0] <= MOST_RATIO


def links_of_alarm(n_seeds: int = 20) -> bool:
    true, better = {frozenset(arc) for arc in alarm().dag.arcs}, True
    for n_rows in (500, 1000, 5000):
        counts = np.zeros((4, 2))
        for seed in range(n_seeds):
            whole = alarm().sample(n_rows, seed)
            cases = [(whole, "model"), *((blanked(whole, 0.2, seed), rule) for rule in ("model", "median", "complete"))]
            for place, (frame, rule) in enumerate(cases):
                try:
                    found = links(bx.prepare(frame, missing=rule), algorithm="tabu")
                except bx.InputError:  # no complete rows
                    found = set()
                counts[place] += np.array([len(found & true), len(found - true)]) / n_seeds
        print(f"\n{n_rows} rows\n", pd.DataFrame(counts, ["no gaps", "model", "median", "complete"], ["true", "false"]))
        better &= counts[1, 0] > counts[2:, 0].max()
    return better


def links_by_chance(n_seeds: int = 250) -> bool:
    """Two independent columns lose the same 40% of their rows, alone and amid six related columns."""
    linked, shapes = np.zeros((3, len(SCORES))), [(100, 0), (500, 0), (500, 6), (3000, 6)]
    for n_rows, n_others in shapes:
        for seed in range(n_seeds):
            rng = np.random.default_rng([seed, n_rows, n_others])
            whole = pd.DataFrame(rng.normal(size=(n_rows, n_others)).cumsum(axis=1))
            whole[["a", "b"]] = rng.normal(size=(n_rows, 2))
            gone = rng.permutation(n_rows) < 0.4 * n_rows
            gappy = whole.mask(gone[:, None] & whole.columns.isin(["a", "b"]))
            for place, data in enumerate([bx.prepare(whole), bx.prepare(gappy), bx.prepare(gappy, missing="median")]):
                linked[place] += [{"a", "b"} in links(data, algorithm="hc", score=score) for score in SCORES]
    print(
        f"\nLinked, of {n_seeds * len(shapes)}\n",
        pd.DataFrame(linked, ["no gaps", "model", "median"], list(SCORES), int),
    )
    return bool((linked[1] <= linked[0] + 3 * np.sqrt(linked[0] + linked[1] + 1)).all())


PARTS = {"time": time_against_pandas, "alarm": links_of_alarm, "chance": links_by_chance}

if __name__ == "__main__":
    results = [PARTS[name]() for name in sys.argv[1:] or PARTS]
    sys.exit(not all(results))
