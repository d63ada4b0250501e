"""How often the verdicts are right. docs/calibration.md has the results.

python -m benchmarks.calibration choose      the rule's cuts, on tables that are never used to judge it
python -m benchmarks.calibration cohorts     made-up cohorts of each kind, and published Gaussian networks
python -m benchmarks.calibration tables      networks of probability tables, beside bnlearn
python -m benchmarks.calibration hidden      directions, with a sixth of the variables hidden
python -m benchmarks.calibration knowledge   with and without "the outcome comes last"
python -m benchmarks.calibration wide        with and without the screening of a wide table
python -m benchmarks.calibration shuffled    tables with no link, and tables with none to the outcome
python -m benchmarks.calibration speed       beside bnlearn

bnlearn needs Rscript on PATH. Each sample's evidence is kept in --store, so trying another rule costs nothing. Empty it
when the evidence changes.
"""

import argparse
import subprocess
import tempfile
import time
from collections.abc import Iterable
from itertools import product
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import networkx as nx
import numpy as np
import pandas as pd

import bnexplore as bx
from benchmarks.cohorts import KINDS, OUTCOME, TIME
from benchmarks.known_truth import draw
from bnexplore.analysis.verdicts.rule import RULE, VerdictRule, direction_verdicts, link_verdicts
from bnexplore.data.examples import cards

STORE = Path(tempfile.gettempdir()) / "bnexplore-calibration"


class Sample(NamedTuple):
    network: str
    rows: int
    seed: int
    variant: str = ""  # "hidden", "last" or "unscreened"


def cohorts(rows: int, seeds: Iterable[int], widths: Iterable[int] = (15, 25)) -> list[Sample]:
    return [Sample(f"{kind}-{width}", rows, seed) for seed, kind, width in product(seeds, KINDS, widths)]


CHOSEN_ON = cohorts(300, range(3)) + cohorts(1000, [0])
CHOSEN_ON += [Sample(it, 400, seed) for it in ("asia", "water", "hailfinder", "hepar2", "win95pts") for seed in (0, 1)]
COHORTS = cohorts(300, range(1000, 1004)) + cohorts(1000, [1000, 1001]) + cohorts(5000, [1000])
GAUSSIAN = [Sample(it, rows, 1000) for it in ("ecoli70", "magic-niab") for rows in (300, 1000, 5000)]
TABLES = [Sample(it, 400, seed) for it in ("sachs", "child", "insurance", "alarm") for seed in range(1010, 1020)]
HIDDEN = [Sample(it, 5000, seed, "hidden") for it in ("child", "insurance", "alarm") for seed in range(1000, 1003)]


def evidence_of(samples: list[Sample]) -> pd.DataFrame:
    """Every sample's evidence, with the truth: whether the pair is `linked`, and whether a is an `ancestor` of b."""
    for sample in samples:
        if not _path(sample, "parquet").exists():
            _assess(sample).to_parquet(_path(sample, "parquet"))
    return pd.concat([pd.read_parquet(_path(it, "parquet")) for it in samples], ignore_index=True)


def _path(sample: Sample, ending: str) -> Path:
    return STORE / f"{'_'.join(map(str, sample))}.{ending}"


