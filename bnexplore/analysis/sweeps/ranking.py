"""Which choice moves the network most.

Each choice is changed alone, on the same resamples. Its effect is the mean structural Hamming distance from the network
under the current settings, with a t interval over the resamples.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd
from pydantic import Field

from bnexplore.analysis.ensemble import EdgeList, Ensemble
from bnexplore.analysis.resampling import Scheme, draw_rows
from bnexplore.analysis.sweeps.choices import CHOICES, Value, choice_named, n_patients
from bnexplore.analysis.sweeps.grid import Axes, Choices, grid_axes
from bnexplore.analysis.sweeps.variants import Changes, Variants
from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.core.tasks import distribute
from bnexplore.core.wording import listed
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.search.settings import SearchSettings


class RankingSettings(SearchSettings):
    resamples: int = Field(
        30, ge=5, le=10_000, title="Resamples", description="More resamples make the intervals narrower."
    )
    scheme: Scheme = "bootstrap"


class ChoiceContrast(NamedTuple):
    """How much further the `first` choice moves the network than the `second`, resample by resample."""

    first: str
    second: str
    mean: float
    low: float  # a 95% interval for the mean
    high: float
    further: float  # the share of resamples in which the first moves it further
    less_far: float
    whole_table: float = np.nan  # the same difference without resampling

    @property
    def summary(self) -> str:
        first, second = CHOICES[self.first].phrase, CHOICES[self.second].phrase
        if self.mean < 0:
            reverse = ChoiceContrast(
                self.second,
                self.first,
                -self.mean,
                -self.high,
                -self.low,
                self.less_far,
                self.further,
                -self.whole_table,
            )
            return reverse.summary
        amount = f"{self.mean:.1f} pairs (95% interval {self.low:.1f} to {self.high:.1f})".replace("-", "−")
        if self.low <= 0:
            text = f"changing {first} and changing {second} move the network about as far: they differ by {amount}."
        else:
            text = (
                f"changing {first} moves the network further than changing {second}, by {amount}. "
                f"It does so in {self.further:.0%} of them."
            )
        return f"In resamples, {text}{self._on_whole_table}"

    @property
    def _on_whole_table(self) -> str:
        """Resampling overstates some choices, so its winner never stands alone."""
        if np.isnan(gap := round(self.whole_table, 1)):
            return ""
        if gap == 0:
            return " On the whole table the two tie."
        leader = CHOICES[self.first if gap > 0 else self.second].phrase
        return f" On the whole table {leader} moves it further, by {abs(gap):.1f}."


@dataclass(frozen=True, eq=False, repr=False)
class ChoiceRanking:
    """`networks` has the network under the current settings and then one for each of `changes`.

    It has them for each resample in turn, and last for the whole table.
    """

    changes: list[tuple[str, Value]]
    networks: Ensemble
    settings: RankingSettings
    knowledge: Knowledge

    def distances(self, kind: str = "class") -> pd.DataFrame:
        """[resample, choice]: the mean SHD from the current settings to the choice's other values."""
        return self._distances(kind).iloc[:-1].dropna(axis=1, thresh=2)

    @property
    def table(self) -> pd.DataFrame:
        return self.measures()

    def measures(self, kind: str = "class") -> pd.DataFrame:
        """One row a choice, the one that moves the network most first.

        `low` and `high` are a 95% interval for the `mean` SHD. `range_low` to `range_high` holds 95% of the resamples.
        `whole_table` is the distance without resampling.
        SHD is over shared variables, so `swapped` adds the mean number of variables that enter or leave.
        """
        distances, selected = self.distances(kind), self.networks.selected[self._places]
        swapped = self._by_choice((selected[:, 1:] != selected[:, :1]).sum(axis=-1)).iloc[:-1].mean()
        rows = [
            (name, *_mean_with_interval(shd.dropna().to_numpy()), *shd.quantile([0.025, 0.975]), swapped[str(name)])
            for name, shd in distances.items()
        ]
        table = pd.DataFrame(rows, columns=["choice", "mean", "low", "high", "range_low", "range_high", "swapped"])
        table = table.assign(
            low=table["low"].clip(lower=0), whole_table=table["choice"].map(self._distances(kind).iloc[-1])
        )
        return table.sort_values("mean", ascending=False, kind="stable", ignore_index=True)

    def contrast(self, first: str = "score", second: str = "algorithm", kind: str = "class") -> ChoiceContrast:
        """The matched comparison of two choices."""
        distances = self.distances(kind)
        for choice in map(choice_named, (first, second)):
            if choice.name not in distances:
                raise InputError(f"Under these settings {choice.phrase} has no other value that gives a network.")
        gaps = (distances[first] - distances[second]).dropna().to_numpy()
        shares, whole = (float((gaps > 0).mean()), float((gaps < 0).mean())), self._distances(kind).iloc[-1]
        return ChoiceContrast(first, second, *_mean_with_interval(gaps), *shares, float(whole[first] - whole[second]))

    def describe(self, kind: str = "class") -> str:
        table = self.measures(kind)
        if not self.changes:
            return "None of these choices has another value to try."
        if table.empty or round(table["mean"].iloc[0], 1) == 0:
            return "None of these choices moves the network."
        top, *rest = table["choice"]
        text = f"Changing {CHOICES[top].phrase} moves the network most: {table['mean'].iloc[0]:.1f} pairs on average"
        close = rest and self.contrast(top, rest[0], kind).low <= 0
        text += " in resamples" + (f", though not clearly more than {CHOICES[rest[0]].phrase}." if close else ".")
        # Resampling overstates some choices many times over, so its figure never stands alone.
        whole = table.set_index("choice")["whole_table"].dropna()
        if top not in whole:
            return text
        text += f" On the whole table it moves {whole[top]:.1f}"
        if whole.max() == whole[top]:
            tied = listed(CHOICES[str(name)].phrase for name, it in whole.items() if it == whole[top] and name != top)
            return text + f", level with {tied}" * bool(tied) + "."
        return f"{text}, and {CHOICES[str(whole.idxmax())].phrase} moves most: {whole.max():.1f}."

    @property
    def _places(self) -> Ints:
        return np.arange(len(self.networks.members)).reshape(self.settings.resamples + 1, -1)

    def _distances(self, kind: str) -> pd.DataFrame:
        places = self._places
        return self._by_choice(self.networks.distances(places[:, 1:], places[:, :1], DistanceSettings(kind=kind).kind))

    def _by_choice(self, amounts: Ints) -> pd.DataFrame:
        """From [resample, change] to [resample, choice], leaving out whatever gave no network."""
        ran = np.count_nonzero(self.networks.selected, axis=1)[self._places] > 0
        table = pd.DataFrame(np.where(ran[:, 1:] & ran[:, :1], amounts, np.nan).T)
        return table.groupby(np.array([name for name, _ in self.changes]), sort=False).mean().T

    def __repr__(self) -> str:
        return self.describe()

    def _repr_html_(self) -> str:
        return results_html(self, self.table)


