"""Which links in a Bayesian network hold, and which came from a choice?"""

from bnexplore.api.networks import learn, score
from bnexplore.api.tables import prepare
from bnexplore.data.examples import example
from bnexplore.errors import InputError
from bnexplore.graphs.distance import shd
from bnexplore.graphs.knowledge import Knowledge

__all__ = ["InputError", "Knowledge", "example", "learn", "prepare", "score", "shd"]
