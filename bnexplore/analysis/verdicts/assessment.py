"""A verdict on every link, and on its direction."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd

from bnexplore.analysis.association import associate
from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.verdicts import prose
from bnexplore.analysis.verdicts.evidence import Evidence
from bnexplore.analysis.verdicts.plan import VerdictSettings
from bnexplore.analysis.verdicts.prose import method_paragraph
from bnexplore.analysis.verdicts.rule import FORWARD, MEASURES, judge
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.core.wording import listed
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.search.network import Network

_LEADING = ["a", "b", "verdict", "depends_on", "direction", "support", *MEASURES, "p_value"]


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    data: Dataset
    evidence: Evidence
    network: Network  # the single network that the settings give
    settings: VerdictSettings
    knowledge: Knowledge

    @property
    def grid(self) -> Grid:
        return self.evidence.networks.grid

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row for each link of the single network, or of a quarter of the settings or resamples. Robust ones first.

        `verdict` is "robust", "sensitive" or "unsupported", as is every pair that has no row. A sensitive link
        `depends_on` the choice of that name, or on the "sample". `direction` is the verdict on a → b, or "knowledge".
        `settings` (`n_found` of the `n_settings` that select both), `resamples` and `probability` are the link's
        shares, and `support` is their mean. Those that end in `forward` are the parts of them that are a → b.
        `p_value` is corrected for the search. A link that would be robust but is `explained_by` a variable that
        selection passed over is sensitive, and depends on "keep".
        """
        table, networks = self.evidence.table, self.evidence.networks
        drawn = {(min(a, b), max(a, b)) for a, b in zip(*self.network.matrix.nonzero(), strict=True)}
        if others := sorted(drawn - set(networks.candidates)):
            table = pd.concat([table, networks.measure(others)], ignore_index=True)
        table = judge(table, self.grid, self.data.variables)
        pairs = list(map(frozenset, zip(table["a"], table["b"], strict=True)))
        for column, arcs in (("in_network", self.network.arcs), ("required", self.knowledge.required)):
            members = set(map(frozenset, arcs))
            table[column] = pd.Series([pair in members for pair in pairs], dtype=bool)
        table["explained_by_label"] = table["explained_by"].map(self.data.all_labels)
        return table[
            [
                *_LEADING,
                "explained_by",
                "explained_by_label",
                "in_network",
                "required",
                "n_found",
                "n_settings",
                *FORWARD,
            ]
        ]

    def link(self, a: str, b: str) -> prose.Row | None:
        """The pair's row of `links`, named in either order, if it has one."""
        if self.data.position(a) == self.data.position(b):
            raise InputError("A link joins two different variables. Name another.")
        return next((row for row in self.links.itertuples(index=False) if {row.a, row.b} == {a, b}), None)

    def explain(self, a: str, b: str) -> tuple[str, ...]:
        """The verdict on any pair and the evidence for it, in sentences."""
        link, patients = self.link(a, b), associate(self.data, a, b).summary
        if {(a, b), (b, a)} <= set(self.knowledge.forbidden):
            return ("Not judged. Your knowledge forbids this link, so no network could have it.", patients)
        if link is None:
            return ("Unsupported. Few settings and few resamples link the two directly.", patients)
        verdict = f"{link.verdict.capitalize()}. {prose.why(link, self.grid)}"
        return verdict, prose.on_evidence(link), prose.on_direction(link, self.data.labels), patients

    @property
    def summary(self) -> str:
        """The finding in one sentence, which starts with the outcome's neighbours."""
        return prose.headline(self.links, self.data.outcome, self.data.labels)

    @property
    def lead(self) -> tuple[str, ...]:
        """What is in doubt."""
        outcome, labels = self.data.outcome, self.data.labels
        doubts = prose.outcome_doubts(self.links, outcome, labels) if outcome else ()
        return (*doubts, prose.beside_one_network(self.links, self.settings.label))

    @property
    def remarks(self) -> tuple[str, ...]:
        absent = (*prose.on_selection(self.grid, self.data), *prose.on_follow_up(self.data))
        return (*prose.on_directions(self.links), *absent, *self.notes)

    @property
    def sentences(self) -> tuple[str, ...]:
        """All that follows the `summary`."""
        return (*self.lead, *self.remarks)

    @property
    def notes(self) -> tuple[str, ...]:
        plan, varied = self.evidence.plan, listed(CHOICES[name].phrase for name in self.grid.axes)
        reduced = (
            f"The table is large, so only {varied} varied, with {plan.resamples:,} resamples. "
            "Verdicts close to a cut are less steady for it."
        )
        return (*self.knowledge.notes(self.data.variables, self.data.all_labels), *[reduced] * plan.reduced)

    @property
    def method(self) -> str:
        """The rule, as a paragraph for a paper's methods."""
        return method_paragraph(self.evidence, bool(self.knowledge.required))

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        cautions = (caution.text for caution in self.data.cautions)
        return results_html(self, self.links[_LEADING].fillna({"depends_on": ""}), (*self.sentences, *cautions))
