"""What running a study again gives: its tables, and a verdict on each of its conclusions."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any, NamedTuple

import pandas as pd
from pydantic import Field

from bnexplore.core.display import results_html
from bnexplore.core.settings import Seed, Settings
from bnexplore.core.wording import counted, listed
from bnexplore.replication.simulation.settings import Repeats, Samples, SimulationSettings, Steps

REASON = "Why it differs"
HOLDS, PARTLY, FAILS = "Holds", "Holds in part", "Does not hold"


class ReplicationSettings(Settings):
    seed: Seed = 0
    resamples: int = Field(
        default=100,
        ge=10,
        le=10_000,
        title="Resamples",
        description="Of each table of the sensitivity study, which drew 100.",
    )
    steps: Steps = SimulationSettings.model_fields["steps"].default
    repeats: Repeats = 3
    samples: Samples = 100


@dataclass(frozen=True, eq=False)
class PaperTable:
    """The counterpart of a published table. A `REASON` column explains the rows that differ from it."""

    number: int
    subject: str
    frame: pd.DataFrame
    note: str = ""

    @property
    def title(self) -> str:
        return f"Table {self.number}. {self.subject}"

    @property
    def numbers(self) -> pd.DataFrame:
        return self.frame.drop(columns=REASON, errors="ignore")

    @property
    def texts(self) -> pd.DataFrame:
        """The numbers, rounded for reading."""
        return self.numbers.astype(object).map(_text)

    @property
    def reasons(self) -> list[str]:
        return [reason for reason in self.frame.get(REASON, ()) if reason]

    def _repr_html_(self) -> str:
        return results_html(self, self.numbers, filter(None, (self.note, *self.reasons)))

    def __repr__(self) -> str:
        return self.title


class Conclusion(NamedTuple):
    claim: str
    verdict: str
    evidence: str


def judge(claim: str, checks: Iterable[object], evidence: str) -> Conclusion:
    """A claim holds if every check of it passes, and in part if some do."""
    passed = list(map(bool, checks))
    return Conclusion(claim, FAILS if not any(passed) else HOLDS if all(passed) else PARTLY, evidence)


@dataclass(frozen=True, eq=False, repr=False)
class Replication:
    name: str
    title: str
    settings: ReplicationSettings
    tables: tuple[PaperTable, ...]
    conclusions: tuple[Conclusion, ...]
    key: str  # to the rows of numbers in the conclusions' evidence
    notes: tuple[str, ...]

    @property
    def verdicts(self) -> pd.DataFrame:
        return pd.DataFrame(self.conclusions, columns=["Conclusion", "Verdict", "Evidence"])

    @property
    def summary(self) -> str:
        verdicts = [conclusion.verdict for conclusion in self.conclusions]
        verbs = {HOLDS: ("holds", "hold"), PARTLY: ("holds in part", "hold in part"), FAILS: ("does not", "do not")}
        parts = (counted(verdicts.count(verdict), *verb) for verdict, verb in verbs.items() if verdict in verdicts)
        return f"Of {len(verdicts)} conclusions of the {self.name}, {listed(parts)}."

    def __repr__(self) -> str:
        return self.summary

    def _repr_html_(self) -> str:
        return results_html(self, self.verdicts, (self.key, *self.notes))


def _text(cell: Any) -> str:
    if pd.isna(cell):
        return ""
    return f"{cell:.2f}".removesuffix(".00") if isinstance(cell, float) else str(cell)


def series(values: Iterable[float], format_: str = "g") -> str:
    """Such as "7 / 5 / 3"."""
    return " / ".join(format(value, format_) for value in values)
