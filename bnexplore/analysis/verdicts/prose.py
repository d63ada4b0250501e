"""An assessment in plain words, and its rule as a methods paragraph. Rows are those of `Assessment.links`."""

from collections.abc import Iterator, Mapping
from typing import Any

import pandas as pd

from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.verdicts.evidence import Evidence
from bnexplore.analysis.verdicts.local_posterior import NEIGHBOURHOOD, POSTERIOR, WHOLE
from bnexplore.analysis.verdicts.multiple_testing import pairs_searched, predictors_tried
from bnexplore.analysis.verdicts.plan import RESAMPLED_METHODS
from bnexplore.analysis.verdicts.rule import RULE, SAMPLE, shares_by_value
from bnexplore.core.wording import counted, listed, percent
from bnexplore.data.column import named
from bnexplore.data.dataset import Dataset
from bnexplore.data.leaks import FOLLOW_UP
from bnexplore.scores.catalogue import SCORES

Labels = Mapping[str, str]
Row = Any  # from `itertuples`

_MOST_NAMED = 4
_OFTEN = 0.25  # of all settings


def cause(depends_on: str) -> str:
    """As in "depends on the number of bins"."""
    return "which patients were sampled" if depends_on == SAMPLE else CHOICES[depends_on].phrase


def headline(links: pd.DataFrame, outcome: str | None, labels: Labels) -> str:
    if len(labels) < 2:
        return "There is only one variable, so there is nothing to link."
    if outcome is None:
        return f"Among {len(labels):,} variables, {_tally(links)}."
    robust, sensitive = (_neighbours(links, outcome, verdict, labels) for verdict in ("robust", "sensitive"))
    if robust:
        return f"{labels[outcome]} is robustly linked to {listed(robust, most=_MOST_NAMED + 1)}."
    if sensitive:
        its = "link to {} is" if len(sensitive) == 1 else "links to {} are"
        return f"{labels[outcome]} has no robust link; its {its.format(listed(sensitive, most=_MOST_NAMED))} sensitive."
    return f"The data support no direct link between {labels[outcome]} and another variable."


def outcome_doubts(links: pd.DataFrame, outcome: str, labels: Labels) -> Iterator[str]:
    """One sentence on what the outcome's sensitive links depend on."""
    own = links[(links["verdict"] == "sensitive") & _touches(links, outcome)]
    parts = []
    for depends_on, group in own.groupby("depends_on", sort=False):
        names = _neighbours(group, outcome, "sensitive", labels)
        link = "link to {} depends" if len(names) == 1 else "links to {} depend"
        parts.append(f"{link.format(listed(names, most=_MOST_NAMED - 1))} on {cause(str(depends_on))}")
    if parts:
        yield f"Its {'; its '.join(parts)}."


def beside_one_network(links: pd.DataFrame, method: str) -> str:
    drawn = links[links["in_network"] & ~links["required"]]
    if drawn.empty:
        return f"A single network ({method}) would show no link from the data."
    missed = int(((links["verdict"] == "robust") & ~links["in_network"]).sum())
    counts = drawn["verdict"].value_counts()
    kinds = listed(f"{counts[name]:,} {name}" for name in ("robust", "sensitive", "unsupported") if name in counts)
    kinds = kinds if len(counts) > 1 else "all " * (len(drawn) > 1) + str(counts.index[0])
    text = f"A single network ({method}) would show {counted(len(drawn), 'link')}, {kinds}"
    return text + f", and miss {counted(missed, 'robust one')}" * bool(missed) + "."


def on_directions(links: pd.DataFrame) -> Iterator[str]:
    if len(directions := links.loc[links["verdict"] == "robust", "direction"]):
        settled, known = (int((directions == kind).sum()) for kind in ("robust", "knowledge"))
        total = "the robust link" if len(directions) == 1 else f"the {len(directions):,} robust links"
        some = f"{settled:,} of " if settled else "any of " * (len(directions) > 1)
        text = f"The data {'settle' if settled else 'do not settle'} the direction of {some}{total}"
        yield text + f"; your knowledge settles {known:,}" * bool(known) + ". A link is not proof of a cause."


def on_selection(grid: Grid, data: Dataset) -> Iterator[str]:
    """What was passed over, since a link is direct only among the variables analysed."""
    if (outcome := data.outcome) is None or data.selection is None:
        return
    labels, tried = data.all_labels, data.selection.ranking.names
    passed_over = listed((labels[name] for name in tried if name not in data.variables), most=_MOST_NAMED - 1)
    text = f"Selection kept {len(data.variables) - 1} of {len(tried):,} predictors, and passed over {passed_over}."
    links = grid.links[(grid.links["share"] >= _OFTEN) & _touches(grid.links, outcome)]
    names = [b if a == outcome else a for a, b in zip(links["a"], links["b"], strict=True)]
    others = listed((labels[name] for name in names if name not in data.variables), most=_MOST_NAMED - 1)
    yield text + f" Other settings often link {labels[outcome]} to {others}." * bool(others)


def on_follow_up(data: Dataset) -> Iterator[str]:
    if times := [entry for entry in (data.source.entries if data.source else ()) if entry.reason == FOLLOW_UP]:
        yield f"Left out as a follow-up time: {named(times)}. {FOLLOW_UP.detail.capitalize()}."


