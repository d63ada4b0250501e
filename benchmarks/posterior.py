"""The posterior's speed against stated baselines, its reach, and its samplers' accuracy at their defaults.

Run: python -m benchmarks.posterior [speed|reach|accuracy|alarm|blocks|andes|hepar2|win95pts|random-100-3-3]...
"""

import resource
import sys
from collections.abc import Callable
from functools import partial
from itertools import permutations, product

import numpy as np
import pandas as pd

import bnexplore as bx
from benchmarks.inputs import dataset, generator
from benchmarks.timing import processor_time
from bnexplore.data.examples import cards
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.posterior.exact.sums import sum_backward, sum_forward
from bnexplore.posterior.families import all_families, new_problem
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.replication.simulation.generator import alarm
from bnexplore.replication.simulation.settings import SUBSETS
from bnexplore.warm_up import warm_up_posterior

# Stated baselines at 12 variables × 569 rows; neither peer is run here.
BIDAG_SECONDS, BIDAG_STEPS_A_SECOND, SUMU_SECONDS = 26, 10_000, 0.19


def gap(first: Posterior, second: Posterior) -> float:
    return float(np.abs(first.estimates.arcs.to_numpy() - second.estimates.arcs.to_numpy()).max())


def speed() -> bool:
    data = dataset("breast_cancer")
    run = partial(bx.posterior, data, method="random", weighting="order", max_parents=11, stop_early=False, chains=1)
    total, _ = processor_time(partial(run, steps=105_000), 5)
    seconds, result = processor_time(partial(run, steps=1_000_000), 2)
    assert result.diagnostics is not None
    rate = result.diagnostics.steps / seconds
    problem = new_problem(data, PosteriorSettings(), NO_KNOWLEDGE)
    families = all_families(problem.new_scorer(), problem.constraints, problem.before)
    summing, _ = processor_time(lambda: sum_backward(families, sum_forward(families, by_dag=True)), 5)
    ratios = BIDAG_SECONDS / total, rate / BIDAG_STEPS_A_SECOND, SUMU_SECONDS / summing
    print(f"100,000 order steps with their score tables: {1000 * total:.0f} ms, {ratios[0]:.0f}× BiDAG")
    print(f"Order steps a second: {rate:,.0f}, {ratios[1]:.0f}× BiDAG")
    print(f"Exact dag sum: {1000 * summing:.1f} ms, {ratios[2]:.0f}× sumu")
    whole, _ = processor_time(lambda: bx.posterior(data).links, 5)
    print(f"Exact dag posterior from the data: {1000 * whole:.0f} ms")
    return min(ratios[:2]) >= 200 and ratios[2] >= 2


def reach() -> bool:
    for weighting, n in (("dag", 16), ("order", 20)):
        data = bx.prepare(alarm().sample(1000, 0).iloc[:, :n])
        seconds, _ = processor_time(partial(bx.posterior, data, method="exact", weighting=weighting))
        print(f"Exact {weighting}, {n} variables: {seconds:.1f} s")
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    print(f"Peak memory of this process: {peak / 1e9:.2f} GB")
    return peak < 2e9


def accuracy() -> bool:
    tables, worst = {name: dataset(name) for name in cards()}, 0.0
    for title, names in SUBSETS.items():
        tables |= {f"{title}, {rows}": bx.prepare(alarm().sample(rows, 0)[list(names)]) for rows in (50, 1000)}
    for title, data in tables.items():
        for weighting, methods in (("dag", ["prior", "preprior", "partition"]), ("order", ["prior", "preprior"])):
            exact, cells = bx.posterior(data, weighting=weighting), []
            for method in methods:  # With no beliefs, random and prior are the same chain.
                seconds, result = processor_time(partial(bx.posterior, data, method=method, weighting=weighting))
                worst = max(worst, gap(result, exact) if result.converged else 1)
                cells.append(f"{method} {gap(result, exact):.3f} in {seconds:.1f} s")
            print(f"{title:16}{weighting:7}", *cells, sep="   ", flush=True)
    return worst <= 0.02


def two_seeds_on(name: str) -> bool:
    data, fine = bx.prepare(generator(name).sample(1000, 0).iloc[:, :100]), True
    for weighting in ("dag", "order"):
        (seconds, first), (_, second) = (
            processor_time(partial(bx.posterior, data, weighting=weighting, seed=seed)) for seed in (0, 1)
        )
        apart = gap(first, second)
        print(f"{name}, {weighting}: seeds {apart:.3f} apart, {seconds:.0f} s.", first.verdict, flush=True)
        fine &= first.converged and second.converged and apart <= 0.05
    return fine


def ten_blocks() -> bool:
    """With arcs between blocks forbidden, each block of the posterior is that block's exact one."""
    whole = alarm().sample(10_000, 0)
    frames = [
        whole.iloc[1000 * block : 1000 * (block + 1), 3 * block : 3 * block + 10].reset_index(drop=True)
        for block in range(10)
    ]
    frames = [frame.add_prefix(f"{block} ") for block, frame in enumerate(frames)]
    apart = [(a, b) for first, second in permutations(frames, 2) for a, b in product(first, second)]
    run, fine = partial(bx.posterior, pd.concat(frames, axis=1), knowledge=bx.Knowledge(forbidden=apart)), True
    for weighting in ("dag", "order"):
        seconds, result = processor_time(partial(run, weighting=weighting))
        arcs = result.estimates.arcs
        errors = (arcs - bx.posterior(it, weighting=weighting).arcs for it in frames)
        worst = max(float(np.nanmax(error.abs().to_numpy())) for error in errors)
        print(f"Ten blocks, {weighting}: {worst:.3f} from exact, {seconds:.0f} s.", result.verdict, flush=True)
        fine &= result.converged and worst <= 0.03
    return fine


PARTS: dict[str, Callable[[], bool]] = {
    "speed": speed,
    "reach": reach,
    "accuracy": accuracy,
    "alarm": partial(two_seeds_on, "alarm"),
    "blocks": ten_blocks,
    **{name: partial(two_seeds_on, name) for name in ("andes", "hepar2", "win95pts", "random-100-3-3")},
}

if __name__ == "__main__":
    warm_up_posterior()
    results = [PARTS[name]() for name in sys.argv[1:] or PARTS]
    sys.exit(not all(results))
