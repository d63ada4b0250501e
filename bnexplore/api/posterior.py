"""The posterior over networks."""

from typing import Any

import pandas as pd

from bnexplore.api.tables import as_dataset
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge, as_knowledge
from bnexplore.posterior.result import Posterior, compute_posterior
from bnexplore.posterior.settings import PosteriorSettings


def posterior(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Posterior:
    """The probability of every arc given the data: exact for small problems, sampled for the rest.

    `settings` are those of `PosteriorSettings`, such as `method`, `weighting`, `ess`, `max_parents` and `seed`.
    """
    return compute_posterior(as_dataset(data), PosteriorSettings(**settings), as_knowledge(knowledge))
