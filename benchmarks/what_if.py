"""A query's time against pgmpy's and pyAgrum's, how often its interval holds the truth, and the AUC of chance.

Run: python -m benchmarks.what_if [time|coverage|auc|chance]...
"""

import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pyagrum
from pgmpy.inference import VariableElimination
from sklearn.metrics import roc_auc_score

import bnexplore as bx
from benchmarks.timing import best_time
from bnexplore.api.prediction import cross_validate, fit, predictor
from bnexplore.data.codes import GAP
from bnexplore.data.examples import cards
from bnexplore.data.table import table_from_frame
from bnexplore.models.inference import infer
from bnexplore.replication.simulation.generator import alarm
from bnexplore.report.fitted_formats import xmlbif_text

LEAST_RATIO = 25
ALARM_PART = ["CO", "HR", "STROKEVOLUME", "LVFAILURE", "HYPOVOLEMIA", "LVEDVOLUME", "CVP", "HISTORY", "TPR", "BP"]


def time_against_peers(repeats: int = 20) -> bool:
    """Every marginal of the heart network given three findings, and then a whole answer."""
    asked = predictor(bx.prepare(bx.example("heart"), "target"))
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
    }
    seconds = {name: best_time(way, most=repeats)[0] for name, way in ways.items()}
    for name, taken in seconds.items():
        print(f"{name:18} {1000 * taken:8.3f} ms {taken / seconds['bnexplore']:8.1f}×")
    return min(seconds["pyAgrum"], seconds["pgmpy"]) / seconds["bnexplore"] >= LEAST_RATIO


def coverage(n_tables: int = 30, n_patients: int = 20) -> bool:
    """Ten variables of ALARM. The truth is the share among a million cases with the same three findings."""
    population, rng, shares = alarm().sample(1_000_000, 1000)[ALARM_PART], np.random.default_rng(0), []
    for n_rows in (100, 300, 3000):
        held = []
        for seed in range(n_tables):
            data = bx.prepare(alarm().sample(n_rows, seed)[ALARM_PART], "CO")
            asked = predictor(data, algorithms=[], scores=[])
            for row in rng.integers(len(population), size=n_patients):
                findings = {name: population[name][row] for name in rng.choice(ALARM_PART[1:], 3, replace=False)}
                alike = np.all([population[name] == level for name, level in findings.items()], axis=0)
                low, high = asked.query(findings, "LOW").interval
                held.append(low <= (population["CO"][alike] == "LOW").mean() <= high)
        shares.append(np.mean(held))
        print(f"{n_rows:5,} rows: {shares[-1]:.0%} of {len(held)} intervals hold the truth")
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
    checks = {"time": time_against_peers, "coverage": coverage, "auc": auc_coverage, "chance": auc_of_chance}
    passed = [checks[name]() for name in sys.argv[1:] or checks]  # type: ignore[operator]
    sys.exit(not all(passed))
