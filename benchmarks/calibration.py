"""How often the verdicts are right. docs/calibration.md has the results.

python -m benchmarks.calibration choose      the rule's cuts, from networks that are never used to judge it
python -m benchmarks.calibration judge       held-out networks, beside bnlearn (needs Rscript on PATH, with bnlearn)
python -m benchmarks.calibration shuffled    tables with no link, and tables with none to the outcome
python -m benchmarks.calibration speed

Each sample's evidence is kept in --store, so trying another rule costs nothing. Empty it when the evidence changes.
"""

import argparse
import shutil
import subprocess
import tempfile
import time
from itertools import combinations, product
from pathlib import Path
from unittest.mock import patch

import numpy as np
import pandas as pd

import bnexplore as bx
from benchmarks.known_truth import draw
from bnexplore.analysis.association import associate
from bnexplore.analysis.verdicts.multiple_testing import corrected, pairs_searched, predictors_tried
from bnexplore.analysis.verdicts.rule import RULE, VerdictRule, direction_verdicts, judge, link_verdicts
from bnexplore.data.dataset import Dataset
from bnexplore.data.examples import cards
from bnexplore.data.independence import dependence

Sample = tuple[str, int, int]  # network, rows, seed

PUBLIC = ("asia", "water", "hailfinder", "hepar2", "win95pts")
MADE_UP = ("random-12", "random-25", "continuous-12", "continuous-20")
CHOSEN_ON = [(network, rows, seed) for seed in range(2) for network in PUBLIC + MADE_UP for rows in (150, 400, 1500)]
JUDGED_ON = [(network, 400, seed) for network in ("sachs", "child", "insurance", "alarm") for seed in range(1000, 1010)]
BINNED = [("continuous-12", rows, seed) for rows in (400, 4000, 10_000, 50_000) for seed in range(3000, 3005)]
BINNED += [("continuous-12", 500_000, seed) for seed in range(3000, 3002)]
MOST_FALSE, FEWEST_RIGHT = 0.02, 0.95


def evidence_of(samples: list[Sample], store: Path) -> pd.DataFrame:
    """Every sample's evidence, with the truth: whether the pair is `linked`, and whether as a → b (`right`)."""
    tables = []
    for network, rows, seed in samples:
        if not (path := store / f"{network}-{rows}-{seed}.parquet").exists():
            frame, truth = draw(network, rows, seed)
            result, arcs = bx.assess(frame, algorithm="hc"), set(truth.arcs)
            table = judge(result.evidence.table, result.grid, result.data.variables)
            table["right"] = [pair in arcs for pair in zip(table["a"], table["b"], strict=True)]
            table["linked"] = table["right"] | np.array(
                [pair in arcs for pair in zip(table["b"], table["a"], strict=True)]
            )
            averaged = bx.bootstrap(frame, algorithm="hc").links.query("frequency > 0.5")
            table["averaged_true"], table["averaged"] = _count_true(averaged["a"], averaged["b"], arcs), len(averaged)
            table.assign(network=network, rows=rows, seed=seed, true_links=len(arcs)).to_parquet(path)
        tables.append(pd.read_parquet(path))
    return pd.concat(tables, ignore_index=True)


def _count_true(a: pd.Series, b: pd.Series, arcs: set[tuple[str, str]]) -> int:
    return len(set(map(frozenset, zip(a, b, strict=True))) & set(map(frozenset, arcs)))


def counts(evidence: pd.DataFrame, rule: VerdictRule = RULE) -> pd.DataFrame:
    """One row a sample: its true links, and the links and true links that are robust or in the averaged network."""
    robust = link_verdicts(evidence, rule) == "robust"
    samples = evidence.assign(robust=robust, robust_true=robust & evidence["linked"]).groupby(
        ["network", "rows", "seed"]
    )
    return samples[["robust", "robust_true"]].sum().join(samples[["true_links", "averaged", "averaged_true"]].first())


