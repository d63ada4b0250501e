"""Resampling."""

from typing import Any

import pandas as pd

from bnexplore.analysis.bootstrap import Bootstrap, BootstrapSettings, run_bootstrap
from bnexplore.api.tables import as_dataset
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge, as_knowledge


def bootstrap(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Bootstrap:
    """Relearn the network on resampled patients.

    `settings` are `learn`'s, with `resamples`, `scheme` and `reprepare`.

    The result's `links` has each pair's frequency, and `consensus()` the links that are above its noise `floor`.
    """
    return run_bootstrap(as_dataset(data), BootstrapSettings(**settings), as_knowledge(knowledge))
