"""An exposure's total effect, and how it varies over the adjustment sets that the networks support."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.baseline import baseline_table
from bnexplore.analysis.sizes.size import Contrast, Size, size_of
from bnexplore.analysis.sizes.terms import Regressor
from bnexplore.analysis.verdicts.plan import EvidenceSettings, judged_data, plan_work
from bnexplore.core.cache import Cache
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.core.tasks import report
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.dataset import Dataset
from bnexplore.data.sheet import as_text
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.effects import caveats, prose
from bnexplore.models.effects.checks import EValue, Overlap, as_risk_ratio, e_value, overlap_of
from bnexplore.models.effects.method import method_paragraph
from bnexplore.models.effects.question import EffectSettings, Question
from bnexplore.models.effects.roles import Adjustment
from bnexplore.models.effects.selection import widening
from bnexplore.models.effects.standardise import Standardised, standardise

_MOST_CELLS, _FEWEST_SETS = 1e8, 8  # rows × columns² × imputations, over all the sets that are fitted
_DOUBT = 0.1  # the weight of networks from which a variable that is adjusted for may follow the exposure
_MATTERS_IN_ERRORS, _MATTERS_IN_SHARE = 0.5, 0.1
_MOST_DOUBTS, _MOST_TRIED = 3, 12


class Alternative(NamedTuple):
    size: Size
    weight: float
    resamples: float  # the share of those networks that imply it
    posterior: float


class OrderInDoubt(NamedTuple):
    """A variable that may be a confounder or a mediator, where that changes the answer."""

    name: str
    follows: float  # the weight of the networks in which it follows the exposure
    if_earlier: Size
    if_later: Size


@dataclass(frozen=True, eq=False, repr=False)
class Effect:
    """Of an exposure with several levels, the attributes are of the clearest against the reference: see `at`."""

    adjustment: Adjustment
    size: Size
    imposed: bool
    horizon: float | None
    memory: Cache
    shown: int = 0  # the place among `size.contrasts`

    @property
    def question(self) -> Question:
        return self.adjustment.question

    @property
    def randomised(self) -> bool:
        return self.question.data.randomised

    @property
    def measure(self) -> str:
        """It is "mean difference", "odds ratio" or "hazard ratio"."""
        return self.size.measure

    @property
    def contrast(self) -> Contrast:
        return self.size.contrasts[self.shown]

    @property
    def estimate(self) -> float:
        return self.contrast.estimate

    @property
    def interval(self) -> tuple[float, float]:
        """95%"""
        return self.contrast.low, self.contrast.high

    @property
    def p_value(self) -> float:
        return self.contrast.p_value

    @property
    def adjusted_for(self) -> tuple[str, ...]:
        return self.size.adjusted_for

    @property
    def contrasts(self) -> pd.DataFrame:
        """One row for each level against the reference."""
        return self.size.table

    @property
    def crude(self) -> Contrast:
        return self.size.crude.contrasts[self.shown]

    def at(self, level: object) -> "Effect":
        """The effect of this level against the reference."""
        names = self.size.predictor.column.levels if self.size.predictor.levels else None
        places = {names[int(value)]: place for place, (value, _) in enumerate(self.size.pairs)} if names else {}
        if as_text(level) not in places:
            raise unknown_name("level to set against the reference", as_text(level), places)
        return replace(self, shown=places[as_text(level)])

    @cached_property
    def risks(self) -> Standardised | None:
        """With and without the exposure, with their difference and ratio. Of a measured outcome, its means."""
        if np.isnan(self.estimate):
            return None
        return self.memory.get(standardise, self.size.regression, *self.size.pairs[self.shown], self.horizon)

    @property
    def crowded_out(self) -> list[str]:
        """Possible confounders that the model couldn't bear."""
        chosen = () if self.imposed or self.randomised else self.adjustment.covariates.for_exposure
        return [name for name in chosen if name not in self.adjusted_for]

    @property
    def e_value(self) -> EValue | None:
        if self.risks is None:
            return None
        deviation = float(self.size.regression.response.std())
        ratio = self.risks.ratio or as_risk_ratio(self.risks.difference, deviation)
        return e_value(ratio) if 0 < ratio.estimate < np.inf else None

    @property
    def overlap(self) -> Overlap:
        return self.memory.get(overlap_of, self.size.regression, *self.size.pairs[self.shown])

    @property
    def alternatives(self) -> list[Alternative]:
        """The heaviest first."""
        return self.memory.get(_alternatives, self.adjustment, self.size)

    @property
    def by_adjustment(self) -> pd.DataFrame:
        """One row for each set that the networks imply, and for the one that is `used`, whose `weight` may be 0."""
        rows = [
            (size.adjusted_for, *shares, *size.contrasts[self.shown][3:6], size is self.size)
            for size, *shares in self.alternatives
        ]
        columns = ["adjusted_for", "weight", "resamples", "posterior", "estimate", "low", "high", "used"]
        return pd.DataFrame(rows, columns=columns)

    @property
    def doubts(self) -> list[OrderInDoubt]:
        """Those that move the estimate most come first."""
        if self.imposed or self.randomised:
            return []

        def shift(doubt: OrderInDoubt) -> float:
            one, other = (it.estimates.values[self.shown] for it in (doubt.if_earlier, doubt.if_later))
            return np.inf if np.isnan(one) != np.isnan(other) else float(abs(one - other))

        own, error = (np.nan_to_num(it[self.shown]) for it in self.size.estimates[:2])
        least = max(_MATTERS_IN_ERRORS * error, _MATTERS_IN_SHARE * abs(own))
        found = [it for it in self.memory.get(_orders_in_doubt, self.adjustment, self.size) if shift(it) > least]
        return sorted(found, key=shift, reverse=True)[:_MOST_DOUBTS]

    @property
    def variables(self) -> pd.DataFrame:
        """Each other variable's `role`, whether it is `adjusted` for, and `why`."""
        roles = self.adjustment.roles
        rows = [(name, role, name in self.adjusted_for, caveats.why(self, name, role)) for name, role in roles.items()]
        rows.sort(key=lambda row: (not row[2], caveats.ROLE_ORDER.index(row[1])))
        return pd.DataFrame(rows, columns=["variable", "role", "adjusted", "why"])

    @property
    def balance(self) -> pd.DataFrame:
        """By level of the exposure, the variables that aren't known to follow it."""
        question, barred = self.question, self.question.later | self.question.restating
        names = [it for it in question.data.variables if it in question.others and it not in barred]
        return self.memory.get(baseline_table, question.data, question.exposure, tuple(names))

    @property
    def summary(self) -> str:
        return prose.headline(self)

    @property
    def sentences(self) -> tuple[str, ...]:
        """All that follows the `summary`."""
        rest = () if np.isnan(self.estimate) else (caveats.across_sets(self), *caveats.limits(self))
        return (*prose.with_intervals(self), *self.warnings, *rest)

    @property
    def warnings(self) -> tuple[str, ...]:
        asked = (caveats.which_came_first(self, doubt) for doubt in self.doubts)
        return (*caveats.cautions(self), *asked)

    @property
    def method(self) -> str:
        """A paragraph for a paper's methods."""
        return method_paragraph(self)

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.variables, self.sentences)


