"""The works that a methods text cites. Those of a score or an algorithm stand under its name."""

# key -> (as cited, in full)
_WORKS = {
    "aic": (
        "Akaike, 1974",
        "Akaike H. A new look at the statistical model identification. "
        "IEEE Transactions on Automatic Control 1974;19:716–723.",
    ),
    "bdeu": (
        "Heckerman et al., 1995",
        "Heckerman D, Geiger D, Chickering DM. Learning Bayesian networks: the combination of knowledge and "
        "statistical data. Machine Learning 1995;20:197–243.",
    ),
    "bds": (
        "Scutari, 2016",
        "Scutari M. An empirical-Bayes score for discrete Bayesian networks. "
        "Proceedings of Machine Learning Research 2016;52:438–448.",
    ),
    "bic": ("Schwarz, 1978", "Schwarz G. Estimating the dimension of a model. Annals of Statistics 1978;6:461–464."),
    "fnml": (
        "Silander et al., 2008",
        "Silander T, Roos T, Kontkanen P, Myllymäki P. Factorized normalized maximum likelihood criterion for learning "
        "Bayesian network structures. "
        "Proceedings of the 4th European Workshop on Probabilistic Graphical Models, 2008.",
    ),
    "k2": (
        "Cooper and Herskovits, 1992",
        "Cooper GF, Herskovits E. A Bayesian method for the induction of probabilistic networks from data. "
        "Machine Learning 1992;9:309–347.",
    ),
    "qnml": (
        "Silander et al., 2018",
        "Silander T, Leppä-aho J, Jääsaari E, Roos T. Quotient normalized maximum likelihood criterion for learning "
        "Bayesian network structures. "
        "International Conference on Artificial Intelligence and Statistics, 2018:948–957.",
    ),
    "gaussian": (
        "Andrews et al., 2019",
        "Andrews B, Ramsey J, Cooper GF. Learning high-dimensional directed acyclic graphs with mixed data-types. "
        "Proceedings of Machine Learning Research 2019;104:4–21.",
    ),
    "reinsertion": (
        "Andrews et al., 2023",
        "Andrews B, Ramsey J, Sanchez-Romero R, Camchong J, Kummerfeld E. Fast scalable and accurate discovery of DAGs "
        "using the best order score search and grow-shrink trees. "
        "Advances in Neural Information Processing Systems 2023;36.",
    ),
    "cox": (
        "Cox, 1972",
        "Cox DR. Regression models and life-tables. Journal of the Royal Statistical Society B 1972;34:187–220.",
    ),
    "events in bic": (
        "Volinsky and Raftery, 2000",
        "Volinsky CT, Raftery AE. Bayesian information criterion for censored survival models. "
        "Biometrics 2000;56:256–262.",
    ),
    "kaplan-meier": (
        "Kaplan and Meier, 1958",
        "Kaplan EL, Meier P. Nonparametric estimation from incomplete observations. "
        "Journal of the American Statistical Association 1958;53:457–481.",
    ),
    "incidence": (
        "Aalen and Johansen, 1978",
        "Aalen OO, Johansen S. An empirical transition matrix for non-homogeneous Markov chains based on censored "
        "observations. Scandinavian Journal of Statistics 1978;5:141–150.",
    ),
    "proportionality": (
        "Grambsch and Therneau, 1994",
        "Grambsch PM, Therneau TM. Proportional hazards tests and diagnostics based on weighted residuals. "
        "Biometrika 1994;81:515–526.",
    ),
    "exact": (
        "Silander and Myllymäki, 2006",
        "Silander T, Myllymäki P. A simple approach for finding the globally optimal Bayesian network structure. "
        "Proceedings of the 22nd Conference on Uncertainty in Artificial Intelligence, 2006.",
    ),
    "ges": (
        "Chickering, 2002",
        "Chickering DM. Optimal structure identification with greedy search. "
        "Journal of Machine Learning Research 2002;3:507–554.",
    ),
    "pc": (
        "Colombo and Maathuis, 2014",
        "Colombo D, Maathuis MH. Order-independent constraint-based causal structure learning. "
        "Journal of Machine Learning Research 2014;15.",
    ),
    "tabu": ("Glover, 1989", "Glover F. Tabu search, part I. ORSA Journal on Computing 1989;1:190–206."),
    "order search": (
        "Teyssier and Koller, 2005",
        "Teyssier M, Koller D. Ordering-based search: a simple and effective algorithm for learning Bayesian networks. "
        "Proceedings of the Conference on Uncertainty in Artificial Intelligence, 2005.",
    ),
    "shd": (
        "Tsamardinos et al., 2006",
        "Tsamardinos I, Brown LE, Aliferis CF. The max-min hill-climbing Bayesian network structure learning "
        "algorithm. Machine Learning 2006;65:31–78.",
    ),
    "resampling": (
        "Friedman et al., 1999",
        "Friedman N, Goldszmidt M, Wyner A. Data analysis with Bayesian networks: a bootstrap approach. "
        "Proceedings of the 15th Conference on Uncertainty in Artificial Intelligence, 1999.",
    ),
    "sum over dag": (
        "Tian and He, 2009",
        "Tian J, He R. Computing posterior probabilities of structural features in Bayesian networks. "
        "Proceedings of the Conference on Uncertainty in Artificial Intelligence, 2009.",
    ),
    "sum over order": (
        "Koivisto, 2006",
        "Koivisto M. Advances in exact Bayesian structure discovery in Bayesian networks. "
        "Proceedings of the 22nd Conference on Uncertainty in Artificial Intelligence, 2006.",
    ),
    "order sampler": (
        "Friedman and Koller, 2003",
        "Friedman N, Koller D. Being Bayesian about network structure: a Bayesian approach to structure discovery in "
        "Bayesian networks. Machine Learning 2003;50:95–125.",
    ),
    "partition sampler": (
        "Kuipers and Moffa, 2017",
        "Kuipers J, Moffa G. Partition MCMC for inference on acyclic digraphs. "
        "Journal of the American Statistical Association 2017;112:282–299.",
    ),
    "double selection": (
        "Belloni, Chernozhukov and Hansen, 2014",
        "Belloni A, Chernozhukov V, Hansen C. Inference on treatment effects after selection among high-dimensional "
        "controls. Review of Economic Studies 2014;81:608–650.",
    ),
    "multiverse": (
        "Steegen et al., 2016",
        "Steegen S, Tuerlinckx F, Gelman A, Vanpaemel W. Increasing transparency through a multiverse analysis. "
        "Perspectives on Psychological Science 2016;11:702–712.",
    ),
}


def cite(key: str) -> str:
    """Such as " (Schwarz, 1978)", or nothing for a method that has no work here."""
    return f" ({_WORKS[key][0]})" if key in _WORKS else ""


def references_in(*paragraphs: str) -> list[str]:
    return sorted(full for cited, full in _WORKS.values() if any(f"({cited})" in text for text in paragraphs))


def with_references(*paragraphs: str) -> str:
    """As plain text, followed by the works that they cite."""
    works = references_in(*paragraphs)
    return "\n\n".join([*paragraphs, *["References", "\n".join(works)] * bool(works)]) + "\n"
