"""The probability of every arc, order and network: exact sums, samplers and their diagnostics."""

import numpy as np

from bnexplore.data.column import Variable
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.posterior.problem import new_problem
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.sampling import walk
from bnexplore.posterior.settings import PosteriorSettings

_TINY = Dataset(
    tuple(Variable(name, name, ("no", "yes")) for name in "abc"),
    np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 1]], np.uint8),
)


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, on a tiny table."""
    exact = compute_posterior(_TINY, PosteriorSettings())
    exact.blanket_distribution("a")
    exact.top_dags(1)
    sampled = compute_posterior(_TINY, PosteriorSettings(method="partition", candidates=1, steps=100))
    sampled.estimates.blanket_distribution("a")


def warm_up_walkers() -> None:
    """The same for the sampler of large problems."""
    walk(new_problem(_TINY, PosteriorSettings(method="random", steps=100), NO_KNOWLEDGE), width=1).arcs  # noqa: B018
