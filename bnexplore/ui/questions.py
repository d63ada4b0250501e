"""The questions about columns that are in doubt, each with its evidence and the answer that is in effect."""

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.core.wording import counted
from bnexplore.data.cautions import open_doubts
from bnexplore.data.column import Entry, named
from bnexplore.data.doubts import Doubt, Reply
from bnexplore.data.sheet import Edit
from bnexplore.study.study import Study
from bnexplore.ui.controls import synced
from bnexplore.ui.session import session
from bnexplore.ui.sheet_editor import redraw_grid
from bnexplore.ui.text import problem, say

Question = tuple[Entry, Doubt]

_MOST_SHOWN = 5
_REFUSAL = "questions.refusal"


def ask_questions(study: Study) -> list[Question]:
    """Returns those in view that still go by the guess. An answered one stays, so that it can be changed."""
    unanswered = {(entry.name, doubt.question): (entry, doubt) for entry, doubt in open_doubts(study.table_in_use)}
    memory = session().table.memory
    asked = memory["questions"] = {
        key: (entry, doubt)
        for key, (entry, doubt) in (memory.get("questions", {}) | unanswered).items()
        if key in unanswered or (entry.name in study.table.names and _given(doubt, study.sheet.of(entry.name)))
    }
    questions = list(asked.values())
    with st.container(gap="xsmall"):
        for question in questions[:_MOST_SHOWN]:
            _ask(study, *question)
        if rest := questions[_MOST_SHOWN:]:
            with st.expander(counted(len(rest), "more question"), type="compact"):
                for question in rest:
                    _ask(study, *question)
        if refusal := session().values.pop(_REFUSAL, None):
            problem(f"{refusal} That answer was not applied.")
    return [unanswered[key] for key in list(asked)[:_MOST_SHOWN] if key in unanswered]


def confirm(questions: list[Question]) -> None:
    _answer([(entry.name, doubt.guess) for entry, doubt in questions])


def _ask(study: Study, entry: Entry, doubt: Doubt) -> None:
    answers = {answer.label: answer for answer in doubt.answers}
    chosen = _given(doubt, study.sheet.of(entry.name)) or doubt.guess
    key = f"question.{session().chosen}.{hash((entry.name, doubt.question))}"
    text, control = st.columns([5, 3], vertical_alignment="center")
    with text:
        say(f"{doubt.asked_of(named([entry]))} {doubt.evidence}")
    control.segmented_control(
        f"Answer for column {study.table.names.index(entry.name) + 1}",
        list(answers),
        required=True,
        label_visibility="collapsed",
        width="stretch",
        **synced(key, chosen.label, lambda label: _answer([(entry.name, answers[label])])),
    )


def _given(doubt: Doubt, edit: Edit) -> Reply | None:
    def holds(field: str, value: object) -> bool:
        said = getattr(edit, field)
        return set(value) <= set(said or ()) if isinstance(value, tuple) else bool(said == value)

    return next((answer for answer in doubt.answers if holds(*answer.changes[0])), None)


def _answer(answers: list[tuple[str, Reply]]) -> None:
    tab = session()
    sheet = tab.study.sheet
    try:
        for name, answer in answers:
            sheet = sheet.extended(name, **dict(answer.changes))
        tab.edit(sheet=sheet)
    except InputError as error:
        tab.values[_REFUSAL] = str(error)
    redraw_grid()
