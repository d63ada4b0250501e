"""The networks that the data support, given that the exposure comes before the outcome.

Half the weight goes to the best networks of bootstrap resamples, each a random member of its equivalence class, and
half to exact draws from the posterior. Both use the Gaussian score, which prefers no direction for reasons of its own.
The posterior covers only the variables closest to the question.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bnexplore.analysis.resampling import draw_rows
from bnexplore.analysis.verdicts.regressions import GAUSSIAN, best_linear
from bnexplore.core.arrays import Bools, Floats
from bnexplore.core.tasks import distribute
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.adjustment import adjustment_set, causal_nodes, colliders, is_valid, reached
from bnexplore.graphs.equivalence import cpdag_to_dag, dag_to_cpdag
from bnexplore.graphs.knowledge import Constraints, Knowledge
from bnexplore.models.effects.question import Question
from bnexplore.posterior.exact.features import Exact
from bnexplore.posterior.families import new_problem
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.scores.settings import MOST_PARENTS

RESAMPLES, DRAWS = 50, 100
MOST_RESAMPLED, MOST_IN_POSTERIOR = 24, 12  # variables
_RESTARTS = 20  # Without them, the search tends to stay where it starts: with the exposure first.
X, Y = 0, 1


@dataclass(frozen=True, eq=False)
class Networks:
    """The exposure is variable `X` and the outcome `Y`, and each network has the arc between them."""

    variables: Sequence[str]
    dags: Bools  # [network, parent, child]
    covered: Bools  # [network, variable]: whether it was among those that the network was learned on
    resampled: Bools  # [network]: or else drawn from the posterior
    later: Bools  # [variable]: known to follow the exposure

    @cached_property
    def weights(self) -> Floats:
        kinds = np.where(self.resampled, self.resampled.sum(), (~self.resampled).sum())
        return 1 / kinds / (1 / kinds).sum()

    @cached_property
    def following(self) -> dict[str, float]:
        """For each variable, the weight of the networks in which the exposure leads to it. So are the next three."""
        return self._shares([reached(dag, X) for dag in self.dags])

    @cached_property
    def following_apart(self) -> dict[str, float]:
        """By a path that avoids the outcome. A baseline risk score often looks like the outcome's child."""
        return self._shares([reached(dag, X, np.arange(len(dag)) == Y) for dag in self.dags])

    @cached_property
    def mediating(self) -> dict[str, float]:
        return self._shares([causal_nodes(dag, X, Y) for dag in self.dags])

    @cached_property
    def colliding(self) -> dict[str, float]:
        return self._shares([colliders(dag, X, Y) for dag in self.dags])

    @cached_property
    def arcs(self) -> Floats:
        """[parent, child]: the weight of the networks with that arc, among those that could have it."""
        weighted = self.covered.T * self.weights
        return np.tensordot(self.weights, self.dags, 1) / (weighted @ self.covered).clip(1e-12)

    def adjustment_sets(self, elsewhere: Sequence[str]) -> list[frozenset[str]]:
        """Each network's. Of the variables that it doesn't cover, those in `elsewhere` are adjusted for."""
        names = np.array(self.variables, dtype=object)
        return [
            frozenset(names[adjustment_set(dag, X, Y)]).union(set(elsewhere) - set(names[covered]))
            for dag, covered in zip(self._in_time_order, self.covered, strict=True)
        ]

    def validity(self, names: Sequence[str]) -> float:
        """The weight of the networks in which this set gives the total effect."""
        adjusted = np.isin(self.variables, list(names))
        return float(self.weights @ np.array([is_valid(dag, X, Y, adjusted) for dag in self._in_time_order], np.bool_))

    @cached_property
    def _in_time_order(self) -> Bools:
        """Whatever follows the exposure may have been changed by it, though the data show no arc."""
        dags = self.dags.copy()
        dags[:, X] |= self.later & self.covered
        return dags

    def _shares(self, marked: list[Bools]) -> dict[str, float]:
        totals = self.weights @ np.reshape(marked, self.covered.shape)
        return dict(zip(self.variables, (totals / (self.weights @ self.covered).clip(1e-12)).tolist(), strict=True))


def plausible_networks(question: Question, data: Dataset, closest: Sequence[str], seed: int) -> Networks:
    """`data` may be a sample of the question's rows. `closest` are other variables, the most relevant first."""
    variables = [question.exposure, question.outcome, *closest][:MOST_RESAMPLED]
    knowledge, wide = _with_question(question), data.keep(variables)
    constraints = wide.constrained(knowledge).constraints(wide.variables, MOST_PARENTS)
    places = np.array([wide.position(name) for name in variables])
    resampled = distribute(_resampled_dag, (wide, constraints, places, seed), range(RESAMPLES), "resamples")

    near = data.keep(variables[:MOST_IN_POSTERIOR])
    settings = PosteriorSettings(score=GAUSSIAN.score, max_parents=len(near.columns) - 1, seed=seed)
    problem = new_problem(near, settings, near.constrained(knowledge))
    own = np.array([variables.index(near.variables[place]) for place in problem.order.tolist()])
    drawn = np.zeros((DRAWS, len(variables), len(variables)), np.bool_)
    drawn[:, own[:, None], own] = Exact(problem).drawn_dags(DRAWS)

    dags, is_resampled = np.concatenate([resampled, drawn]), np.arange(RESAMPLES + DRAWS) < RESAMPLES
    covered = is_resampled[:, None] | (np.arange(len(variables)) < MOST_IN_POSTERIOR)
    earlier, later = (np.isin(variables, list(names)) for names in (question.earlier, question.later))
    # Knowledge rules out arcs, and a path through a variable that has no place could still run back in time.
    fit = np.array([not ((reached(dag, X) & earlier) | (reached(dag.T, X) & later)).any() for dag in dags])
    return Networks(variables, dags[fit], covered[fit], is_resampled[fit], later)


def _with_question(question: Question) -> Knowledge:
    x, y, known = question.exposure, question.outcome, question.knowledge
    forbidden = [arc for arc in known.forbidden if arc != (x, y)]
    forbidden += [(end, name) for name in sorted(question.earlier) for end in (x, y)]
    forbidden += [(name, x) for name in sorted(question.later)]
    required = dict.fromkeys([*known.required, (x, y)])
    return Knowledge(
        tiers=known.tiers, required=list(required), forbidden=[it for it in forbidden if it not in required]
    )


def _resampled_dag(shared: tuple[Dataset, Constraints, np.ndarray, int], index: int) -> Bools:
    data, constraints, places, seed = shared
    rng = np.random.default_rng([seed, index])
    resample = data.resample(draw_rows(data.n_rows, "bootstrap", rng), rng)
    order = rng.permutation(len(places))
    shuffled, back = np.ix_(places[order], places[order]), np.ix_(order.argsort(), order.argsort())
    dag, allowed = (
        np.ascontiguousarray(it[shuffled])
        for it in (best_linear(resample, constraints, _RESTARTS, index), constraints.allowed)
    )
    member = cpdag_to_dag(dag_to_cpdag(dag), allowed)
    return (dag if member is None else member)[back]
