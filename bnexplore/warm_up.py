"""The one-time compile: noticing it, and finishing it in the background. `python -m bnexplore.warm_up` does it all."""

import subprocess
import sys
from functools import cache
from typing import Any

from numba.core import event

from bnexplore.data.examples import cards, example
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import table_from_frame
from bnexplore.preparation.stages import prepare_table
from bnexplore.scores.formulas import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings
from bnexplore.tasks import report

COMPILING = "compiling"
NOTICE = "First start: compiling the engine for this computer. It takes about half a minute, and happens only once."


class _CompileWatch(event.Listener):
    """Numba announces real compilation, and not loading from its cache."""

    depth = 0

    def on_start(self, _: Any) -> None:
        if self.depth == 0:
            report(0, 0, COMPILING)
        self.depth += 1

    def on_end(self, _: Any) -> None:
        self.depth = max(self.depth - 1, 0)


_watch = _CompileWatch()
event.register("numba:compile", _watch)


def is_compiling(unit: str) -> bool:
    """Whether a report of progress in `unit` comes while a kernel is being compiled, on any thread."""
    return unit == COMPILING or _watch.depth > 0


@cache
def compile_the_rest() -> subprocess.Popen[bytes]:
    """Fill the cache from another process, where compiling doesn't hold this one's interpreter lock."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__], stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
    )


def compile_everything() -> None:
    """In the reverse of the order in which the dashboard needs them, so that the two processes meet halfway."""
    data = prepare_table(table_from_frame(example(next(iter(cards())))), DataSettings())
    for algorithm in reversed(ALGORITHMS):
        learn_network(data, SearchSettings(algorithm=algorithm))
    for score in SCORES:
        learn_network(data, SearchSettings(algorithm="hc", score=score))


if __name__ == "__main__":
    compile_everything()