def rates(counted: pd.DataFrame, by: str, methods: list[str]) -> pd.DataFrame:
    totals = pd.concat([counted.groupby(by).sum(), counted.sum().to_frame("all").T])
    columns = {}
    for method in methods:
        columns[f"{method}: found"] = totals[f"{method}_true"] / totals["true_links"]
        columns[f"{method}: false"] = 1 - totals[f"{method}_true"] / totals[method]
    return pd.DataFrame(columns)


def show(table: pd.DataFrame) -> None:
    print(table.to_string(float_format="{:.1%}".format), end="\n\n", flush=True)


def show_each_verdict(evidence: pd.DataFrame) -> None:
    verdicts = link_verdicts(evidence)
    judged = evidence.assign(verdict=verdicts, direction=direction_verdicts(evidence, verdicts))
    show(judged.groupby("verdict").agg(links=("linked", "size"), true=("linked", "mean")))
    supported = judged[verdicts != "unsupported"]
    show(supported.groupby("direction").agg(directions=("right", "size"), right=("right", "mean")))


def choose(store: Path) -> None:
    """The cuts that find most true links with few enough false. Each network weighs the same, and no cut is under ½."""
    evidence, tried = evidence_of(CHOSEN_ON, store), []
    for settings, resamples, probability in product((0.5, 0.6, 0.7), (0.5, 0.6, 0.7, 0.8), (0.5, 0.7, 0.9)):
        rule = RULE._replace(settings=settings, resamples=resamples, probability=probability)
        found, false = rates(counts(evidence, rule), "network", ["robust"]).drop("all").mean()
        tried.append(
            {"settings": settings, "resamples": resamples, "probability": probability, "found": found, "false": false}
        )
    show(pd.DataFrame(tried).query(f"false <= {MOST_FALSE}").nlargest(5, "found"))
    verdicts, cuts = link_verdicts(evidence), (0.6, 0.7, 0.8, 0.9, 0.95)
    right = [
        evidence["right"][direction_verdicts(evidence, verdicts, RULE._replace(direction=cut)) == "robust"]
        for cut in cuts
    ]
    print(f"The direction's cut is the lowest with {FEWEST_RIGHT:.0%} right.")
    show(pd.DataFrame({"cut": cuts, "directions": map(len, right), "right": [it.mean() for it in right]}))
    for by in ("network", "rows"):
        show(rates(counts(evidence), by, ["robust", "averaged"]))
    show_each_verdict(evidence)


def with_bnlearn(counted: pd.DataFrame, store: Path) -> pd.DataFrame:
    rows = {}
    for network, n_rows, seed in counted.index:
        (frame, truth), path = draw(network, n_rows, seed), store / f"{network}-{n_rows}-{seed}.csv"
        if not (answer := path.with_suffix(".bnlearn.csv")).exists():
            if not (rscript := shutil.which("Rscript")):
                raise SystemExit("This needs Rscript on PATH, with the package bnlearn.")
            frame.to_csv(path, index=False)
            subprocess.run([rscript, Path(__file__).with_suffix(".R"), path], check=True)
        pairs, row = pd.read_csv(answer).query("`from` < `to`"), dict[str, int]()
        for name, kept in (("bnlearn", "strength > 0.5"), ("bnlearn_own_cut", "strength > threshold")):
            links = pairs.query(kept)
            row |= {name: len(links), f"{name}_true": _count_true(links["from"], links["to"], set(truth.arcs))}
        rows[network, n_rows, seed] = row
    return counted.join(pd.DataFrame(list(rows.values()), counted.index))


def judge_rule(store: Path) -> None:
    evidence = evidence_of(JUDGED_ON, store)
    counted = with_bnlearn(counts(evidence), store)
    show(rates(counted, "network", ["robust", "bnlearn", "bnlearn_own_cut", "averaged"]))
    print(counted.sum().to_string(), end="\n\n")
    show_each_verdict(evidence)
    print("With the least work, as for a very large table:")
    (store / "least").mkdir(exist_ok=True)
    with patch("bnexplore.analysis.verdicts.plan._BUDGET", 0):
        show(rates(counts(evidence_of(JUDGED_ON, store / "least")), "network", ["robust"]))
    print("Measurements that are binned:")
    show(rates(counts(evidence_of(BINNED, store)), "rows", ["robust", "averaged"]))


