"""The sensitivity study's design, and the numbers that its text states. Our copy lacks its tables and figures."""

from bnexplore.search.settings import SearchSettings

TITLE = (
    "Sensitivity of Bayesian Network Structure Learning to Search Algorithms and Scoring Functions: "
    "A Comparative Study Across Three Healthcare Datasets"
)
REFERENCE = "breast_cancer"
EXAMPLES = (REFERENCE, "pima", "heart")
DROPPED = {"heart": ["trestbps", "chol", "fbs", "restecg"]}
REDUNDANCIES = (0, 0.5, 1, 1.3, 1.5, 2, 2.5, 3)
BINS = (3, 4, 5)

HC, STOPPING_TABU, GES, TABU, OPTIMUM = "Hill climbing", "Stop-at-once tabu", "GES", "Real tabu", "Optimum"
BDEU, K2 = "BDeu", "K2"
METHODS = {
    HC: SearchSettings(algorithm="hc"),
    STOPPING_TABU: SearchSettings(algorithm="tabu", patience=0),
    GES: SearchSettings(algorithm="ges"),
    TABU: SearchSettings(algorithm="tabu"),
    OPTIMUM: SearchSettings(algorithm="exact"),
    BDEU: SearchSettings(algorithm="hc", score="bdeu"),
    K2: SearchSettings(algorithm="hc", score="k2"),
}
ALGORITHMS, SCORES = (HC, STOPPING_TABU, GES), (BDEU, K2)

Span = tuple[float, float]


def _each(*values: float | Span) -> dict[str, Span]:
    spans = (value if isinstance(value, tuple) else (value, value) for value in values)
    return dict(zip(EXAMPLES, spans, strict=True))


PATIENTS, PREDICTORS, KEPT = _each(569, 768, 303), _each(30, 8, 13), _each(11, 8, 9)
FROM_HC = {STOPPING_TABU: _each(0, 0, 0), GES: _each(1, 1, 0), BDEU: _each(7, 0, 8), K2: _each(*[(9, 13)] * 3)}
RESAMPLED_MEDIANS = {
    (HC, STOPPING_TABU): _each(0, 0, 0),
    (HC, GES): _each(7, 5, 3),
    (STOPPING_TABU, GES): _each(7, 5, 3),
}
POOLED_ALGORITHMS, POOLED_SCORES = 3.0, 8.5
FAMILIES = {0: 5, 1.3: 8, 1.5: 8}
SHARED, LINKS = {3: 11, 4: 10, 5: 10}, {3: 14, 4: 11, 5: 11}
