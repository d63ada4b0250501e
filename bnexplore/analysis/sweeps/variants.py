"""Learns the network under changed choices, and does each preparation and search that they share only once."""

from collections.abc import Mapping

import numpy as np

from bnexplore.analysis.comparison import with_bins
from bnexplore.analysis.ensemble import NO_NETWORK, EdgeList, edge_list_of
from bnexplore.analysis.sweeps.choices import CHOICES, NO_BINS, Value, n_patients
from bnexplore.core.arrays import Ints
from bnexplore.core.cache import Cache
from bnexplore.core.errors import InputError
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.preparation.stages import prepare_table
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings

Changes = Mapping[str, Value]  # a value for some of the `CHOICES`
_Items = tuple[tuple[str, Value], ...]

_HELD = 20  # stages of preparation; callers keep variants that share one together
_STREAM = 2  # Keeps the subsample's random numbers apart from the resamples'.


class Variants:
    """With `rows`, of that resample of the table. Safe to share between threads."""

    def __init__(self, data: Dataset, search: SearchSettings, knowledge: Knowledge, rows: Ints | None = None) -> None:
        knowledge.check_names(data.known_names)
        self._data, self._search, self._knowledge, self._rows = data, search, knowledge, rows
        self._prepared, self._learned = Cache(capacity=_HELD), Cache()

    def learn(self, changes: Changes) -> tuple[EdgeList, str]:
        """The network, or `NO_NETWORK` and why these choices can't give one."""
        preparing = tuple(item for item in changes.items() if CHOICES[item[0]].prepares and item[1] != NO_BINS)
        searching = tuple(item for item in changes.items() if not CHOICES[item[0]].prepares)
        binned = changes["bins"] != NO_BINS if "bins" in changes else None
        try:
            data = self._prepared.once(preparing, self.prepare, dict(preparing))
            search = self._learned.once((searching, binned), self._search_under, searching, binned)
            return self._learned.once((data.digest_for(search.binned), search), self._network, data, search), ""
        except InputError as error:
            return NO_NETWORK, str(error)

    def _network(self, data: Dataset, search: SearchSettings) -> EdgeList:
        return edge_list_of(learn_network(data, search, self._knowledge))

    def _search_under(self, items: _Items, binned: bool | None) -> SearchSettings:
        """A value of the bins brings a score of its own kind, unless the score is varied too."""
        fields = {key: setting for name, value in items for key, setting in CHOICES[name].changes(value).items()}
        search = self._search.replace(**fields)
        if binned is not None and binned != search.binned:
            if "score" in fields:
                raise InputError("A score with bins needs a number of them, and a score without bins takes none.")
            search = with_bins(search, binned, self._data)
        return search if search.uses_score else search.replace(score="bic")

    def prepare(self, changes: dict[str, Value]) -> Dataset:
        data, size = self._data, changes.pop("sample_size", n_patients(self._data))
        settings, rows = (data.settings or DataSettings()).replace(**changes), self._sample(size)
        if data.source is None or data.settings is None:
            return data if rows is None else data.resample(rows, np.random.default_rng(self._search.seed))
        if rows is None and settings == data.settings:
            return data
        table = data.source if rows is None else self._prepared.once(size, data.source.take, rows)
        return prepare_table(table, settings, self._prepared)

    def _sample(self, size: int) -> Ints | None:
        """A smaller sample lies within each larger one, as when a study recruits more patients."""
        total = n_patients(self._data)
        if self._rows is not None:
            return self._rows[: -(-len(self._rows) * size // total)]
        if size == total:
            return None
        return np.sort(np.random.default_rng([self._search.seed, 0, _STREAM]).permutation(total)[:size])
