"""A verdict on every link, and on its direction."""

from dataclasses import dataclass
from functools import cached_property
from itertools import dropwhile
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.association import associate
from bnexplore.analysis.sizes.links import LinkSizes
from bnexplore.analysis.sizes.size import ARCH, U_SHAPE, Size
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.verdicts import prose
from bnexplore.analysis.verdicts.evidence import Evidence, Pairs, gather_evidence
from bnexplore.analysis.verdicts.plan import EvidenceSettings, VerdictSettings
from bnexplore.analysis.verdicts.reasons import Explanation, explain_pair, reconciled_with_sizes
from bnexplore.analysis.verdicts.regressions import PairTests
from bnexplore.analysis.verdicts.rule import MEASURES, VERDICTS, judge, link_verdicts
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.search.network import Network

NOT_JUDGED = "Not judged. Your knowledge forbids this link, so no network could have it."
_LEADING = ["a", "b", "verdict", "reason", "depends_on", "direction", "support", *MEASURES, "p_value"]
_OTHERS = [
    "explained_by",
    "explained_by_label",
    "by_rival",
    "interval",
    "in_network",
    "required",
    "planned",
    "n_found",
    "n_settings",
]
_SIZES = {"sign": "str", "measure": "str", "effect": "float64", "low": "float64", "high": "float64"}
_SIZES |= {"response": "str", "contrast": "str", "adjusted_for": "object"}
_SHARES = ["resamples_linear", "resamples_tables", "resamples_forward"]


class Verdicts(NamedTuple):
    """The part of an assessment that no choice of the user's changes."""

    evidence: Evidence
    table: pd.DataFrame  # of the evidence's candidates
    sizes: LinkSizes

    def of_others(self, pairs: Pairs) -> pd.DataFrame:
        """Rows for pairs that are no candidates, and so are unsupported."""
        return _judged(self.evidence, pairs, self.table)


def gather_verdicts(data: Dataset, settings: EvidenceSettings, knowledge: Knowledge) -> Verdicts:
    evidence = gather_evidence(data, settings, knowledge)
    table = _judged(evidence, evidence.candidates, None)
    sizes = LinkSizes(evidence.data, table, knowledge)
    if (reconciled := reconciled_with_sizes(table, sizes, evidence.data.outcome))["verdict"].equals(table["verdict"]):
        return Verdicts(evidence, reconciled, sizes)
    return Verdicts(evidence, reconciled, LinkSizes(evidence.data, reconciled, knowledge))


def _judged(evidence: Evidence, pairs: Pairs, candidates: pd.DataFrame | None) -> pd.DataFrame:
    tests = PairTests(evidence.data, evidence.regressions)
    measured = evidence.measure(pairs, tests, candidates)
    verdicts = link_verdicts(measured) if candidates is None else np.full(len(pairs), "unsupported")
    table = judge(measured, verdicts, evidence.data.variables)
    reasons = pd.DataFrame(
        [explain_pair(it, evidence, tests) for it in table.itertuples()], columns=Explanation._fields
    )
    return table.join(reasons.astype(dict.fromkeys(Explanation._fields, "str") | {"by_rival": bool}))


def _size_row(size: Size) -> tuple[object, ...]:
    it = size.leading
    return size.sign, size.measure, it.estimate, it.low, it.high, size.target.column.name, it.text, size.adjusted_for


