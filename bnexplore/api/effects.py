"""An exposure's effect, and the table of baseline characteristics."""

from collections.abc import Iterable

import pandas as pd

from bnexplore.analysis.comparison import as_names
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.models.effects.effect import Effect
from bnexplore.models.effects.question import EffectSettings
from bnexplore.study.study import study_of


def effect(
    data: Dataset,
    exposure: str | None = None,
    *,
    knowledge: Knowledge | None = None,
    randomised: bool | None = None,
    adjust_for: Iterable[str] | str | None = None,
    seed: int = 0,
) -> Effect:
    """The total effect of an exposure on the outcome. `exposure` and `randomised` are `prepare`'s unless given.

    The result has the `measure`, its `estimate` and `interval`, what it is `adjusted_for`, the `risks` with and without
    the exposure, and the estimate `by_adjustment` set. Tiers in `knowledge` say what came before the exposure.
    `adjust_for` imposes a set. Read `warnings`: they say if the groups don't overlap, or if an order is in doubt.

    >>> found = effect(prepare(example("gbsg"), "cens", time="time"), "horTh")
    >>> found.measure, round(found.estimate, 1)
    ('hazard ratio', 0.7)
    """
    imposed = None if adjust_for is None else tuple(as_names(adjust_for))
    study = study_of(data, knowledge).with_exposure(exposure, randomised)
    return study.effect_under(EffectSettings(adjust_for=imposed, seed=seed))


def describe(data: Dataset | pd.DataFrame, by: str | None = None) -> pd.DataFrame:
    """The table of baseline characteristics: counts, medians and gaps, and standardised differences between groups.

    It has every usable variable, as recorded. `by` names the variable whose levels are the groups.
    """
    return study_of(data).described(by)
