"""Learns the network under changed choices, and does each preparation and search that they share only once."""

from collections.abc import Mapping

import numpy as np

from bnexplore.analysis.ensemble import NO_NETWORK, Sketch, sketch_of
from bnexplore.analysis.sweeps.choices import CHOICES, Value, n_patients
from bnexplore.arrays import Ints
from bnexplore.data.dataset import Dataset
from bnexplore.data.selection import Ranking
from bnexplore.data.settings import BinSettings, DataSettings
from bnexplore.errors import InputError
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.preparation.stages import bin_table, rank_variables, select_variables
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings

Changes = Mapping[str, Value]  # a value for some of the `CHOICES`
_Items = tuple[tuple[str, Value], ...]

_HELD = 4  # data sets of each stage; callers keep variants that share one together
_STREAM = 2  # Keeps the subsample's random numbers apart from the resamples'.


class Variants:
    """With `rows`, of that resample of the table. Safe to share between threads: a race only repeats work."""

    def __init__(self, data: Dataset, search: SearchSettings, knowledge: Knowledge, rows: Ints | None = None) -> None:
        knowledge.check_names(data.known_names)
        self._search, self._knowledge, self._datasets = search, knowledge, _Datasets(data, search.seed, rows)
        self._searches: dict[_Items, SearchSettings] = {}
        self._found: dict[tuple[str, SearchSettings], Sketch] = {}

    def learn(self, changes: Changes) -> tuple[Sketch, str]:
        """The network, or `NO_NETWORK` and why these choices can't give one."""
        try:
            data = self._datasets.under(tuple(item for item in changes.items() if CHOICES[item[0]].prepares))
            search = self._search_under(tuple(item for item in changes.items() if not CHOICES[item[0]].prepares))
            key = (data.content_digest, search)
            if key not in self._found:
                self._found[key] = sketch_of(learn_network(data, search, self._knowledge))
            return self._found[key], ""
        except InputError as error:
            return NO_NETWORK, str(error)

    def _search_under(self, items: _Items) -> SearchSettings:
        if items not in self._searches:
            fields = {key: setting for name, value in items for key, setting in CHOICES[name].changes(value).items()}
            search = self._search.replace(**fields)
            self._searches[items] = search if ALGORITHMS[search.algorithm].uses_score else search.replace(score="bic")
        return self._searches[items]


class _Datasets:
    def __init__(self, data: Dataset, seed: int, rows: Ints | None) -> None:
        self._data, self._seed, self._rows = data, seed, rows
        self._prepared: dict[_Items, Dataset] = {}
        self._ranked: dict[tuple[BinSettings, int, int | None], tuple[Dataset, Ranking | None]] = {}

    def under(self, items: _Items) -> Dataset:
        if (data := self._prepared.get(items)) is None:
            data = self._prepare(dict(items))
            self._prepared = dict([*self._prepared.items(), (items, data)][-_HELD:])
        return data

    def _prepare(self, changes: dict[str, Value]) -> Dataset:
        data, size = self._data, changes.pop("sample_size", n_patients(self._data))
        settings = (data.settings or DataSettings()).replace(**changes)
        rows = self._sample(size)
        if data.source is None or data.settings is None:
            return data if rows is None else data.resample(rows, np.random.default_rng(self._seed))
        if rows is None and settings == data.settings:
            return data
        key = (settings.before_selection, size, settings.keep)
        if (ranked := self._ranked.get(key)) is None:
            same_bins = (binned for other, (binned, _) in self._ranked.items() if other[:2] == key[:2])
            binned = next(same_bins, None) or bin_table(data.source if rows is None else data.source.take(rows), key[0])
            ranked = binned, rank_variables(binned, settings.keep)
            self._ranked = dict([*self._ranked.items(), (key, ranked)][-_HELD:])
        return select_variables(*ranked, settings)

    def _sample(self, size: int) -> Ints | None:
        """A smaller sample lies within each larger one, as when a study recruits more patients."""
        total = n_patients(self._data)
        if self._rows is not None:
            return self._rows[: -(-len(self._rows) * size // total)]
        if size == total:
            return None
        return np.sort(np.random.default_rng([self._seed, 0, _STREAM]).permutation(total)[:size])
