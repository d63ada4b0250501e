"""Drawing one resample and learning its network.

Resample i depends only on the seed, so every algorithm and score sees the same resamples and comparisons are paired.
"""

from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from bnexplore.analysis.ensemble import EdgeList, edge_list_of
from bnexplore.core.arrays import Ints
from bnexplore.core.settings import OneOf, Option
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.preparation.stages import prepare_table
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings

SCHEMES = {
    "bootstrap": Option("Bootstrap", "Draws as many patients as there are, with repeats."),
    "half": Option("Half-sampling", "Draws half of the patients, without repeats. Stricter, and less noisy."),
}
Scheme = Annotated[
    str,
    OneOf("resampling scheme", SCHEMES),
    Field(title="Resampling", description="How the patients of each resample are drawn."),
]


class BootstrapSettings(SearchSettings):
    resamples: int = Field(
        100, ge=1, le=10_000, title="Resamples", description="More resamples make the frequencies more precise."
    )
    scheme: Scheme = "bootstrap"
    reprepare: bool = Field(
        False,
        title="Redo filling, binning and selection",
        description="Prepares each resample from the raw values, so that a lucky selection or cut point can't "
        "flatter a link. Slower.",
    )


class Resampler(NamedTuple):
    data: Dataset
    settings: BootstrapSettings
    knowledge: Knowledge


def draw_rows(n_rows: int, scheme: str, rng: np.random.Generator) -> Ints:
    """In random order, so that the first few are a fair sample too."""
    return rng.integers(n_rows, size=n_rows) if scheme == "bootstrap" else rng.permutation(n_rows)[: (n_rows + 1) // 2]


def learn_resample(resampler: Resampler, index: int) -> EdgeList:
    data, settings, knowledge = resampler
    rng = np.random.default_rng([settings.seed, index])
    rows = draw_rows(data.n_rows, settings.scheme, rng)
    if settings.reprepare:
        table, preparation = data.origin("Preparing each resample anew")
        resample = prepare_table(table.take(rows if data.taken is None else data.taken[rows]), preparation)
    else:
        resample = data.resample(rows, rng)
    if settings.ties == "random":
        settings = settings.replace(seed=int(rng.integers(2**32)))
    return edge_list_of(learn_network(resample, settings, knowledge))
