from functools import cache

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.core import tasks
from bnexplore.posterior import result as posterior_result
from bnexplore.posterior.mcmc.sampling import sample_untempered
from tests.posterior.enumeration import BELIEFS, EVERYTHING, check_against_enumeration
from tests.support import random_frame

both_weightings = pytest.mark.parametrize("weighting", ["dag", "order"])


@pytest.fixture
def untempered(monkeypatch):
    """Sends small problems to the untempered chains, with so few candidates that most families need a slot move."""
    monkeypatch.setattr(posterior_result, "sample", lambda problem: sample_untempered(problem, 2))


@cache
def small():
    return bx.prepare(random_frame(7, 4, 30))


@both_weightings
@pytest.mark.parametrize("knowledge", [BELIEFS, EVERYTHING])
def test_untempered_chains_have_the_enumerated_target_whatever_the_candidates(untempered, weighting, knowledge):
    result = bx.posterior(small(), knowledge=knowledge, method="prior", weighting=weighting, tolerance=0.012)
    assert result.pruning is None
    check_against_enumeration(result, small(), knowledge)


@both_weightings
def test_seventy_variables_in_blocks_match_each_blocks_exact_answer(weighting):
    frames = [random_frame(block, 5, 100).add_prefix(f"b{block}_") for block in range(14)]
    apart = [(a, b) for first in frames for second in frames if first is not second for a in first for b in second]
    settings = {"weighting": weighting, "max_parents": 3}
    result = bx.posterior(
        pd.concat(frames, axis=1), knowledge=bx.Knowledge(forbidden=apart), tolerance=0.04, **settings
    )
    for frame in frames:
        exact = bx.posterior(frame, **settings).arcs
        assert np.abs(result.arcs.loc[exact.index, exact.columns] - exact).max(axis=None) < 0.04
    assert not any("pruned" in note for note in result.notes)


def test_untempered_chains_that_ran_too_briefly_say_so():
    result = bx.posterior(random_frame(0, 45, 60), method="partition", steps=100_000, max_parents=2)
    assert not result.converged
    assert result.diagnostics.steps <= 100_000
    assert "same moves" in result.notes[0]


def test_rows_columns_and_threads_change_nothing(untempered):
    frame, settings = random_frame(4, 6, 80), {"method": "prior", "steps": 200_000, "knowledge": EVERYTHING}
    first = bx.posterior(frame, **settings).estimates.arcs
    shuffled = frame.sample(frac=1, random_state=0).iloc[:, ::-1]
    second = tasks.run_tasks(lambda *_: bx.posterior(shuffled, **settings).estimates.arcs, None, [0, 1], "runs")[0]
    assert (first - second).abs().max(axis=None) < 1e-9