def plan_adjustment(data: Dataset, knowledge: Knowledge, seed: int) -> Adjustment:
    """Like the verdicts, it takes every usable variable, whatever `data`'s bins, selection or missing-value rule."""
    if data.outcome is None or data.exposure is None:
        raise InputError("An effect needs an outcome and an exposure. Name both.")
    check_one_row_a_patient(data.source)
    plan = plan_work(data, EvidenceSettings())
    sample = judged_data(data, plan, seed)
    whole = judged_data(data, plan._replace(n_rows=(data.raw or data).n_rows), seed) if plan.sampled else sample
    return Adjustment(Question(whole, data.exposure, data.outcome, knowledge), sample, seed)


def estimate_effect(adjustment: Adjustment, settings: EffectSettings, horizon: float | None) -> Effect:
    question, imposed = adjustment.question, settings.adjust_for
    for name in imposed or ():
        if name in (question.exposure, question.outcome):
            raise InputError(f"“{name}” is the exposure or the outcome, so it can't be adjusted for. Remove it.")
        if question.data.source:
            question.data.source.column(name)
        question.data.position(name)
    terms = adjustment.terms if imposed is None else adjustment.terms_of(sorted(set(imposed)), True)
    size = size_of(question.patients, question.target, question.term, terms)
    size = size.along_curve()
    if imposed is None and terms:
        size = size.widened(widening(len(adjustment.candidates), size.n_patients))
    return Effect(adjustment, size, imposed is not None, horizon, Cache(), size.leading_place)


def _alternatives(adjustment: Adjustment, used: Size) -> list[Alternative]:
    """In a long table the lightest sets are not fitted."""
    networks, shares = adjustment.networks, defaultdict[frozenset[str], np.ndarray](lambda: np.zeros(3))
    elsewhere = [term.column.name for term in adjustment.terms]
    kinds = np.column_stack([networks.weights, networks.resampled, ~networks.resampled])
    for names, share in zip(networks.adjustment_sets(elsewhere), kinds / kinds.sum(axis=0).clip(1e-12), strict=True):
        shares[names] += share
    own = frozenset(used.adjusted_for)
    found, cells = [Alternative(used, *shares.pop(own, np.zeros(3)).tolist())], 0.0
    for done, names in enumerate(sorted(shares, key=lambda it: (-shares[it][0].round(9), len(it), sorted(it)))):
        if cells > _MOST_CELLS and done >= _FEWEST_SETS:
            break
        report(done, len(shares), "adjustment sets")
        found.append(Alternative(size := used.given(_terms(adjustment, used, sorted(names))), *shares[names].tolist()))
        cells += size.n_patients * sum(len(it.design) ** 2 + 100 for it in size.regression.fits)
    return sorted(found, key=lambda it: -round(it.weight, 9))


def _orders_in_doubt(adjustment: Adjustment, used: Size) -> list[OrderInDoubt]:
    question, found = adjustment.question, []
    follows, following = adjustment.networks.following if question.unplaced else {}, adjustment.following
    for name in [it for it in follows if it in question.unplaced and follows[it] > _DOUBT][:_MOST_TRIED]:
        if name in used.adjusted_for:
            without = used.given([term for term in used.regression.covariates if term.column.name != name])
            found.append(OrderInDoubt(name, follows[name], used, without))
        elif name in following:
            terms = _terms(adjustment, used, [name, *used.adjusted_for])
            found.append(OrderInDoubt(name, follows[name], used.given(terms), used))
    return found


def _terms(adjustment: Adjustment, used: Size, names: Sequence[str]) -> list[Regressor]:
    """Each keeps the shape that it has in the set that is used."""
    shapes = {term.column.name: term for term in (*adjustment.terms, *used.regression.covariates)}
    return [shapes.get(name) or adjustment.question.patients.term(name) for name in names]
