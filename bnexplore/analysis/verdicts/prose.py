"""An assessment in plain words, and its rule as a methods paragraph. Rows are those of `Assessment.links`."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any

import numpy as np
import pandas as pd

from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.verdicts.evidence import TABLES, WIDE_CANDIDATE, Evidence
from bnexplore.analysis.verdicts.plan import DENSE, WIDE
from bnexplore.analysis.verdicts.reasons import (
    CHOICE,
    EXPLAINED,
    NO_ASSOCIATION,
    SAMPLE,
    TOO_FEW,
    counts_by_value,
    deciding_choice,
)
from bnexplore.analysis.verdicts.rule import RULE
from bnexplore.core.wording import counted, listed, percent
from bnexplore.data.column import named
from bnexplore.data.dataset import Dataset
from bnexplore.data.leaks import FOLLOW_UP
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.network import Network

Labels = Mapping[str, str]
Cite = Callable[[str], str]  # from a method's name to its citation
Row = Any  # from `itertuples`

_MOST_NAMED = 4
_MOST_LOSING = 3
_PAPER_WORDS = {"quantile": "quantiles", "width": "equal widths", "hc": "hill climbing", "tabu": "tabu search"}
_PAPER_WORDS |= {"model": "imputation from a model", "median": "the median or mode", "complete": "complete cases"}
_DOUBTS = {
    EXPLAINED: ("may run through other variables",) * 2,
    SAMPLE: ("needs more patients to be sure", "need more patients to be sure"),
}


def cause(depends_on: str) -> str:
    """As in "depends on the number of bins"."""
    return "which patients were sampled" if depends_on == SAMPLE else CHOICES[depends_on].phrase


def doubt_of(link: Row) -> str:
    """Of a sensitive link: `EXPLAINED`, `SAMPLE` or the name of a choice."""
    return EXPLAINED if link.reason == EXPLAINED else link.depends_on


def reason_in_brief(link: Row) -> str:
    if link.reason == EXPLAINED:
        return f"{'May run through' if link.by_rival else 'Explained by'} {link.explained_by_label}"
    if link.reason == CHOICE:
        return f"Depends on {cause(link.depends_on)}"
    return {NO_ASSOCIATION: "No association", TOO_FEW: "Too few patients to tell"}.get(link.reason, "")


def headline(links: pd.DataFrame, outcome: str | None, labels: Labels, later: Collection[str]) -> str:
    """`later` has the labels of what is known to come after the outcome, and so is no risk factor."""
    if len(labels) < 2:
        return "There is only one variable, so there is nothing to link."
    if outcome is None:
        return f"Among {len(labels):,} variables, {_tally(links)}."
    robust, sensitive = (_neighbours(links, outcome, verdict, labels) for verdict in ("robust", "sensitive"))
    if robust:
        before, after = ([label for label in robust if (label in later) == side] for side in (False, True))
        follows = f"{listed(after, most=_MOST_NAMED)}, which {'comes' if len(after) == 1 else 'come'} after it"
        parts = [listed(before, most=_MOST_NAMED + 1)] * bool(before) + [follows] * bool(after)
        return f"{labels[outcome]} is robustly linked to {', and to '.join(parts)}."
    if sensitive:
        its = "link to {} is" if len(sensitive) == 1 else "links to {} are"
        return f"{labels[outcome]} has no robust link; its {its.format(listed(sensitive, most=_MOST_NAMED))} sensitive."
    return f"The data support no direct link between {labels[outcome]} and another variable."


def outcome_doubts(links: pd.DataFrame, outcome: str, labels: Labels) -> Iterator[str]:
    """One sentence on what the outcome's sensitive links depend on."""
    own = links[(links["verdict"] == "sensitive") & _touches(links, outcome)]
    parts = []
    for doubt, group in own.groupby(np.array([doubt_of(link) for link in own.itertuples()]), sort=False):
        names = _neighbours(group, outcome, "sensitive", labels)
        one, several = _DOUBTS.get(str(doubt)) or (f"depends on {cause(str(doubt))}", f"depend on {cause(str(doubt))}")
        named = listed(names, most=_MOST_NAMED - 1)
        parts.append(f"link to {named} {one}" if len(names) == 1 else f"links to {named} {several}")
    if parts:
        yield f"Its {'; its '.join(parts)}."


