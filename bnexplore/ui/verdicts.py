"""The verdicts on a page: the choice of a link, and the card of its evidence."""

from dataclasses import replace
from functools import partial
from html import escape
from typing import Any, NamedTuple

import streamlit as st

from bnexplore.analysis.association import Association, associate
from bnexplore.analysis.sizes.size import ARCH, U_SHAPE
from bnexplore.analysis.verdicts.assessment import NOT_JUDGED, Assessment
from bnexplore.analysis.verdicts.prose import Row, on_choices, on_direction, p_value_kind, p_value_text, why
from bnexplore.core.errors import InputError
from bnexplore.core.paths import ASSETS
from bnexplore.core.wording import percent
from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import pair_label
from bnexplore.figures.results.findings import SHARE_HEADERS, findings_table
from bnexplore.figures.results.sizes import forest_chart, outcome_rows, size_chart
from bnexplore.figures.results.specification import verdict_curve
from bnexplore.figures.results.sweep import dots, value_names
from bnexplore.figures.results.variables import association_chart
from bnexplore.ui.controls import Pair, link_box, pick_link, picked_link, synced_choice
from bnexplore.ui.figures import show_chart
from bnexplore.ui.session import session, widget_value
from bnexplore.ui.sizes import WIDTH, choose_basis
from bnexplore.ui.text import problem, say

_MOST_CAUTIONS = 2
_BASIS, _TICK = "findings.basis", "findings.tick"
_STYLE = (ASSETS / "verdicts.css").read_text("utf-8")


class ShownPatients(NamedTuple):
    """The rows and bins to show a link's patients by, where a view has others than the sidebar's."""

    data: Dataset
    setting: str  # such as "Bins: 8"


def picked_pair() -> Pair | None:
    """The picked link, while both of its variables are in use."""
    pair = picked_link()
    return (pair[0], pair[1]) if len(set(pair)) == 2 and set(pair) <= set(session().study.binned.variables) else None


def choose_judged_link(result: Assessment) -> Pair | None:
    """The outcome's links come first. Until the user picks, a sensitive one is shown: it has most to explain."""
    labels, outcome = session().study.labels, result.data.outcome
    links: list[Row] = list(result.judgements.itertuples())
    if (picked := picked_pair()) and not result.link(*picked) and (other := result.judged(*picked)):
        links.append(other)
    links.sort(key=lambda it: (it.verdict == "unsupported", outcome not in (it.a, it.b)))
    if not links:
        return None
    texts = {(link.a, link.b): f"{labels[link.a]} — {labels[link.b]} ({link.verdict})" for link in links}
    sensitive = [(it.a, it.b) for it in links if it.verdict == "sensitive" and outcome in (it.a, it.b, None)]
    return link_box("Click a link, or choose it here", texts, next(iter([*sensitive, *texts])))


def evidence_card(result: Assessment | None, a: str, b: str, patients: ShownPatients | None = None) -> None:
    """The same on every page. Without a `result`, it has only what needs no verdict."""
    link: Row = result and result.judged(a, b)
    a, b = (link.a, link.b) if link else (a, b)
    words = _association(a, b, patients).in_words(not link or link.sign not in (U_SHAPE, ARCH))
    seen = _paragraph((f"At {patients.setting}. " if patients else "") + words)
    # A sweep takes a while, so the link that Findings opens on goes without.
    dots = _dots(a, b) if {a, b} == set(picked_link()) else ""
    if result and link:
        parts = [
            f'<p><strong class="bx-verdict">{link.verdict.capitalize()}</strong> {escape(why(link, result.grid))}</p>',
            _paragraph(result.size(a, b).summary),
            dots,
            _measures(result, link),
            _paragraph(on_choices(link, result.grid)),
            seen,
            _paragraph(on_direction(link, result.data)),
        ]
    else:
        parts = [_paragraph(NOT_JUDGED) if result else "", dots, seen]
    st.html(
        f'<style>{_STYLE}</style><section class="bx-card bx-{link.verdict if link else "unjudged"}" aria-live="polite">'
        f"<h2>{escape(pair_label(session().study.labels, a, b))}</h2>{''.join(parts)}</section>"
    )


def evidence_charts(result: Assessment | None, a: str, b: str, patients: ShownPatients | None = None) -> None:
    """What goes with the card, and is too wide for it."""
    link: Row = result and result.judged(a, b)
    a, b = (link.a, link.b) if link else (a, b)
    chart = association_chart(_association(a, b, patients))
    chart = replace(chart, caption=f"At {patients.setting}. {chart.caption}") if patients else chart
    if not (result and link):
        show_chart(chart, "association")
        return
    if (size := result.size(a, b)).sign:
        show_chart(size_chart(size), "size")
    left, right = st.columns([3, 2], gap="medium")
    with left:
        show_chart(verdict_curve(result, a, b), "specification")
    with right:
        show_chart(chart, "association")


def show_association(data: Dataset, a: str, b: str, key: str) -> None:
    association = associate(data, a, b)
    say(association.summary)
    show_chart(association_chart(association), key)


def _association(a: str, b: str, patients: ShownPatients | None) -> Association:
    return associate(patients.data if patients else session().study.binned, a, b)


def _paragraph(text: str) -> str:
    return f"<p>{escape(text)}</p>"


def _measures(result: Assessment, link: Row) -> str:
    resamples = result.evidence.plan.resamples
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
    return f"<dl>{meters}<div><dt>{chance}</dt><dd>{escape(p_value_text(link.p_value))}</dd></div></dl>"


def _dots(a: str, b: str) -> str:
    """The link's row of Sensitivity's table."""
    try:
        sweep = session().study.sweep
    except InputError:  # No value gives a network.
        return ""
    signs = dots(sweep, sweep.networks.between(a, b))
    cells = "".join(
        f'<li aria-current="{str(place == sweep.current).lower()}">{escape(value)}<b>{sign or "–"}</b></li>'
        for place, (value, sign) in enumerate(zip(value_names(sweep), signs, strict=True))
    )
    key = "●\u00a0linked, ○\u00a0not" + ", –\u00a0not analysed" * ("" in signs)
    method = "" if sweep.choice.name in ("algorithm", "score") else f" ({sweep.grid.settings.label})"
    title = f"Under Sensitivity's own settings{method}, by {sweep.choice.phrase} ({key}):"
    return f'{_paragraph(title)}<ul class="bx-dots">{cells}</ul>'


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
    memory = session().table.memory
    edition, ticked = memory.get(_TICK, (0, ()))
    if set(ticked) != set(picked_link()):
        # A new table has no tick. Setting the tick instead would be echoed back, and undo the user's next pick.
        memory[_TICK] = (edition := edition + 1), picked_link()
    key = f"findings.table.{hash(tuple(pairs))}.{edition}"

    def pick_row() -> None:
        for row in widget_value(key).selection.rows:
            pick_link(*pairs[row])
            memory[_TICK] = edition, pairs[row]

    table = findings_table(result)
    shares = [SHARE_HEADERS["settings"], SHARE_HEADERS["resamples"]]
    table[shares] *= 100
    table[SHARE_HEADERS["probability"]] = result.links["probability"].map(percent)
    table["Corrected p"] = result.links["p_value"].map(p_value_text)
    config = dict.fromkeys(shares, st.column_config.NumberColumn(format="%.0f%%"))
    picking: dict[str, Any] = {"key": key, "on_select": pick_row, "selection_mode": "single-row"}
    st.dataframe(table, hide_index=True, column_config=config, placeholder="", **picking)
