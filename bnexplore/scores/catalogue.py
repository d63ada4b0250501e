"""The table of scores. A score listed here appears in the library, the command line and the dashboard."""

from bnexplore.scores import gaussian
from bnexplore.scores.basis import ModelScore
from bnexplore.scores.regression import score as regression
from bnexplore.scores.tables.formula import TableScore
from bnexplore.scores.tables.formulas import aic, bdeu, bds, bic, fnml, fnml_lookup, k2, qnml, qnml_lookup
from bnexplore.scores.tables.terms import n_log_n

GAUSSIAN = ModelScore(
    "No bins, linear",
    "Takes measurements as they are, and looks for straight-line trends in their ranks. The quickest without bins.",
    gaussian.moments_of,
    gaussian.new_state,
    gaussian.answer,
    equivalent=True,
    cost=lambda n_rows: 1000,
    enumerable=100_000,
)
REGRESSION = ModelScore(
    "No bins, regression",
    "Gives each variable its own linear, logistic or Cox regression, with curves and interactions where they pay.",
    regression.responses_of,
    regression.new_state,
    regression.answer,
    equivalent=False,
    cost=lambda n_rows: 50 * n_rows,
    enumerable=2500,
)
SCORES: dict[str, TableScore | ModelScore] = {
    "bic": TableScore(
        "BIC", "Cautious: a link must earn its place, and more so in a larger study.", bic, True, n_log_n
    ),
    "aic": TableScore(
        "AIC", "Generous: keeps weak links if they help prediction, so some are chance.", aic, True, n_log_n
    ),
    "bdeu": TableScore(
        "BDeu", "Bayesian: a larger equivalent sample size gives more links.", bdeu, True, uses_ess=True
    ),
    "bds": TableScore(
        "BDs", "Like BDeu, but less swayed by combinations that no patient has.", bds, False, uses_ess=True
    ),
    "k2": TableScore("K2", "The oldest Bayesian score. It tends to give the most links.", k2, False),
    "fnml": TableScore(
        "fNML", "Picks the network that compresses the data best. It has nothing to tune.", fnml, False, fnml_lookup
    ),
    "qnml": TableScore(
        "qNML", "Like fNML, but scores alike the directions that the data cannot tell apart.", qnml, True, qnml_lookup
    ),
    "gaussian": GAUSSIAN,
    "regression": REGRESSION,
}
