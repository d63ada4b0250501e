"""Generated tables, from a CSV file through every analysis: each gives a sane result, or `InputError`."""

from contextlib import suppress

import numpy as np
import pandas as pd
import pytest

import bnexplore as bx
from bnexplore.data.settings import MISSING_RULES
from bnexplore.graphs.knowledge import find_cycle
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS
from tests.support import random_knowledge

SIZES = (1, 2, 3, 5, 12, 40, 63, 64, 65, 129)  # Rows are packed 64 to a word.
KINDS = (
    lambda signal: signal.round(2),
    lambda signal: np.exp(20 * signal),
    lambda signal: (signal * 2).round().astype(int),
    lambda signal: np.where(signal > 0, "yes", "no"),
    lambda signal: np.where(signal > 0, 1, 0),
    lambda signal: np.where(signal == signal.max(), "rare", "usual"),
    lambda signal: np.array(list("abcdefg"))[(signal * 2).astype(int) % 7],
    lambda signal: np.where(signal > 1.5, np.inf, signal),
    lambda signal: np.full(len(signal), 7),
    lambda signal: pd.Timestamp("2020-01-01") + pd.to_timedelta((signal * 99).round(), "D"),
)


def generated_frame(seed):
    rng = np.random.default_rng(seed)
    shared = rng.normal(size=SIZES[seed % len(SIZES)])
    columns = {}
    for place in range(rng.integers(1, 9)):
        column = pd.Series(
            KINDS[rng.integers(len(KINDS))](shared + rng.choice([0, 0.5, 3]) * rng.normal(size=len(shared)))
        )
        columns[f"v{place}"] = column.mask(
            rng.random(len(shared)) < rng.choice([0, 0, 0.05, 0.4, 1], p=[0.2, 0.2, 0.3, 0.25, 0.05])
        )
    return pd.DataFrame(columns)


def prepared(frame, path, seed):
    rng = np.random.default_rng([seed, 1])
    frame.to_csv(path, index=False)
    table = bx.read_table(path)
    usable = sorted(bx.prepare(table).variables)
    return bx.prepare(
        table,
        usable[0] if seed % 4 else None,
        missing=str(rng.choice(["model", "model", *MISSING_RULES])),
        bins=int(rng.integers(2, 6)),
        keep=int(rng.choice([1, 3, 11])),
    )


def are_shares(values):
    values = np.asarray(values, float)
    return bool(((values >= -1e-9) & (values <= 1 + 1e-9)).all())


def check_account(data, known):
    assert (data.codes < data.arity[:, None]).all()
    assert data.account.rows_used == len(data.frame) <= data.account.rows_read
    return data


def check_learn(data, known):
    for algorithm, score in zip(ALGORITHMS, np.roll(list(SCORES), data.n_rows).tolist() * 2, strict=False):
        with suppress(bx.InputError):
            net = bx.learn(data, algorithm=algorithm, score=score, knowledge=known)
            assert find_cycle(net.arcs) is None
            assert set(known.required) <= set(net.arcs) and not set(known.forbidden) & set(net.arcs)
            assert net.score == pytest.approx(bx.score(data, net.arcs, score=score))
    return bx.learn(data, knowledge=known)


def check_compare(data, known):
    result = bx.compare(data, knowledge=known)
    assert not np.diag(result.distances()).any()
    return result


def check_bootstrap(data, known):
    result = bx.bootstrap(data, algorithm="hc", resamples=4, reprepare=data.n_rows % 2 == 1, knowledge=known)
    assert np.allclose(result.links[["frequency", "not_linked", "not_selected"]].sum(axis=1), 1)
    assert all(link.strength > 0.5 for link in result.consensus())
    assert result.describe(result.floor).endswith(".")
    return result


def check_posterior(data, known):
    result = bx.posterior(data, knowledge=known)
    assert are_shares(result.arcs + result.arcs.T)
    assert all(result.arcs.loc[arc] == pytest.approx(1) for arc in known.required)
    return result


def check_sweep(data, known):
    for choice in ("sample_size", "keep", "missing"):
        result = bx.sweep(data, choice, algorithm="hc", knowledge=known)
        assert result.table["distance"][result.current] == 0 and result.summary
    return result


def check_grid(data, known):
    result = bx.grid(data, ["bins", "missing", "score"], algorithm="hc", knowledge=known)
    assert np.allclose(result.links[["share", "not_linked", "not_selected"]].sum(axis=1), 1)
    assert all(result.explain(a, b) for a, b in result.networks.named_pairs[:2])
    return result


def check_ranking(data, known):
    result = bx.rank_choices(data, ["bins", "missing", "score"], algorithm="hc", resamples=5, knowledge=known)
    assert (result.table["low"] <= result.table["high"]).all()
    return result


def check_assess(data, known):
    result = bx.assess(data, resamples=20, knowledge=known)
    assert are_shares(result.links[["settings", "resamples", "probability", "p_value"]])
    assert data.n_rows > 5 or "robust" not in set(result.links["verdict"])
    assert bx.figure(result, kind="forest").table() is not None
    assert result.method and all(result.explain(a, b) for a, b in result.links[["a", "b"]].to_numpy()[:3])
    return result


def check_query(data, known):
    findings = {column.name: column.levels[-1] for column in data.columns[-1:]}
    result = bx.query(data, findings, algorithm="hc", algorithms=["tabu"], scores=[], resamples=5, knowledge=known)
    assert np.allclose(result.table.groupby("variable")["probability"].sum(), 1)
    return result


