"""The part that each variable plays, and so whether it is adjusted for.

Nothing that follows the exposure is. Where the user's knowledge doesn't say, a variable follows it if it does in over
85% of the networks, and the two are associated. That needs networks which agree on a cause of the exposure, and on
which side of it most variables lie: otherwise they often put the exposure before its confounders. A variable in doubt
is adjusted for, as in an ordinary regression.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from bnexplore.analysis.sizes.terms import Regressor
from bnexplore.core.cache import Cache
from bnexplore.data.dataset import Dataset
from bnexplore.models.effects.networks import MOST_RESAMPLED, Networks, X, plausible_networks
from bnexplore.models.effects.question import Question
from bnexplore.models.effects.selection import Covariates, associated, select_covariates, shaped

FOLLOWS = 0.85
_MOST, _KNOWN_CAUSE = 0.5, 0.6  # of the networks
_MOST_UNSETTLED = 0.25  # of the variables

CONFOUNDER, RISK_FACTOR, INSTRUMENT = "confounder", "risk factor", "predicts the exposure"
MEDIATOR, COLLIDER, LATER, RESTATES, UNRELATED = "mediator", "collider", "later", "restates the exposure", "unrelated"
AFTER = (MEDIATOR, COLLIDER, LATER)


@dataclass(frozen=True, eq=False)
class Adjustment:
    """Each part is computed when it is first needed. With every variable placed in time, the set needs no network."""

    question: Question
    sample: Dataset  # the rows that choices are made on
    seed: int

    @cached_property
    def _once(self) -> Callable:
        """Not `cached_property` for the long parts: its lock is shared, so one tab's wait would be every tab's."""
        return Cache().get

    @property
    def networks(self) -> Networks:
        return self._once(self._networks)

    @property
    def is_oriented(self) -> bool:
        """Whether the directions that the networks learn around the exposure can be trusted."""
        shares = np.array([*self.networks.following.values()][2:])
        unsettled = np.count_nonzero((shares > 1 - _KNOWN_CAUSE) & (shares <= FOLLOWS))
        agreed = self.networks.arcs[:, X].max() > _KNOWN_CAUSE and unsettled <= _MOST_UNSETTLED * len(shares)
        return self.question.data.randomised or bool(agreed)

    @property
    def following(self) -> set[str]:
        question = self.question
        found = self.networks.following_apart if question.unplaced and self.is_oriented else {}
        likely = tuple(name for name in question.unplaced if found.get(name, 0) > FOLLOWS)
        return question.later | self._once(associated, self.sample, question.exposure, likely)

    @property
    def candidates(self) -> tuple[str, ...]:
        barred = self.following | self.question.restating
        return tuple(name for name in self.question.others if name not in barred)

    @property
    def covariates(self) -> Covariates:
        return self._selected(self.candidates)

    @property
    def terms(self) -> list[Regressor]:
        """Of the set that is chosen for the user."""
        return [] if self.question.data.randomised else self.terms_of(self.covariates.ranked, False)

    def terms_of(self, names: Sequence[str], imposed: bool) -> list[Regressor]:
        return self._once(shaped, self.question, tuple(names), imposed)

    @property
    def roles(self) -> dict[str, str]:
        following, (for_outcome, for_exposure) = self.following, self.covariates
        networks = self.networks

        def role(name: str) -> str:
            if name in self.question.restating:
                return RESTATES
            if name in following:
                shares = {MEDIATOR: networks.mediating.get(name, 0), COLLIDER: networks.colliding.get(name, 0)}
                return max(shares, key=shares.__getitem__) if sum(shares.values()) > _MOST else LATER
            if name in for_outcome:
                return CONFOUNDER if name in for_exposure else RISK_FACTOR
            return INSTRUMENT if name in for_exposure else UNRELATED

        return {name: role(name) for name in self.question.others}

    def _selected(self, candidates: tuple[str, ...]) -> Covariates:
        return self._once(select_covariates, self.sample, self.question.exposure, self.question.outcome, candidates)

    def _networks(self) -> Networks:
        question = self.question
        usable = [name for name in question.others if name not in question.restating]
        early = self._selected(tuple(name for name in usable if name not in question.later)).ranked
        # A mediator hides the causes that act through it, so the earlier variables are also chosen without it.
        each = [early, self._selected(tuple(usable)).ranked, self._selected(tuple(sorted(question.earlier))).ranked]
        ranks = {name: min(it.index(name) if name in it else len(usable) for it in each) for name in usable}
        chosen = {name for it in each for name in it}
        closest = [
            it for it in sorted(usable, key=ranks.__getitem__) if it in chosen or len(usable) <= MOST_RESAMPLED - 2
        ]
        return plausible_networks(question, self.sample, closest, self.seed)
