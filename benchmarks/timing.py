"""Timing and printing, for all benchmarks."""

import time
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")


def best_time(
    run: Callable[[], Result], budget: float = 1.0, most: int = 20, clock: Callable[[], float] = time.perf_counter
) -> tuple[float, Result]:
    """The shortest of as many runs as fit in `budget` seconds, and the last result."""
    times: list[float] = []
    while not times or (sum(times) < budget and len(times) < most):
        started = clock()
        result = run()
        times.append(clock() - started)
    return min(times), result


def best_seconds(run: Callable[[], object]) -> float:
    """The shortest of three runs."""
    return best_time(run, budget=float("inf"), most=3)[0]


def processor_time(run: Callable[[], Result], repeats: int = 1) -> tuple[float, Result]:
    """The least processor time, summed over threads, and the last result."""
    return best_time(run, float("inf"), repeats, time.process_time)


def wall_and_processor(run: Callable[[], object], most: int, budget: float = float("inf")) -> tuple[float, float]:
    """The best of each over several runs."""
    processor: list[float] = []
    return best_time(lambda: processor.append(processor_time(run)[0]), budget, most)[0], min(processor)


def duration(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{1000 * seconds:.3g} ms"


def print_row(*cells: object) -> None:
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)


def print_header(*cells: str) -> None:
    print()
    print_row(*cells)
    print_row(*["---"] * len(cells))
