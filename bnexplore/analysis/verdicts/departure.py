"""Any network set against the verdicts: the robust links that it misses, and the unsupported ones that it adds."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from bnexplore.analysis.verdicts.assessment import Verdicts
from bnexplore.core.wording import counted
from bnexplore.graphs.knowledge import Arc, Knowledge

UNCHECKED = "unchecked"


class Departure(NamedTuple):
    """A sensitive link counts neither way, and nor does one that the knowledge requires."""

    missed: list[Arc]
    added: list[Arc]
    unselected: int  # of the missed links, those with a variable that the network lacks
    n_robust: int

    def summary(self, subject: str = "This setting") -> str:
        added = f"adds {counted(len(self.added), 'unsupported one')}" if self.added else "adds no unsupported one"
        if self.missed:
            selection = f" ({self.unselected:,} through selection)" * bool(self.unselected)
            return f"{subject} misses {counted(len(self.missed), 'robust link')}{selection}, and {added}."
        if self.n_robust:
            every = {1: "the one robust link", 2: "both robust links"}.get(self.n_robust)
            return f"{subject} finds {every or f'all {self.n_robust:,} robust links'}, and {added}."
        return f"{subject} has no robust link to miss, and {added}."

    @property
    def in_brief(self) -> str:
        return f"misses {len(self.missed):,}, adds {len(self.added):,}"


@dataclass(frozen=True, eq=False)
class LinkVerdicts:
    """The verdicts alone, without their evidence."""

    judged: Mapping[Arc, str]  # in either order, the best supported first
    required: Collection[Arc] = ()
    otherwise: str = "unsupported"

    def of(self, a: str, b: str) -> str:
        return self.judged.get((a, b)) or self.judged.get((b, a), self.otherwise)

    @cached_property
    def robust(self) -> list[Arc]:
        return [pair for pair, verdict in self.judged.items() if verdict == "robust"]

    def departure(self, links: Iterable[Arc], variables: Collection[str]) -> Departure:
        """Of a network with these links, in either direction, among these variables."""
        drawn, required = {frozenset(pair): pair for pair in links}, set(map(frozenset, self.required))
        missed = [pair for pair in self.robust if frozenset(pair) not in drawn]
        added = [pair for ends, pair in drawn.items() if self.of(*pair) == "unsupported" and ends not in required]
        unselected = sum(a not in variables or b not in variables for a, b in missed)
        return Departure(missed, added, unselected, len(self.robust))


PENDING = LinkVerdicts({}, otherwise=UNCHECKED)


def link_verdicts_of(verdicts: Verdicts, knowledge: Knowledge) -> LinkVerdicts:
    """The outcome's links come first."""
    table, outcome = verdicts.table, verdicts.evidence.data.outcome
    rows = sorted(table.itertuples(), key=lambda it: (outcome not in (it.a, it.b), it.p_value))
    return LinkVerdicts({(str(it.a), str(it.b)): str(it.verdict) for it in rows}, knowledge.required)