def beside_one_network(links: pd.DataFrame, network: Network, n_variables: int) -> str:
    selected = f", on {len(network.variables):,} selected variables" * (len(network.variables) < n_variables)
    method = network.settings.label + selected
    drawn = links[links["in_network"] & ~links["required"]]
    if drawn.empty:
        return f"A single network ({method}) would show no link from the data."
    missed = int(((links["verdict"] == "robust") & ~links["in_network"]).sum())
    counts = drawn["verdict"].value_counts()
    kinds = listed(f"{counts[name]:,} {name}" for name in ("robust", "sensitive", "unsupported") if name in counts)
    kinds = kinds if len(counts) > 1 else "all " * (len(drawn) > 1) + str(counts.index[0])
    text = f"A single network ({method}) would show {counted(len(drawn), 'link')}, {kinds}"
    required = int((links["in_network"] & links["required"]).sum())
    text += f", beside the {required:,} that you required" * bool(required)
    return text + f", and miss {counted(missed, 'robust one')}" * bool(missed) + "."


def on_directions(links: pd.DataFrame, data: Dataset) -> Iterator[str]:
    robust = links[links["verdict"] == "robust"]
    if len(directions := robust["direction"]):
        timed = int((robust["b"] == data.outcome).sum()) if data.follow_up else 0
        settled, known = int((directions == "robust").sum()), int((directions == "knowledge").sum()) - timed
        total = "the robust link" if len(directions) == 1 else f"the {len(directions):,} robust links"
        some = f"{settled:,} of " if settled else "any of " * (len(directions) > 1)
        text = f"The data {'settle' if settled else 'do not settle'} the direction of {some}{total}"
        text += f"; your knowledge settles {known:,}" * bool(known)
        text += f"; {timed:,} can only point to the outcome, which is a time to event" * bool(timed)
        yield text + ". A link is not proof of a cause."


def on_size(evidence: Evidence) -> Iterator[str]:
    plan = evidence.plan
    if plan.sampled:
        yield f"The table is long, so the verdicts rest on a fair sample of {plan.n_rows:,} of its rows."
    if plan.dense:
        yield (
            f"The variables are closely interrelated, with over {DENSE} links each, so the regressions among them have "
            "no curves or interactions. Where several carry the same information, none may be robust by itself."
        )
    if plan.reduced:
        varied = listed(CHOICES[name].phrase for name in evidence.grid.axes)
        yield (
            f"The table is large, so only {varied} varied, with {plan.resamples:,} resamples. "
            "Verdicts close to a cut are less steady for it."
        )


def on_follow_up(data: Dataset, later: Collection[str]) -> Iterator[str]:
    if data.follow_up and later:
        yield f"Known only afterwards, and so not tried as risk factors: {listed(later, most=2 * _MOST_NAMED)}."
    if times := [entry for entry in (data.source.entries if data.source else ()) if entry.reason == FOLLOW_UP]:
        yield f"Left out as a follow-up time: {named(times)}. {FOLLOW_UP.detail.capitalize()}."


def why(link: Row, grid: Grid) -> str:
    """The reason for the verdict."""
    if link.planned and link.verdict == "robust":
        return "It is the question that you asked, so it is tested by itself, and it is beyond chance."
    if link.planned and link.reason == TOO_FEW:
        return "It is the question that you asked, so it is tested by itself. It would take more patients to be sure."
    if link.verdict == "robust":
        recurs = "and comes back in most resamples" if link.resamples > 0.5 else "though many resamples miss it"
        return f"It is beyond chance after allowing for the other variables, {recurs}."
    if link.reason == EXPLAINED and link.by_rival:
        return f"A network that links them to {link.explained_by_label} in another way fits about as well without it."
    if link.reason == EXPLAINED:
        return f"The two go together, but not after allowing for {link.explained_by_label}."
    fits = f" Taken alone, the two are compatible with {link.interval}." if isinstance(link.interval, str) else ""
    if link.reason == NO_ASSOCIATION:
        return f"There is no sign of an association, and the data rule out more than a small one.{fits}"
    if link.reason == TOO_FEW and link.p_value < RULE.sensitive_p_value:
        return "It is unlikely to be chance, but too unsteady across resamples to be sure with so few patients."
    if link.reason == TOO_FEW:
        return f"There are too few patients to tell it from chance, with this many pairs of variables.{fits}"
    if link.depends_on != (deciding_choice(grid, link.a, link.b) if link.n_found else None):
        return (
            "It depends on the kind of model: regressions find it far beyond chance, but probability tables have it in "
            f"only {link.resamples_tables:.0%} of resamples."
        )
    counts = counts_by_value(grid, link.a, link.b)[link.depends_on]
    high, low = (pick(counts, key=lambda value: counts[value][0] / counts[value][1]) for pick in (max, min))
    return (
        f"It depends on {cause(link.depends_on)}: found under {_of(counts[high])} settings with "
        f"{_setting(link.depends_on, high)}, and {_of(counts[low])} with {_setting(link.depends_on, low)}."
    )


