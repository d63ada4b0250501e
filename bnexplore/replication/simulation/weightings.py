"""The two weightings on many fresh samples: which is nearer the truth, and what their disagreement marks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.core.tasks import run_tasks
from bnexplore.core.wording import counted
from bnexplore.data.dataset import Dataset
from bnexplore.posterior.result import Posterior, compute_posterior
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.posterior.summary import DISAGREEMENT
from bnexplore.replication.simulation.answers import structure_distance
from bnexplore.replication.simulation.generator import Generator
from bnexplore.replication.simulation.settings import PAPER_SETTINGS, HintSettings
from bnexplore.replication.simulation.truth import Truth, truth_of

_CLEARLY_MORE = 1.5


class Hint(NamedTuple):
    """Counts of pairs, over all samples. A pair is marked if the weightings disagree on it."""

    marked: int
    marked_confounded: int
    unmarked: int
    unmarked_confounded: int

    @property
    def when_marked(self) -> float:
        return self.marked_confounded / self.marked if self.marked else np.nan

    @property
    def otherwise(self) -> float:
        return self.unmarked_confounded / self.unmarked if self.unmarked else np.nan

    @property
    def sentence(self) -> str:
        if not self.marked:
            return "The weightings never disagreed."
        others = f", against {self.otherwise:.0%} of those on which they agreed" * bool(self.unmarked)
        return (
            f"Of {counted(self.marked, 'pair')} on which the weightings disagreed, {self.when_marked:.0%} had a hidden "
            f"common cause{others}."
        )

    @property
    def answer(self) -> str:
        """To the question whether disagreement shows a hidden common cause. A pair comes up again in every sample."""
        if not self.marked or not self.when_marked > _CLEARLY_MORE * np.nan_to_num(self.otherwise):
            return "Not in this way: where the weightings disagree, a hidden cause is not clearly more common."
        if self.when_marked > 0.5:
            return "Here, yes: most pairs on which the weightings disagree have a hidden cause."
        return "Only as a hint: disagreement makes a hidden cause more likely, but most such pairs have none."


class HintRecord(NamedTuple):
    """How the hint did on ALARM."""

    papers_choices: Hint
    random_choices: Hint

    @property
    def sentence(self) -> str:
        own, other = self
        return (
            f"In simulations on the ALARM network with nine variables recorded at random, {other.when_marked:.0%} of "
            f"the pairs on which the weightings disagreed had a hidden common cause, against {other.otherwise:.0%} "
            f"of the rest. With the order-search paper's own variables it was {own.when_marked:.0%} against "
            f"{own.otherwise:.0%}."
        ).replace("nan%", "none")


# For pages that can't wait for the order-search study, at whose defaults a test measures it again.
HINT_ON_ALARM = HintRecord(Hint(183, 21, 14217, 4579), Hint(58, 20, 14342, 2526))


@dataclass(frozen=True, eq=False)
class Weightings:
    settings: HintSettings
    samples: pd.DataFrame  # the fields of `Hint`, and each weighting's structure distance to the truth

    @property
    def hint(self) -> Hint:
        return pooled_hint([self])


def compare_weightings(truth: Truth, settings: HintSettings) -> Weightings:
    rows = run_tasks(_compare, (truth, settings.cases), _seeds(settings.seed, settings.samples), "samples")
    return Weightings(settings, pd.DataFrame(rows))


def pooled_hint(results: Iterable[Weightings]) -> Hint:
    return Hint(*pd.concat([result.samples for result in results])[list(Hint._fields)].sum().tolist())


def hint_on_random_choices(generator: Generator, samples: int, seed: int) -> Hint:
    """Like the paper's four settings, with `samples` each, except that every sample records another nine variables."""
    cases = [cases for _, cases in PAPER_SETTINGS] * samples
    draws = list(zip(cases, _seeds(seed, len(cases)), strict=True))
    return Hint(*np.sum(run_tasks(_random_choice, generator, draws, "samples"), axis=0).tolist())


def _seeds(seed: int, count: int) -> list[int]:
    return np.random.default_rng(seed).integers(2**32, size=count).tolist()


def _both_ways(data: Dataset) -> dict[str, Posterior]:
    return {name: compute_posterior(data, PosteriorSettings(method="exact", weighting=name)) for name in WEIGHTINGS}


def _hint(truth: Truth, results: dict[str, Posterior]) -> Hint:
    gaps = abs(results["dag"].arcs.to_numpy() - results["order"].arcs.to_numpy())
    marked, confounded = np.maximum(gaps, gaps.T)[truth.pairs] >= DISAGREEMENT, truth.confounded[truth.pairs]
    return Hint(*(int(pairs.sum()) for pairs in (marked, marked & confounded, ~marked, ~marked & confounded)))


def _compare(shared: tuple[Truth, int], seed: int) -> dict[str, float]:
    truth, cases = shared
    results, true = _both_ways(truth.draw(cases, seed)), truth.ancestors.astype(float)
    distances = {name: structure_distance(result.ancestors.to_numpy(), true) for name, result in results.items()}
    return _hint(truth, results)._asdict() | distances


def _random_choice(generator: Generator, draw: tuple[int, int]) -> Hint:
    cases, seed = draw
    truth = truth_of(generator, np.random.default_rng([seed, 1]).permutation(sorted(generator.nodes))[:9].tolist())
    return _hint(truth, _both_ways(truth.draw(cases, seed)))