def shuffled(tables: int) -> None:
    frames: dict[str, tuple[pd.DataFrame, str | None]] = {}
    frames |= {name: (bx.example(name), card.outcome) for name, card in cards().items()}
    frames |= {name: (draw(name, 400, 1000)[0], None) for name in ("child", "alarm")}
    noise = pd.DataFrame(np.random.default_rng(0).normal(size=(300, 201))).add_prefix("x")
    frames["200 predictors"] = (noise.assign(x0=noise["x0"] > 0), "x0")
    for only_outcome, (name, (frame, outcome)) in product((False, True), frames.items()):
        if only_outcome and name not in cards():
            continue
        alarms = np.zeros(2, int)
        for seed in range(tables):
            rng, columns = np.random.default_rng(seed), [outcome] if only_outcome else frame.columns
            copy = frame.assign(**{str(it): frame[it].array.take(rng.permutation(len(frame))) for it in columns})
            if not _could_pass(data := bx.prepare(copy, outcome), only_outcome):
                continue
            links = bx.assess(data, algorithm="hc", seed=seed).links
            links = links[(links[["a", "b"]] == outcome).any(axis=1)] if only_outcome else links
            alarms += [(links["verdict"] == "robust").any(), (links["verdict"] != "unsupported").any()]
        what = "outcome" if only_outcome else "every column"
        robust, either = alarms
        print(f"{name}, {what} shuffled, of {tables}: {robust} robust, {either} robust or sensitive", flush=True)


def _could_pass(data: Dataset, only_outcome: bool) -> bool:
    """If no pair could pass the test against chance, every link is unsupported, and the searches can be saved."""
    pairs = [pair for pair in combinations(data.variables, 2) if data.outcome in pair or not only_outcome]
    raw = np.array([dependence(associate(data, *pair).counts).p_value for pair in pairs])
    least = raw * predictors_tried(data) if only_outcome else corrected(raw, raw, pairs_searched(data))
    return bool(least.min() < RULE.sensitive_p_value)


def speed() -> None:
    measured, rng = draw("continuous-30", 5000, 0)[0], np.random.default_rng(0)
    tables = {name: bx.prepare(bx.example(name), card.outcome) for name, card in cards().items()}
    tables["30 × 5,000 categories"] = bx.prepare(draw("random-30", 5000, 0)[0])
    tables["30 × 5,000 measurements"] = bx.prepare(measured)
    tables["30 × 5,000 measurements, 5% gaps"] = bx.prepare(measured.mask(rng.random(measured.shape) < 0.05))
    for name, data in tables.items():
        runs = []
        for _ in range(2):  # The first loads kernels.
            started = np.array([time.perf_counter(), time.process_time()])
            result = bx.assess(data)
            _ = result.summary, result.sentences
            runs.append(np.array([time.perf_counter(), time.process_time()]) - started)
        (clock, processor), plan = np.min(runs, axis=0), result.evidence.plan
        work = f"{result.grid.ran.sum()} settings, {plan.resamples} resamples"
        print(f"{name}: {work}, {clock:.2f} s, {processor:.2f} s of CPU", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measure", choices=["choose", "judge", "shuffled", "speed"])
    parser.add_argument("--store", type=Path, default=Path(tempfile.gettempdir()) / "bnexplore-calibration")
    parser.add_argument("--tables", type=int, default=200, help="of each kind, for `shuffled`")
    options = parser.parse_args()
    options.store.mkdir(parents=True, exist_ok=True)
    measures = {"choose": choose, "judge": judge_rule}
    if options.measure in measures:
        measures[options.measure](options.store)
    elif options.measure == "shuffled":
        shuffled(options.tables)
    else:
        speed()


if __name__ == "__main__":
    main()
