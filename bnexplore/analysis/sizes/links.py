"""The size of each link: its coefficient in one end's regression on that end's direct links.

Those are its robust links, and the sensitive ones that the best network of regressions has. Any other link is added to
that regression by itself, with the variables that explain it.

A size describes the link. It is not the effect of a treatment, since the other terms may be mediators (Westreich and
Greenland, 2013).
"""

from collections import defaultdict
from dataclasses import replace
from typing import Any

import pandas as pd

from bnexplore.analysis.sizes.regression import Regression
from bnexplore.analysis.sizes.size import FALLS, MIXED, RISES, Size, size_of
from bnexplore.analysis.sizes.terms import Patients, Regressor, Target
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge

_EVENTS_A_COEFFICIENT, _DEVIANCE_A_COEFFICIENT = 4, 10
_SETTLED = ("robust", "knowledge")


class LinkSizes:
    """`links` is a table of verdicts. Each size is computed when it is first asked for."""

    def __init__(self, data: Dataset, links: pd.DataFrame, knowledge: Knowledge) -> None:
        self._data, self._patients, self._knowledge = data, Patients(data), knowledge
        self._sizes: dict[frozenset[str], Size] = {}
        self._covariates: dict[str, Regressor] = {}
        self._rows: dict[frozenset[str], Any] = {}
        self._neighbours: dict[str, list[str]] = defaultdict(list)
        for link in links.sort_values(["p_value", "a", "b"]).itertuples():
            a, b = str(link.a), str(link.b)
            self._rows[frozenset((a, b))] = link
            fitted = link.verdict == "sensitive" and (link.regression_forward or link.regression_backward)
            for one, other in ((a, b), (b, a)) if link.verdict == "robust" or fitted else ():
                self._neighbours[one].append(other)

    def of(self, a: str, b: str) -> Size:
        if (pair := frozenset((a, b))) not in self._sizes:
            self._sizes[pair] = self._sized(*self._ends(a, b))
        return self._sizes[pair]

    def _sized(self, predictor: str, response: str) -> Size:
        link, names = self._rows.get(frozenset((predictor, response))), self._others(predictor, response)
        if link and isinstance(link.explained_by, str) and not link.by_rival:
            named = [it for it in sorted(self._data.variables) if f", {it}, " in f", {link.explained_by}, "]
            names = list(dict.fromkeys([*named, *names]))
        if self._data.randomised and predictor == self._data.exposure:
            names = []
        if response != self._data.outcome:
            curves = link is None or link.verdict != "unsupported"
            return self._fitted(predictor, response, [*map(self._patients.term, names)], curves)
        return self._fitted(predictor, response, [self._as_covariate(name, response) for name in names], True)

    def _others(self, predictor: str, response: str) -> list[str]:
        return [it for it in self._neighbours[response] if it != predictor and self._may_adjust(it, response)]

    def _as_covariate(self, name: str, outcome: str) -> Regressor:
        """A curve, if its own link to the outcome is one: a straight line would leave some of its confounding."""
        if name not in self._covariates:
            term, others = self._patients.term(name), [*map(self._patients.term, self._others(name, outcome))]
            spline = None if term.levels else self._fitted(name, outcome, others, True).spline
            self._covariates[name] = spline.predictor if spline else term
        return self._covariates[name]

    def _fitted(self, predictor: str, response: str, covariates: list[Regressor], curves: bool) -> Size:
        """If the covariates repeat the predictor or separate the results, the weakest go until they don't."""
        patients = self._patients
        target, term = patients.target(response, predictor), patients.term(predictor)
        covariates = affordable(target, term, covariates)
        while covariates and not _is_sound(Regression(patients, target, term, covariates, quick=True)):
            covariates.pop()
        size, of_response = size_of(patients, target, term, covariates, curves), patients.term(response)
        unordered = len(of_response.levels) > 2 and not target.column.ordered and response != self._data.outcome
        return replace(size, sign=MIXED) if unordered and size.sign in (RISES, FALLS) else size

    def _ends(self, a: str, b: str) -> tuple[str, str]:
        """The predictor and the response. With no direction, the response is the end that reads best as one."""
        if self._data.outcome in (a, b):
            other, outcome = (a, b) if b == self._data.outcome else (b, a)
            later = self._knowledge.puts_first(outcome, other) and not self._data.follow_up
            return (outcome, other) if later else (other, outcome)
        for first, second in ((a, b), (b, a)):
            if self._leads(first, second):
                return first, second

        def fitness(name: str) -> tuple[int, bool, str]:
            term, link = self._patients.term(name), self._rows.get(frozenset((a, b)))
            kind = 3 if not term.levels else 1 if len(term.levels) < 3 else 2 if term.column.ordered else 0
            return kind, bool(link and link.b == name), name

        predictor, response = sorted((a, b), key=fitness)
        return predictor, response

    def _may_adjust(self, name: str, response: str) -> bool:
        if self._data.outcome in (name, response):
            return self._ends(name, response)[1] == response
        return not self._leads(response, name)

    def _leads(self, first: str, second: str) -> bool:
        if self._data.randomised and self._data.exposure in (first, second):
            return first == self._data.exposure
        link = self._rows.get(frozenset((first, second)))
        return link.a == first and link.direction in _SETTLED if link else self._knowledge.puts_first(first, second)


def _is_sound(regression: Regression) -> bool:
    width = regression.predictor.width
    estimable = bool(regression.fits) and bool(regression.fits[0].fit.estimable[-width:].all())
    return estimable and not regression.nearly_separates(_DEVIANCE_A_COEFFICIENT)


def affordable(target: Target, predictor: Regressor, covariates: list[Regressor]) -> list[Regressor]:
    """As many of them, in their order, as there are events to estimate."""
    rows = pd.notna(target.values + predictor.recorded)
    left, kept = target.information(rows) // _EVENTS_A_COEFFICIENT - predictor.width, []
    for term in covariates:
        if 0 < term.width <= left:
            left -= term.width
            kept.append(term)
    return kept
