"""A second table that a study's findings are tried on."""

from dataclasses import dataclass, field

import pandas as pd

from bnexplore.core.cache import Cache
from bnexplore.study.cache import StudyCache


@dataclass(frozen=True, eq=False)
class SecondTable:
    """What is computed from it is cached here and not in the study, so that all of that goes when it does."""

    frame: pd.DataFrame = field(repr=False)
    cache: Cache = field(default_factory=lambda: StudyCache(capacity=4), repr=False)
