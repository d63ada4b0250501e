"""Varying the choices behind a network."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from bnexplore.analysis.sweeps import ranking
from bnexplore.analysis.sweeps.choices import SELECTING, Value, choice_named
from bnexplore.analysis.sweeps.families import families_of
from bnexplore.analysis.sweeps.grid import USUAL_CHOICES, Grid, grid_axes, run_grid
from bnexplore.analysis.sweeps.sweep import Sweep, run_sweep
from bnexplore.api.tables import as_dataset
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge, as_knowledge
from bnexplore.search.settings import SearchSettings

Choices = Iterable[str] | Mapping[str, Iterable[Value]]


def sweep(
    data: Dataset | pd.DataFrame,
    choice: str,
    values: Iterable[Value] | None = None,
    *,
    families: Mapping[str, str] | None = None,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Sweep:
    """Learn a network at each value of one choice. The others stay as in `data` and `settings`, which are `learn`'s.

    `choice` is "redundancy", "bins", "binning", "keep", "missing", "algorithm", "score", "ess", "max_parents", "ties"
    or "sample_size". `families` maps predictors to what they measure, in place of clusters by correlation.
    """
    data, search = as_dataset(data), SearchSettings(**settings)
    checked = None if values is None else choice_named(choice).checked(values, data)
    groups = families_of(data, families) if choice in SELECTING or families else None
    return run_sweep(data, choice, search, as_knowledge(knowledge), checked, groups)


def grid(
    data: Dataset | pd.DataFrame,
    choices: Choices = USUAL_CHOICES,
    *,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Grid:
    """Learn a network under every combination of `choices`: names as for `sweep`, or a mapping from names to values."""
    data, search = as_dataset(data), SearchSettings(**settings)
    return run_grid(data, search, as_knowledge(knowledge), grid_axes(data, search, choices))


def rank_choices(
    data: Dataset | pd.DataFrame, choices: Choices | None = None, *, knowledge: Knowledge | None = None, **settings: Any
) -> ranking.ChoiceRanking:
    """How far each choice moves the network, on the same resamples. `settings` are those of `RankingSettings`."""
    data, checked = as_dataset(data), ranking.RankingSettings(**settings)
    return ranking.rank_choices(data, checked, as_knowledge(knowledge), ranking.ranking_axes(data, checked, choices))
