"""The one-time compile: noticing it, and finishing it in the background. `python -m bnexplore.warm_up` does it all."""

import subprocess
import sys
from functools import cache
from typing import Any

import numpy as np
from numba.core import event

from bnexplore.api.analyses import assess, bootstrap, learn
from bnexplore.api.effects import effect
from bnexplore.api.prediction import predictor
from bnexplore.api.tables import prepare
from bnexplore.core.tasks import report
from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import cards, example
from bnexplore.figures.network.sheet import network_sheet
from bnexplore.figures.results.findings import findings_figure
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.posterior.families import new_problem
from bnexplore.posterior.mcmc.sampling import sample_untempered
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS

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


def _random_table(names: str) -> Dataset:
    columns = tuple(Variable(name, name, ("no", "yes")) for name in names)
    return Dataset(columns, np.random.default_rng(0).integers(2, size=(len(names), 50), dtype=np.uint8))


def warm_up_posterior() -> None:
    """Compile the exact sums and the tempered sampler, or load them from the cache."""
    exact = compute_posterior(_random_table("abc"), PosteriorSettings())
    exact.blanket_distribution("a")
    exact.top_dags(1)
    sampled = compute_posterior(_random_table("abc"), PosteriorSettings(method="partition", candidates=1, steps=100))
    sampled.estimates.blanket_distribution("a")


def compile_everything() -> None:
    """The verdicts' kernels come first, while the dashboard compiles those of its first network. Then page by page."""
    wide = _random_table("abcdefghijklmnopqrstuvwxyz")
    for score in reversed(SCORES):
        learn(wide, algorithm="hc", score=score)
    data, *_ = (prepare(example(name), card.outcome) for name, card in cards().items())
    network_sheet(findings_figure(assess(data)))
    learn(wide)  # Too many variables for the exact search.
    for algorithm in ALGORITHMS:
        learn(wide.keep("abc"), algorithm=algorithm)
    bootstrap(data, algorithm="hc", resamples=2).consensus()
    warm_up_posterior()
    _ = effect(data, data.variables[0]).by_adjustment
    predictor(data).query({}).table  # noqa: B018
    sample_untempered(new_problem(wide.keep("abc"), PosteriorSettings(method="random", steps=100), NO_KNOWLEDGE), 1)


if __name__ == "__main__":
    compile_everything()
