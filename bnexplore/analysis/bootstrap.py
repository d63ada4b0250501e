"""How often each link comes back when the patients are resampled (Friedman, Goldszmidt and Wyner, 1999).

Resample i depends only on the seed, so every algorithm and score sees the same resamples and comparisons are paired.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Annotated, NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from bnexplore.arrays import Bools, Floats, Ints
from bnexplore.data.dataset import Dataset
from bnexplore.display import results_html
from bnexplore.graphs.consensus import Link, consensus_links
from bnexplore.graphs.distance import DistanceSettings, count_differences
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings
from bnexplore.settings import OneOf, Option
from bnexplore.tasks import run_tasks

SCHEMES = {
    "bootstrap": Option("Bootstrap", "Draws as many patients as there are, with repeats."),
    "half": Option("Half-sampling", "Draws half of the patients, without repeats. Stricter."),
}
_Z_95 = 1.959963984540054


class BootstrapSettings(SearchSettings):
    resamples: int = Field(
        100, ge=1, le=10_000, title="Resamples", description="More resamples make the frequencies more precise."
    )
    scheme: Annotated[str, OneOf("resampling scheme", SCHEMES)] = Field(
        "bootstrap", title="Resampling", description="How the patients of each resample are drawn."
    )


class Replicate(NamedTuple):
    """One resample's network, as places in the flattened [parent, child] matrix."""

    dag: Ints
    pattern: Ints


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    variables: Sequence[str]
    replicates: list[Replicate]
    settings: BootstrapSettings
    knowledge: Knowledge

    @cached_property
    def frequency(self) -> Floats:
        """[a, b]: the share of resamples that link the pair."""
        arcs = self._tally([replicate.dag for replicate in self.replicates])
        return (arcs + arcs.T) / len(self.replicates)

    @cached_property
    def direction(self) -> Floats:
        """[a, b]: of the resamples that link the pair, the share that settle it as a → b."""
        linked = np.rint(self.frequency * len(self.replicates))
        may_reverse = self._tally([replicate.pattern for replicate in self.replicates]).T
        return (linked - may_reverse) / np.maximum(linked, 1)

    @property
    def links(self) -> pd.DataFrame:
        """One row a pair, most frequent first.

        `low` and `high` are a 95% Wilson interval for the frequency that endless resampling would give.
        `a_to_b`, `b_to_a` and `unsettled` are shares of the resamples that link the pair.
        """
        a, b = np.triu_indices(len(self.variables), 1)
        names, frequency = np.array(self.variables, dtype=object), self.frequency[a, b]
        low, high = wilson_interval(frequency, len(self.replicates))
        forward, backward = self.direction[a, b], self.direction[b, a]
        table = pd.DataFrame(
            {"a": names[a], "b": names[b], "frequency": frequency, "low": low, "high": high}
            | {"a_to_b": forward, "b_to_a": backward, "unsettled": ((frequency > 0) - forward - backward).clip(0)}
        )
        return table.sort_values("frequency", ascending=False, kind="stable", ignore_index=True)

    def consensus(self, threshold: float) -> list[Link]:
        """The links at or above `threshold`, directed where most resamples settle them and no cycle results."""
        return consensus_links(self.variables, self.frequency, self.direction > 0.5, threshold)

    def connections(self, resample: int, kind: str) -> Bools:
        """The matrix of one resample that a distance compares."""
        replicate, matrix = self.replicates[resample], np.zeros((len(self.variables),) * 2, np.bool_)
        matrix.flat[replicate.pattern if kind == "class" else replicate.dag] = True
        return matrix | matrix.T if kind == "skeleton" else matrix

    def _tally(self, places: list[Ints]) -> Ints:
        n = len(self.variables)
        return np.bincount(np.concatenate(places), minlength=n * n).reshape(n, n)

    def __repr__(self) -> str:
        return f"{self.settings.label} on {len(self.replicates)} resamples of {len(self.variables)} variables"

    def _repr_html_(self) -> str:
        return results_html(self, self.links.query("frequency > 0"), self.knowledge.notes(self.variables))


def run_bootstrap(data: Dataset, settings: BootstrapSettings, knowledge: Knowledge = NO_KNOWLEDGE) -> Bootstrap:
    replicates = run_tasks(_replicate, (data, settings, knowledge), range(settings.resamples), "resamples")
    return Bootstrap(data.variables, replicates, settings, knowledge)


def draw_rows(n_rows: int, scheme: str, rng: np.random.Generator) -> Ints:
    return rng.integers(n_rows, size=n_rows) if scheme == "bootstrap" else rng.permutation(n_rows)[: (n_rows + 1) // 2]


def _replicate(shared: tuple[Dataset, BootstrapSettings, Knowledge], index: int) -> Replicate:
    data, settings, knowledge = shared
    rng = np.random.default_rng([settings.seed, index])
    resample = data.resample(draw_rows(data.n_rows, settings.scheme, rng), rng)
    if settings.ties == "random":
        settings = settings.replace(seed=int(rng.integers(2**32)))
    network = learn_network(resample, settings, knowledge)
    return Replicate(np.flatnonzero(network.matrix), np.flatnonzero(network.pattern))


def paired_distances(runs: Sequence[Bootstrap], kind: str = "class") -> pd.DataFrame:
    """The SHD between every two methods on each resample: columns `first`, `second`, `resample` and `shd`."""
    kind = DistanceSettings(kind=kind).kind
    pairs, rows = list(combinations(range(len(runs)), 2)), []
    for resample in range(len(runs[0].replicates)):
        stack = np.array([run.connections(resample, kind) for run in runs])
        distances = count_differences(stack[[i for i, _ in pairs]], stack[[j for _, j in pairs]])
        rows += [(*pair, resample, distance) for pair, distance in zip(pairs, distances.tolist(), strict=True)]
    table = pd.DataFrame(rows, columns=["first", "second", "resample", "shd"])
    labels = dict(enumerate(run.settings.label for run in runs))
    return table.assign(first=table["first"].map(labels), second=table["second"].map(labels))


def summarise_distances(distances: pd.DataFrame) -> pd.DataFrame:
    """For each two methods, the mean and median SHD and the range that holds 95% of the resamples."""
    shd = distances.groupby(["first", "second"], sort=False)["shd"]
    columns = {"mean": shd.mean(), "median": shd.median(), "low": shd.quantile(0.025), "high": shd.quantile(0.975)}
    return pd.DataFrame(columns).reset_index()


def wilson_interval(share: Floats, trials: int) -> tuple[Floats, Floats]:
    pull = _Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)
