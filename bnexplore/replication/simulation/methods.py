"""The methods that a simulation compares, and one run of each."""

from typing import NamedTuple

import numpy as np

from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import NO_KNOWLEDGE
from bnexplore.posterior.exact.features import beyond_reach
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import PARENTS_WITH_BINS, PosteriorSettings
from bnexplore.replication.simulation.answers import StructureEstimate, network_answer, posterior_answer
from bnexplore.replication.simulation.settings import BELIEFS, SimulationSettings
from bnexplore.replication.simulation.truth import Truth
from bnexplore.search.network import learn_network
from bnexplore.search.settings import SearchSettings

NAMES = {
    "exact": "Exact",
    "random": "Random",
    "prior": "Prior",
    "preprior": "PrePrior",
    "partition": "Partition MCMC",
    "k2": "K2",
    "pc": "PC",
}
ORDER_SAMPLERS = ("random", "prior", "preprior")
SEARCHES = ("k2", "pc")
BASELINES = ("partition", *SEARCHES)

_MOST_QUICK = 12
_CHAINS = 2  # the fewest that can show agreement
_METHODS = {
    "exact": "Weighing all networks",
    "random": "Sampling",
    "prior": "Sampling",
    "preprior": "Guided sampling",
    "partition": "Sampling in layers",
    "k2": "One search in a random order",
    "pc": "Tests of independence",
}


class Run(NamedTuple):
    method: str
    beliefs: str = ""  # a key of `BELIEFS`, or none
    budget: int = 0  # of a sampler
    repeat: int = 0

    @property
    def label(self) -> str:
        return NAMES[self.method] + (f" ({BELIEFS[self.beliefs].label.lower()})" if self.beliefs else "")


def has_exact_answer(truth: Truth, weighting: str) -> bool:
    return beyond_reach(len(truth.recorded), PARENTS_WITH_BINS, weighting) is None


def is_quick(truth: Truth) -> bool:
    """Whether the whole comparison takes seconds, and so can run unasked."""
    return len(truth.recorded) <= _MOST_QUICK


def plan(beliefs: tuple[str, ...], budgets: tuple[int, ...], repeats: int) -> list[Run]:
    """Every run but the exact ones."""
    believing = [(method, kind) for method in ("prior", "preprior") for kind in beliefs]
    samplers = [("random", ""), *believing, ("partition", "")]
    runs = [Run(*sampler, budget) for budget in budgets for sampler in samplers] + [Run(name) for name in SEARCHES]
    return [run._replace(repeat=repeat) for run in runs for repeat in range(repeats)]


def answer_of(
    truth: Truth, data: Dataset, settings: SimulationSettings, run: Run
) -> tuple[StructureEstimate, bool | None]:
    """The answer and, for a sampler, whether its chains converged."""
    rng = np.random.default_rng([settings.seed, list(NAMES).index(run.method), run.budget, run.repeat])
    seed = int(rng.integers(2**32))
    if run.method in SEARCHES:
        # The paper gives K2 no order, so each repeat draws one. For PC the seed picks one DAG of its class.
        order = tuple(rng.permutation(sorted(data.variables)).tolist())
        search = SearchSettings(
            algorithm=run.method, score="k2", max_parents=PARENTS_WITH_BINS, order=order, ties="random", seed=seed
        )
        return network_answer(data.variables, learn_network(data, search).matrix), None
    weighting = "dag" if run.method == "partition" else settings.weighting
    posterior = PosteriorSettings(method=run.method, weighting=weighting, seed=seed)
    if run.budget:
        posterior = posterior.replace(chains=_CHAINS, steps=run.budget, stop_early=False)
    knowledge = truth.beliefs(BELIEFS[run.beliefs].probability) if run.beliefs else NO_KNOWLEDGE
    result = compute_posterior(data, posterior, knowledge)
    return posterior_answer(result), result.converged if run.budget else None


def run_name(run: Run) -> str:
    """What the method does, and then the paper's name for it."""
    beliefs = f" with {BELIEFS[run.beliefs].label.lower()} beliefs" if run.beliefs else ""
    return f"{_METHODS[run.method]}{beliefs} ({NAMES[run.method]})"
