"""The dashboard's estimates of time beside the times taken, for work of at least a second.

python -m benchmarks.forecasts [INPUT ...]

An input that ends in "+" takes its first column as the outcome.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import bnexplore as bx
from benchmarks.inputs import table
from benchmarks.timing import duration, print_header, print_row
from bnexplore.compute import Job, supervising
from bnexplore.data.sheet import EMPTY_SHEET
from bnexplore.forecast.costs import stages_of
from bnexplore.report.study import Origin, new_study

INPUTS = ["alarm:50000", "random-150-3-2:1000", "hepar2:30000:5+"]
RESULTS = ["network", "assessment", "comparison", "bootstrap", "posteriors", "sweep", "grid", "ranking"]
LONGEST_SECONDS = 60


def compare(spec: str) -> None:
    @contextmanager
    def timing(job: Job) -> Iterator[None]:
        started = time.perf_counter()
        estimate, estimated = sum(stages_of(job).values()), time.perf_counter()
        if estimate > LONGEST_SECONDS:
            raise TimeoutError
        yield
        taken = time.perf_counter() - estimated
        if max(estimate, taken) >= 1:
            times = map(duration, (estimated - started, estimate, taken))
            print_row(spec, job.function.__name__, *times, f"{estimate / taken:.2f}×")

    frame = table(spec.removesuffix("+"))
    values = {"outcome": frame.columns[0]} if spec.endswith("+") else {}
    study = new_study(frame, Origin(), values, EMPTY_SHEET, bx.Knowledge())
    study.data  # noqa: B018
    with supervising(timing):
        for name in RESULTS:
            with suppress(TimeoutError, bx.InputError):
                result = getattr(study, name)
                if name == "bootstrap":
                    study.floor(result.settings)


if __name__ == "__main__":
    print_header("Input", "Computation", "To estimate", "Estimate", "Taken", "Estimate ÷ taken")
    for name in sys.argv[1:] or INPUTS:
        compare(name)
