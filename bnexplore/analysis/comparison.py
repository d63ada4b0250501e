"""Several algorithms and scores on one data set."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Ints
from bnexplore.core.cache import NO_CACHE, Cache
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.core.tasks import run_tasks
from bnexplore.core.wording import counted
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.distance import DistanceSettings, connections, count_differences
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.search.network import Network, learn_network
from bnexplore.search.settings import SearchSettings

Method = TypeVar("Method", bound=SearchSettings)

USUAL_ALGORITHMS = ("hc", "tabu", "ges")
USUAL_SCORES = ("bic", "bdeu", "k2")
COMPARED_SCORES = (*USUAL_SCORES, "regression")
_QUICK_REGRESSION = 300_000  # rows × variables²: about a second


@dataclass(frozen=True, eq=False, repr=False)
class Comparison:
    """`cells` has a network, or the reason why there is none, for each algorithm × score, scores varying fastest."""

    cells: dict[SearchSettings, Network | str]
    yardsticks: dict[str, Network]  # the best network known under each score

    @cached_property
    def networks(self) -> list[Network]:
        """One for each distinct method: an algorithm that uses no score counts once."""
        return list({cell.settings.label: cell for cell in self.cells.values() if isinstance(cell, Network)}.values())

    @cached_property
    def support(self) -> Ints:
        """[a, b]: how many of the networks link the pair."""
        return np.sum([connections(network, "skeleton") for network in self.networks], axis=0)

    def gap(self, network: Network) -> float:
        """How far the network's score is below the best known."""
        return max(self.yardsticks[network.settings.score].score - network.score, 0.0)

    def distances(self, kind: str = "class") -> pd.DataFrame:
        """The SHD between every two networks."""
        stack = np.array([connections(network, DistanceSettings(kind=kind).kind) for network in self.networks])
        names = [network.settings.label for network in self.networks]
        return pd.DataFrame([count_differences(stack, matrix) for matrix in stack], index=names, columns=names)

    @property
    def pairs(self) -> list[tuple[str, str]]:
        """The pairs that some network links, the most often found first."""
        names, places = self.networks[0].variables, np.argwhere(np.triu(self.support)).tolist()
        return [(names[a], names[b]) for a, b in sorted(places, key=lambda pair: -self.support[pair[0], pair[1]])]

    @property
    def links(self) -> pd.DataFrame:
        """One row for each pair that some network links: `found_by` how many, then each network's connection."""
        a, b = np.nonzero(np.triu(self.support))
        names, signs = np.array(self.networks[0].variables, dtype=object), np.array(["", "→", "←", "—"])
        each = {net.settings.label: signs[net.cpdag[a, b] + 2 * net.cpdag[b, a]] for net in self.networks}
        table = pd.DataFrame({"a": names[a], "b": names[b], "found_by": self.support[a, b], **each})
        return table.sort_values("found_by", ascending=False, kind="stable", ignore_index=True)

    @property
    def summary(self) -> str:
        total, methods = int(np.count_nonzero(self.support)) // 2, len(self.networks)
        shared = int(np.count_nonzero(self.support == methods)) // 2
        if methods == 1:
            return f"This method finds {counted(total, 'link')}. Add another to see which of them depend on the choice."
        if total == 0:
            return f"None of the {methods} methods finds a link."
        if shared == total:
            return f"All {methods} methods find the same {counted(total, 'link')}."
        return (
            f"Of {counted(total, 'link')}, {shared} {'is' if shared == 1 else 'are'} found by all {methods} methods; "
            f"{total - shared} {'depends' if total - shared == 1 else 'depend'} on the algorithm or the score."
        )

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.links)


def as_names(names: str | Iterable[str]) -> list[str]:
    """One name, or several."""
    found = [names] if isinstance(names, str) or not isinstance(names, Iterable) else list(names)
    if not all(isinstance(name, str) for name in found):
        raise InputError(f"Expected a name or a list of names, not {names!r}.")
    return found


def method_grid(base: Method, algorithms: Sequence[str], scores: Sequence[str]) -> tuple[Method, ...]:
    grid = (base.replace(algorithm=algorithm, score=score) for algorithm in algorithms for score in scores)
    return tuple(dict.fromkeys(grid))


def with_bins(method: Method, binned: bool, data: Dataset) -> Method:
    """The method, or if its score is of the other kind, with the usual score of this kind."""
    if method.binned == binned:
        return method
    return method.replace(score="bic") if binned else made_workable(method.replace(score="regression"), data)


def made_workable(method: Method, data: Dataset) -> Method:
    """The linear score stands in for the regression one under GES, which can't take that, and on a large table."""
    large = data.n_rows * len(data.columns) ** 2 > _QUICK_REGRESSION
    return method.replace(score="gaussian") if not method.binned and (method.objection or large) else method


def compare_methods(
    data: Dataset, grid: Sequence[SearchSettings], knowledge: Knowledge, cache: Cache = NO_CACHE
) -> Comparison:
    """Each score's best network is learned too, as the yardstick of the others."""
    if not grid:
        raise InputError("Choose at least one algorithm and one score.")
    searches = list(dict.fromkeys([*(settings.replace(algorithm="best") for settings in grid), *grid]))
    results = dict(zip(searches, run_tasks(attempt, (data, knowledge, cache), searches, "networks"), strict=True))
    cells = {settings: results[settings] for settings in grid}
    if all(isinstance(cell, str) for cell in cells.values()):
        raise InputError(str(cells[grid[0]]))
    learned = [result for result in results.values() if isinstance(result, Network)]
    learned.sort(key=lambda network: (network.optimal, network.score))
    return Comparison(cells, {network.settings.score: network for network in learned})


def attempt(shared: tuple[Dataset, Knowledge, Cache], settings: SearchSettings) -> Network | str:
    """The network, or why this method can't give one."""
    data, knowledge, cache = shared
    try:
        return cache.once(
            (learn_network, data.digest_for(settings.binned), settings, knowledge),
            learn_network,
            data,
            settings,
            knowledge,
        )
    except InputError as error:
        return str(error)
