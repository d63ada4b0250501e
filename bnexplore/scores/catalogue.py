"""The table of scores. A score listed here appears in the library, the command line and the dashboard."""

from bnexplore.scores.tables.formula import Score
from bnexplore.scores.tables.formulas import aic, bdeu, bds, bic, fnml, fnml_lookup, k2, qnml, qnml_lookup
from bnexplore.scores.tables.terms import n_log_n

SCORES: dict[str, Score] = {
    "bic": Score("BIC", "Cautious: a link must earn its place, and more so in a larger study.", bic, True, n_log_n),
    "aic": Score("AIC", "Generous: keeps weak links if they help prediction, so some are chance.", aic, True, n_log_n),
    "bdeu": Score("BDeu", "Bayesian: a larger equivalent sample size gives more links.", bdeu, True, uses_ess=True),
    "bds": Score("BDs", "Like BDeu, but less swayed by combinations that no patient has.", bds, False, uses_ess=True),
    "k2": Score("K2", "The oldest Bayesian score. It tends to give the most links.", k2, False),
    "fnml": Score(
        "fNML", "Picks the network that compresses the data best. It has nothing to tune.", fnml, False, fnml_lookup
    ),
    "qnml": Score(
        "qNML", "Like fNML, but scores alike the directions that the data cannot tell apart.", qnml, True, qnml_lookup
    ),
}
