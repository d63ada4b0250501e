"""What the four views share: their links are set against the verdicts, and a picked one opens its card.

A view draws with `verdicts_so_far` and ends with `await_verdicts`, so that a large table shows something at once.
"""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager

import streamlit as st

from bnexplore.analysis.verdicts.departure import PENDING, LinkVerdicts
from bnexplore.core.errors import InputError
from bnexplore.data.dataset import Dataset
from bnexplore.figures.network.figure import NetworkFigure, Panel, pair_label
from bnexplore.figures.results.verdict_marks import departure_of, judged_label
from bnexplore.ui.controls import Pair, link_box, pick_link
from bnexplore.ui.figures import Scrubber, show_network
from bnexplore.ui.session import session
from bnexplore.ui.text import aside, finding, say
from bnexplore.ui.verdicts import ShownPatients, evidence_card, evidence_charts, picked_pair

_MOST_NAMED = 2
_ADDED = "Findings' evidence doesn't bear out such a link; pick it to see why."


def stop_if_nothing_to_link(data: Dataset) -> None:
    if len(data.variables) < 2:
        finding("There is only one variable, so there is nothing to link.")
        st.stop()


def verdicts_so_far() -> LinkVerdicts | None:
    """`PENDING` until they are computed, and None for a table that gets none."""
    study = session().study
    verdicts = study.link_verdicts if study.has_link_verdicts else PENDING
    return None if isinstance(verdicts, str) else verdicts


def await_verdicts(shown: LinkVerdicts | None) -> None:
    if shown is PENDING:
        _ = session().study.link_verdicts
        st.rerun()


def lead(
    summary: str,
    verdicts: LinkVerdicts | None,
    figure: NetworkFigure,
    panel: Panel,
    why_missed: str,
    subject: str = "This setting",
) -> None:
    """What the panel misses and adds, then the view's own `summary`, then which links those are and why."""
    study = session().study
    if verdicts is None or verdicts is PENDING or not (panel.applicable and (panel.edges or verdicts.robust)):
        finding(summary)
        if verdicts is None:
            aside(f"Findings gives no verdicts to set these links against. {study.link_verdicts}")
        return
    departure, labels = departure_of(figure, panel, verdicts), study.labels

    def named(pairs: list[Pair]) -> str:
        shown = pairs if len(pairs) <= _MOST_NAMED + 1 else pairs[:_MOST_NAMED]
        more = [f"and {len(pairs) - len(shown):,} more"] * (len(shown) < len(pairs))
        return "; ".join([*(pair_label(labels, *pair) for pair in shown), *more])

    finding(departure.summary(subject))
    say(summary)
    missed, unselected, parts = departure.missed, departure.unselected, []
    if missed:
        parts.append(f"Missed: {named(missed)}.")
    if unselected:
        parts.append("A link is lost through selection when one of its variables is not kept.")
    if unselected < len(missed):
        parts.append(why_missed)
    if departure.added:
        parts.append(f"Added: {named(departure.added)}. {_ADDED}")
    if parts:
        aside(" ".join(parts))


def why_one_network_misses(binned: bool) -> str:
    """For `lead`."""
    bins, how = (", and bins can hide part of a link's strength", "without bins") if binned else ("", "by itself")
    return f"One network keeps only the links that its method favours{bins}. Findings tests each link {how}."


def choose_link(pairs: Iterable[Pair], verdicts: LinkVerdicts | None, optional: bool = False) -> Pair | None:
    """A box of `pairs`, the robust links and the picked one, the outcome's first. An `optional` one starts empty."""
    study, unique = session().study, dict[frozenset[str], Pair]()
    for pair in filter(None, (*pairs, *(verdicts.robust if verdicts else ()), picked_pair())):
        unique.setdefault(frozenset(pair), pair)
    labels, ordered = study.labels, sorted(unique.values(), key=lambda pair: study.outcome not in pair)
    texts = {pair: judged_label(labels, *pair, verdicts=verdicts) for pair in ordered}
    if not texts:
        return None
    if optional:
        return link_box("Highlight a link", texts, None, placeholder="Highlight a link", label_visibility="collapsed")
    return link_box("Link", texts, next(iter(texts)))


def drawn_pairs(figure: NetworkFigure) -> list[Pair]:
    """In the order of the variables, so that a link keeps its name whichever way it points."""
    place = {name: i for i, name in enumerate(figure.nodes)}
    drawn = {(min(ends), max(ends)) for it in figure.panels for ends in ((place[e.a], place[e.b]) for e in it.edges)}
    names = list(place)
    return [(names[a], names[b]) for a, b in sorted(drawn)]


@contextmanager
def beside_card(
    verdicts: LinkVerdicts | None, patients: Callable[[], ShownPatients | None] = lambda: None
) -> Iterator[None]:
    """What is drawn inside has the picked link's card beside it, and that link's charts below."""
    link = picked_pair()
    # One column or two, so that the drawing stays mounted and keeps the keyboard's focus.
    drawing, *card = st.columns([2.1, 1] if link else 1)
    with drawing:
        yield
    if not link:
        return
    try:
        result = session().study.assessment if verdicts and verdicts is not PENDING else None
    except InputError:  # The sidebar's method gives no network.
        result = None
    shown = patients()
    with card[0], st.container(key="picked-card", gap="xsmall"):
        st.button("Close the card", type="tertiary", icon=":material/close:", on_click=pick_link)
        evidence_card(result, *link, shown)
    st.header("The evidence for the chosen link")
    evidence_charts(result, *link, shown)


def show_judged_network(
    figure: NetworkFigure,
    key: str,
    verdicts: LinkVerdicts | None,
    scrubber: Scrubber | None = None,
    patients: Callable[[], ShownPatients | None] = lambda: None,
) -> None:
    with beside_card(verdicts, patients):
        show_network(figure, key, scrubber, picked_pair(), pickable=True)
