"""The posterior probability of arcs, paths, Markov blankets, orders and whole networks, by variable name.

A feature f has probability Σ f(G) P(G | data) over all DAGs G, where P(G | data) ∝ P(G) exp(score of G). The prior P(G)
is uniform under the `dag` weighting, and proportional to the number of orders that G fits under `order`. Knowledge
rules DAGs out or reweights them. Friedman and Koller (2003), "Being Bayesian about network structure", Mach. Learn. 50.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
import pandas as pd

from bnexplore.core.arrays import Floats, Ints
from bnexplore.core.display import results_html
from bnexplore.core.errors import InputError, unknown_name
from bnexplore.data.cautions import check_one_row_a_patient
from bnexplore.data.dataset import Dataset
from bnexplore.graphs.dag import Dag
from bnexplore.graphs.knowledge import NO_KNOWLEDGE, Knowledge
from bnexplore.posterior.exact.features import Exact, beyond_reach
from bnexplore.posterior.families import new_problem
from bnexplore.posterior.mcmc.diagnostics import Diagnostics
from bnexplore.posterior.mcmc.sampling import MAX_VARIABLES, MOST_TEMPERED, Pruning, Sampled, SampledInSlots, sample
from bnexplore.posterior.settings import METHODS, WEIGHTINGS, PosteriorSettings
from bnexplore.scores.catalogue import SCORES

_TELLING = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class Posterior:
    """Probabilities given the data. If the chains didn't converge, reading one raises `InputError`: see `estimates`."""

    variables: Sequence[str]
    settings: PosteriorSettings
    knowledge: Knowledge
    method: str  # the one that ran, never "auto"
    _source: Exact | Sampled
    _column: Ints  # of each of the source's variables
    _data: Dataset
    _linear: "Posterior | None"  # under the `gaussian` score, if this one's `favours_directions`
    _reweighted: dict[str, "Posterior"] = field(default_factory=dict)
    _guarded: bool = True

    @property
    def diagnostics(self) -> Diagnostics | None:
        return self._source.diagnostics if isinstance(self._source, Sampled) else None

    @property
    def pruning(self) -> Pruning | None:
        return self._source.pruning if isinstance(self._source, Sampled) else None

    @property
    def converged(self) -> bool:
        return self.diagnostics is None or self.diagnostics.converged

    @property
    def verdict(self) -> str:
        exactly = "These probabilities are exact: every possible network was counted."
        return self.diagnostics.verdict if self.diagnostics else exactly

    @property
    def estimates(self) -> "Posterior":
        """The same result, readable even if the chains didn't converge. Its numbers are then not probabilities."""
        return replace(self, _guarded=False)

    @property
    def notes(self) -> tuple[str, ...]:
        notes = list(self.knowledge.notes(self.variables))
        if self.method == "random" and self.knowledge.beliefs:
            notes.append("The Random sampler ignores beliefs about order.")
        if isinstance(self._source, SampledInSlots) and self.method in ("preprior", "partition"):
            notes.append(f"Above {MOST_TEMPERED} variables, all the samplers make the same moves.")
        if self.favours_directions:
            notes.append(
                "This score can favour a direction only because one regression fits better than its reverse. So a "
                "direction counts only as far as the linear score, which has no such preference, agrees."
            )
        if pruning := self.pruning:
            counts = f"{pruning.fewest} to {pruning.most}" if pruning.fewest < pruning.most else pruning.most
            notes.append(
                f"Parents were pruned: each variable has {counts} candidates, and other arcs show as 0. "
                f"The likeliest arc left out may have a probability of about {max(pruning.left_out, 0.001):.1g}."
            )
        return tuple(notes)

    @property
    def arcs(self) -> pd.DataFrame:
        """[parent, child]."""
        return self._square(self._trusted.arcs)

    @property
    def favours_directions(self) -> bool:
        """Whether the score tells equivalent DAGs apart by the form of their models, which is no evidence."""
        return self._linear is not None

    @property
    def arrows(self) -> pd.DataFrame:
        """`arcs`. If the score `favours_directions`, a link leans no further than under the `gaussian` score too.

        Equivalence classes would be no cure: such a score also prefers colliders that the data don't have.
        """
        arcs = self.arcs
        if self._linear is None:
            return arcs
        allowed = self.knowledge.constraints(self.variables, len(arcs)).allowed
        known = (1.0 * allowed - allowed.T) / 2
        own = _lean(arcs.to_numpy(), known)
        linear = _lean(self._linear.arcs.to_numpy(), known) if self._linear.converged else known
        return (arcs + arcs.T) * (0.5 + np.median([own, linear, np.zeros_like(own)], axis=0))

    @property
    def links(self) -> pd.DataFrame:
        """One row a pair, likeliest first: the `probability` of a link, which is `forward` (a → b) plus `backward`."""
        arcs, names = self.arrows.to_numpy(), np.array(self.variables, dtype=object)
        first, second = self._column[np.array(np.triu_indices(len(arcs), 1))]
        turned = arcs[second, first] > arcs[first, second] + 1e-9
        a, b = np.where(turned, second, first), np.where(turned, first, second)
        forward, backward = arcs[a, b], arcs[b, a]
        total = np.minimum(forward + backward, 1)
        ranked = np.argsort(-total, kind="stable")
        columns = {"a": names[a], "b": names[b], "probability": total, "forward": forward, "backward": backward}
        return pd.DataFrame({name: column[ranked] for name, column in columns.items()})

    @property
    def ancestors(self) -> pd.DataFrame:
        """[a, b]: a path of arrows leads from a to b."""
        return self._square(self._trusted.ancestors)

    @property
    def blankets(self) -> pd.DataFrame:
        """[a, b]: each is in the other's Markov blanket, as its parent, its child or another parent of its child."""
        return self._square(self._trusted.blankets)

    def blanket_distribution(self, variable: str) -> dict[frozenset[str], float]:
        """The probability that each set is the variable's whole Markov blanket, likeliest first."""
        if variable not in self.variables:
            raise unknown_name("variable", variable, self.variables)
        sets, probabilities = self._trusted.blanket_distribution(self._names.tolist().index(variable))
        names = self._names
        return dict(zip((frozenset(names[members]) for members in sets), probabilities.tolist(), strict=True))

    def top_dags(self, count: int = 5) -> list[tuple[Dag, float]]:
        """The likeliest DAGs and their shares. A sampler lists only those that it drew often enough to tell."""
        matrices, shares = self._trusted.top_dags(_checked(count))
        dags = (Dag(self.variables, self._in_data_order(matrix), self.knowledge) for matrix in matrices)
        return list(zip(dags, shares.tolist(), strict=True))

    def top_orders(self, count: int = 5) -> list[tuple[tuple[str, ...], float]]:
        """The likeliest orders and their shares. By the `order` weighting: only it gives orders a probability."""
        orders, shares = self._by_order.top_orders(_checked(count))
        return list(zip(map(tuple, self._names[orders]), shares.tolist(), strict=True))

    @property
    def positions(self) -> pd.DataFrame:
        """[variable, place in the order, from 1], by the `order` weighting."""
        positions = self._by_order.positions[self._column.argsort()]
        return pd.DataFrame(positions, list(self.variables), range(1, len(positions) + 1))

    @property
    def chain_arcs(self) -> Floats:
        """[chain, parent, child]: each chain's own estimate, converged or not. An exact result has no chains."""
        n = len(self.variables)
        chains = self._source.chain_arcs if isinstance(self._source, Sampled) else np.zeros((0, n, n))
        return self._in_data_order(chains)

    @property
    def _trusted(self) -> Exact | Sampled:
        if self._guarded and not self.converged:
            raise InputError(f"{self.verdict} Allow more steps or chains, or keep fewer variables.")
        return self._source

    @property
    def _by_order(self) -> Exact | Sampled:
        if self.settings.weighting == "order":
            return self._trusted
        if not self._reweighted:
            method = "prior" if self.method == "partition" else self.settings.method
            settings = self.settings.replace(weighting="order", method=method)
            self._reweighted["order"] = compute_posterior(self._data, settings, self.knowledge)
        return replace(self._reweighted["order"], _guarded=self._guarded)._trusted

    @property
    def _names(self) -> np.ndarray:
        return np.array(self.variables, dtype=object)[self._column]

    def _in_data_order(self, matrices: np.ndarray) -> np.ndarray:
        position = self._column.argsort()
        return matrices.take(position, -2).take(position, -1)

    def _square(self, matrix: Floats) -> pd.DataFrame:
        names = pd.Index(self.variables)
        return pd.DataFrame(self._in_data_order(matrix), names, names)

    def __repr__(self) -> str:
        weighting = WEIGHTINGS[self.settings.weighting].label.lower()
        return (
            f"Posterior of {len(self.variables)} variables ({METHODS[self.method].label}, {weighting}). {self.verdict}"
        )

    def _repr_html_(self) -> str:
        return results_html(self, self.links if self.converged else pd.DataFrame(), self.notes)


