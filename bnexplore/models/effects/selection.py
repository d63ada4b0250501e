"""Double selection (Belloni, Chernozhukov and Hansen, 2014): the covariates that predict the outcome or the exposure.

Choosing by the outcome alone drops a confounder whose link to it is weak, which biases the effect and narrows its
interval. The test is lenient for the outcome, where a needless covariate costs little, and stricter for the exposure,
where it costs precision.

In a few hundred patients, Wald's interval from a selected model is a little too narrow. So with k candidates and n
patients, its variance is raised by the share 2k / n, and by a quarter at most.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.sizes.regression import Regression, curvature
from bnexplore.analysis.sizes.size import curve_for
from bnexplore.analysis.sizes.terms import Regressor
from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.jit import kernel
from bnexplore.core.tasks import report
from bnexplore.data.dataset import Dataset
from bnexplore.models.effects.question import Question
from bnexplore.scores.scorer import Scorer, new_scorer, run_tests
from bnexplore.scores.settings import MOST_PARENTS, ScoreSettings

FOR_OUTCOME, FOR_EXPOSURE = 0.15, 0.1  # p-values
_USUAL_WIDTH = 15  # Among more candidates those shrink in proportion, or chance would fill the model.
_MOST_CHOSEN = 30  # for each of the two
_QUICK_REGRESSIONS = 60_000  # rows × variables. Above, the tests are those of linear models.
CURVED = _ASSOCIATED = 0.01
_DEVIANCE = 5  # for each coefficient. It is lenient, since a dropped confounder does more harm than a crowded model.
_MOST_WIDENING = 1.25


class Covariates(NamedTuple):
    """By name, the p-value at which each was chosen."""

    for_outcome: dict[str, float]
    for_exposure: dict[str, float]

    @property
    def ranked(self) -> list[str]:
        """The likeliest confounders first."""

        def weakness(name: str) -> tuple[float, float, str]:
            both = self.for_outcome.get(name, 1.0), self.for_exposure.get(name, 1.0)
            return max(both), min(both), name

        return sorted(self.for_outcome | self.for_exposure, key=weakness)


def select_covariates(data: Dataset, exposure: str, outcome: str, candidates: Sequence[str]) -> Covariates:
    tests, shrink = _Tests(data), min(_USUAL_WIDTH / max(len(candidates), 1), 1)

    def forward(response: str, given: list[str], alpha: float) -> dict[str, float]:
        chosen: dict[str, float] = {}
        while len(chosen) < min(len(candidates), _MOST_CHOSEN):
            report(len(chosen), 0, "covariates")
            p_values = tests.p_values(response, [*given, *chosen], [it for it in candidates if it not in chosen])
            if not p_values[best := min(p_values, key=p_values.__getitem__)] < alpha:
                break
            chosen[best] = p_values[best]
        return chosen

    for_exposure = {} if data.randomised else forward(exposure, [], FOR_EXPOSURE * shrink)
    return Covariates(forward(outcome, [exposure], FOR_OUTCOME * shrink), for_exposure)


def widening(n_candidates: int, n_patients: int) -> float:
    return min(1 + 2 * n_candidates / n_patients, _MOST_WIDENING)


def associated(data: Dataset, exposure: str, names: Sequence[str]) -> set[str]:
    """Those that go with the exposure, unadjusted. A long chain of arcs can join two variables that don't."""
    p_values = _Tests(data).p_values(exposure, [], names) if names else {}
    return {name for name, p_value in p_values.items() if p_value < _ASSOCIATED}


class _Tests:
    def __init__(self, data: Dataset) -> None:
        quick = data.n_rows * len(data.columns) <= _QUICK_REGRESSIONS
        self._scorer = new_scorer(data, ScoreSettings(score="regression" if quick else "gaussian"), MOST_PARENTS)
        self._place = dict(zip(data.variables, self._scorer.column.argsort().tolist(), strict=True))

    def p_values(self, response: str, given: Sequence[str], others: Sequence[str]) -> dict[str, float]:
        """Rounded, so that the order of the rows breaks no tie."""
        held, tried = (np.array([self._place[name] for name in it], np.int64) for it in (given, others))
        _test(self._scorer, self._place[response], held, tried, found := np.ones(len(self._place)))
        return {name: float(f"{found[self._place[name]]:.4g}") for name in others}


@kernel
def _test(scorer: Scorer, response: int, given: Ints, others: Ints, p_values: Floats) -> None:
    run_tests(scorer, response, given, others, p_values, 0.0)


def shaped(question: Question, names: Sequence[str], imposed: bool = False) -> list[Regressor]:
    """Each measurement as a curve if that fits better than a straight line. The last go if the fit can't bear them."""
    patients, target, exposure = question.patients, question.target, question.term
    terms = [patients.term(name) for name in names]
    while (
        terms and not imposed and Regression(patients, target, exposure, terms, quick=True).nearly_separates(_DEVIANCE)
    ):
        terms.pop()
    best = Regression(patients, target, exposure, terms, quick=True)
    for place, term in enumerate(terms):
        if curve := curve_for(target, term, best.rows):
            tried = Regression(patients, target, exposure, [*terms[:place], curve, *terms[place + 1 :]], quick=True)
            if curvature(best, tried) < CURVED and not tried.nearly_separates(2 * _DEVIANCE):
                best, terms[place] = tried, curve
    return terms