def _assess(sample: Sample) -> pd.DataFrame:
    frame, truth = draw(*sample[:3])
    if sample.variant == "hidden":
        frame = frame.drop(columns=np.random.default_rng(sample.seed).permutation(frame.columns)[: frame.shape[1] // 6])
    data = bx.prepare(frame, OUTCOME if OUTCOME in frame else None, time=TIME if TIME in frame else None)
    last = (
        bx.Knowledge(tiers=[sorted(set(truth.variables) - {OUTCOME}), [OUTCOME]]) if sample.variant == "last" else None
    )
    table, graph = bx.assess(data, knowledge=last, algorithm="hc").verdicts.table, nx.DiGraph(truth.arcs)
    graph.add_nodes_from(truth.variables)
    pairs = list(zip(table["a"], table["b"], strict=True))
    return table.drop(columns="rivals").assign(
        linked=[graph.has_edge(a, b) or graph.has_edge(b, a) for a, b in pairs],
        ancestor=[nx.has_path(graph, a, b) for a, b in pairs],
        true_links=len(truth.arcs),
        kind=sample.network.rstrip("0123456789").rstrip("-") if "-" in sample.network else sample.network,
        **sample._asdict(),
    )


def _count_true(a: pd.Series, b: pd.Series, arcs: Iterable[tuple[str, str]]) -> int:
    return len(set(map(frozenset, zip(a, b, strict=True))) & set(map(frozenset, arcs)))


def counts(evidence: pd.DataFrame, rule: VerdictRule = RULE) -> pd.DataFrame:
    """One row a sample: its true links, its robust links, and those that are both."""
    rows = {}
    for key, table in evidence.groupby(["kind", *Sample._fields], sort=False):
        robust = link_verdicts(table, rule) == "robust"
        rows[key] = table["true_links"].iloc[0], robust.sum(), table["linked"][robust].sum()
    index = pd.MultiIndex.from_tuples(rows, names=["kind", *Sample._fields])
    return pd.DataFrame(list(rows.values()), index, ["true_links", "robust", "robust_true"])


def rates(counted: pd.DataFrame, by: str | list[str], methods: Iterable[str] = ("robust",)) -> pd.DataFrame:
    totals = pd.concat([counted.groupby(by, sort=False).sum(), counted.sum().to_frame("all").T])
    columns = {}
    for method in methods:
        columns[f"{method}: found"] = totals[f"{method}_true"] / totals["true_links"]
        columns[f"{method}: false"] = 1 - totals[f"{method}_true"] / totals[method]
    return pd.DataFrame(columns)


def show(table: pd.DataFrame) -> None:
    print(table.to_string(float_format="{:.1%}".format), end="\n\n", flush=True)


def show_each_verdict(evidence: pd.DataFrame) -> None:
    show(evidence.groupby("verdict").agg(links=("linked", "size"), true=("linked", "mean")))
    supported = evidence[evidence["verdict"] != "unsupported"]
    show(supported.groupby("direction").agg(directions=("ancestor", "size"), right=("ancestor", "mean")))


def choose() -> None:
    evidence = evidence_of(CHOSEN_ON)
    for strictness, p_value in product((4.1, 4.3, 4.5), (0.01, 0.02, 0.05)):
        print(f"strictness {strictness}, ceiling {p_value}")
        show(rates(counts(evidence, RULE._replace(strictness=strictness, p_value=p_value)), "rows"))
    verdicts, cuts = evidence["verdict"].to_numpy(), (0.7, 0.8, 0.85, 0.9, 0.95)
    arrows = [direction_verdicts(evidence, verdicts, RULE._replace(direction=cut)) == "robust" for cut in cuts]
    right = [evidence["ancestor"][it] for it in arrows]
    show(pd.DataFrame({"cut": cuts, "directions": map(len, right), "right": [it.mean() for it in right]}))


def judge_cohorts() -> None:
    evidence = evidence_of(COHORTS)
    for by in ("rows", ["kind", "rows"]):
        show(rates(counts(evidence), by))
    show_each_verdict(evidence)
    show(rates(counts(evidence_of(GAUSSIAN)), ["network", "rows"]))


def bnlearn_links(frame: pd.DataFrame, path: Path) -> pd.DataFrame:
    if not (answer := path.with_suffix(".bnlearn.csv")).exists():
        frame.to_csv(path, index=False)
        subprocess.run(["Rscript", Path(__file__).with_suffix(".R"), path], check=True)
    return pd.read_csv(answer).query("`from` < `to`")


def judge_tables() -> None:
    evidence, rows = evidence_of(TABLES), []
    show(rates(counted := counts(evidence), "network"))
    show_each_verdict(evidence)
    for sample in TABLES:
        frame, truth = draw(*sample[:3])
        pairs, row = bnlearn_links(frame, _path(sample, "csv")), dict[str, int]()
        for name, kept in (("bnlearn", "strength > 0.5"), ("bnlearn_own_cut", "strength > threshold")):
            links = pairs.query(kept)
            row |= {name: len(links), f"{name}_true": _count_true(links["from"], links["to"], truth.arcs)}
        rows.append(row)
    show(rates(counted.join(pd.DataFrame(rows, counted.index)), "network", ["bnlearn", "bnlearn_own_cut"]))


def hidden() -> None:
    arrows = evidence_of(HIDDEN).query("direction == 'robust'")
    print(arrows.groupby("network")["ancestor"].agg(arrows="size", right="sum").to_string())


def knowledge() -> None:
    plain = cohorts(300, [1000, 1001])
    show(rates(counts(evidence_of(plain + [it._replace(variant="last") for it in plain])), "variant"))


def wide() -> None:
    screened = [Sample(f"{kind}-70", 400, 1000) for kind in KINDS[:4]]
    with patch("bnexplore.analysis.verdicts.evidence.WIDE", 1000):
        whole = evidence_of([it._replace(variant="unscreened") for it in screened])
    show(rates(counts(pd.concat([evidence_of(screened), whole])), "variant"))


def shuffled(tables: int = 50) -> None:
    frames: dict[str, tuple[pd.DataFrame, str | None, str | None]] = {}
    frames |= {name: (bx.example(name), card.outcome, card.time) for name, card in cards().items()}
    frames |= {name: (draw(name, 400, 1000)[0], None, None) for name in ("child", "alarm", "zero-inflated-25")}
    for only_outcome, (name, (frame, outcome, follow_up)) in product((False, True), frames.items()):
        if only_outcome and name not in cards():
            continue
        alarms, together = np.zeros(2, int), [it for it in (outcome, follow_up) if it]
        for seed in range(tables // 2 if only_outcome else tables):
            rng = np.random.default_rng(seed)
            rows = {it: rng.permutation(len(frame)) for it in frame if not only_outcome}
            rows |= dict.fromkeys(together, rng.permutation(len(frame)))
            copy = frame.assign(**{str(it): frame[it].array.take(order) for it, order in rows.items()})
            links = bx.assess(bx.prepare(copy, outcome, time=follow_up), algorithm="hc", seed=seed).links
            links = links[(links[["a", "b"]] == outcome).any(axis=1)] if only_outcome else links
            alarms += [(links["verdict"] == "robust").any(), (links["verdict"] != "unsupported").any()]
        what = "outcome" if only_outcome else "every column"
        print(f"{name}, {what} shuffled, of {seed + 1}: {alarms[0]} robust, {alarms[1]} at least sensitive", flush=True)


def speed() -> None:
    tables = {name: bx.prepare(bx.example(name), card.outcome, time=card.time) for name, card in cards().items()}
    for width, rows in ((25, 1000), (30, 5000), (100, 2000), (200, 500), (30, 100_000)):
        tables[f"{width} × {rows:,}"] = bx.prepare(draw(f"plain-{width}", rows, 2000)[0], OUTCOME)
    tables["Insurance, 27 × 5,000"] = bx.prepare(draw("insurance", 5000, 2000)[0])
    bx.assess(tables["heart"], resamples=20)  # Loads the kernels.
    for name, data in tables.items():
        started = np.array([time.perf_counter(), time.process_time()])
        result = bx.assess(data)
        _ = result.summary, result.sentences
        clock, processor = np.array([time.perf_counter(), time.process_time()]) - started
        work = f"{result.grid.ran.sum()} settings, {result.evidence.plan.resamples} resamples"
        print(f"{name}: {work}, {clock:.2f} s, {processor:.2f} s of CPU", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        frame = draw("plain-25", 1000, 2000)[0]
        binned = frame.apply(lambda it: pd.qcut(it, 3, labels=False, duplicates="drop") if it.nunique() > 4 else it)
        seconds = bnlearn_links(binned, Path(folder) / "table.csv")["seconds"].iloc[0]
    print(f"bnlearn's boot.strength, 25 × 1,000 in 3 bins: {seconds:.2f} s of CPU")


MEASURES = {"choose": choose, "cohorts": judge_cohorts, "tables": judge_tables}
MEASURES |= {it.__name__: it for it in (hidden, knowledge, wide, shuffled, speed)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("measures", nargs="+", choices=MEASURES)
    parser.add_argument("--store", type=Path, default=STORE)
    options = parser.parse_args()
    (STORE := options.store).mkdir(parents=True, exist_ok=True)
    for name in options.measures:
        MEASURES[name]()
