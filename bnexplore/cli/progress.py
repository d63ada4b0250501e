"""The progress bar, which shows only on a terminal, and the notice of the first start."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn, TimeElapsedColumn

from bnexplore.cli.console import errors
from bnexplore.core.tasks import watching
from bnexplore.warm_up import NOTICE, is_compiling

_QUIET_SECONDS = 0.5


@contextmanager
def showing_progress() -> Iterator[None]:
    """The bar stays between the stages of the work, and is gone afterwards. Print results outside the block."""
    columns = TimeElapsedColumn(), BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}", markup=False)
    bar = Progress(*columns, console=errors, transient=True, redirect_stdout=False, disable=not errors.is_terminal)
    task, started = bar.add_task(""), time.perf_counter()
    say_once = cache(errors.print)

    def show(done: int, total: int, unit: str) -> None:
        if is_compiling(unit):
            say_once(NOTICE)
        elif time.perf_counter() - started > _QUIET_SECONDS:
            bar.update(task, completed=done, total=total, description=unit)
            bar.tasks[0].finished_time = None  # The clock runs on into the next stage.
            bar.start()

    try:
        with watching(show):
            yield
    finally:
        bar.live.stop()