def method_for(settings: PosteriorSettings, n_variables: int) -> str:
    """The one that would run, never "auto"."""
    too_large = beyond_reach(n_variables, settings.parent_limit(n_variables), settings.weighting)
    return settings.method if settings.method != "auto" else "prior" if too_large else "exact"


def compute_posterior(data: Dataset, settings: PosteriorSettings, knowledge: Knowledge = NO_KNOWLEDGE) -> Posterior:
    check_one_row_a_patient(data.source)
    n = len(data.variables)
    knowledge, limit = data.constrained(knowledge), settings.parent_limit(n)
    settings = settings.model_copy(update={"max_parents": limit})
    too_large = beyond_reach(n, limit, settings.weighting)
    if objection := settings.objection or (too_large if settings.method == "exact" else None):
        raise InputError(objection)
    if n > MAX_VARIABLES:
        raise InputError(f"The posterior handles at most {MAX_VARIABLES} variables, and there are {n}. Keep fewer.")
    knowledge.check_names(data.known_names)
    method = method_for(settings, n)
    problem = new_problem(data, settings, knowledge)
    source = Exact(problem) if method == "exact" else sample(problem)
    neutral = settings.binned or SCORES[settings.score].equivalent
    linear = None if neutral else compute_posterior(data, settings.replace(score="gaussian"), knowledge)
    return Posterior(data.variables, settings, knowledge, method, source, problem.order, data, linear)


def _lean(arcs: Floats, known: Floats) -> Floats:
    """[a, b]: a → b's share of its link, less a half. A link too improbable to tell leans as the knowledge does."""
    linked = arcs + arcs.T
    return ((arcs - arcs.T) / 2 + (_TELLING - linked).clip(0) * known) / linked.clip(_TELLING)


def _checked(count: int) -> int:
    if not isinstance(count, int | np.integer) or not 1 <= count <= 1000:
        raise InputError(f"Can't list {count!r} of them. Ask for a whole number from 1 to 1,000.")
    return int(count)
