"""The parts of the Posterior page below its networks. Each is computed only while it is the one chosen."""

from collections.abc import Callable, Sequence

import streamlit as st

from bnexplore.core.wording import counted
from bnexplore.figures.results.posterior import belief_figure, disagreement_table
from bnexplore.figures.results.posterior_charts import (
    agreement_chart,
    ancestor_chart,
    blanket_chart,
    bootstrap_chart,
    describe_blanket,
    describe_mixing,
    describe_orders,
    position_chart,
    top_dags_figure,
    trace_chart,
)
from bnexplore.figures.results.verdict_marks import with_verdicts
from bnexplore.posterior.exact.features import DRAWS, MAX_VARIABLES_FOR_RELATIVES, beyond_reach
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import WEIGHTINGS
from bnexplore.posterior.summary import DISAGREEMENT, describe_method, with_belief
from bnexplore.replication.simulation.weightings import HINT_ON_ALARM
from bnexplore.study.settings import DEFAULT_CUT
from bnexplore.study.study import Study
from bnexplore.ui.controls import remembered, synced_choice
from bnexplore.ui.downloads import table_download
from bnexplore.ui.figures import Scrubber, show_chart, show_network
from bnexplore.ui.links import verdicts_so_far
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, bullets, say, show_table

_STRENGTHS = (0.01, 0.1, 0.25, 0.4, 0.5, 0.6, 0.75, 0.9, 0.99)
_STRONG = 0.9
_MOST_VARIABLES_TO_SCRUB = 14


def show_disagreement(study: Study, by_dag: Posterior, by_order: Posterior) -> None:
    table = disagreement_table(study.data, by_dag, by_order)
    if table.empty:
        say(f"The two panels agree to within {100 * DISAGREEMENT:.0f} percentage points on every arrow.")
        return
    st.header("Where the two assumptions disagree")
    say(
        f"For {counted(len(table), 'pair')}, the answer depends on what counts as equally likely before the data are "
        f"seen. That has been read as a hint of a hidden common cause, but it is a poor one. {HINT_ON_ALARM.sentence}"
    )
    show_table(table)
    table_download("Where the weightings disagree", lambda: table, "disagreement")


def show_chains(study: Study, results: Sequence[Posterior]) -> None:
    for result in results:
        if diagnostics := result.diagnostics:
            settings, key = result.settings, f"chains-{result.settings.weighting}"
            if len(results) > 1:
                st.subheader(WEIGHTINGS[settings.weighting].label)
            say(f"{describe_method(result)} {diagnostics.verdict}")
            aside(describe_mixing(diagnostics))
            show_chart(trace_chart(diagnostics, describe_method(result)), f"{key}-traces")
            exact = None
            if not beyond_reach(n := len(result.variables), settings.parent_limit(n), settings.weighting):
                knowledge = study.knowledge.replace(beliefs=()) if result.method == "random" else study.knowledge
                exact = study.posterior(settings.replace(method="exact"), knowledge)
            show_chart(agreement_chart(study.data, result, exact), f"{key}-agreement")


def _blanket(study: Study, results: Sequence[Posterior]) -> None:
    data = study.data
    variable = _choose_variable(study, "Variable", data.outcome or data.variables[0], "blanket")
    say(describe_blanket(data, results[0], variable))
    show_chart(blanket_chart(data, results[0], variable), "blanket")
    _mention_draws(results[0])


def _bootstrap(study: Study, results: Sequence[Posterior]) -> None:
    show_chart(bootstrap_chart(study.data, results[0], study.bootstrap), "bootstrap")


