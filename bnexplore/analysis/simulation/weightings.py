"""The two weightings on many fresh samples: which is nearer the truth, and what their disagreement marks."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from bnexplore.analysis.simulation.answers import structure_distance
from bnexplore.analysis.simulation.settings import HintSettings
from bnexplore.analysis.simulation.truth import Truth
from bnexplore.posterior.reading import DISAGREEMENT
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import WEIGHTINGS, PosteriorSettings
from bnexplore.tasks import run_tasks
from bnexplore.wording import counted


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


# For pages that can't wait: the order-search paper's four settings, 100 samples each. A test measures it again.
HINT_ON_ALARM = Hint(marked=183, marked_confounded=21, unmarked=14217, unmarked_confounded=4579)


@dataclass(frozen=True, eq=False)
class Weightings:
    settings: HintSettings
    samples: pd.DataFrame  # the fields of `Hint`, and each weighting's structure distance to the truth

    @property
    def hint(self) -> Hint:
        return pooled_hint([self])


def compare_weightings(truth: Truth, settings: HintSettings) -> Weightings:
    seeds = np.random.default_rng(settings.seed).integers(2**32, size=settings.samples).tolist()
    return Weightings(settings, pd.DataFrame(run_tasks(_compare, (truth, settings.cases), seeds, "samples")))


def pooled_hint(results: Iterable[Weightings]) -> Hint:
    return Hint(*pd.concat([result.samples for result in results])[list(Hint._fields)].sum().tolist())


def _compare(shared: tuple[Truth, int], seed: int) -> dict[str, float]:
    truth, cases = shared
    data = truth.draw(cases, seed)
    results = {name: compute_posterior(data, PosteriorSettings(method="exact", weighting=name)) for name in WEIGHTINGS}
    gaps = abs(results["dag"].arcs.to_numpy() - results["order"].arcs.to_numpy())
    marked, confounded = np.maximum(gaps, gaps.T)[truth.pairs] >= DISAGREEMENT, truth.confounded[truth.pairs]
    hint = Hint(*(int(pairs.sum()) for pairs in (marked, marked & confounded, ~marked, ~marked & confounded)))
    true = truth.ancestors * 1.0
    return hint._asdict() | {name: structure_distance(it.ancestors.to_numpy(), true) for name, it in results.items()}
