"""The local posterior: a link's probability, summed exactly over all DAGs on the variables nearest to it.

P(a — b | data) = Σ_{G with a — b} P(data | G) / Σ_G P(data | G). A sampler on the whole table could take minutes and
still not converge. This has no sampling error at any size.
"""

from collections.abc import Sequence

import numpy as np

from bnexplore.analysis.pair_strength import pair_strengths
from bnexplore.core.arrays import Floats
from bnexplore.core.tasks import run_tasks
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.posterior.result import compute_posterior
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.search.settings import SearchSettings

WHOLE = 12  # Up to so many variables, all of them are near.
NEIGHBOURHOOD = 8  # variables, the link's two among them
POSTERIOR = PosteriorSettings(method="exact", score="k2", max_parents=4)


def local_probabilities(
    data: Dataset, pairs: Sequence[tuple[int, int]], linked: Floats, max_parents: int, knowledge: Knowledge
) -> Floats:
    """[pair, way]: the probabilities of a → b and of b → a. `linked[a, b]` is the share of networks with that link."""
    association = pair_strengths(data, SearchSettings()).association.round(6)
    by_name = np.argsort(np.argsort([f"{name.casefold()}\0{name}" for name in data.variables]))
    size, groups = len(by_name) if len(by_name) <= WHOLE else NEIGHBOURHOOD, []
    for a, b in pairs:
        nearness = (linked[a] + linked[b]).round(1)
        nearness[[a, b]] = np.inf
        ranked = np.lexsort((by_name, -np.minimum(association[a], association[b]), -nearness))
        groups.append(tuple(sorted(ranked[:size].tolist())))
    distinct = list(dict.fromkeys(groups))
    settings = posterior_settings(max_parents)
    arcs = dict(zip(distinct, run_tasks(arcs_among, (data, settings, knowledge), distinct, "links"), strict=True))
    places = [(group.index(a), group.index(b)) for group, (a, b) in zip(groups, pairs, strict=True)]
    both_ways = [(arcs[group][a, b], arcs[group][b, a]) for group, (a, b) in zip(groups, places, strict=True)]
    return np.array(both_ways).reshape(-1, 2)


def posterior_settings(max_parents: int) -> PosteriorSettings:
    return POSTERIOR.replace(max_parents=min(max_parents, 4))


def arcs_among(shared: tuple[Dataset, PosteriorSettings, Knowledge], group: tuple[int, ...]) -> Floats:
    data, settings, knowledge = shared
    return compute_posterior(data.keep(data.variables[place] for place in group), settings, knowledge).arcs.to_numpy()
