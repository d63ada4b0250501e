"""Whether a variable that selection passed over explains a link.

Selection drops predictors that resemble those it keeps, and so tends to drop just what two of them have in common.
The two then look directly linked, under every setting and in every resample.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.analysis.pair_strength import pair_strengths
from bnexplore.analysis.verdicts.local_posterior import NEIGHBOURHOOD, arcs_among, posterior_settings
from bnexplore.analysis.verdicts.rule import RULE
from bnexplore.core.arrays import Floats
from bnexplore.core.tasks import run_tasks
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Arc, Knowledge
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.preparation.stages import bin_table
from bnexplore.search.settings import SearchSettings

_LEAST_ASSOCIATION = 2.0  # with each end of the link, as a z-score
_MOST_SUSPECTS = 3
_AT_A_TIME = 50  # variables, so that the work grows with their number and not with its square


class Inquiry(NamedTuple):
    everything: Dataset  # before selection
    kept: list[str]
    association: Floats  # [kept variable, any variable]
    settings: PosteriorSettings
    knowledge: Knowledge


def explaining_variables(
    data: Dataset, pairs: Sequence[Arc], max_parents: int, knowledge: Knowledge
) -> list[str | None]:
    """For each pair, the likeliest of the passed-over variables beside which its link is in doubt, if any."""
    if not (pairs and data.selection and data.source and data.settings):
        return [None] * len(pairs)
    everything = bin_table(data.source, data.settings)
    association = _association(everything, data.variables)
    inquiry = Inquiry(everything, data.variables, association, posterior_settings(max_parents), knowledge)
    return run_tasks(_explaining, inquiry, pairs, "links")


def _association(everything: Dataset, kept: list[str]) -> Floats:
    association = np.empty((len(kept), len(everything.variables)))
    for start in range(0, len(everything.variables), _AT_A_TIME):
        batch = everything.variables[start : start + _AT_A_TIME]
        part = everything.keep([*kept, *batch])
        places = np.ix_(*([part.position(name) for name in names] for names in (kept, batch)))
        association[:, start : start + _AT_A_TIME] = pair_strengths(part, SearchSettings()).association[places]
    return association.round(6)


def _explaining(inquiry: Inquiry, pair: Arc) -> str | None:
    everything, kept, association, settings, knowledge = inquiry
    with_both = association[[kept.index(name) for name in pair]].min(axis=0)
    ranked = sorted(zip(-with_both, everything.variables, strict=True))
    suspects = [name for weakness, name in ranked if name not in kept and -weakness > _LEAST_ASSOCIATION]
    if not (suspects := suspects[:_MOST_SUSPECTS]):
        return None
    others = [name for _, name in ranked if name in kept and name not in pair][: NEIGHBOURHOOD - 2 - len(suspects)]
    group = tuple(sorted(map(everything.position, [*pair, *suspects, *others])))
    arcs = arcs_among((everything, settings, knowledge), group)
    linked = arcs + arcs.T
    a, b, *places = (group.index(everything.position(name)) for name in (*pair, *suspects))
    if linked[a, b] > RULE.rechecked_probability:
        return None
    return suspects[int((linked[a, places] + linked[b, places]).round(6).argmax())]
