"""Distances between methods that saw the same resamples."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np
import pandas as pd

from bnexplore.analysis.bootstrap import Bootstrap
from bnexplore.analysis.ensemble import Ensemble
from bnexplore.errors import InputError
from bnexplore.graphs.distance import DistanceSettings


def paired_distances(runs: Sequence[Bootstrap], kind: str = "class") -> pd.DataFrame:
    """The SHD between every two methods on each resample: columns `first`, `second`, `resample` and `shd`."""
    kind = DistanceSettings(kind=kind).kind
    draws = {(run.data.n_rows, run.settings.resamples, run.settings.scheme, run.settings.seed) for run in runs}
    if len(runs) < 2 or len(draws) > 1:
        raise InputError("Give two or more bootstraps of one table, with the same resamples, scheme and seed.")
    size = runs[0].settings.resamples
    together = Ensemble([member for run in runs for member in run.networks.members], runs[0].networks.order)
    places, labels = np.arange(len(runs) * size).reshape(len(runs), size), _distinct_labels(runs)
    tables = [
        pd.DataFrame({"first": labels[i], "second": labels[j], "resample": places[0]}).assign(
            shd=together.distances(places[i], places[j], kind)
        )
        for i, j in combinations(range(len(runs)), 2)
    ]
    return pd.concat(tables, ignore_index=True)


def summarise_distances(distances: pd.DataFrame) -> pd.DataFrame:
    """For each two methods, the mean and median SHD and the range that holds 95% of the resamples."""
    shd = distances.groupby(["first", "second"], sort=False)["shd"]
    columns = {"mean": shd.mean(), "median": shd.median(), "low": shd.quantile(0.025), "high": shd.quantile(0.975)}
    return pd.DataFrame(columns).reset_index()


def _distinct_labels(runs: Sequence[Bootstrap]) -> list[str]:
    labels = [run.settings.label for run in runs]
    return [label if labels.count(label) == 1 else f"{label} ({i + 1})" for i, label in enumerate(labels)]
