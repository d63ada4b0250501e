"""Feature clusters, which the screen calls families: groups of predictors that measure much the same thing.

Unless they are given, they come from average-linkage clustering on the distance 1 − |ρ|.
"""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Floats
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.data.association import associations
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import cards

CLUSTER_CORRELATION = 0.7
_MOST_CLUSTERED = 200  # the most informative predictors; selection never reaches past them at usual settings


class FeatureClusters(NamedTuple):
    members: tuple[tuple[str, str], ...]  # (predictor, its family)
    given: bool  # or else found as clusters


def feature_clusters(data: Dataset, given: Mapping[str, str] | None = None) -> FeatureClusters:
    """Those given, or those on the card of an example with these columns, or else clusters of correlated predictors.

    A predictor without a family is one of its own.
    """
    if not isinstance(given, Mapping | None):
        raise InputError('Give the families as a dictionary, such as {"ldl": "lipids", "hdl": "lipids"}.')
    columns = data.source.columns if data.source else ()
    predictors = {column.name: column for column in columns if column.name != data.outcome}
    for name in given or ():
        if name not in data.known_names:
            raise unknown_name("variable", name, data.known_names)
    given = given or _on_a_card(data.known_names)
    found = given
    if not given:
        ranked = data.selection.ranking.names if data.selection else sorted(predictors)
        names = sorted(ranked[:_MOST_CLUSTERED])
        found = _clusters(names, associations([predictors[name] for name in names])) if len(names) > 1 else {}
    return FeatureClusters(tuple((name, str(found.get(name, name))) for name in predictors), bool(given))


def count_clusters(variables: Iterable[str], families: FeatureClusters) -> int:
    family = dict(families.members)
    return len({family[name] for name in variables if name in family})


def _on_a_card(names: Iterable[str]) -> Mapping[str, str]:
    for card in cards().values():
        if set(card.columns) == set(names):
            return {name: column.family for name, column in card.columns.items() if column.family}
    return {}


def _clusters(names: list[str], correlation: Floats) -> Mapping[str, str]:
    """Average linkage: two clusters merge while their members correlate enough on average."""
    from scipy.cluster.hierarchy import fcluster, linkage  # Slow to import.

    distances = (1 - correlation[np.triu_indices(len(names), 1)]).clip(0).round(10)
    numbers = fcluster(linkage(distances, "average"), 1 - CLUSTER_CORRELATION, "distance").tolist()
    return {name: names[numbers.index(number)] for name, number in zip(names, numbers, strict=True)}
