"""One choice varied over a range, with all the others held."""

from dataclasses import dataclass
from functools import cached_property
from itertools import compress

import numpy as np
import pandas as pd

from bnexplore.analysis.comparison import with_bins
from bnexplore.analysis.ensemble import NOT_LINKED, NOT_SELECTED, Ensemble
from bnexplore.analysis.sweeps.choices import NO_BINS, SELECTING, Choice, Value, choice_named
from bnexplore.analysis.sweeps.feature_clusters import FeatureClusters, count_clusters
from bnexplore.analysis.sweeps.grid import Grid, run_grid
from bnexplore.analysis.sweeps.variants import Variants
from bnexplore.core.display import results_html
from bnexplore.core.wording import counted, listed
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.preparation.stages import bin_table
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.settings import SearchSettings

_SIGNS = np.array(["not linked", "→", "←", "—", "not selected"], dtype=object)


@dataclass(frozen=True, eq=False, repr=False)
class Sweep:
    data: Dataset
    choice: Choice
    grid: Grid  # with this one axis
    families: FeatureClusters | None = None  # for choices that act on selection

    @property
    def values(self) -> tuple[Value, ...]:
        return self.grid.axes[self.choice.name]

    @property
    def current(self) -> int:
        """The place in `values` of the setting in use."""
        return self.values.index(self.choice.current(self.data, self.grid.settings))

    @property
    def networks(self) -> Ensemble:
        return self.grid.networks

    def has_bins(self, place: int) -> bool:
        """Whether this value's network is learned from bins."""
        value, name = self.values[place], self.choice.name
        return (
            value != NO_BINS
            if name == "bins"
            else SCORES[value if name == "score" else self.grid.settings.score].binned
        )

    def changes_patients(self, place: int) -> bool:
        """Whether this value has other rows, bins or imputed values than the current one."""
        prepares = self.choice.prepares and self.choice.name not in SELECTING and self.values[place] != NO_BINS
        return prepares and place != self.current and bool(self.grid.ran[place])

    def binned_at(self, place: int) -> Dataset:
        """Every variable, before selection, as a value that `changes_patients` prepares it."""
        variants = Variants(self.data, self.grid.settings, self.grid.knowledge)
        data = variants.prepare({self.choice.name: self.values[place]})
        return bin_table(data.source, data.settings) if data.selection and data.source and data.settings else data

    @property
    def table(self) -> pd.DataFrame:
        return self.measures()

    def measures(self, kind: str = "class") -> pd.DataFrame:
        """One row a value: counts of `variables` and `links`, and the SHD from the current setting.

        That `distance` is over the variables that the two share, of which there are `shared`. A value that gives no
        network has only its `refusal`.
        """
        networks, ran, places = self.networks, self.grid.ran, np.arange(len(self.values))
        columns = {
            "variables": networks.selected.sum(axis=1),
            "links": (networks.connections() > 0).sum(axis=1),
            "distance": networks.distances(places, self.current, DistanceSettings(kind=kind).kind),
            "shared": (networks.selected & networks.selected[self.current]).sum(axis=1),
        }
        if self.families:
            columns["families"] = np.array([count_clusters(it.variables, self.families) for it in networks.members])
        table = pd.DataFrame(columns, dtype="Int64")
        table.loc[~ran] = pd.NA
        if not ran[self.current]:
            table.loc[:, ["distance", "shared"]] = pd.NA
        table.insert(0, "value", self.values)
        return table if ran.all() else table.assign(refusal=self.grid.refusals)

    @property
    def links(self) -> pd.DataFrame:
        """One row for each pair that some value links: the `share` of values, and then its state at each."""
        connections, ran = self.networks.connections(), self.grid.ran
        states = {value: _SIGNS[row] for value, row, kept in zip(self.values, connections, ran, strict=True) if kept}
        table = pd.DataFrame(self.networks.named_pairs, columns=["a", "b"]).assign(share=self.shares)
        table = pd.concat([table, pd.DataFrame(states)], axis=1)
        return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    @property
    def variables(self) -> pd.DataFrame:
        """[variable, value]: whether it is selected."""
        table = pd.DataFrame(self.networks.selected.T, self.networks.variables, list(self.values))
        return table.loc[:, self.grid.ran]

    @cached_property
    def shares(self) -> pd.Series:
        """For each of `networks.pairs`, the share of the values that link it."""
        return pd.Series((self.networks.connections()[self.grid.ran] > 0).mean(axis=0))

    @property
    def held_if_selected(self) -> list[tuple[str, str]]:
        """The links that are missing at some values, but only where one of their variables is not selected."""
        connections = self.networks.connections()[self.grid.ran]
        held = (connections != NOT_LINKED).all(axis=0) & (connections == NOT_SELECTED).any(axis=0)
        return list(compress(self.networks.named_pairs, held))

    @property
    def scores_used(self) -> str:
        """A sentence, if the sweep of bins needs a score of each kind."""
        if NO_BINS not in self.values or len(self.values) < 2:
            return ""
        binned, unbinned = (with_bins(self.grid.settings, kind, self.data).label for kind in (True, False))
        return f"A number of bins uses {binned}, and the last value uses {unbinned}."

    @property
    def notes(self) -> tuple[str, ...]:
        notes = [*self.grid.knowledge.notes(self.networks.variables)]
        if not self.networks.selected[self.grid.ran].all():
            notes.append("The variables differ between values, so networks are compared on those that they share.")
        for refusal in dict.fromkeys(filter(None, self.grid.refusals)):
            values = (value for value, it in zip(self.values, self.grid.refusals, strict=True) if it == refusal)
            notes.append(f"No network at {listed(map(self.choice.text, values))}. {refusal}")
        return tuple(notes)

    @property
    def summary(self) -> str:
        phrase, always, total = self.choice.phrase, int((self.shares == 1).sum()), len(self.shares)
        if len(self.data.variables) < 2:
            return "There is only one variable, so there is nothing to link."
        if idle := self.choice.idle(self.data, self.grid.settings):
            return f"Changing {phrase} makes no difference here. {idle}"
        if self.grid.ran.sum() < 2:
            return f"Only one value of {phrase} gives a network, so there is nothing to compare."
        if total == 0:
            return f"No link is found, however you change {phrase}."
        if always == total:
            return f"Changing {phrase} adds or removes no link: the network keeps its {counted(total, 'link')}."
        others = "comes and goes" if total - always == 1 else "come and go"
        holding = f"{counted(always, 'link')} {'holds' if always == 1 else 'hold'}" if always else "No link holds"
        selection = f", {held} of them only through selection" if (held := len(self.held_if_selected)) else ""
        return f"{holding} however you change {phrase}; {total - always} {others}{selection or ' with it'}."

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.table, self.notes)


def run_sweep(
    data: Dataset,
    name: str,
    search: SearchSettings,
    knowledge: Knowledge = NO_KNOWLEDGE,
    values: tuple[Value, ...] | None = None,
    families: FeatureClusters | None = None,
) -> Sweep:
    """The current value is always among those swept, since distances are measured from it."""
    choice = choice_named(name)
    choice.check_possible(data)
    values = choice.values(data, search) if values is None else choice.with_current(values, data, search)
    return Sweep(data, choice, run_grid(data, search, knowledge, ((name, values),)), families)
