"""How well predictions rank patients, how often their intervals hold the truth, and what a query takes.

Run: python -m benchmarks.what_if [time|calls|examples|risks|coverage|auc|chance]...
"""

import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
from pgmpy.inference import VariableElimination
from scipy.special import expit
from sklearn.metrics import roc_auc_score

import bnexplore as bx
from benchmarks.timing import best_time, duration, print_row
from bnexplore.api.prediction import cross_validate, fit, predictor
from bnexplore.data.codes import GAP
from bnexplore.data.examples import cards
from bnexplore.data.table import table_from_frame
from bnexplore.models.inference import infer
from bnexplore.models.predictor import Predictor
from bnexplore.replication.simulation.generator import alarm
from bnexplore.report.fitted_formats import xmlbif_text

LEAST_RATIO = 25
ALARM_PART = ["CO", "HR", "STROKEVOLUME", "LVFAILURE", "HYPOVOLEMIA", "LVEDVOLUME", "CVP", "HISTORY", "TPR", "BP"]


def time_against_peers(repeats: int = 20) -> bool:
    """Every marginal of the heart network given three findings, and then a whole answer."""
    data = bx.prepare(bx.example("heart"), "target")
    regression, asked = predictor(data), predictor(data, score="bic")
    assert isinstance(asked, Predictor)
    findings = {"sex": "Male", "cp": "Asymptomatic", "exang": "No"}
    case, names = asked.query(findings).case, asked.data.variables
    unknown, elimination = (
        [name for name in names if name not in findings],
        VariableElimination(asked.fitted.to_pgmpy()),
    )
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder) / "heart.bifxml").write_text(xmlbif_text(asked.fitted), "utf-8")
        network = pyagrum.loadBN(str(path))
    propagation = pyagrum.LazyPropagation(network)

    def with_pyagrum() -> object:
        propagation.eraseAllEvidence()
        propagation.setEvidence(findings)
        return [propagation.posterior(name) for name in unknown]

    ways: dict[str, Callable[[], object]] = {
        "bnexplore": partial(infer, asked.fitted.tables, case[None], np.flatnonzero(case == GAP)),
        "pyAgrum": with_pyagrum,
        "pgmpy": lambda: [elimination.query([name], findings, show_progress=False) for name in unknown],
        "all 111 networks": lambda: asked.query(findings).notes,
        "regression network": lambda: regression.query(findings).summary,
    }
    seconds = {name: best_time(way, most=repeats)[0] for name, way in ways.items()}
    for name, taken in seconds.items():
        print(f"{name:18} {1000 * taken:8.3f} ms {taken / seconds['bnexplore']:8.1f}×")
    return min(seconds["pyAgrum"], seconds["pgmpy"]) / seconds["bnexplore"] >= LEAST_RATIO


def time_regression_network() -> bool:
    """Whole calls, from prepared data."""
    for name, card in cards().items():
        data = bx.prepare(bx.example(name), card.outcome, time=card.time)
        calls = partial(bx.query, data, {}), partial(bx.cross_validate, data, algorithms=[], scores=[])
        print_row(name, *(duration(best_time(call, most=3, clock=time.process_time)[0]) for call in calls))
    return True


def accuracy_on_examples() -> bool:
    differences = []
    for name, card in cards().items():
        checked = cross_validate(bx.prepare(bx.example(name), card.outcome, time=card.time), algorithms=[], scores=[])
        differences.append(checked.scores["difference"][0])
        print(f"{name:14} {checked.summary}")
    return bool(min(differences) > -0.01)


def risk_factors(n_rows: int, design: str, rng: np.random.Generator) -> tuple[pd.DataFrame, np.ndarray]:
    """Twelve correlated variables, six of which are risk factors, and each patient's true linear predictor."""
    z = 0.6 * rng.normal(size=(n_rows, 3)).repeat(4, axis=1) + 0.8 * rng.normal(size=(n_rows, 12))
    x = np.column_stack([z[:, :6], np.exp(0.7 * z[:, 6:8]), z[:, 8:11] > 0.4, np.digitize(z[:, 11], [-0.5, 0.6])])
    eta = 0.7 * x[:, 0] - 0.25 * x[:, 4] + 0.4 * x[:, 6] + 0.8 * x[:, 8] + 0.3 * x[:, 9] + 0.2 * x[:, 11] - 2
    if design == "curved":
        eta += 0.35 * x[:, 1] ** 2 + np.maximum(x[:, 4] - 0.5, 0) + 0.6 * x[:, 0] * x[:, 8] - 0.5
    return pd.DataFrame(x).add_prefix("x"), eta


