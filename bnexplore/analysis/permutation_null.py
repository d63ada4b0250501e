"""The permutation null, or "noise floor": how often resampling finds a link in a table that has none.

Each copy of the table has every column permuted by itself. The floor is the highest frequency that any link reaches
in any copy (a max-statistic null; Westfall and Young, 1993), so a table with no real link tops it about once in
`COPIES` + 1 times. To save time, all copies are ranked by their strongest pair, and only the leaders are resampled.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.ensemble import EdgeList
from bnexplore.analysis.pair_strength import pair_strengths
from bnexplore.analysis.resampling import BootstrapSettings, Resampler, learn_resample
from bnexplore.core.errors import InputError
from bnexplore.core.tasks import distribute
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.data.table import Table
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.preparation.stages import bin_table, prepare_table, rank_variables, select_variables

COPIES = 60
_RESAMPLED = 3
_MANY_MISSING, _REDRAWS = 0.05, 5
_STREAM = 1  # Keeps the shuffles' random numbers apart from the resamples'.


@dataclass(frozen=True)
class PermutationNull:
    frequency: float  # the highest that a link reached by chance
    association: float  # the strongest that two variables had by chance, as a z-score
    copies: int = COPIES

    def __repr__(self) -> str:
        return f"Noise floor: {self.frequency:.0%} of resamples, the most in {self.copies} shuffled copies"


class _Screened(NamedTuple):
    promise: float
    association: float


def permutation_null(
    data: Dataset, settings: BootstrapSettings, knowledge: Knowledge = NO_KNOWLEDGE
) -> PermutationNull:
    """It does not depend on λ: see `before_redundancy`."""
    if objection := settings.objection:
        raise InputError(objection)
    shuffle = _shuffler(data, settings)
    screened = distribute(_screen, (shuffle, settings, knowledge), range(COPIES), "shuffled copies")
    luckiest = sorted(range(COPIES), key=lambda number: -screened[number].promise)[:_RESAMPLED]
    copies = [Resampler(shuffle(number), settings, knowledge) for number in luckiest]
    size = settings.resamples
    edge_lists = distribute(_learn_one, copies, range(len(copies) * size), "resamples of shuffled copies")
    highest = max(_most_often(edge_lists[start : start + size], knowledge) for start in range(0, len(edge_lists), size))
    return PermutationNull(highest / size, max(copy.association for copy in screened))


def before_redundancy(settings: DataSettings) -> DataSettings:
    """How shuffled copies are prepared. With λ = 0 selection keeps the most chance links, so one floor serves any λ."""
    return settings.replace(redundancy=0)


def _shuffler(data: Dataset, settings: BootstrapSettings) -> Callable[[int], Dataset]:
    """From a number to a copy. Each is selected anew: picking the best of many predictors itself makes chance links."""
    if not (data.source and data.settings and (data.selection or settings.reprepare)):
        return partial(_copy, data, settings.seed)
    preparation = before_redundancy(data.settings)
    if settings.reprepare:
        table = data.source if data.taken is None else data.source.take(data.taken)
        return partial(_prepared_copy, table, preparation, settings.seed)
    return partial(_selected_copy, bin_table(data.source, preparation), preparation, settings.seed)


def _copy(data: Dataset, seed: int, number: int) -> Dataset:
    return data.shuffled(np.random.default_rng([seed, number, _STREAM]))


def _prepared_copy(table: Table, preparation: DataSettings, seed: int, number: int) -> Dataset:
    return prepare_table(table.shuffled(np.random.default_rng([seed, number, _STREAM])), preparation)


def _selected_copy(binned: Dataset, preparation: DataSettings, seed: int, number: int) -> Dataset:
    copy = _copy(binned, seed, number)  # Its raw values stay unshuffled, but with λ = 0 they have no say.
    return select_variables(copy, rank_variables(copy, preparation.keep), preparation)


def _screen(shared: tuple[Callable[[int], Dataset], BootstrapSettings, Knowledge], number: int) -> _Screened:
    shuffle, settings, knowledge = shared
    copy = shuffle(number)
    allowed, required, _ = knowledge.constraints(copy.variables, settings.parent_limit(len(copy.columns)))
    free = (allowed | allowed.T) & ~(required | required.T)
    association, margin = pair_strengths(copy, settings)
    if copy.imputation and copy.imputation.others and copy.filled.mean(axis=1).max() > _MANY_MISSING:
        # Each resample redraws the gaps, so a copy whose luck lies in one imputation won't keep it.
        rows, rng = np.arange(copy.n_rows), np.random.default_rng([settings.seed, number, _STREAM, _STREAM])
        others = (pair_strengths(copy.resample(rows, rng), settings).margin for _ in range(_REDRAWS))
        margin = np.mean([margin, *others], axis=0)
    return _Screened(float(margin[free].max(initial=-np.inf)), float(association[free].max(initial=-np.inf)))


def _learn_one(resamplers: Sequence[Resampler], number: int) -> EdgeList:
    copy, index = divmod(number, resamplers[0].settings.resamples)
    return learn_resample(resamplers[copy], index)


def _most_often(edge_lists: Sequence[EdgeList], knowledge: Knowledge) -> int:
    """How many of the networks have the commonest link that isn't required."""
    counts = Counter(
        frozenset((names[arc // len(names)], names[arc % len(names)]))
        for names, dag, _ in edge_lists
        for arc in dag.tolist()
    )
    for arc in knowledge.required:
        del counts[frozenset(arc)]
    return max(counts.values(), default=0)