def why(link: Row, grid: Grid) -> str:
    """The reason for the verdict."""
    if link.verdict == "robust":
        return "It is beyond chance, and holds under most settings and in most resamples." + _weak_spot(link, grid)
    if link.verdict == "unsupported" and link.p_value >= RULE.sensitive_p_value:
        return "With this many pairs of variables, chance alone could make two go together this closely."
    if link.verdict == "unsupported":
        return "The two go together, but few networks need a direct link to explain that."
    if pd.notna(link.explained_by):
        return (
            f"It depends on {cause(link.depends_on)}: with “{link.explained_by_label}”, which selection passed over, "
            "a direct link is in doubt. Keep more predictors to see it."
        )
    if link.depends_on == SAMPLE:
        return f"It depends on {cause(SAMPLE)}, and not on any one choice. More patients could settle it."
    shares = shares_by_value(grid, link.a, link.b)[link.depends_on]
    high, low = (pick(shares, key=shares.__getitem__) for pick in (max, min))
    return (
        f"It depends on {cause(link.depends_on)}: found under {shares[high]:.0%} of settings with "
        f"{_setting(link.depends_on, high)}, and {shares[low]:.0%} with {_setting(link.depends_on, low)}."
    )


def _weak_spot(link: Row, grid: Grid) -> str:
    shares = shares_by_value(grid, link.a, link.b)
    choice, value = min(
        ((name, value) for name in shares for value in shares[name]), key=lambda it: shares[it[0]][it[1]]
    )
    if (share := shares[choice][value]) > RULE.settings:
        return ""
    return f" It is weakest with {_setting(choice, value)}, where {share:.0%} of settings find it."


def on_evidence(link: Row) -> str:
    return (
        f"It is found under {link.n_found:,} of {counted(link.n_settings, 'setting')} and in {link.resamples:.0%} "
        f"of resamples. Its probability is {percent(link.probability)}, and its corrected p-value "
        f"{p_value_text(link.p_value)}."
    )


def on_direction(link: Row, labels: Labels) -> str:
    arrow = f"{labels[link.a]} → {labels[link.b]}"
    if link.required:
        return f"You required {arrow}. That is not evidence, so the verdict is from the data alone."
    return {
        "knowledge": f"The direction {arrow} comes from your knowledge, not from the data.",
        "robust": f"The direction {arrow} is robust.",
        "sensitive": f"The direction is sensitive: it leans towards {arrow}.",
        "unsupported": "The data do not settle its direction.",
    }[link.direction]


def p_value_text(p_value: float) -> str:
    return "< 0.001" if p_value < 0.001 else f"{p_value:.3f}" if p_value < 0.1 else f"{p_value:.2f}"


def _setting(choice: str, value: object) -> str:
    return {"bins": "{} bins", "redundancy": "λ = {}", "score": "{}"}.get(choice, "“{}”").format(
        CHOICES[choice].text(value)
    )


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


def method_in_brief(evidence: Evidence, on_settings: str, on_resamples: str) -> str:
    """The rule for links in two sentences. The other arguments are citations."""
    grid = evidence.networks.grid
    passed_over = ", unless an unselected predictor explained it" * bool(evidence.networks.data.selection)
    return (
        f"A link was called robust if it appeared under more than {RULE.settings:.0%} of "
        f"{counted(int(grid.ran.sum()), 'combination')} of analysis choices{on_settings} and in more than "
        f"{RULE.resamples:.0%} of {evidence.plan.resamples:,} bootstrap resamples{on_resamples}, had a posterior "
        f"probability above {RULE.probability:.0%}, and had p < {RULE.p_value:g} after correction for multiple "
        f"testing{passed_over}. Other links with a mean support above {RULE.sensitive_support:.0%} and "
        f"p < {RULE.sensitive_p_value:g} were called sensitive."
    )


def method_paragraph(evidence: Evidence, has_required: bool) -> str:
    data, grid = evidence.networks.data, evidence.networks.grid
    varied = listed(CHOICES[name].phrase for name in grid.axes)
    scores = listed(dict.fromkeys(SCORES[score].label for _, score in RESAMPLED_METHODS))
    among = "all variables" if len(data.columns) <= WHOLE else f"the link and its {NEIGHBOURHOOD - 2} nearest variables"
    selected = ", counting those that selected both variables" * ("redundancy" in grid.axes or bool(data.selection))
    outcome = f", and for the outcome also Bonferroni over {counted(predictors_tried(data), 'predictor')}"
    passed_over = (
        " A link that met the rule was called sensitive instead if its posterior probability was at most "
        f"{RULE.rechecked_probability:.0%} among {NEIGHBOURHOOD} variables or fewer that included the unselected "
        "predictors most associated with both of its ends."
    ) * bool(data.selection and data.raw)
    return (
        f"A link was called robust if it was found under more than {RULE.settings:.0%} of "
        f"{counted(int(grid.ran.sum()), 'setting')} (varying {varied}{selected}), "
        f"was found in more than {RULE.resamples:.0%} of {evidence.plan.resamples:,} bootstrap resamples "
        f"(scored in turn by {scores}), "
        f"had a posterior probability above {RULE.probability:.0%} "
        f"({SCORES[POSTERIOR.score].label} score, summed exactly over the networks of {among}), "
        f"and had p < {RULE.p_value:g} in a G test of independence "
        f"(Benjamini–Hochberg over {counted(pairs_searched(data), 'pair')}{outcome * bool(data.outcome)}). "
        f"Other links were called sensitive if the mean of the three shares was above {RULE.sensitive_support:.0%} and "
        f"p < {RULE.sensitive_p_value:g}, and otherwise unsupported. "
        f"A robust link's direction was called robust if each of the three gave it more than {RULE.direction:.0%} of "
        f"the link's share, and a robust or sensitive link's was otherwise called sensitive if each gave it more "
        f"than {RULE.sensitive_direction:.0%}.{passed_over}"
    ) + " Required arcs fixed a direction, but did not count as evidence for a link." * has_required
