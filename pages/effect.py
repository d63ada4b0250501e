"""How large an exposure's effect is, and whether it came from the choice of adjustment."""

import math

import streamlit as st

from bnexplore.core.errors import InputError
from bnexplore.figures.results.effect import (
    adjustment_chart,
    effect_network,
    has_many_sets,
    spread_chart,
    variables_table,
)
from bnexplore.figures.results.sizes import size_chart
from bnexplore.models.effects import caveats, prose
from bnexplore.ui.controls import folded
from bnexplore.ui.downloads import table_download
from bnexplore.ui.effect import ask_which_came_first, choose_adjustment, choose_comparison, chosen_level, show_measures
from bnexplore.ui.figures import show_chart, show_network
from bnexplore.ui.outcome import choose_outcome
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, finding, problem, say, show_table, text_table
from bnexplore.ui.verdicts import show_association

study = session().study
if study.outcome is None or study.settings["exposure"] is None:
    finding("Name an exposure to see its effect on the outcome.")
    say("An exposure is the treatment or risk factor that the study set out to ask about.")
    choose_outcome("effect")
    st.stop()

try:
    found = chosen_level(study.effect)
except InputError as error:
    problem(str(error))
    if study.settings["adjust_for"] is not None:
        choose_adjustment(None)
    st.stop()

with st.container(gap="xsmall"):
    finding(found.summary)
    show_measures(found)
    say(prose.on_adjustment(found))
    for warning in caveats.cautions(found):
        problem(warning)
    ask_which_came_first(found)
choose_comparison(found)
if math.isnan(found.estimate):
    choose_adjustment(found)
    st.stop()

st.header("Did it come from the choice of adjustment?")
say(caveats.across_sets(found))
show_chart(adjustment_chart(found), "adjustment")
if has_many_sets(found):
    show_chart(spread_chart(found), "spread")
bullets(caveats.limits(found))
if found.size.curve:
    show_chart(size_chart(found.size), "curve")

st.header("What it is adjusted for")
choose_adjustment(found)
show_network(effect_network(found), "effect")
text_table(variables_table(found))


def show_balance() -> None:
    show_table(found.balance)
    table_download("Baseline characteristics", lambda: found.balance, "balance")


if found.randomised:
    st.header("The groups side by side")
    show_balance()
else:
    folded("The groups side by side", "balance", show_balance)
ends = found.question.exposure, found.question.outcome
folded("The patients, not adjusted", "patients", lambda: show_association(study.binned, *ends, "patients"))
with st.expander("The method, as a paragraph", type="compact"):
    aside(found.method)
