"""The probability of every arc, order and network: exact sums, samplers and their diagnostics."""

import numpy as np

from bnexplore.data.dataset import Dataset, Variable
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import PosteriorSettings


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, on a tiny table. The walkers' wait for a large problem."""
    columns = tuple(Variable(name, name, ("no", "yes")) for name in "abc")
    data = Dataset(columns, np.array([[0, 0, 1, 1], [0, 1, 0, 1], [0, 1, 1, 1]], np.uint8))
    exact = compute_posterior(data, PosteriorSettings())
    exact.blanket_distribution("a")
    exact.top_dags(1)
    sampled = compute_posterior(data, PosteriorSettings(method="partition", candidates=1, steps=100))
    sampled.estimates.blanket_distribution("a")
