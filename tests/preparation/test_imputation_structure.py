import numpy as np
import pytest
from scipy.stats import chi2_contingency

from bnexplore.preparation.imputation.structure import _strength


def test_each_parent_is_tested_given_the_others_where_both_ends_were_observed():
    rng, arity = np.random.default_rng(0), np.array([2, 3, 4])
    codes = rng.integers(arity[:, None], size=(3, 600)).astype(np.uint8)
    codes[2] = np.where(rng.random(600) < 0.3, codes[1], codes[2])
    mask, weights = rng.random(codes.shape) < 0.2, rng.standard_exponential(600)
    for parent, other in ((0, 1), (1, 0)):
        counts = np.zeros(arity[[other, parent, 2]])
        np.add.at(counts, (codes[other], codes[parent], codes[2]), weights * ~mask[parent] * ~mask[2])
        tests = [chi2_contingency(stratum, correction=False, lambda_="log-likelihood") for stratum in counts]
        statistic, freedom = sum(test.statistic for test in tests), sum(test.dof for test in tests)
        variance = 2 / (9 * freedom)
        found = _strength(codes, mask, arity, weights, np.arange(2), parent, 2)
        assert found == pytest.approx((np.cbrt(statistic / freedom) - 1 + variance) / np.sqrt(variance))