def risk_coverage(design: str, n_rows: int, n_tables: int, n_patients: int = 20) -> np.ndarray:
    """The share of intervals that hold the true risk: with all findings, and with three of them.

    The truth with three findings is the mean risk of those who have them in a large population.
    """
    rng, held, timed = np.random.default_rng(n_rows), [], design in ("survival", "competing")
    population, etas = risk_factors(200_000, design, rng)
    hazards, other = np.exp(etas), 0.3 * (design == "competing")
    risks = -np.expm1(-hazards - other) * hazards / (hazards + other) if timed else expit(etas)
    few = ["x0", "x8", "x10"]
    age, smoker, proxy = population[few].to_numpy().T
    for _ in range(n_tables):
        frame, eta = risk_factors(n_rows, design, rng)
        if design == "gaps":
            frame = frame.mask(rng.random(frame.shape) < 0.15)
        if timed:
            times = rng.exponential(size=(3, n_rows)) / np.broadcast_arrays(0.4, np.exp(eta), other + 1e-9)
            frame = frame.assign(y=times.argmin(axis=0), t=times.min(axis=0))
            data = bx.prepare(frame, "y", time="t", event=1, censored=0, horizon=1)
        else:
            data = bx.prepare(frame.assign(y=(rng.random(n_rows) < expit(eta)).astype(int)), "y")
        asked = predictor(data)
        for row in rng.integers(len(population), size=n_patients):
            patient = population.iloc[row]
            alike = (abs(age - age[row]) < 0.1) & (smoker == smoker[row]) & (proxy == proxy[row])
            cases = ((patient, risks[row]), (patient[few], risks[alike].mean()))
            held.append([np.searchsorted(asked.query(findings).interval, truth) == 1 for findings, truth in cases])
    return np.mean(held, axis=0)


def risk_intervals(n_tables: int = 40) -> bool:
    shares = []
    for n_rows, design in product((300, 2000), ("straight", "curved", "gaps", "survival", "competing")):
        shares.append(risk_coverage(design, n_rows, n_tables))
        print(f"{n_rows:5,} rows, {design:9}: {shares[-1][0]:.1%} with all findings, {shares[-1][1]:.1%} with three")
    return bool(np.min(shares) >= 0.92)


def coverage(n_tables: int = 30, n_patients: int = 20) -> bool:
    """Ten variables of ALARM. The truth is the share among a million cases with the same three findings."""
    population, rng, shares = alarm().sample(1_000_000, 1000)[ALARM_PART], np.random.default_rng(0), []
    for n_rows, score in product((100, 300, 3000), ("regression", "bic")):
        held = []
        for seed in range(n_tables):
            data = bx.prepare(alarm().sample(n_rows, seed)[ALARM_PART], "CO")
            asked = predictor(data, score=score, algorithms=[], scores=[])
            for row in rng.integers(len(population), size=n_patients):
                findings = {name: population[name][row] for name in rng.choice(ALARM_PART[1:], 3, replace=False)}
                alike = np.all([population[name] == level for name, level in findings.items()], axis=0)
                low, high = asked.query(findings, "LOW").interval
                held.append(low <= (population["CO"][alike] == "LOW").mean() <= high)
        shares.append(np.mean(held))
        print(f"{n_rows:5,} rows, {score:10}: {shares[-1]:.0%} of {len(held)} intervals hold the truth")
    return bool(min(shares) > 0.85)


def cohort(n_rows: int, shift: float, rng: np.random.Generator) -> pd.DataFrame:
    """Ten measurements, five of which are higher by `shift` in the 40% with the outcome."""
    events = rng.random(n_rows) < 0.4
    values = rng.normal(size=(n_rows, 10)) + shift * np.outer(events, np.arange(10) < 5)
    return pd.DataFrame(values).add_prefix("x").assign(y=events.astype(int))


def auc_coverage(n_tables: int = 100) -> bool:
    """The truth is the AUC, on 10,000 new patients, of the network that was learned from all 300."""
    rng, shares = np.random.default_rng(0), []
    for shift, score in product((0, 0.2, 0.45, 0.9), ("bic", "aic")):
        population, held = table_from_frame(cohort(10_000, shift, rng)), []
        for _ in range(n_tables):
            data = bx.prepare(cohort(300, shift, rng), "y")
            found = cross_validate(data, algorithm="hc", score=score, algorithms=[], scores=[]).scores.iloc[0]
            cases = data.encode(population).T.copy()
            events, cases[:, -1] = cases[:, -1] == 1, GAP
            tables = fit(data, bx.learn(data, algorithm="hc", score=score)).tables
            truth = roc_auc_score(events, infer(tables, cases, np.array([10]))[:, 1].round(12))
            held.append(found["low"] - 1e-9 <= truth <= found["high"] + 1e-9)
        shares.append(np.mean(held))
        print(f"shift {shift:4} {score}: {shares[-1]:.0%} of {n_tables} intervals hold the true AUC")
    return bool(np.mean(shares) > 0.93)


def auc_of_chance(n_shuffles: int = 20) -> bool:
    means = []
    for name, card in cards().items():
        frame, scores = bx.example(name), []
        for seed in range(n_shuffles):
            frame[card.outcome] = frame[card.outcome].array[np.random.default_rng(seed).permutation(len(frame))]
            scores.append(cross_validate(bx.prepare(frame, card.outcome)).scores[["auc", "low"]].to_numpy())
        aucs, lows = np.array(scores).T
        means += aucs.mean(axis=1).tolist()
        print(
            f"{name:14} mean AUC by model {aucs.mean(axis=1).min():.3f} to {aucs.mean(axis=1).max():.3f}; "
            f"{np.mean(lows > 0.5):.1%} of intervals lie above 0.5"
        )
    return bool(np.abs(np.array(means) - 0.5).max() < 0.03)


if __name__ == "__main__":
    checks = {"time": time_against_peers, "examples": accuracy_on_examples, "risks": risk_intervals}
    checks |= {"coverage": coverage, "auc": auc_coverage, "chance": auc_of_chance, "calls": time_regression_network}
    passed = [checks[name]() for name in sys.argv[1:] or checks]
    sys.exit(not all(passed))
