"""A consensus graph: the links whose strength, a bootstrap frequency or a posterior probability, reaches a threshold.

Friedman, Goldszmidt and Wyner (1999), "Data analysis with Bayesian networks: a bootstrap approach", UAI.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from bnexplore.core.arrays import Bools, Floats


class Link(NamedTuple):
    a: str
    b: str
    strength: float
    directed: bool  # from a to b


def consensus_links(variables: Sequence[str], strength: Floats, points: Bools, threshold: float) -> list[Link]:
    """The links of at least `threshold`, strongest first. `points[a, b]` asks for a → b.

    An arrow that would close a cycle of stronger arrows is left undirected, so a higher threshold only removes links.
    """
    pairs = np.argwhere(np.triu((strength >= threshold - 1e-12) & (strength > 0), 1)).tolist()
    pairs.sort(key=lambda pair: (-strength[pair[0], pair[1]], sorted(variables[node] for node in pair)))
    reaches = np.eye(len(variables), dtype=np.bool_)
    links = []
    for first, second in pairs:
        a, b = (second, first) if points[second, first] else (first, second)
        directed = bool(points[a, b] and not reaches[b, a])
        if directed:
            reaches[reaches[:, a]] |= reaches[b]
        links.append(Link(variables[a], variables[b], float(strength[a, b]), directed))
    return links
