"""How often each link comes back when the patients are resampled (Friedman, Goldszmidt and Wyner, 1999).

A link's frequency is the share of the B resamples whose network has it. Methods that are given the same seed see the
same resamples, so the distances between them are paired.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from numbers import Real

import numpy as np
import pandas as pd

from bnexplore.analysis.ensemble import BACKWARD, FORWARD, Ensemble
from bnexplore.analysis.pair_strength import pair_strengths
from bnexplore.analysis.permutation_null import PermutationNull, permutation_null
from bnexplore.analysis.resampling import BootstrapSettings, Resampler, learn_resample
from bnexplore.core.arrays import Bools, Floats
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.core.tasks import distribute
from bnexplore.core.wording import counted, listed
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.consensus import Link, consensus_links
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge, arc_matrix
from bnexplore.preparation.stages import bin_table

MAJORITY = 0.5
_LENIENT, _FEW_RESAMPLES = 0.95, 50
_FAR = 4  # A link is far above the floor if it is absent this many times less often.
_Z_95 = 1.959963984540054


@dataclass(frozen=True, eq=False, repr=False)
class Bootstrap:
    """Matrices are [variable, variable], in the order of `variables`."""

    data: Dataset
    networks: Ensemble  # one member a resample
    settings: BootstrapSettings
    knowledge: Knowledge

    @property
    def variables(self) -> list[str]:
        """With `reprepare`, those that some resample selected. Otherwise the data set's."""
        return self.networks.variables

    @cached_property
    def frequency(self) -> Floats:
        """The share of all resamples that link the pair."""
        share = (self.networks.connections() > 0).mean(axis=0)
        return self.networks.square(share, share)

    @cached_property
    def selected(self) -> Floats:
        """The share of resamples that selected both. The diagonal is each variable's own share."""
        selected = self.networks.selected.astype(np.float64)
        return selected.T @ selected / len(selected)

    @cached_property
    def direction(self) -> Floats:
        """[a, b]: of the resamples that link the pair, the share that settle it as a → b."""
        connections = self.networks.connections()
        linked = (connections > 0).sum(axis=0)
        return self.networks.square(*((connections == way).sum(axis=0) / linked for way in (FORWARD, BACKWARD)))

    @property
    def links(self) -> pd.DataFrame:
        """One row a pair, most frequent first.

        `frequency`, `not_linked` (though both were selected) and `not_selected` are shares of all resamples, and add
        up to one. `low` and `high` are a 95% Wilson interval for the frequency that endless resampling would give.
        `a_to_b`, `b_to_a` and `unsettled` are shares of the resamples that link the pair.
        """
        a, b = np.nonzero(np.triu(self.selected, 1))
        names, frequency, selected = np.array(self.variables, dtype=object), self.frequency[a, b], self.selected[a, b]
        low, high = wilson_interval(frequency, self.settings.resamples)
        forward, backward = self.direction[a, b], self.direction[b, a]
        table = pd.DataFrame(
            {"a": names[a], "b": names[b], "frequency": frequency, "low": low, "high": high}
            | {"not_linked": selected - frequency, "not_selected": 1 - selected}
            | {"a_to_b": forward, "b_to_a": backward, "unsettled": ((frequency > 0) - forward - backward).clip(0)}
        )
        return table.sort_values("frequency", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def floor(self) -> PermutationNull:
        """Measured when first asked for."""
        return permutation_null(self.data, self.settings, self.knowledge)

    def above_noise(self, floor: PermutationNull | None = None) -> Bools:
        """The links that clear the floor, and those that the knowledge requires.

        A link must reach the floor's frequency, and its two variables must go together more strongly than any two did
        in the copies. That second test covers every copy, so it bounds the false alarms even where the floor is 100%
        or the screening missed the luckiest copy. A link far above the floor is spared it, since two variables may be
        linked only given a third.
        """
        floor = floor or self.floor
        clear = (_FAR * (1 - self.frequency) < 1 - floor.frequency) | self._required
        if (reaching := ~clear & (self.frequency >= floor.frequency) & (self.frequency > 0)).any():
            clear |= reaching & (self._association > floor.association)
        return clear & (self.frequency > 0)

    def consensus(self, threshold: float | None = None, floor: PermutationNull | None = None) -> list[Link]:
        """The links found in most resamples and above the noise floor, or else those at or above `threshold`.

        A link is directed if most of the resamples that have it settle that direction, and no cycle results.
        """
        if threshold is None:
            majority = self.frequency > MAJORITY
            frequency, threshold = self.frequency * (majority.any() and majority & self.above_noise(floor)), 0
        elif isinstance(threshold, Real) and 0 <= threshold <= 1:
            frequency = self.frequency
        else:
            raise InputError(f"The threshold can't be {threshold!r}. Give a share of the resamples, from 0 to 1.")
        return consensus_links(self.variables, frequency, self.direction > MAJORITY, threshold)

    def describe(self, floor: PermutationNull | None) -> str:
        """The finding in one sentence. Without a floor it says nothing of chance."""
        if len(self.variables) < 2:
            return "There is only one variable, so there is nothing to link."
        required = int(np.count_nonzero(self._required & (self.frequency > 0))) // 2
        finding = self._describe_free_links(floor)
        if not required:
            return finding
        return f"Apart from the {counted(required, 'link')} that you required, {finding[0].lower()}{finding[1:]}"

    def _describe_free_links(self, floor: PermutationNull | None) -> str:
        """A required link is in every resample whatever the data say, so its frequency is no finding."""
        often = (self.frequency > MAJORITY) & ~self._required
        if not (majority := int(np.count_nonzero(often)) // 2):
            return "No link comes back in most resamples of the patients."
        kept = int(np.count_nonzero(often & self.above_noise(floor))) // 2 if floor else majority
        come_back = f"{counted(kept or majority, 'link')} {'comes' if (kept or majority) == 1 else 'come'} back"
        if not floor:
            return f"{come_back} in most resamples. Checking against chance…"
        if not kept:
            return f"{come_back} in most resamples, but no more often than chance links do."
        doubtful = f"; {majority - kept} more {'is' if majority - kept == 1 else 'are'} within noise" * (
            kept < majority
        )
        return f"{come_back} in resamples more often than chance links do{doubtful}."

    def advice(self, floor: PermutationNull) -> tuple[str, ...]:
        if floor.frequency < _LENIENT:
            return ()
        remedies = {
            "more resamples": self.settings.resamples < _FEW_RESAMPLES,
            "BIC": self.settings.binned and self.settings.score != "bic",
            "half-sampling": self.settings.scheme != "half",
        }
        text = f"With these settings even chance links come back in up to {floor.frequency:.0%} of resamples."
        lower = listed((remedy for remedy, applies in remedies.items() if applies), "or")
        return (f"{text} To tell real links from them, try {lower}." if lower else text,)

    @cached_property
    def _required(self) -> Bools:
        required = arc_matrix(self.knowledge.required, self.variables)
        return required | required.T

    @cached_property
    def _association(self) -> Floats:
        data = self.data
        if self.variables != data.variables and data.source and data.settings:
            data = bin_table(data.source, data.settings).keep(self.variables)
        association = pair_strengths(data, self.settings).association
        return np.minimum(association, association.T)

    def __repr__(self) -> str:
        return f"{self.settings.label} on {self.settings.resamples} resamples of {len(self.variables)} variables"

    def _repr_html_(self) -> str:
        notes = (repr(self.floor), *self.knowledge.notes(self.variables))
        return results_html(self, self.links.query("frequency > 0"), notes)


def run_bootstrap(data: Dataset, settings: BootstrapSettings, knowledge: Knowledge = NO_KNOWLEDGE) -> Bootstrap:
    check_one_row_a_patient(data.source)
    edge_lists = distribute(
        learn_resample, Resampler(data, settings, knowledge), range(settings.resamples), "resamples"
    )
    return Bootstrap(data, Ensemble(edge_lists, data.known_names), settings, knowledge)


def wilson_interval(share: Floats, trials: int) -> tuple[Floats, Floats]:
    pull = _Z_95**2 / trials
    centre = (share + pull / 2) / (1 + pull)
    reach = np.sqrt(pull * share * (1 - share) + pull**2 / 4) / (1 + pull)
    return np.clip(centre - reach, 0, share), np.clip(centre + reach, share, 1)


def paired_distances(runs: Sequence[Bootstrap], kind: str = "class") -> pd.DataFrame:
    """The SHD between every two methods on each resample: columns `first`, `second`, `resample` and `shd`."""
    kind = DistanceSettings(kind=kind).kind
    draws = {(run.data.n_rows, run.settings.resamples, run.settings.scheme, run.settings.seed) for run in runs}
    if len(runs) < 2 or len(draws) > 1:
        raise InputError("Give two or more bootstraps of one table, with the same resamples, scheme and seed.")
    size = runs[0].settings.resamples
    together = Ensemble([member for run in runs for member in run.networks.members], runs[0].networks.order)
    places, labels = np.arange(len(runs) * size).reshape(len(runs), size), _distinct_labels(runs)
    tables = [
        pd.DataFrame({"first": labels[i], "second": labels[j], "resample": places[0]}).assign(
            shd=together.distances(places[i], places[j], kind)
        )
        for i, j in combinations(range(len(runs)), 2)
    ]
    return pd.concat(tables, ignore_index=True)


def summarise_distances(distances: pd.DataFrame) -> pd.DataFrame:
    """For each two methods, the mean and median SHD and the range that holds 95% of the resamples."""
    shd = distances.groupby(["first", "second"], sort=False)["shd"]
    columns = {"mean": shd.mean(), "median": shd.median(), "low": shd.quantile(0.025), "high": shd.quantile(0.975)}
    return pd.DataFrame(columns).reset_index()


def _distinct_labels(runs: Sequence[Bootstrap]) -> list[str]:
    labels = [run.settings.label for run in runs]
    return [label if labels.count(label) == 1 else f"{label} ({i + 1})" for i, label in enumerate(labels)]