class _RankingTask(NamedTuple):
    data: Dataset
    settings: RankingSettings
    knowledge: Knowledge
    changes: list[Changes]


def ranking_axes(data: Dataset, search: SearchSettings, choices: Choices | None = None) -> Axes:
    """By default every choice that can make a difference, at the values that the grid uses."""
    active = [name for name, choice in CHOICES.items() if not choice.idle(data, search)]
    return grid_axes(data, search, active if choices is None else choices)


def rank_choices(
    data: Dataset, settings: RankingSettings, knowledge: Knowledge = NO_KNOWLEDGE, axes: Axes | None = None
) -> ChoiceRanking:
    """Each resample is prepared from its raw values, under the current settings and with one choice changed."""
    if objection := settings.objection:
        raise InputError(objection)
    check_one_row_a_patient(data.source)
    changes = [
        (name, value)
        for name, values in (ranking_axes(data, settings) if axes is None else axes)
        for value in values
        if value != CHOICES[name].current(data, settings)
    ]
    changes.sort(key=lambda change: CHOICES[change[0]].prepares)  # Searches first, while their data set is held.
    job = _RankingTask(data, settings, knowledge, [{}, *({name: value} for name, value in changes)])
    learned = distribute(_learn_all, job, [*range(settings.resamples), None], "samples")
    if all(refusals := [resample[0][1] for resample in learned]):
        raise InputError(refusals[0])
    edge_lists = [edge_list for resample in learned for edge_list, _ in resample]
    return ChoiceRanking(changes, Ensemble(edge_lists, data.known_names), settings, knowledge)


def _learn_all(job: _RankingTask, index: int | None) -> list[tuple[EdgeList, str]]:
    rows = None
    if index is not None:
        rows = draw_rows(n_patients(job.data), job.settings.scheme, np.random.default_rng([job.settings.seed, index]))
    variants = Variants(job.data, job.settings.search, job.knowledge, rows)
    return [variants.learn(changes) for changes in job.changes]


def _mean_with_interval(values: Floats) -> tuple[float, float, float]:
    from scipy.special import stdtrit  # Slow to import.

    mean, reach = values.mean(), stdtrit(len(values) - 1, 0.975) * values.std(ddof=1) / np.sqrt(len(values))
    return float(mean), float(mean - reach), float(mean + reach)
