"""Which links in a Bayesian network hold, and which came from a choice?"""

from bnexplore.api.clusters import cluster
from bnexplore.api.exports import figure, save_figure, save_network, save_table
from bnexplore.api.networks import compare, learn, score
from bnexplore.api.posterior import posterior
from bnexplore.api.prediction import cross_validate, fit, predictor, query
from bnexplore.api.reports import open_study, save_study, study, write_report
from bnexplore.api.stability import bootstrap
from bnexplore.api.studies import reproduce, simulate
from bnexplore.api.sweeps import grid, rank_choices, sweep
from bnexplore.api.tables import prepare
from bnexplore.api.verdicts import assess
from bnexplore.data.examples import example
from bnexplore.data.reading import read_table
from bnexplore.data.sheet import Sheet
from bnexplore.errors import InputError
from bnexplore.graphs.distance import shd
from bnexplore.graphs.knowledge import Knowledge

__all__ = [
    "InputError",
    "Knowledge",
    "Sheet",
    "assess",
    "bootstrap",
    "cluster",
    "compare",
    "cross_validate",
    "example",
    "figure",
    "fit",
    "grid",
    "learn",
    "open_study",
    "posterior",
    "predictor",
    "prepare",
    "query",
    "rank_choices",
    "read_table",
    "reproduce",
    "save_figure",
    "save_network",
    "save_study",
    "save_table",
    "score",
    "shd",
    "simulate",
    "study",
    "sweep",
    "write_report",
]
