"""Every method on one set of cases, measured against the truth and against the exact answer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats
from bnexplore.core.display import results_html
from bnexplore.core.errors import unknown_name
from bnexplore.core.settings import Option
from bnexplore.core.tasks import run_tasks
from bnexplore.core.wording import counted
from bnexplore.data.dataset import Dataset
from bnexplore.replication.simulation import answers
from bnexplore.replication.simulation.answers import RELATIONS, StructureEstimate, by_pair_type, true_answer
from bnexplore.replication.simulation.methods import NAMES, Run, answer_of, has_exact_answer, plan
from bnexplore.replication.simulation.settings import BELIEFS, SimulationSettings
from bnexplore.replication.simulation.truth import PAIR_TYPES, Truth

MEASURES = {
    "structure": Option("Structure", "The distance compares paths of arrows, and a wholly wrong pair adds 2."),
    "blanket": Option(
        "Markov blanket",
        "The distance compares the sets of variables that bear directly on each one; a wholly wrong set adds 2.",
    ),
}
REFERENCES = {
    "truth": Option("To truth", "The network that generated the cases."),
    "exact": Option("To exact", "The exact posterior without beliefs."),
    "target": Option("To own target", "The exact posterior with the same beliefs: sampling error alone."),
}


class Outcome(NamedTuple):
    arcs: Floats
    ancestors: Floats
    converged: bool | None  # of a sampler
    distances: dict[str, float]  # by measure and reference, such as "structure_truth"


@dataclass(frozen=True, eq=False, repr=False)
class Experiment:
    truth: Truth
    settings: SimulationSettings
    outcomes: dict[Run, Outcome]

    @cached_property
    def runs(self) -> pd.DataFrame:
        """One row a run, with its distances. Those to an exact answer are NaN where there is none."""
        rows = [
            {"label": run.label, **run._asdict(), "converged": outcome.converged, **outcome.distances}
            for run, outcome in self.outcomes.items()
        ]
        columns = [f"{measure}_{reference}" for measure in MEASURES for reference in REFERENCES]
        table = pd.DataFrame(rows, columns=["label", *Run._fields, "converged", *columns])
        return table.astype({"converged": float} | dict.fromkeys(columns, float))

    @property
    def final_runs(self) -> pd.DataFrame:
        """Without the samplers' shorter runs."""
        return self.runs[self.runs["budget"].isin([0, self.settings.steps])]

    def distances(self, measure: str = "structure") -> pd.DataFrame:
        """For each method and budget, the mean and variance over the repeats."""
        if measure not in MEASURES:
            raise unknown_name("measure", measure, MEASURES)
        groups = self.runs.groupby(["label", "budget"], sort=False)
        columns = {"Converged": groups["converged"].mean()}
        for reference, option in REFERENCES.items():
            values = groups[f"{measure}_{reference}"]
            columns |= {option.label: values.mean(), f"Variance ({reference})": values.var()}
        table = pd.DataFrame(columns).rename_axis(["Method", "Steps"]).reset_index()
        return table.assign(Steps=table["Steps"].astype("Int64").where(table["Steps"] > 0))

    def pair_table(self, likeliest: bool = False) -> pd.DataFrame:
        """What each method says of the pairs of each true type, at the largest budget, averaged over the repeats."""
        by_method: dict[str, list[Floats]] = {}
        for run, outcome in self.outcomes.items():
            if run.budget in (0, self.settings.steps):
                by_method.setdefault(run.label, []).append(by_pair_type(self.truth, outcome.ancestors, likeliest))
        rows = [
            (label, relation, *shares)
            for label, repeats in by_method.items()
            for relation, shares in zip(RELATIONS, np.mean(repeats, axis=0), strict=True)
        ]
        return pd.DataFrame(rows, columns=["Method", "Says", *PAIR_TYPES])

    @property
    def summary(self) -> str:
        """Of the first method, which is the exact posterior where there is one."""
        run, outcome = next(iter(self.outcomes.items()))
        found, arcs = np.triu(outcome.arcs + outcome.arcs.T > 0.5), self.truth.arcs
        sampler = "the " + "unconverged " * (outcome.converged is False) + f"{NAMES[run.method]} sampler"
        method = "weighing all networks" if run.method == "exact" else sampler
        false, explained = (
            int(links.sum()) for links in (found & ~arcs, found & ~arcs & self.truth.directly_confounded)
        )
        besides = counted(false, "false one") if false else "no false one"
        if explained:
            besides += f", {'' if explained == false else f'{explained} of them '}from a hidden cause"
        true = f"{(found & arcs).sum()} of {counted(int(arcs.sum()), 'true link')}"
        return f"From {self.settings.cases:,} cases, {method} finds {true} and {besides}."

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.distances())


class _Bench(NamedTuple):
    truth: Truth
    data: Dataset
    settings: SimulationSettings
    exact: Mapping[str, StructureEstimate]  # by beliefs


def run_experiment(truth: Truth, settings: SimulationSettings) -> Experiment:
    """Every method under every kind of beliefs, at each budget, repeatedly."""
    return _run(truth, settings, tuple(BELIEFS), plan(tuple(BELIEFS), settings.budgets, settings.repeats))


def run_once(truth: Truth, settings: SimulationSettings, beliefs: str) -> Experiment:
    """The first repeat at the largest budget, under one kind of beliefs."""
    return _run(truth, settings, (beliefs,), plan((beliefs,), (settings.steps,), 1))


def _run(truth: Truth, settings: SimulationSettings, beliefs: Sequence[str], runs: list[Run]) -> Experiment:
    bench = _Bench(truth, truth.draw(settings.cases, settings.seed), settings, {})
    exact_runs = [Run("exact", kind) for kind in ("", *beliefs)] * has_exact_answer(truth, settings.weighting)
    exact = run_tasks(_exact_answer, bench, exact_runs, "exact posteriors")
    bench = bench._replace(exact={run.beliefs: answer for run, answer in zip(exact_runs, exact, strict=True)})
    runs = exact_runs + runs
    return Experiment(truth, settings, dict(zip(runs, run_tasks(_outcome, bench, runs, "runs"), strict=True)))


def _exact_answer(bench: _Bench, run: Run) -> StructureEstimate:
    return answer_of(bench.truth, bench.data, bench.settings, run)[0]


def _outcome(bench: _Bench, run: Run) -> Outcome:
    truth, data, settings, exact = bench
    answer, converged = (exact[run.beliefs], None) if run.method == "exact" else answer_of(truth, data, settings, run)
    references = {"truth": true_answer(truth), "exact": exact.get("")}
    if run.budget and (run.method != "partition" or settings.weighting == "dag"):
        references["target"] = exact.get(run.beliefs)
    distances = {}
    for name, reference in references.items():
        if reference is not None:
            distances[f"structure_{name}"] = answers.structure_distance(answer.ancestors, reference.ancestors)
            distances[f"blanket_{name}"] = answers.blanket_distance(answer, reference)
    return Outcome(answer.arcs, answer.ancestors, converged, distances)
