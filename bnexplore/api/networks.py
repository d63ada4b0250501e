"""Learning and scoring one network."""

from collections.abc import Iterable
from typing import Any

import pandas as pd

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
