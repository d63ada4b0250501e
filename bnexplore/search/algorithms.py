"""The table of algorithms. One listed here appears in the library, the command line and the dashboard."""

from bnexplore.search import best, exact, ges, hc, k2, pc, tabu
from bnexplore.search.problem import Algorithm

ALGORITHMS: dict[str, Algorithm] = {
    "best": best.ALGORITHM,
    "hc": hc.ALGORITHM,
    "tabu": tabu.ALGORITHM,
    "ges": ges.ALGORITHM,
    "exact": exact.ALGORITHM,
    "pc": pc.ALGORITHM,
    "k2": k2.ALGORITHM,
}
