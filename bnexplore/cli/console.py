"""The terminal. Results go to standard output; notes, progress and errors to standard error."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TextColumn

from bnexplore.tasks import watching
from bnexplore.warm_up import NOTICE, is_compiling

_QUIET_SECONDS = 0.5

# Users' text stays text: no markup or emoji codes.
output = Console(markup=False, emoji=False, highlight=False, soft_wrap=True)
errors = Console(markup=False, emoji=False, highlight=False, soft_wrap=True, stderr=True)


@contextmanager
def showing_progress() -> Iterator[None]:
    columns = BarColumn(), MofNCompleteColumn(), TextColumn("{task.description}")
    bar = Progress(*columns, console=errors, transient=True, redirect_stdout=False, disable=not errors.is_terminal)
    task, started = bar.add_task(""), time.perf_counter()
    say_once = cache(errors.print)

    def show(done: int, total: int, unit: str) -> None:
        if is_compiling(unit):
            say_once(NOTICE)
        elif done >= total:
            bar.live.stop()
        elif time.perf_counter() - started > _QUIET_SECONDS:
            bar.update(task, completed=done, total=total, description=unit)
            bar.start()

    try:
        with watching(show):
            yield
    finally:
        bar.live.stop()
