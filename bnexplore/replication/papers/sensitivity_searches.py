"""The searches of the sensitivity study, and the further ones that show which of its results are artefacts."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.bootstrap import Bootstrap, paired_distances, run_bootstrap
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.core.arrays import Ints
from bnexplore.core.tasks import run_tasks
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import card, cards, example
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table, table_from_frame
from bnexplore.graphs.distance import count_differences, shd
from bnexplore.preparation.stages import bin_table, prepare_table, rank_variables, select_variables
from bnexplore.replication.papers import sensitivity_published as paper
from bnexplore.replication.papers.replication import ReplicationSettings
from bnexplore.replication.papers.sensitivity_published import HC, METHODS, STOPPING_TABU, TABU
from bnexplore.search.network import Network, learn_network
from bnexplore.search.settings import SearchSettings

TIE_BREAKS = 40


class TableRuns(NamedTuple):
    """Everything learned from one prepared table, by the names of `METHODS`."""

    data: Dataset
    networks: dict[str, Network]
    resampled: dict[str, Bootstrap]
    other_ties: dict[str, list[Network]]
    resampled_other_ties: dict[str, Bootstrap]

    def distance(self, method: str, kind: str = "dag") -> int:
        """From hill climbing under BIC, on the whole table."""
        return shd(self.networks[HC], self.networks[method], kind)

    def distances(self, first: str, second: str, kind: str = "dag", other_ties: bool = False) -> Ints:
        """One a resample."""
        runs = self.resampled_other_ties if other_ties else self.resampled
        return paired_distances([runs[first], runs[second]], kind)["shd"].to_numpy()

    def distances_under_other_ties(self, method: str) -> Ints:
        """From hill climbing, with each of the two breaking ties in its own way."""
        first, second = (np.array([network.matrix for network in self.other_ties[name]]) for name in (HC, method))
        return count_differences(first[:, None], second).ravel()


@dataclass(frozen=True, eq=False)
class Searches:
    examples: dict[str, TableRuns]  # those that are installed
    by_bins: dict[int, TableRuns]  # of the reference table, like the next
    by_redundancy: dict[float, Dataset]


def paper_searches(settings: ReplicationSettings) -> Searches:
    """All that the paper ran, from reading the tables on."""
    installed = [name for name in paper.EXAMPLES if name in cards() or name == paper.REFERENCE]
    tables = {name: _table(name) for name in installed}
    examples = {
        name: _search(prepare_table(table, preset(name)), paper.ALGORITHMS + paper.SCORES, paper.ALGORITHMS, settings)
        for name, table in tables.items()
    }
    table, usual = tables[paper.REFERENCE], preset(paper.REFERENCE)
    by_bins = {usual.bins: examples[paper.REFERENCE]} | {
        bins: _search(prepare_table(table, usual.replace(bins=bins)), (HC, STOPPING_TABU), (), settings)
        for bins in paper.BINS
        if bins != usual.bins
    }
    binned = bin_table(table, usual)
    ranking = rank_variables(binned, usual.keep)
    by_redundancy = {
        weight: select_variables(binned, ranking, usual.replace(redundancy=weight)) for weight in paper.REDUNDANCIES
    }
    return Searches(examples, by_bins, by_redundancy)


def further_searches(searches: Searches, settings: ReplicationSettings) -> Searches:
    """Adds the real tabu, the optimum, the scores on the same resamples, and other ways to break ties."""

    def extended(runs: TableRuns, whole: Sequence[str], resampled: Sequence[str], tied: Sequence[str]) -> TableRuns:
        more = _search(runs.data, whole, resampled, settings)
        return TableRuns(
            runs.data,
            runs.networks | more.networks,
            runs.resampled | more.resampled,
            {name: _with_other_ties(runs.data, METHODS[name], settings.seed) for name in runs.networks},
            {name: _resample(runs.data, METHODS[name].replace(ties="random"), settings) for name in tied},
        )

    examples = {
        name: extended(runs, (TABU, paper.OPTIMUM), (TABU, *paper.SCORES), paper.ALGORITHMS)
        for name, runs in searches.examples.items()
    }
    by_bins = {bins: extended(runs, (TABU,), (), ()) for bins, runs in searches.by_bins.items()}
    return replace(searches, examples=examples, by_bins=by_bins)


def preset(name: str) -> DataSettings:
    return DataSettings(
        outcome=card(name).outcome,
        bins=3,
        binning="quantile",
        missing="median",
        redundancy=1.3,
        keep=11,
        linked_first=False,
    )


def by_criterion(name: str, keep: int) -> Dataset:
    """What the paper's criterion keeps of an example, where the preset keeps a fixed list."""
    return prepare_table(table_from_frame(example(name)), preset(name).replace(keep=keep))


def _table(name: str) -> Table:
    return table_from_frame(example(name).drop(columns=paper.DROPPED.get(name, [])))


def _search(data: Dataset, whole: Sequence[str], resampled: Sequence[str], settings: ReplicationSettings) -> TableRuns:
    networks = {name: learn_network(data, METHODS[name]) for name in whole}
    return TableRuns(data, networks, {name: _resample(data, METHODS[name], settings) for name in resampled}, {}, {})


def _resample(data: Dataset, search: SearchSettings, settings: ReplicationSettings) -> Bootstrap:
    own = BootstrapSettings(**dict(search))
    return run_bootstrap(data, own.replace(resamples=settings.resamples, seed=settings.seed))


def _with_other_ties(data: Dataset, search: SearchSettings, seed: int) -> list[Network]:
    seeds = np.random.default_rng(seed).integers(2**32, size=TIE_BREAKS).tolist()
    return run_tasks(learn_network, data, [search.replace(ties="random", seed=seed) for seed in seeds], "tie-breaks")
