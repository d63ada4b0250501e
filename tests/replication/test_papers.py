from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import typer
from typer.testing import CliRunner

import bnexplore as bx
from bnexplore.api.replication import reproduce
from bnexplore.cli.reproduce import reproduce as command
from bnexplore.data.examples import cards
from bnexplore.replication.papers import order_search, sensitivity, sensitivity_searches
from bnexplore.replication.papers.figures import study_figures
from bnexplore.replication.papers.order_runs import FullRun, order_shares
from bnexplore.replication.papers.replication import FAILS, HOLDS, PARTLY, judge
from bnexplore.replication.papers.sensitivity_published import HC, STOPPING_TABU, TABU
from bnexplore.replication.papers.sensitivity_tables import reason
from bnexplore.replication.simulation.generator import alarm
from bnexplore.replication.simulation.truth import truth_of
from tests.support import reference_data


@pytest.fixture(scope="module")
def first():
    return reproduce("sensitivity", resamples=20)


@pytest.fixture(scope="module")
def second():
    return reproduce("order-search", steps=20_000, repeats=2, samples=3)


def verdict(study, words):
    (found,) = [conclusion.verdict for conclusion in study.conclusions if words in conclusion.claim]
    return found


def test_the_preset_prepares_the_reference_tables(first):
    for name, runs in first.searches.examples.items():
        reference = reference_data(name)
        assert set(runs.data.variables) == set(reference.variables)
        for network in runs.networks.values():
            assert bx.score(reference, network.arcs, score=network.settings.score) == pytest.approx(network.score)


def test_tables_match_independent_measurements(first):
    tables = {table.number: table.frame for table in first.tables}
    assert list(tables) == list(range(1, 9))
    optima = tables[3].query("Algorithm == 'Optimum' and `Data set` != 'Diabetes (Pima)'")["Total"]
    assert optima.tolist() == pytest.approx([-4739.6, -2626.3], abs=0.06)
    assert tables[7]["Families"].tolist() == [5, 6, 7, 8, 8, 8, 7, 7]
    assert tables[8]["Shared with 3 bins"].tolist() == [11, 10, 10]


def test_only_the_papers_tabu_is_hill_climbing(first):
    for runs in first.searches.examples.values():
        assert not runs.distances(HC, STOPPING_TABU).any()
        assert runs.distances(HC, TABU, "class").any()
    assert verdict(first, "if tabu stops at once") == HOLDS
    assert verdict(first, "if tabu goes on") != HOLDS


def test_a_row_has_a_reason_just_where_it_differs(first):
    for table in (first.tables[2], first.tables[4]):
        for published, here, why in table.frame[["Published SHD", "SHD", "Why it differs"]].itertuples(index=False):
            ends = [float(end) for end in published.split(" to ") if end]
            assert bool(why) == (bool(ends) and not ends[0] <= here <= ends[-1])
    assert "among them" in reason("It", 2, (1, 1), [0, 1, 5])
    assert "unexplained" in reason("It", 2, (1, 1), [0, 2, 5])


def test_verdicts_follow_the_numbers(first, second, monkeypatch):
    assert [judge("", checks, "").verdict for checks in ([1, 1], [1, 0], [0, 0])] == [HOLDS, PARTLY, FAILS]
    swapped = {
        name: runs._replace(networks=runs.networks | {STOPPING_TABU: runs.networks["K2"]})
        for name, runs in first.searches.examples.items()
    }
    monkeypatch.setattr(sensitivity, "further_searches", lambda *_: replace(first.searches, examples=swapped))
    assert verdict(reproduce("sensitivity", resamples=10), "if tabu stops at once") == FAILS

    assert verdict(second, "fails to converge") == FAILS
    stuck = [replace(trial, full_runs=[FullRun(False, 10, 0.5)]) for trial in second.trials]
    monkeypatch.setattr(order_search, "run_trials", lambda _: stuck)
    assert verdict(reproduce("order-search", samples=2), "fails to converge") == HOLDS


def test_without_the_pima_example(monkeypatch):
    monkeypatch.setattr(sensitivity_searches, "cards", lambda: {k: v for k, v in cards().items() if k != "pima"})
    study = reproduce("sensitivity", resamples=10)
    assert study.tables[0].frame["Data set"].tolist() == ["Breast cancer", "Heart disease"]
    assert not study.tables[5].frame["Published median"].any()
    assert "Not installed" in study.notes[-1]
    assert len(study_figures(study)[2].plots) == 2


def test_every_orders_share_is_the_exact_posteriors():
    data = truth_of(alarm(), ["VENTLUNG", "ARTCO2", "EXPCO2", "CATECHOL", "HR"]).draw(100, 1)
    shares = [share for _, share in bx.posterior(data, weighting="order").top_orders(120)]
    np.testing.assert_allclose(order_shares(data), shares, rtol=1e-6, atol=1e-15)


def test_the_order_search_study_has_its_eleven_tables(second):
    assert [table.number for table in second.tables] == list(range(1, 12))
    assert verdict(second, "stated numbers") == HOLDS
    exact = second.tables[2].frame.set_index(["Weighting", "Data set"]).sort_index()["Here"]
    for table, weighting in ((second.tables[3], "Without"), (second.tables[4], "With")):
        rows = table.frame.query("Method == 'Exact'").set_index("Data set")["To truth"].sort_index()
        np.testing.assert_allclose(rows, exact[f"{weighting} the order weight"])


def test_the_command_prints_and_writes(tmp_path, first):
    app = typer.Typer()
    app.command()(command)
    result = CliRunner().invoke(app, ["--study", "sensitivity", "--resamples", "20", "--out", str(tmp_path)])
    assert result.exit_code == 0
    assert first.summary in result.stdout
    assert all(table.title in result.stdout for table in first.tables)
    folder = tmp_path / "sensitivity"
    assert pd.read_csv(folder / "conclusions.csv").to_numpy().tolist() == first.verdicts.to_numpy().tolist()
    assert (len(list(folder.glob("table-*.csv"))), len(list(folder.glob("figure-*.svg")))) == (8, 3)
    refused = CliRunner().invoke(app, ["--out", str(folder / "tables.xlsx")])
    assert isinstance(refused.exception, bx.InputError)
