"""Learning, scoring and comparing networks."""

from collections.abc import Iterable, Sequence
from typing import Any

import pandas as pd

from bnexplore.analysis.comparison import (
    USUAL_ALGORITHMS,
    USUAL_SCORES,
    Comparison,
    as_names,
    compare_methods,
    method_grid,
)
from bnexplore.api.tables import as_dataset
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag, dag_from_arcs
from bnexplore.graphs.knowledge import Arc, Knowledge, as_knowledge
from bnexplore.scores.scorer import score_dag
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.network import Network, learn_network
from bnexplore.search.settings import SearchSettings


def learn(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Network:
    """Learn one network. `settings` are those of `SearchSettings`, such as `algorithm`, `score` and `max_parents`."""
    return learn_network(as_dataset(data), SearchSettings(**settings), as_knowledge(knowledge))


def score(data: Dataset | pd.DataFrame, arcs: Dag | Iterable[Arc], **settings: Any) -> float:
    """The total score of any DAG, given as (parent, child) pairs. `settings` are `score` and `ess`."""
    data = as_dataset(data)
    dag = dag_from_arcs(arcs.arcs if isinstance(arcs, Dag) else arcs, data.variables)
    return score_dag(data, dag, ScoreSettings(**settings))


def compare(
    data: Dataset | pd.DataFrame,
    *,
    algorithms: Sequence[str] = USUAL_ALGORITHMS,
    scores: Sequence[str] = USUAL_SCORES,
    knowledge: Knowledge | None = None,
    **settings: Any,
) -> Comparison:
    """Learn a network with each algorithm under each score. The other `settings` are `learn`'s."""
    grid = method_grid(SearchSettings(**settings), as_names(algorithms), as_names(scores))
    return compare_methods(as_dataset(data), grid, as_knowledge(knowledge))
