"""Verdicts."""

from typing import Any

import pandas as pd

from bnexplore.analysis.verdicts.assessment import Assessment, run_assessment
from bnexplore.analysis.verdicts.settings import VerdictSettings
from bnexplore.api.tables import as_dataset
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge, as_knowledge


def assess(data: Dataset | pd.DataFrame, *, knowledge: Knowledge | None = None, **settings: Any) -> Assessment:
    """Call each link robust, sensitive or unsupported. `settings` are `learn`'s, with `resamples`.

    The result's `links` has the verdicts and their evidence, `explain(a, b)` one link's in words, and `method` the
    rule as a methods paragraph. The algorithm and the score change no verdict, since the assessment varies both:
    they give the single `network` that the verdicts are set beside.
    """
    return run_assessment(as_dataset(data), VerdictSettings(**settings), as_knowledge(knowledge))
