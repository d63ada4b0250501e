"""Every combination of several choices: a multiverse analysis (Steegen et al., 2016).

A link's dependence on a choice is the share of pairs of settings, alike but for that choice, that disagree on it.
"""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product

import numpy as np
import pandas as pd

from bnexplore.analysis.comparison import as_names
from bnexplore.analysis.ensemble import BACKWARD, FORWARD, NOT_SELECTED, Connections, EdgeList, Ensemble
from bnexplore.analysis.sweeps.choices import CHOICES, Value, choice_named
from bnexplore.analysis.sweeps.variants import Changes, Variants
from bnexplore.core.arrays import Bools, Floats, Ints
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.core.tasks import distribute
from bnexplore.core.wording import counted
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.search.settings import SearchSettings

Choices = Iterable[str] | Mapping[str, Iterable[Value]]


Axes = tuple[tuple[str, tuple[Value, ...]], ...]  # (choice, its values), hashable for the cache

USUAL_CHOICES = ("redundancy", "bins", "binning", "missing", "algorithm", "score")
MOST_SETTINGS = 50_000
STATES = ("not selected", "not linked", "linked")
_COSTLY_FIRST = ("sample_size", "missing", "binning", "bins", "keep", "redundancy")


@dataclass(frozen=True, eq=False, repr=False)
class Grid:
    """One member of `networks` for each combination of the `axes`, the last axis varying fastest."""

    axes: dict[str, tuple[Value, ...]]
    networks: Ensemble
    refusals: list[str]  # why each combination gave no network, or ""
    settings: SearchSettings
    knowledge: Knowledge

    @cached_property
    def ran(self) -> Bools:
        return np.array([not refusal for refusal in self.refusals])

    @property
    def places(self) -> Ints:
        """[axis, combination]: the place of its value on that axis."""
        return np.indices(self._shape).reshape(len(self.axes), len(self.ran))

    @property
    def specifications(self) -> pd.DataFrame:
        """One row for each combination that gave a network, indexed by its place in `networks`."""
        return pd.DataFrame(list(product(*self.axes.values())), columns=list(self.axes))[self.ran]

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row for each pair that some setting links, the most often linked first.

        `share`, `not_linked` (though both were selected) and `not_selected` are shares of the settings, and add up to
        one. `a_to_b` and `b_to_a` are shares of the settings that link the pair. `depends_on` is the choice with the
        highest `dependence`, or missing if no single change adds or removes the link.
        """
        connections = self.networks.connections()[self.ran]
        linked, dependence = (connections > 0).sum(axis=0), self.dependence()
        table = pd.DataFrame(self.networks.named_pairs, columns=["a", "b"]).assign(
            share=linked / len(connections),
            not_linked=(connections == 0).mean(axis=0),
            not_selected=(connections == NOT_SELECTED).mean(axis=0),
            a_to_b=(connections == FORWARD).sum(axis=0) / linked,
            b_to_a=(connections == BACKWARD).sum(axis=0) / linked,
            depends_on=pd.Series([self._leading(rates) for rates in dependence.to_numpy()], dtype="str"),
        )
        return table.sort_values("share", ascending=False, kind="stable", ignore_index=True)

    def dependence(self, if_selected: bool = False) -> pd.DataFrame:
        """[pair, choice]: of the changes to that choice alone, the share that add or remove the link.

        With `if_selected`, only changes that keep both variables in the analysis count.
        """
        index = pd.MultiIndex.from_tuples(self.networks.named_pairs, names=["a", "b"])
        return pd.DataFrame(self._flip_rates(self.networks.connections(), if_selected), index, list(self.axes))

    def presence(self, a: str, b: str) -> pd.DataFrame:
        """`specifications`, with the `state` of the link under each: one of `STATES`."""
        states = np.sign(self.networks.between(a, b)[self.ran]) + 1
        return self.specifications.assign(state=pd.Categorical.from_codes(states, pd.Index(STATES)))

    def by_value(self, a: str, b: str) -> pd.DataFrame:
        """For each `choice` and `value`, the `share` of settings with the link, and the two kinds of absence."""
        connections = self.networks.between(a, b)
        rows = []
        for place, (name, values) in zip(self.places, self.axes.items(), strict=True):
            for number, value in enumerate(values):
                if len(found := connections[self.ran & (place == number)]):
                    rows.append((name, value, (found > 0).mean(), (found == 0).mean(), (found < 0).mean()))
        table = pd.DataFrame(rows, columns=["choice", "value", "share", "not_linked", "not_selected"], dtype=object)
        return table.astype(dict.fromkeys(table.columns[2:], float))

    def depends_on(self, a: str, b: str) -> str | None:
        return self._leading(self._flip_rates(self.networks.between(a, b)[:, None], False)[0])

    def by_influence(self, a: str, b: str) -> list[str]:
        """The choices, the one that most often adds or removes the link first."""
        rates = self._flip_rates(self.networks.between(a, b)[:, None], False)[0]
        return [list(self.axes)[axis] for axis in np.argsort(-rates, kind="stable")]

    def explain(self, a: str, b: str) -> str:
        """In plain words, under how many settings the link is there and what that depends on."""
        found = self.networks.between(a, b)[self.ran]
        linked, dropped, total = int((found > 0).sum()), int((found < 0).sum()), counted(len(found), "setting")
        text = (
            f"Linked under {'all' if linked == len(found) else f'{linked:,} of' if linked else 'none of the'} {total}."
        )
        if name := self.depends_on(a, b):
            shares = self.by_value(a, b).query("choice == @name").sort_values("share", kind="stable")
            low, high = (
                f"{row['share']:.0%} at {CHOICES[name].text(row['value'])}"
                for _, row in shares.iloc[[0, -1]].iterrows()
            )
            text += f" It depends most on {CHOICES[name].phrase}: from {low} to {high}."
        return text + (
            f" Under {dropped:,} of the settings, one of the two variables is not selected." if dropped else ""
        )

    @property
    def notes(self) -> tuple[str, ...]:
        refusals = Counter(filter(None, self.refusals)).items()
        left_out = (f"Left out: {counted(count, 'combination')}. {refusal}" for refusal, count in refusals)
        return (*self.knowledge.notes(self.networks.variables), *left_out)

    @property
    def summary(self) -> str:
        shares, total = self.links["share"], counted(int(self.ran.sum()), "setting")
        if shares.empty:
            return f"No link is found under {'any of ' * (len(self.specifications) > 1)}{total}."
        always, mostly = int((shares == 1).sum()), int((shares.between(0.5, 1, "neither")).sum())
        if self.ran.sum() == 1:
            return f"One setting gives {counted(always, 'link')}. Vary a choice to see which of them depend on it."
        seldom = len(shares) - always - mostly
        if not always:
            return f"No link holds under all {total}: {mostly} under most of them, and {seldom} under half or fewer."
        rest = f", {mostly} more under most, and {seldom} under half or fewer" * (always < len(shares))
        return f"{counted(always, 'link')} {'is' if always == 1 else 'are'} found under all {total}{rest}."

    @property
    def _shape(self) -> tuple[int, ...]:
        return tuple(map(len, self.axes.values()))

    def _flip_rates(self, connections: Connections, if_selected: bool) -> Floats:
        """[pair, axis]. Settings are matched, so a combination that can't run blames neither of its choices."""
        counts = connections >= 0 if if_selected else np.broadcast_to(self.ran[:, None], connections.shape)
        shape, rates = (*self._shape, connections.shape[1]), np.zeros((connections.shape[1], len(self.axes)))
        linked, counts = (connections > 0).reshape(shape), counts.reshape(shape)
        others = tuple(range(len(self.axes) - 1))
        for axis in range(len(self.axes)):
            with_link, compared = linked.sum(axis), counts.sum(axis)
            flips, changes = with_link * (compared - with_link), compared * (compared - 1) // 2
            rates[:, axis] = flips.sum(others) / np.maximum(changes.sum(others), 1)
        return rates

    def _leading(self, rates: Floats) -> str | None:
        return list(self.axes)[rates.argmax()] if rates.any() else None

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.links, self.notes)