def on_choices(link: Row, grid: Grid) -> str:
    """Which choices would have lost the link."""
    if link.n_found in (0, link.n_settings):
        return f"{'Every' if link.n_found else 'No'} network with bins that was tried has it."
    each = [
        (it, name, value)
        for name, counts in counts_by_value(grid, link.a, link.b).items()
        for value, it in counts.items()
    ]
    each.sort(key=lambda entry: entry[0][0] / entry[0][1])
    worst = [it for it in each[:_MOST_LOSING] if it[0][0] / it[0][1] < link.settings]
    named = (f"{_setting(name, value)} ({_of((tried - found, tried))})" for (found, tried), name, value in worst)
    lost = f"{link.n_settings - link.n_found:,} of the {link.n_settings:,} networks with bins would have lost it"
    return lost + f", most often those with {listed(named)}" * bool(worst) + "."


def p_value_kind(link: Row, data: Dataset) -> str:
    return "adjusted and corrected" if not link.planned else "unadjusted" if data.randomised else "adjusted"


def on_evidence(link: Row, data: Dataset) -> str:
    return (
        f"It is found in {link.resamples:.0%} of resamples. Its probability is {percent(link.probability)}, and its "
        f"{p_value_kind(link, data)} p-value {p_value_text(link.p_value)}."
    )


def on_direction(link: Row, data: Dataset) -> str:
    arrow = f"{data.labels[link.a]} → {data.labels[link.b]}"
    if link.required:
        return f"You required {arrow}. That is not evidence, so the verdict is from the data alone."
    if data.follow_up and link.b == data.outcome:
        return "The outcome is a time to event, so a link can only point to it."
    if data.randomised and link.a == data.exposure:
        return f"{data.labels[link.a]} was randomised, so a link can only point away from it."
    return {
        "knowledge": f"The direction {arrow} comes from your knowledge, not from the data.",
        "robust": f"The direction {arrow} is robust.",
        "sensitive": f"The direction is sensitive: it leans towards {arrow}.",
        "unsupported": "The data do not settle its direction.",
    }[link.direction]


def _of(counts: tuple[int, int]) -> str:
    return "{:,} of {:,}".format(*counts)


def p_value_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def _setting(choice: str, value: object) -> str:
    return {"bins": "{} bins", "score": "{}"}.get(choice, "“{}”").format(CHOICES[choice].text(value))


def _tally(links: pd.DataFrame) -> str:
    robust, sensitive = (int((links["verdict"] == verdict).sum()) for verdict in ("robust", "sensitive"))
    first = f"{counted(robust, 'link')} {'is' if robust == 1 else 'are'}" if robust else "no link is"
    rest = f"{sensitive:,} {'is' if sensitive == 1 else 'are'} sensitive to a choice or to the sample"
    return f"{first} robust" + f", and {rest}" * bool(sensitive)


def _touches(links: pd.DataFrame, name: str) -> "pd.Series[bool]":
    return (links["a"] == name) | (links["b"] == name)


def _neighbours(links: pd.DataFrame, name: str, verdict: str, labels: Labels) -> list[str]:
    own = links[(links["verdict"] == verdict) & _touches(links, name)]
    return [labels[b if a == name else a] for a, b in zip(own["a"], own["b"], strict=True)]


def _uncited(work: str) -> str:
    return ""


