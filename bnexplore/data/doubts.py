"""A question about a column that its values and name leave open. Each answer is an edit of the variable sheet."""

from enum import IntEnum
from typing import Any, NamedTuple

from bnexplore.core.wording import listed

IS_IDENTIFIER, IS_TIME, ARE_CODES, IS_MISSING = "identifier", "time", "codes", "missing"


class Credence(IntEnum):
    """That a column, or a value, is not the plain measurement that it seems. The middle two are put to the user."""

    NO = 0
    UNLIKELY = 1
    LIKELY = 2
    SURE = 3

    @property
    def holds(self) -> bool:
        return self >= Credence.LIKELY

    @property
    def is_open(self) -> bool:
        return Credence.NO < self < Credence.SURE


class Reply(NamedTuple):
    label: str
    changes: tuple[tuple[str, Any], ...]  # to the column's `Edit`


class Doubt(NamedTuple):
    topic: str
    question: str  # with {} for the column
    evidence: str
    answers: tuple[Reply, Reply]  # yes, and no
    likely: bool

    @property
    def guess(self) -> Reply:
        """The answer that the analysis follows meanwhile."""
        return self.answers[not self.likely]

    def asked_of(self, column: str) -> str:
        return self.question.replace("{}", column, 1)

    def remedy(self, name: str) -> str:
        """Only the first change of an answer is needed on a sheet that has no other."""
        yes, no = (
            {name: {key: list(it) if isinstance(it, tuple) else it for key, it in answer.changes[:1]}}
            for answer in self.answers
        )
        return f"For yes, set variables={yes}; for no, variables={no}."


def identifier_doubt(credence: Credence, evidence: str) -> Doubt:
    answers = Reply("An identifier", (("use", False),)), Reply("A measurement", (("use", True),))
    return Doubt(IS_IDENTIFIER, "Is {} an identifier?", evidence, answers, credence.holds)


def time_doubt(credence: Credence, evidence: str) -> Doubt:
    yes = Reply("A follow-up time", (("use", False), ("always_keep", False)))
    no = Reply("Something else", (("always_keep", True), ("use", None)))
    question = "Is {} a follow-up time, which would give the outcome away?"
    return Doubt(IS_TIME, question, evidence, (yes, no), credence.holds)


def codes_doubt(credence: Credence, evidence: str, graded: bool) -> Doubt:
    no = Reply("Ordered grades", (("kind", "ordinal"),)) if graded else Reply("A measurement", (("kind", "numeric"),))
    answers = Reply("Unordered codes", (("kind", "categorical"),)), no
    return Doubt(ARE_CODES, "Are the numbers in {} codes, with no order?", evidence, answers, credence.holds)


def missing_doubt(credence: Credence, evidence: str, codes: tuple[str, ...]) -> Doubt:
    answers = Reply("Missing", (("missing_codes", codes),)), Reply("Real", (("real_values", codes),))
    question = f"In {{}}, {'does' if len(codes) == 1 else 'do'} {listed(codes)} mean “not known”?"
    return Doubt(IS_MISSING, question, evidence, answers, credence.holds)