def check_prediction(data, known):
    findings = {column.name: column.levels[-1] for column in data.columns[-3:] if column.name != data.outcome}
    result = bx.query(data, findings, resamples=5, knowledge=known)
    if data.outcome:
        assert 0 <= result.interval[0] <= result.probability <= result.interval[1] <= 1 + 1e-9
        assert bx.figure(result).table() is not None
    return result


def check_effect(data, known):
    exposure = next((name for name in data.variables if name != data.outcome), None)
    try:
        result = bx.effect(data, exposure, randomised=data.n_rows % 3 == 0, knowledge=known)
    except bx.InputError:
        assert known or None in (exposure, data.outcome)
        return data
    assert not result.interval[0] > result.estimate and not result.interval[1] < result.estimate
    assert result.by_adjustment["weight"].sum() in (0, pytest.approx(1))
    assert "nan" not in " ".join([*result.sentences, result.method]).replace("%", " ").split()
    assert all(bx.figure(result, kind=it).table() is not None for it in ("adjustment", "spread", "network", "size"))
    return result


def check_validation(data, known):
    result = bx.cross_validate(data, algorithms=["hc"], scores=[], folds=3, knowledge=known)
    assert are_shares(result.scores[["auc", "low", "high", "brier"]])
    assert result.calibration()["patients"].sum() == len(result.events)
    return result


# Whatever could be prepared can be analysed, except that validation needs an outcome with enough events.
CHECKS = (
    check_account,
    check_learn,
    check_compare,
    check_bootstrap,
    check_posterior,
    check_sweep,
    check_grid,
    check_ranking,
    check_assess,
    check_query,
    check_prediction,
    check_effect,
)


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(30))
def test_every_analysis_gives_a_sane_result(seed, tmp_path):
    frame = generated_frame(seed)
    try:
        data = prepared(frame, tmp_path / "table.csv", seed)
    except bx.InputError:
        assert len(frame) < 40 or frame.shape[1] < 4, "A table of this size has something to analyse."
        return
    known = random_knowledge(seed, data.variables) if seed % 3 == 0 else bx.Knowledge()
    results = [check(data, known) for check in CHECKS]
    with suppress(bx.InputError):
        results.append(check_validation(data, known))
    for result in results:
        assert "nan" not in repr(result).split() and result._repr_html_()


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("seed", range(12))
def test_a_time_to_event_gives_a_sane_result_under_each_kind_of_score(seed):
    """Times are tied, zero and missing, and every other table has a competing event."""
    rng, frame = np.random.default_rng([seed, 2]), generated_frame(10 * seed + 4 + seed % 6)
    time = pd.Series(rng.exponential(size=len(frame)).round(seed % 3)).mask(rng.random(len(frame)) < 0.05)
    frame = frame.assign(status=np.arange(len(frame)) % (2 + seed % 2), time=time)
    missing = ("model", "median", "model")[seed % 3]
    data, score = (
        bx.prepare(frame, "status", time="time", event=1, missing=missing),
        ("regression", "gaussian")[seed % 2],
    )
    results = [check(data, bx.Knowledge()) for check in CHECKS]
    results += [bx.associate(data, name, "status") for name in data.variables if name != "status"]
    results.append(bx.sweep(data, "bins", [2, "no bins"], algorithm="hc"))
    run = bx.bootstrap(data, score=score, algorithm="hc", resamples=3, reprepare=seed % 4 < 2)
    arcs = bx.posterior(data, score=score).arcs
    assert are_shares(run.frequency) and are_shares(arcs + arcs.T) and not arcs.loc["status"].any()
    assert not any("nan" in repr(result).replace("%", " ").split() for result in results)


@pytest.mark.parametrize(("n_variables", "n_rows"), [(22, 700), (66, 90)])
def test_tables_too_wide_for_the_exact_methods(n_variables, n_rows):
    rng = np.random.default_rng(n_variables)
    signals = rng.normal(size=(n_variables, n_rows)).cumsum(axis=0) / np.arange(1, n_variables + 1)[:, None] ** 0.5
    frame = pd.DataFrame({f"v{place}": KINDS[place % 7](signal) for place, signal in enumerate(signals)})
    data = bx.prepare(frame.mask(rng.random(frame.shape) < 0.02))
    for algorithm in ALGORITHMS.keys() - {"exact"}:
        assert find_cycle(bx.learn(data, algorithm=algorithm, restarts=1).arcs) is None
    for weighting in ("dag", "order"):
        result = bx.posterior(data, weighting=weighting, steps=20_000, chains=2, max_parents=2)
        assert are_shares(result.chain_arcs + result.chain_arcs.swapaxes(1, 2)) and len(result.chain_arcs) == 2


def by_pair(links, columns):
    return {frozenset((row.a, row.b)): [getattr(row, name) for name in columns] for row in links.round(9).itertuples()}


def test_the_order_of_rows_and_columns_changes_nothing():
    rng = np.random.default_rng(0)
    frame = bx.example("heart")
    frame = frame.mask(rng.random(frame.shape) < 0.08)

    def results(frame):
        data = bx.prepare(frame, "target", keep=6)
        run = bx.bootstrap(data, algorithm="hc", resamples=10, reprepare=True)
        return (
            by_pair(run.links, ["frequency", "not_selected", "unsettled"]),
            (run.floor.frequency, round(run.floor.association, 9)),
            by_pair(bx.grid(data, ["bins", "missing", "redundancy"]).links, ["share"]),
            bx.assess(data, resamples=20).links.round(6).to_csv(),
            bx.cross_validate(data, folds=3, algorithms=[], scores=[]).scores.round(9).to_csv(),
        )

    assert results(frame) == results(frame.iloc[rng.permutation(len(frame)), rng.permutation(frame.shape[1])])