def method_in_brief(evidence: Evidence, cite: Cite = _uncited) -> str:
    """The rule for links in a few sentences."""
    cox = ", Cox" * bool(evidence.data.follow_up)
    strictest, laxest = RULE.needed(np.array([2 * RULE.resamples / 3, 1])).tolist()
    models = f"linear, logistic{cox} or ordinal models, with curves and interactions where BIC favoured them"
    models = "linear models of normal scores" if evidence.plan.dense else models
    return (
        f"Each variable was regressed on its parents ({models}), and each link was tested by the likelihood ratio "
        "against the best network without it, with Benjamini–Hochberg correction over "
        f"{counted(evidence.n_pairs, 'pair')}. A link was "
        f"called robust if it appeared in more than {RULE.resamples:.0%} of {evidence.plan.resamples:,} bootstrap "
        f"resamples{cite('resampling')} and its corrected p-value was below a limit that rose from {strictest:.1g} to "
        f"{laxest:.1g} with its recurrence in these and under "
        f"{counted(int(evidence.grid.ran.sum()), 'combination')} of analysis choices{cite('multiverse')}. Other "
        f"links that recurred or improved BIC, with a corrected p < {RULE.sensitive_p_value:g} given the rest of the "
        f"network, were called sensitive. {_on_exposure(evidence.data)}"
    ).strip()


def _on_exposure(data: Dataset) -> str:
    if not (data.exposure and data.outcome):
        return ""
    return (
        f"The link of the exposure ({data.labels[data.exposure]}) to the outcome was tested without correction"
        f"{' or adjustment' * data.randomised}, and called robust if p < {RULE.p_value:g}."
    )


def _in_a_paper(choice: str, value: Any) -> str:
    return _PAPER_WORDS.get(value) or CHOICES[choice].text(value)


def method_paragraph(evidence: Evidence, has_required: bool) -> str:
    return f"{method_in_brief(evidence)} {method_in_detail(evidence, has_required)}"


def method_in_detail(evidence: Evidence, has_required: bool, cite: Cite = _uncited) -> str:
    """All that `method_in_brief` leaves out."""
    data, grid = evidence.data, evidence.grid
    varied = listed(
        f"{CHOICES[name].phrase} ({', '.join(_in_a_paper(name, value) for value in it)})"
        for name, it in grid.axes.items()
    )
    sentences = [
        f"All {counted(len(data.columns), 'usable variable')} were judged, without bins or selection."
        * (len(data.columns) > 1),
        f"A sample of {evidence.plan.n_rows:,} rows was used." * evidence.plan.sampled,
        f"The network of regressions was found by tabu search{cite('tabu')} and then by local search over orders of "
        f"the variables{cite('reinsertion')}, under BIC{cite('bic')}.",
        "Missing values were imputed afresh in each resample, and each χ² was scaled by the share of rows with both "
        "variables observed." * bool(data.imputation),
        "The regressions tried only the links found in at least "
        f"{WIDE_CANDIDATE:.0%} of resamples, in which BIC's penalty was raised for the width of the table."
        * (len(data.columns) > WIDE),
        f"Each resample was searched in the same way under a Gaussian BIC on normal scores{cite('gaussian')}, and by "
        f"tabu search under {SCORES[TABLES.score].label}{cite(TABLES.score)} on probability tables, with measurements "
        "cut at their tertiles. A link's share of resamples r was the higher of the two.",
        f"Its share of settings s was counted in networks with bins, varying {varied}.",
        f"The limit was the smaller of {RULE.p_value:g} and 10^(2r + s − {RULE.strictness:g}), and no link was called "
        f"robust unless one had p < {RULE.first_p_value:g}.",
        "A link between categories with more than two levels, next to no measurement, also had to appear in the "
        f"probability tables of more than {RULE.tables:.0%} of resamples, unless it was the outcome's.",
        f"A robust link's direction was called robust if the regressions had it, as had more than {RULE.direction:.0%} "
        "of the resampled equivalence classes with the link, in all and on probability tables alone, and (2r + s) / 3 "
        "was above that share, unless the link lay in a triangle of robust links. A robust or sensitive link's was "
        f"otherwise called sensitive if more than {RULE.sensitive_direction:.0%} had it.",
        "Each link's size is its coefficient in a linear, logistic, proportional-odds or Cox regression on the other "
        "direct links of the response, among the patients with both variables recorded, with a Wald "
        "interval. A link was called curved if a restricted cubic spline fitted better than a line (p < 0.01).",
        "Required arcs fixed a direction, but did not count as evidence for a link." * has_required,
    ]
    return " ".join(filter(None, sentences))
