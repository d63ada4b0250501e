"""The verdicts on a page: the choice of a link, and the card of its evidence."""

from functools import partial
from html import escape
from typing import Any

import streamlit as st

from bnexplore.analysis.association import associate
from bnexplore.analysis.verdicts.assessment import Assessment
from bnexplore.analysis.verdicts.prose import Row, on_choices, on_direction, p_value_kind, p_value_text, why
from bnexplore.core.paths import ASSETS
from bnexplore.core.wording import percent
from bnexplore.data.dataset import Dataset
from bnexplore.figures.results.findings import SHARE_HEADERS, findings_table
from bnexplore.figures.results.sizes import forest_chart, outcome_rows
from bnexplore.ui.controls import link_box, pick_link, synced_choice
from bnexplore.ui.figures import show_chart
from bnexplore.ui.session import session, widget_value
from bnexplore.ui.sizes import WIDTH, choose_basis
from bnexplore.ui.text import problem

_MOST_CAUTIONS = 2
_BASIS = "findings.basis"
_STYLE = (ASSETS / "verdicts.css").read_text("utf-8")


def choose_judged_link(result: Assessment) -> tuple[str, str] | None:
    """The outcome's links come first. Until the user picks, a sensitive one is shown: it has most to explain."""
    labels, outcome = session().study.labels, result.data.outcome
    links: list[Row] = list(result.links.itertuples())
    links.sort(key=lambda it: (it.verdict == "unsupported", outcome not in (it.a, it.b)))
    if not links:
        return None
    texts = {(link.a, link.b): f"{labels[link.a]} — {labels[link.b]} ({link.verdict})" for link in links}
    sensitive = [(it.a, it.b) for it in links if it.verdict == "sensitive" and outcome in (it.a, it.b, None)]
    return link_box("Click a link, or choose it here", texts, next(iter([*sensitive, *texts])))


def evidence_card(result: Assessment, a: str, b: str) -> None:
    link: Row = result.link(a, b)
    labels, resamples = session().study.labels, result.evidence.plan.resamples
    measures = (
        ("Networks with bins that find it", f"{link.n_found:,} of {link.n_settings:,}", link.settings),
        ("Resamples that find it", f"{round(link.resamples * resamples):,} of {resamples:,}", link.resamples),
        ("Probability of the link", percent(link.probability), link.probability),
    )
    meters = "".join(
        f"<div><dt>{name}</dt><dd>{escape(text)}</dd>"
        f'<dd class="bx-meter" aria-hidden="true"><span style="width: {share:.1%}"></span></dd></div>'
        for name, text, share in measures
    )
    chance = f"Adjusted p, corrected for {result.evidence.n_pairs:,} pairs"
    chance = f"{p_value_kind(link, result.data).capitalize()} p" if link.planned else chance
    st.html(
        f'<style>{_STYLE}</style><section class="bx-card bx-{link.verdict}" aria-live="polite">'
        f"<h2>{escape(labels[a])} — {escape(labels[b])}</h2>"
        f'<p><strong class="bx-verdict">{link.verdict.capitalize()}</strong> {escape(why(link, result.grid))}</p>'
        f"<p>{escape(result.size(a, b).summary)}</p>"
        f"<dl>{meters}<div><dt>{chance}</dt><dd>{escape(p_value_text(link.p_value))}</dd></div></dl>"
        f"<p>{escape(on_choices(link, result.grid))}</p>"
        f"<p>{escape(associate(result.data, a, b).summary)}</p>"
        f"<p>{escape(on_direction(link, result.data))}</p></section>"
    )


def show_outcome_sizes(result: Assessment) -> None:
    terms = {row.size.predictor.column.name: row.size.predictor for row in outcome_rows(result)}
    if not terms:
        return
    st.header("How large the outcome's links are")
    show_chart(forest_chart(result), "forest", numbers_shown=True)
    memory, texts = session().table.memory, {name: session().study.labels[name] for name in terms}
    name = memory[_BASIS] if memory.get(_BASIS) in terms else next(iter(terms))
    with st.container(horizontal=True):
        box = synced_choice("findings.basis", texts, name, partial(memory.__setitem__, _BASIS))
        st.selectbox("Change the comparison for", width=WIDTH, **box)
        choose_basis(terms[name], "findings")


def show_cautions(data: Dataset) -> None:
    """No verdict can see that rows repeat a patient or that one column was computed from another."""
    texts = [caution.text for caution in data.cautions]
    more = len(texts) - _MOST_CAUTIONS
    if texts:
        problem(" ".join(texts[:_MOST_CAUTIONS]) + f" Data › Variables lists {more:,} more." * (more > 0))


def show_verdicts(result: Assessment) -> None:
    """Ticking a row picks its link. A selection of cells would pick one whenever Tab passed through."""
    pairs = list(zip(result.links["a"], result.links["b"], strict=True))
    key = f"findings.table.{hash(tuple(pairs))}"

    def pick_row() -> None:
        for row in widget_value(key).selection.rows:
            pick_link(*pairs[row])

    table = findings_table(result)
    table[list(SHARE_HEADERS.values())] *= 100
    table["Corrected p"] = result.links["p_value"].map(p_value_text)
    config = dict.fromkeys(SHARE_HEADERS.values(), st.column_config.NumberColumn(format="%.0f%%"))
    picking: dict[str, Any] = {"key": key, "on_select": pick_row, "selection_mode": "single-row"}
    st.dataframe(table, hide_index=True, column_config=config, placeholder="", **picking)
