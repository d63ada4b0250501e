import numpy as np
import pytest

import bnexplore as bx
from bnexplore.core.tasks import watching
from bnexplore.search import delta_scores
from tests.support import known_network

DATA = bx.prepare(known_network("alarm").sample(2000, 0))


@pytest.fixture
def as_if_large(monkeypatch):
    monkeypatch.setattr(delta_scores, "_QUICK_PAIR_ROWS", 0)
    monkeypatch.setattr("bnexplore.core.tasks._REPORT_SECONDS", 0)


@pytest.mark.parametrize("algorithm", ["tabu", "ges", "k2", "best"])
def test_a_search_on_its_own_thread_finds_the_same(algorithm, request):
    expected = bx.learn(DATA, algorithm=algorithm)
    request.getfixturevalue("as_if_large")
    assert bx.learn(DATA, algorithm=algorithm).arcs == expected.arcs


def test_an_abandoned_kernel_is_told_to_halt(as_if_large):
    memory = delta_scores.new_delta_scores(3)

    def endless():
        while not memory.halted[0]:
            pass

    def abandon(*_):
        raise KeyboardInterrupt

    scorer = type("Scorer", (), {"cost": 1})
    with pytest.raises(KeyboardInterrupt), watching(abandon):
        delta_scores.run_stoppably(memory, scorer, endless)
    assert memory.halted[0]


@pytest.mark.parametrize("algorithm", ["tabu", "ges", "k2", "best"])
def test_a_halted_search_adds_no_parent(algorithm, monkeypatch):
    def halted(memory, scorer, search, *arguments):
        memory.halted[0] = True
        search(*arguments)

    for module in ("local_search", "ges", "k2", "order_search"):
        monkeypatch.setattr(f"bnexplore.search.{module}.run_stoppably", halted)
    assert not np.any(bx.learn(DATA, algorithm=algorithm).matrix)