def _belief(study: Study, results: Sequence[Posterior]) -> None:
    data, settings, links = study.data, results[0].settings, results[0].links
    stated = [pair for pair, _ in study.knowledge.beliefs if set(pair) <= set(data.variables)]
    least_settled = links.sort_values("backward", ascending=False, kind="stable").iloc[0]
    first, second = stated[0] if stated else (least_settled["a"], least_settled["b"])
    with st.container(horizontal=True):
        a = _choose_variable(study, "Suppose that", first, "earlier")
        b = _choose_variable(study, "comes before", second, "later")
    if a == b:
        say("Choose two different variables.")
        return
    if data.follow_up and data.outcome in (a, b):
        say("Nothing can follow from a time to event, so its direction needs no belief.")
        return
    if study.knowledge.puts_first(a, b) or study.knowledge.puts_first(b, a):
        say("Your tiers or required arrows already settle which of these two comes first.")
        return
    if settings.method == "random":
        aside("The chosen method ignores beliefs, so this uses the automatic one.")
    if settings.method == "random" or not beyond_reach(
        n := len(data.variables), settings.parent_limit(n), settings.weighting
    ):
        settings = settings.replace(method="auto")
    strengths, scrubber, label = list(_STRENGTHS), None, "Strength of the belief"
    if len(data.variables) <= _MOST_VARIABLES_TO_SCRUB:
        scrubber = Scrubber(label, [f"{strength:.0%}" for strength in strengths], strengths.index(_STRONG))
    else:
        chosen = st.select_slider(label, strengths, format_func="{:.0%}".format, **remembered("posterior.belief", 0.5))
        strengths = list(dict.fromkeys([0.5, chosen]))
    believed = {it: study.posterior(settings, with_belief(study.knowledge, a, b, it)) for it in strengths}
    figure = belief_figure(data, a, b, believed, DEFAULT_CUT, verdicts_so_far())
    show_network(figure if scrubber else figure.only(len(strengths) - 1), "belief", scrubber=scrubber)
    aside("This is a trial and changes nothing else. To keep a belief, enter it on the Knowledge page.")


def _ancestors(study: Study, results: Sequence[Posterior]) -> None:
    show_chart(ancestor_chart(study.data, results[0]), "ancestors")
    if results[0].knowledge.beliefs:
        _mention_draws(results[0])


def _mention_draws(result: Posterior) -> None:
    if result.method == "exact" and len(result.variables) > MAX_VARIABLES_FOR_RELATIVES:
        aside(f"Counted in {DRAWS:,} networks drawn from the exact answer, so right to within about a point.")


def _orders(study: Study, results: Sequence[Posterior]) -> None:
    settings = results[0].settings.replace(weighting="order")
    result = study.posterior(settings.replace(method="auto") if settings.objection else settings)
    show_chart(position_chart(study.data, result), "positions")
    orders = describe_orders(study.data, result)
    say("The most probable orders:" if orders else "No single order is probable enough to estimate its share.")
    bullets(orders)


def _networks(study: Study, results: Sequence[Posterior]) -> None:
    if figure := top_dags_figure(study.data, results[0]):
        show_network(with_verdicts(figure, verdicts_so_far()), "top-networks")
    else:
        say("No single network is probable enough to estimate its share. Read the links one by one instead.")


def _choose_variable(study: Study, label: str, default: str, name: str) -> str:
    key, labels, values = f"posterior.{name}", study.labels, session().table.memory
    texts = {variable: labels[variable] for variable in study.data.variables}
    chosen = values[key] if values.get(key) in texts else default
    return st.selectbox(label, width=300, **synced_choice(key, texts, chosen, lambda it: values.update({key: it})))


_SECTIONS: dict[str, Callable[[Study, Sequence[Posterior]], None]] = {
    "What bears on a variable": _blanket,
    "Against resampling": _bootstrap,
    "Try a belief": _belief,
    "What leads to what": _ancestors,
    "What comes first": _orders,
    "Likeliest networks": _networks,
}


def sections_for(result: Posterior) -> dict[str, Callable[[Study, Sequence[Posterior]], None]]:
    """Paths, orders and whole networks rest on every arrow, even those that only the form of a model favours."""
    left_out = (_ancestors, _orders, _networks) if result.favours_directions else ()
    return {title: show for title, show in _SECTIONS.items() if show not in left_out}
