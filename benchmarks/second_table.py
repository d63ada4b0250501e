"""How often a second table's results are right, and how long they take.

python -m benchmarks.second_table links predictions time
"""

import sys
from collections import Counter
from collections.abc import Iterator

import numpy as np
import pandas as pd

import bnexplore as bx
from benchmarks.cohorts import KINDS, OUTCOME, TIME, cohort
from benchmarks.inputs import mixed_table
from benchmarks.timing import duration, print_header, print_row, processor_time
from bnexplore.graphs.dag import Dag
from bnexplore.models.external.links import RESULTS
from bnexplore.study.study import Study

FIRST, SECONDS, POPULATION, VARIABLES, SEEDS = 600, (150, 600, 2400), 20_000, 12, 10


def studies() -> Iterator[tuple[Study, pd.DataFrame, Dag]]:
    """Each with further patients from the same population."""
    for kind in KINDS:
        for seed in range(SEEDS):
            frame, truth = cohort(kind, VARIABLES, FIRST + POPULATION, seed)
            yield bx.study(frame[:FIRST], OUTCOME, time=TIME if TIME in frame else None), frame[FIRST:], truth


def unlinked(frame: pd.DataFrame) -> pd.DataFrame:
    rng = np.random.default_rng(0)
    orders = {name: rng.permutation(len(frame)) for name in frame}
    return pd.DataFrame({name: frame[name].to_numpy()[orders[OUTCOME if name == TIME else name]] for name in frame})


def links() -> None:
    counts: dict[tuple[str, int], Counter[str]] = {}
    for study, others, _ in studies():
        for n_rows in SECONDS:
            for case, second in (("The same population", others[:n_rows]), ("No links", unlinked(others[:n_rows]))):
                results = bx.validate(study, second).links["result"].tolist()
                counts.setdefault((case, n_rows), Counter()).update(
                    [*results, "tables", *["any"] * ("differs" in results)]
                )
    print_header("Second table", "Rows", "Links", *RESULTS, "Tables in which some link differs")
    for (case, n_rows), count in sorted(counts.items(), key=lambda item: item[0][0], reverse=True):
        total = sum(count[result] for result in RESULTS)
        shares = (f"{count[result] / total:.1%}" for result in RESULTS)
        print_row(case, n_rows, total, *shares, f"{count['any'] / count['tables']:.0%}")


def predictions() -> None:
    """The truth is the same model's result on all the further patients."""
    held, measures = [], ("discrimination", "slope", "observed_over_expected")
    for study, others, _ in studies():
        truth = bx.validate(study, others).predictions
        for start in range(0, 1500, 300):
            found = bx.validate(study, others[start : start + 300]).predictions
            if truth and found and truth.observed.horizon == found.observed.horizon:
                held.append(
                    [getattr(found, it).low <= getattr(truth, it).value <= getattr(found, it).high for it in measures]
                )
    print_header("Second tables", *measures)
    print_row(len(held), *(f"{share:.1%}" for share in np.mean(held, axis=0)))


def time() -> None:
    print_header("Table", "The first table's verdicts", "The second table")
    tables = {name: bx.study(name) for name in ("heart", "pima", "breast_cancer", "gbsg")}
    for n, n_rows, survival in ((20, 400_000, False), (20, 400_000, True), (300, 2000, False)):
        frame = mixed_table(n, n_rows, survival)
        outcome, times = ("died", "time") if survival else (str(frame.columns[1]), None)
        tables[f"{n_rows:,} × {n}{', time to event' * survival}"] = bx.study(frame, outcome, time=times)
    for name, whole in [next(iter(tables.items())), *tables.items()]:  # The first run loads the kernels.
        study = bx.study(whole.frame[::2], whole.outcome, time=whole.settings["time"])
        verdicts = processor_time(lambda: study.assessment)[0]  # noqa: B023
        second = processor_time(lambda: bx.validate(study, whole.frame[1::2]).sentences)[0]  # noqa: B023
        print_row(name, duration(verdicts), duration(second))


if __name__ == "__main__":
    for part in sys.argv[1:]:
        {"links": links, "predictions": predictions, "time": time}[part]()
