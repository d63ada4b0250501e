"""Learning one network."""

from dataclasses import dataclass
from functools import lru_cache

from bnexplore.core.arrays import Bools
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError, check_names
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.equivalence import cpdag_to_dag, dag_to_cpdag
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Constraints, Knowledge
from bnexplore.scores.scorer import in_data_order, new_scorer, total_score
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.problem import Algorithm, Found, Problem, Tuning
from bnexplore.search.settings import SearchSettings


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Network(Dag):
    """A learned DAG, with its total score and the settings that made it."""

    score: float
    optimal: bool  # proven to have the best score that the knowledge and the parent limit permit
    settings: SearchSettings

    @property
    def notes(self) -> tuple[str, ...]:
        return self.knowledge.notes(self.variables)

    def __repr__(self) -> str:
        proof = ", proven optimal" if self.optimal else ""
        return (
            f"{self.settings.label}: {self.matrix.sum()} links among {len(self.variables)} variables, "
            f"score {self.score:.2f}{proof}"
        )

    def _repr_html_(self) -> str:
        return results_html(self, self.links, self.notes)


def learn_network(data: Dataset, settings: SearchSettings, knowledge: Knowledge = NO_KNOWLEDGE) -> Network:
    if objection := settings.objection:
        raise InputError(objection)
    check_names([*knowledge.names, *settings.order], data.known_names)
    knowledge, limit = data.constrained(knowledge), settings.parent_limit(len(data.columns))
    constraints = knowledge.constraints(data.variables, limit)
    scorer = new_scorer(data, settings, constraints.max_parents, settings.seed if settings.ties == "random" else None)
    order = scorer.column
    algorithm, tuning = ALGORITHMS[settings.algorithm], Tuning(*(getattr(settings, name) for name in Tuning._fields))
    problem = Problem(scorer, constraints.reordered(order), [data.variables[i] for i in order.tolist()], tuning)
    if data.follow_up and data.outcome:
        problem = problem._replace(childless=problem.names.index(data.outcome))
    found = None
    if knowledge.required:
        unforced = knowledge.replace(required=()).constraints(data.variables, limit)
        found = _found_anyway(algorithm, problem, unforced.reordered(order))
    found = found or algorithm.search(problem)
    return Network(
        data.variables,
        in_data_order(scorer, found.dag),
        knowledge,
        score=total_score(scorer, found.dag),
        optimal=found.optimal,
        settings=with_limit(settings, limit),
    )


@lru_cache(maxsize=256)
def with_limit(settings: SearchSettings, limit: int) -> SearchSettings:
    return settings.model_copy(update={"max_parents": limit})


def _found_anyway(algorithm: Algorithm, problem: Problem, unforced: Constraints) -> Found | None:
    """The result without the required arcs, if it agrees with them.

    A greedy search that starts from the required arcs takes another path, so without this step a user who merely
    confirmed a link would see other links change.
    """
    free = algorithm.search(problem._replace(constraints=unforced))
    if _holds(free.dag, problem.constraints.required):
        return free
    if algorithm.uses_score and not problem.scorer.equivalent:
        return None
    turned = cpdag_to_dag(dag_to_cpdag(free.dag), problem.constraints.allowed)
    return free._replace(dag=turned) if turned is not None and _holds(turned, problem.constraints.required) else None


def _holds(dag: Bools, arcs: Bools) -> bool:
    return bool(dag[arcs].all())