def grid_axes(data: Dataset, search: SearchSettings, choices: Choices = USUAL_CHOICES) -> Axes:
    """Named choices take their usual values, and are left out where they change nothing. A mapping gives values."""
    if isinstance(choices, Mapping):
        return tuple((name, choice_named(name).checked(values, data)) for name, values in choices.items())
    named = [choice_named(name) for name in dict.fromkeys(as_names(choices))]
    # A choice that is idle now may matter once the score or the algorithm varies too.
    woken = {"ess": "score", "score": "algorithm"}
    active = [it for it in named if not it.idle(data, search) or CHOICES.get(woken.get(it.name, "")) in named]
    return tuple((it.name, values) for it in active if len(values := it.values(data, search, few=True)) > 1)


def run_grid(
    data: Dataset, search: SearchSettings, knowledge: Knowledge = NO_KNOWLEDGE, axes: Axes | None = None
) -> Grid:
    """Choices that are not among the `axes` stay as in `data` and `search`."""
    values = dict(grid_axes(data, search) if axes is None else axes)
    if (size := math.prod(map(len, values.values()))) > MOST_SETTINGS:
        raise InputError(f"That makes {size:,} settings, and the limit is {MOST_SETTINGS:,}. Vary fewer choices.")
    cells = [dict(zip(values, combination, strict=True)) for combination in product(*values.values())]
    # Cells that share a preparation run one after another, so that few data sets need be held.
    places = np.arange(size).reshape([len(each) for each in values.values()])
    rank = {name: i for i, name in enumerate(_COSTLY_FIRST)}
    order = places.transpose(np.argsort([rank.get(name, len(rank)) for name in values], kind="stable")).ravel()
    learned = distribute(_learn, Variants(data, search, knowledge), [cells[place] for place in order], "settings")
    edge_lists, refusals = zip(*(learned[place] for place in order.argsort()), strict=True)
    if all(refusals):
        raise InputError(refusals[0])
    return Grid(values, Ensemble(edge_lists, data.known_names), list(refusals), search, knowledge)


def _learn(variants: Variants, changes: Changes) -> tuple[EdgeList, str]:
    return variants.learn(changes)
