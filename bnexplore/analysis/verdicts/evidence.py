"""What settings, resamples, the posterior and a test against chance say about each link."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from bnexplore.analysis.association import associate
from bnexplore.analysis.ensemble import BACKWARD, FORWARD, Ensemble, Sketch
from bnexplore.analysis.resampling import BootstrapSettings, Resampler, learn_resample
from bnexplore.analysis.sweeps.grid import Grid, grid_axes, run_grid
from bnexplore.analysis.verdicts.chance import independence_p_value, pairs_searched
from bnexplore.analysis.verdicts.nearby import nearby_probabilities
from bnexplore.analysis.verdicts.settings import EvidenceSettings
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.search.settings import SearchSettings
from bnexplore.tasks import run_tasks


@dataclass(frozen=True, eq=False)
class Evidence:
    table: pd.DataFrame
    grid: Grid
    resamples: Ensemble


def gather_evidence(data: Dataset, settings: EvidenceSettings, knowledge: Knowledge) -> Evidence:
    knowledge = knowledge.replace(
        required=(), beliefs=(), forbidden=(*knowledge.forbidden, *((b, a) for a, b in knowledge.required))
    )
    search = SearchSettings(algorithm="tabu", max_parents=settings.max_parents)
    grid = run_grid(data, search, knowledge, grid_axes(data, search))
    resampler = Resampler(data, BootstrapSettings(algorithm="tabu", **dict(settings)), knowledge)
    resamples = Ensemble(run_tasks(learn_resample, resampler, range(settings.resamples), "resamples"), data.variables)
    pairs = [
        pair
        for pair in dict.fromkeys([*resamples.named_pairs, *grid.networks.named_pairs])
        if set(pair) <= set(data.variables)
    ]
    rows = []
    for a, b in pairs:
        found = grid.networks.between(a, b)
        rows.append(
            (
                a,
                b,
                (found > 0).sum() / max((found >= 0).sum(), 1),
                (resamples.between(a, b) > 0).mean(),
                min(1.0, independence_p_value(associate(data, a, b).counts) * pairs_searched(data)),
            )
        )
    table = pd.DataFrame(rows, columns=["a", "b", "settings", "resamples", "p_value"])
    table = table[(table.settings > 0.1) | (table.resamples > 0.3)].reset_index(drop=True)
    share = (resamples.connections() > 0).mean(axis=0)
    places = [(data.position(a), data.position(b)) for a, b in zip(table.a, table.b, strict=True)]
    arcs = nearby_probabilities(data, places, resamples.square(share, share), settings.max_parents, knowledge)
    return Evidence(table.assign(probability=arcs.sum(axis=1).clip(0, 1)), grid, resamples)
