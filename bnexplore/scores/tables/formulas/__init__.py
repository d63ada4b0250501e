"""The table of scores. A score listed here appears in the library, the command line and the dashboard."""

from bnexplore.scores.tables.formula import Score
from bnexplore.scores.tables.formulas import aic, bdeu, bds, bic, fnml, k2, qnml

SCORES: dict[str, Score] = {
    "bic": bic.SCORE,
    "aic": aic.SCORE,
    "bdeu": bdeu.SCORE,
    "bds": bds.SCORE,
    "k2": k2.SCORE,
    "fnml": fnml.SCORE,
    "qnml": qnml.SCORE,
}