@dataclass(frozen=True, eq=False, repr=False)
class Assessment:
    data: Dataset  # every variable, with the user's own bins, to show the patients by
    verdicts: Verdicts
    network: Network  # the single network that the settings give
    settings: VerdictSettings
    knowledge: Knowledge

    @property
    def evidence(self) -> Evidence:
        return self.verdicts.evidence

    @property
    def grid(self) -> Grid:
        return self.evidence.grid

    @cached_property
    def links(self) -> pd.DataFrame:
        """One row for each of the outcome's pairs and each pair that some networks link. Robust ones come first.

        `verdict` is "robust", "sensitive" or "unsupported", as is every pair that has no row. `reason` says why a link
        is not robust: it is "explained" by the variables in `explained_by`, there is "no association" beyond
        `interval`, it `depends_on` a "choice", or there are "too few patients". `direction` is the verdict on a → b,
        or "knowledge". `settings` (`n_found` of `n_settings`) and `resamples` are the shares that find the link, and
        `support` their weighted mean. `p_value` is adjusted for the other variables and corrected for the search.

        `effect`, from `low` to `high`, is the `measure` of the `response` for the other variable's `contrast`, with
        `adjusted_for` held equal. `sign` is "+", "−", "U" or "∩", or "±" where it differs from level to level.
        """
        return self._sized(self.judgements)

    @cached_property
    def judgements(self) -> pd.DataFrame:
        """`links` without the sizes, which take a regression each."""
        table, position = self.verdicts.table, self.evidence.data.position
        shown = {(min(pair), max(pair)) for pair in ([*map(position, arc)] for arc in self._arcs_to_judge)}
        if others := sorted(shown - set(self.evidence.candidates)):
            table = pd.concat([table, self.verdicts.of_others(others)], ignore_index=True)
        order = table.assign(rank=table["verdict"].map(VERDICTS.index), doubt=-table["support"].round(9))
        return self._marked(table.loc[order.sort_values(["rank", "doubt", "p_value", "a", "b"]).index])

    @property
    def _arcs_to_judge(self) -> list[tuple[str, str]]:
        judged = set(self.data.variables)
        return [arc for arc in (*self.network.arcs, *self.knowledge.required) if judged >= set(arc)]

    def _marked(self, table: pd.DataFrame) -> pd.DataFrame:
        pairs, table = list(map(frozenset, zip(table["a"], table["b"], strict=True))), table.reset_index(drop=True)
        for column, arcs in (("in_network", self.network.arcs), ("required", self.knowledge.required)):
            members = set(map(frozenset, arcs))
            table[column] = pd.Series([pair in members for pair in pairs], dtype=bool)
        return table[[*_LEADING, *_OTHERS, *_SHARES]]

    def _sized(self, table: pd.DataFrame) -> pd.DataFrame:
        sizes = [_size_row(self.verdicts.sizes.of(a, b)) for a, b in zip(table["a"], table["b"], strict=True)]
        table = table.join(pd.DataFrame(sizes, table.index, list(_SIZES)).astype(_SIZES))
        return table[[*_LEADING, *_SIZES, *_OTHERS, *_SHARES]]

    def size(self, a: str, b: str) -> Size:
        """Of any pair. Its `table` has every contrast, `crude` the unadjusted size and `curve` the shape of a curve."""
        self._check_pair(a, b)
        return self.verdicts.sizes.of(a, b)

    def _check_pair(self, a: str, b: str) -> None:
        if self.data.position(a) == self.data.position(b):
            raise InputError("A link joins two different variables. Name another.")

    def link(self, a: str, b: str) -> prose.Row | None:
        """The pair's row of `links`, named in either order, if it has one."""
        self._check_pair(a, b)
        table = self.judgements
        return next(self._sized(table[table["a"].isin([a, b]) & table["b"].isin([a, b])]).itertuples(index=False), None)

    def judged(self, a: str, b: str) -> prose.Row | None:
        """`link`, for any pair that the knowledge allows."""
        link = self.link(a, b)
        low, high = sorted(map(self.evidence.data.position, (a, b)))
        if not self.evidence.regressions.possible[low, high]:
            return None
        return link or next(self._sized(self._marked(self.verdicts.of_others([(low, high)]))).itertuples(index=False))

    def explain(self, a: str, b: str) -> tuple[str, ...]:
        """The verdict on any pair and the evidence for it, in sentences."""
        link = self.judged(a, b)
        patients = associate(self.data, a, b).in_words(link is None or link.sign not in (U_SHAPE, ARCH))
        if link is None:
            return NOT_JUDGED, patients
        verdict = f"{str(link.verdict).capitalize()}. {prose.why(link, self.grid)}"
        evidence = f"{prose.on_evidence(link, self.data)} {prose.on_choices(link, self.grid)}"
        return verdict, evidence, prose.on_direction(link, self.data), self.size(a, b).summary, patients

    @property
    def summary(self) -> str:
        """The finding in one sentence, which starts with the outcome's neighbours."""
        return prose.headline(self.judgements, self.data.outcome, self.data.labels, self._later)

    @property
    def _later(self) -> list[str]:
        """The labels of the variables in the tiers after the outcome's."""
        tiers = dropwhile(lambda tier: self.data.outcome not in tier, self.knowledge.tiers)
        later = set().union(*list(tiers)[1:])
        return [label for name, label in self.data.labels.items() if name in later]

    @property
    def lead(self) -> tuple[str, ...]:
        """What is in doubt."""
        outcome = self.data.outcome
        return tuple(prose.outcome_doubts(self.judgements, outcome, self.data.labels)) if outcome else ()

    @property
    def beside_one_network(self) -> str:
        """The one sentence that depends on the bins, the algorithm and the score."""
        return prose.beside_one_network(self.judgements, self.network, len(self.data.labels))

    @property
    def remarks(self) -> tuple[str, ...]:
        return (
            *prose.on_directions(self.judgements, self.data),
            *prose.on_follow_up(self.data, self._later),
            *self.notes,
        )

    @property
    def sentences(self) -> tuple[str, ...]:
        """All that follows the `summary`."""
        return (*self.lead, self.beside_one_network, *self.remarks)

    @property
    def notes(self) -> tuple[str, ...]:
        labels = {entry.name: entry.label for entry in self.data.source.entries} if self.data.source else None
        return (*self.knowledge.notes(self.data.variables, labels), *prose.on_size(self.evidence))

    @property
    def method(self) -> str:
        """The rule, as a paragraph for a paper's methods."""
        return prose.method_paragraph(self.evidence, bool(self.knowledge.required))

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        cautions = (caution.text for caution in self.data.cautions)
        shown = self.links[[*_LEADING, *_SIZES]].fillna({"reason": "", "depends_on": ""})
        return results_html(self, shown, (*self.sentences, *cautions))
