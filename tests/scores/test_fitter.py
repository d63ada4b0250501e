import json

import numpy as np
import pytest
import statsmodels.api as sm
from scipy.stats import chi2
from statsmodels.miscmodels.ordinal_model import OrderedModel
from statsmodels.tools.numdiff import approx_hess3

import bnexplore as bx
from bnexplore.core.jit import kernel
from bnexplore.data.values import COX, LINEAR, MULTINOMIAL, ORDINAL
from bnexplore.scores.numerics import chi_square_tail, exponentiate
from bnexplore.scores.regression.fitter import fit_model
from tests.support import REFERENCE

N = 400
seeds = pytest.mark.parametrize("seed", range(3))


def predictors(seed):
    rng = np.random.default_rng(seed)
    design = np.array([rng.normal(size=N), rng.random(N) < 0.3, rng.lognormal(size=N)])
    return rng, design, np.array([0.8, -0.6, 0.2]) @ design


def check(fit, log_likelihood, coefficients, errors):
    assert fit.log_likelihood == pytest.approx(log_likelihood, abs=1e-6)
    assert fit.coefficients == pytest.approx(coefficients, abs=1e-6, rel=1e-6)
    assert np.sqrt(fit.covariance.diagonal()) == pytest.approx(errors, rel=1e-6)


@seeds
def test_linear(seed):
    rng, design, eta = predictors(seed)
    theirs = sm.OLS(y := 3 + eta + rng.normal(size=N), sm.add_constant(design.T)).fit()
    check(fit_model(LINEAR, y, design), theirs.llf, theirs.params, theirs.bse * np.sqrt(theirs.df_resid / N))


@seeds
@pytest.mark.parametrize("levels", [2, 4])
def test_logistic_and_multinomial(seed, levels):
    rng, design, eta = predictors(seed)
    y = (np.outer(eta, np.linspace(0, 1, levels)) + rng.gumbel(size=(N, levels))).argmax(axis=1)
    theirs = sm.MNLogit(y, sm.add_constant(design.T)).fit(disp=False, tol=1e-12)
    check(fit_model(MULTINOMIAL, y, design), theirs.llf, theirs.params.ravel(), theirs.bse.ravel())


@seeds
def test_ordinal(seed):
    """statsmodels stops short of the maximum and has other thresholds, so its likelihood is asked at ours."""
    rng, design, eta = predictors(seed)
    y = np.searchsorted([-1, 0.5, 2], eta + rng.logistic(size=N))
    fit, model = fit_model(ORDINAL, y, design), OrderedModel(y, design.T, distr="logit")

    def likelihood(ours):
        return model.loglike(np.concatenate([ours[3:], ours[:1], np.log(np.diff(ours[:3]))]))

    information = -approx_hess3(fit.coefficients, likelihood, epsilon=3e-4)
    gradient = [likelihood(fit.coefficients + it) - likelihood(fit.coefficients - it) for it in 1e-5 * np.eye(6)]
    maximum = fit.coefficients + np.linalg.solve(information, np.array(gradient) / 2e-5)
    check(fit, likelihood(fit.coefficients), maximum, np.sqrt(np.linalg.inv(information).diagonal()))


@seeds
@pytest.mark.parametrize("decimals", [0, 1, 9])
def test_cox_with_and_without_ties(seed, decimals):
    rng, design, eta = predictors(seed)
    time, event = (rng.exponential(size=N) * np.exp(-eta)).round(decimals), rng.random(N) < 0.7
    theirs = sm.PHReg(time, design.T, event, ties="efron").fit(start_params=[0.8, -0.6, 0.2], tol=1e-12)
    check(fit_model(COX, event, design, time), theirs.llf, theirs.params, theirs.bse)


@pytest.mark.parametrize(("unit", "theirs"), json.loads((REFERENCE / "models.json").read_text())["cox"].items())
def test_cox_agrees_with_r(unit, theirs):
    frame = bx.example("gbsg")
    design = np.array([frame["horTh"] == "Yes", *(frame[it] for it in ("age", "tsize", "pnodes", "progrec"))], float)
    fit = fit_model(COX, (frame["cens"] == "Yes").to_numpy(), design, frame["time"].to_numpy(float) // int(unit))
    check(fit, *theirs.values())


@pytest.mark.parametrize(("kind", "cuts"), [(MULTINOMIAL, [0]), (MULTINOMIAL, [-1, 1]), (ORDINAL, [-1, 1])])
def test_separation_gives_nearly_a_perfect_fit(kind, cuts):
    x = np.random.default_rng(0).normal(size=N)
    assert -0.02 * N < fit_model(kind, np.searchsorted(cuts, x), x[None]).log_likelihood <= 1e-9


def test_cox_survives_a_predictor_that_orders_the_times_or_has_an_outlier():
    time, event = np.arange(1.0, 101), np.ones(100, bool)
    null = fit_model(COX, event, np.empty((0, 100)), time).log_likelihood
    for x in (time, np.append(time[:-1] % 2, 1e6)):
        assert null <= fit_model(COX, event, x[None], time).log_likelihood <= 0


@pytest.mark.parametrize("kind", [LINEAR, MULTINOMIAL, ORDINAL, COX])
def test_a_collinear_column_adds_nothing(kind):
    rng, design, eta = predictors(0)
    y = np.searchsorted([0] if kind == COX else [0, 1], eta + rng.logistic(size=N))
    time = rng.random(N) if kind == COX else None
    plain, padded = (fit_model(kind, y, it, time) for it in (design, np.vstack([design, design[0] - 2 * design[1]])))
    assert padded.log_likelihood == pytest.approx(plain.log_likelihood, abs=1e-8)
    assert padded.estimable.sum() == len(plain.coefficients)


@kernel
def numerics(values, statistic, freedom):
    exponentiate(values)
    return chi_square_tail(statistic, freedom)


@pytest.mark.parametrize(("statistic", "freedom"), [(0.0, 1), (3.84, 1), (50.0, 2), (9.0, 5), (400.0, 361), (900.0, 4)])
def test_the_numerics_agree_with_the_libraries(statistic, freedom):
    values = np.linspace(-300, 300, 1001)
    expected = np.exp(values)
    assert numerics(values, statistic, freedom) == pytest.approx(chi2.sf(statistic, freedom), rel=1e-9, abs=0)
    assert values == pytest.approx(expected, rel=2e-14, abs=0)
