"""An effect in plain words, and its methods paragraph."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bnexplore.analysis.baseline import DIFFERENCE
from bnexplore.analysis.sizes.size import ARCH, U_SHAPE, interval_text
from bnexplore.analysis.sizes.terms import HAZARD_RATIO, MEAN_DIFFERENCE, ODDS_RATIO
from bnexplore.core.wording import counted, listed, p_value_text, percent, quoted, words_of
from bnexplore.data.column import COMPETING
from bnexplore.data.values import COX, MULTINOMIAL, ORDINAL
from bnexplore.models.effects.checks import ODDS_APART
from bnexplore.models.effects.networks import DRAWS, MOST_IN_POSTERIOR, RESAMPLES
from bnexplore.models.effects.roles import (
    AFTER,
    COLLIDER,
    CONFOUNDER,
    FOLLOWS,
    INSTRUMENT,
    LATER,
    MEDIATOR,
    RESTATES,
    RISK_FACTOR,
    UNRELATED,
)
from bnexplore.models.effects.selection import CURVED, FOR_EXPOSURE, FOR_OUTCOME
from bnexplore.models.effects.standardise import Interval

Found = Any  # an `Effect`
ROLE_ORDER = (CONFOUNDER, MEDIATOR, COLLIDER, RISK_FACTOR, INSTRUMENT, LATER, RESTATES, UNRELATED)
IMBALANCE = 0.1  # a standardised difference
_HOLDS = 0.9  # of the weight
_MODELS = {MEAN_DIFFERENCE: "linear", ODDS_RATIO: "logistic", HAZARD_RATIO: "Cox"}


def headline(found: Found) -> str:
    if not found.doubts or found.overlap.is_poor or math.isnan(found.estimate):
        return _answer(found)
    name, labels = found.doubts[0].name, found.question.data.labels
    return f"{_answer(found)} That is if {labels[name]} came {'first' if name in found.adjusted_for else 'later'}."


def _answer(found: Found) -> str:
    exposure, outcome = _ends(found)
    if math.isnan(found.estimate):
        return f"No effect of {exposure} on {outcome} can be estimated: {_why_no_estimate(found)}."
    if found.overlap.is_poor:
        return f"Patients who differ in {exposure} are too unlike each other to tell its effect on {outcome}."
    term, contrast, risks = found.size.predictor, found.contrast, found.risks
    named = term.levels and term.text(contrast.value).strip("“”").casefold() in words_of(exposure)
    groups = _group(found, contrast.value, "" if named else f"{exposure} "), _group(found, contrast.base)
    unsure = "" if _is_clear(found) else ", which could be chance"
    if risks is None:
        return f"{outcome}: {found.measure} {_number(found, contrast.estimate)} for {exposure} {contrast.text}{unsure}."
    if risks.ratio is None:
        unit = f" {found.size.target.column.unit}".rstrip()
        means = (interval_text(*it, ratio=False).partition(" ")[0] + unit for it in risks[:2])
        compared = " against ".join(f"{mean} {group}" for mean, group in zip(means, groups, strict=True))
        return f"Mean {outcome}: {compared}; a difference of {_number(found, contrast.estimate)}{unit}{unsure}."
    compared = " against ".join(f"{_share(it.estimate)} {group}" for it, group in zip(risks[:2], groups, strict=True))
    ratio = f"; risk ratio {_ratio(risks.ratio.estimate)}" * (0 < risks.ratio.estimate < math.inf)
    ending = f"; {_to_treat(found)}" if _risks_differ(found) else ", which could be chance"
    if _measures_part(found):
        whole = "follow-up" if found.measure == HAZARD_RATIO else "its levels"
        ending += f". Over all of {whole}, the {_measure(found)} is {found.size.with_interval(contrast)}"
    return f"{event_text(found)}: {compared}{ratio}{ending}."


def _why_no_estimate(found: Found) -> str:
    size, question = found.size, found.question
    if lost := [
        it for it in question.term.levels if it not in size.predictor.levels and len(size.predictor.levels) < 2
    ]:
        return f"no patient with {listed(map(size.predictor.text, lost), 'or')} has the outcome recorded"
    if size.regression.fits and found.overlap.is_poor:
        return "the exposure follows from what it is adjusted for"
    return "there are too few patients or events"


def event_text(found: Found) -> str:
    target, follow_up = found.size.target, found.question.data.follow_up
    if target.kind == ORDINAL:
        return f"{target.column.label} “{target.column.levels[int(np.nanmax(target.values))]}”"
    return (
        f"{target.text} {follow_up.endpoint._replace(horizon=found.horizon).by_horizon}" if follow_up else target.text
    )


def measures(found: Found) -> list[tuple[str, str]]:
    """Each measure's name, and its value with the 95% interval."""
    size, risks, contrast = found.size, found.risks, found.contrast
    rows = [(_measure(found).capitalize(), f"{size.with_interval(contrast)}, {p_value_text(contrast.p_value)}")]
    if risks is None:
        return rows * (not math.isnan(contrast.estimate))
    names = (_group(found, it) for it in (contrast.value, contrast.base))
    if risks.ratio is None:
        return [
            *((f"Mean {name}", interval_text(*it, ratio=False)) for name, it in zip(names, risks, strict=False)),
            *rows,
        ]
    each = [(f"Risk {name}", _shares(it)) for name, it in zip(names, risks, strict=False)]
    points = "{:z.1f} ({:z.1f} to {:z.1f})".format(*(100 * it for it in risks.difference)).replace("-", "−")
    each += [("Risk ratio", interval_text(*risks.ratio, ratio=True))] * (0 < risks.ratio.estimate < math.inf)
    each.append(("Risk difference", f"{points} points"))
    if _risks_differ(found):
        number, *ends = map(_needed, risks.difference)
        name = "Number to treat" if found.randomised else "Number to expose"
        each.append((name, f"{number:,} ({min(ends):,} to {max(ends):,})"))
    return each + rows


def with_intervals(found: Found) -> Iterator[str]:
    if rows := measures(found):
        yield f"With 95% intervals: {'; '.join(f'{name[0].lower()}{name[1:]} {text}' for name, text in rows)}."
    yield on_adjustment(found)


def on_adjustment(found: Found) -> str:
    size, labels = found.size, found.question.data.labels
    events = f", {size.n_events:,} with the event" if size.n_events is not None else ""
    left = found.question.data.n_rows - size.n_patients
    patients = f"It rests on {counted(size.n_patients, 'patient')}{events}"
    patients += (
        f"; {left:,} with no exposure or outcome recorded {'is' if left == 1 else 'are'} left out." if left else "."
    )
    if not size.adjusted_for:
        cause = ", as you asked" if found.imposed else ", because it was randomised" if found.randomised else ""
        return f"The comparison is not adjusted{cause}. {patients}"
    named = listed((labels[name] for name in size.adjusted_for), most=8)
    unplaced = [name for name in size.adjusted_for if name in found.question.unplaced and not found.imposed]
    which = ("They are", "It is")[len(unplaced) == 1] if len(unplaced) == len(size.adjusted_for) else ""
    which = which or f"{listed((labels[it] for it in unplaced), most=3)} {'is' if len(unplaced) == 1 else 'are'}"
    assumed = f" {which} taken to come before {_ends(found)[0]}, since no tier says." * bool(unplaced)
    return (
        f"It is adjusted for {named}{', as you asked' * found.imposed}.{assumed} "
        f"Without adjustment, the {found.measure} is {size.with_interval(found.crude)}. {patients}"
    )


def across_sets(found: Found) -> str:
    table = found.by_adjustment.dropna().query("weight > 0")
    if table.empty:
        return "None of the networks gives an estimate to compare it with."
    weights, none = table["weight"] / table["weight"].sum(), found.size.none
    low, high = (
        _number(found, it)
        for it in np.quantile(table["estimate"], [0.025, 0.975], weights=weights, method="inverted_cdf")
    )
    sets = f"the {len(table):,} adjustment sets" if len(table) > 1 else "the one adjustment set"
    spread = f"is {low}" if low == high else f"runs from {low} to {high}"
    below, above = float(weights[table["high"] < none].sum()), float(weights[table["low"] > none].sum())
    same = below if found.estimate < none else above
    if found.overlap.is_poor or found.crowded_out or _inseparable(found):
        verdict = "No adjustment settles it"
    elif _measures_part(found):
        verdict = f"The risks tell another story than the {found.measure}, which is what is compared here"
    elif _is_clear(found) and same >= _HOLDS:
        verdict = "The effect holds"
    elif not _is_clear(found) and below + above <= 1 - _HOLDS:
        verdict = "No likely choice of adjustment shows an effect"
    else:
        verdict = "The answer depends on what is adjusted for"
    clear = f"{below:.0%} of the weight gives an interval below {none:g}, and {above:.0%} one above"
    clear = clear if below and above else f"the interval excludes {none:g} in {below + above:.0%} of the networks"
    return f"{verdict}: under {sets} that the networks support, the {found.measure} {spread}, and {clear}."


def limits(found: Found) -> Iterator[str]:
    yield from found.size.caveats
    yield from _on_shape(found)
    yield from _on_competing(found)
    if found.randomised:
        yield from [on_balance(found)] if len(found.balance) else []
    elif found.crowded_out or _inseparable(found):
        return
    elif (e_value := found.e_value) and e_value.of_interval > 1:
        yield (
            f"The E-value is {e_value.of_estimate:.1f}: a confounder that wasn't measured would need a risk ratio that "
            f"large with both the exposure and the outcome to explain the effect away, or {e_value.of_interval:.1f} to "
            "bring its interval to no effect."
        )
    elif e_value:
        yield (
            f"The E-value is {e_value.of_estimate:.1f}, but an interval already reaches no effect. A confounder that "
            "wasn't measured could hide an effect as well as make one."
        )


def _on_shape(found: Found) -> Iterator[str]:
    size = found.size
    if size.sign in (U_SHAPE, ARCH):
        ends = listed(f"{size.with_interval(it)} for {it.text}" for it in size.contrasts)
        shape = "higher at both ends" if size.sign == U_SHAPE else "highest in the middle"
        yield f"The effect is not steady, but {shape}: the {found.measure} is {ends}."
    elif size.spline:
        yield "The effect is curved, so it is another between other values."


def _on_competing(found: Found) -> Iterator[str]:
    term, follow_up = found.size.predictor, found.question.data.follow_up
    if _competes(found):
        competing = (follow_up.status == COMPETING) & found.size.regression.rows
        groups = found.contrast[1:3] if term.levels else ()
        counts = listed(
            f"{(competing & (term.recorded == it)).sum():,} of {(term.recorded == it).sum():,} {_group(found, it)}"
            for it in groups
        )
        yield (
            f"A competing event ({quoted(follow_up.endpoint.competing, 4, 'or')}) ended follow-up in "
            f"{counts or counted(int(competing.sum()), 'patient')}. It prevents the event, which lowers its risk. The "
            "hazard ratio compares only the patients who are still at risk."
        )


def cautions(found: Found) -> Iterator[str]:
    """What the reader should know before trusting the headline."""
    labels, exposure = found.question.data.labels, _ends(found)[0]
    yield from on_overlap(found)
    for name in _inseparable(found):
        yield (
            f"Each level of {labels[name]} has only one level of {exposure}, so their effects can't be told apart. "
            f"Unless it is only a finer record of {exposure}, the groups do not overlap enough to compare."
        )
    if named := listed((labels[name] for name in found.crowded_out), most=4):
        yield f"The data can't bear adjustment for {named} too, so the estimate may still be confounded."
    yield from on_imposed(found)


def _inseparable(found: Found) -> list[str]:
    return [] if found.randomised else sorted(found.question.splitting - found.question.later)


def on_balance(found: Found) -> str:
    largest = (
        found.balance.groupby("Variable", sort=False)[DIFFERENCE].max().sort_values(ascending=False, kind="stable")
    )
    if (uneven := largest[largest > IMBALANCE]).empty:
        return f"No variable differs between the groups by a standardised difference of more than {IMBALANCE:g}."
    named = listed((f"{name} ({difference:.2f})" for name, difference in uneven.items()), most=4)
    return (
        f"The groups differ by a standardised difference of more than {IMBALANCE:g} in {named}. In what was known "
        "before randomisation, such differences are chance."
    )


def on_overlap(found: Found) -> Iterator[str]:
    overlap, (exposure, _) = found.overlap, _ends(found)
    if overlap.is_notable and overlap.measured:
        yield (
            f"The variables that are adjusted for explain {percent(overlap.share)} of the variation in {exposure}, so "
            "like patients hardly differ in it, and the estimate rests on the model's form."
        )
    elif overlap.is_notable:
        yield (
            f"The groups {'do not overlap enough to compare' if overlap.is_poor else 'overlap only in part'}: "
            f"{percent(overlap.share)} of their patients have hardly anyone like them in the other group. For those, "
            "the estimate rests on the model's form and not on a comparison."
        )


def on_imposed(found: Found) -> Iterator[str]:
    if not found.imposed:
        return
    roles, networks, labels = found.adjustment.roles, found.adjustment.networks, found.question.data.labels
    used, exposure = found.adjusted_for, _ends(found)[0]
    harms = {
        MEDIATOR: "a mediator, so the estimate leaves out the part of the effect that runs through it",
        COLLIDER: "a collider, and adjusting for one can make a link where there is none",
        LATER: f"later than {exposure}, which may have changed it",
        RESTATES: f"another way of writing {exposure}",
    }
    harmful = [name for name in used if roles[name] in harms]
    for name in harmful:
        yield f"Your set holds {labels[name]}. It is {harms[roles[name]]}."
    rest = [name for name in used if name not in harmful]
    for name in rest if networks.validity(rest) < 1 - FOLLOWS else ():
        earlier = networks.following.get(name, 0) < 1 - FOLLOWS
        if earlier and networks.validity([it for it in rest if it != name]) > 0.5:
            yield f"Your set holds {labels[name]}. In most networks it is {harms[COLLIDER]}."
    if lacking := [labels[name] for name, role in roles.items() if role == CONFOUNDER and name not in used]:
        kind = "a likely confounder" if len(lacking) == 1 else "likely confounders"
        yield f"Your set leaves out {listed(lacking, most=4)}, {kind}."


def which_came_first(found: Found, doubt: Any) -> str:
    name, exposure = found.question.data.labels[doubt.name], _ends(found)[0]
    earlier, later = (it.with_interval(it.contrasts[found.shown]) for it in (doubt.if_earlier, doubt.if_later))
    taken = "earlier" if doubt.name in found.adjusted_for else "later"
    return (
        f"Which came first, {name} or {exposure}? If {name} did, the {found.measure} is {earlier}; if not, it is "
        f"{later}. The data can't settle this, and until you say, it is taken as {taken}."
    )


def why(found: Found, name: str, role: str) -> str:
    question, (exposure, outcome) = found.question, _ends(found)
    if role in AFTER:
        share = found.adjustment.networks.following.get(name, 0)
        source = "by your knowledge" if name in question.later else f"in {percent(share)} of the networks"
        reason = (
            f"it follows {exposure} {source}"
            + {
                MEDIATOR: f", and seems to carry part of its effect on {outcome}",
                COLLIDER: f", and seems to follow {outcome} or its other causes too",
                LATER: "",
            }[role]
        )
    else:
        reason = {
            CONFOUNDER: f"it helps to predict both {exposure} and {outcome}",
            RISK_FACTOR: f"it helps to predict {outcome}",
            INSTRUMENT: f"it helps to predict {exposure}, so it could be a weak confounder",
            RESTATES: f"it only merges or splits the levels of {exposure}",
            UNRELATED: f"it adds little to predicting {outcome if found.randomised else 'either'}",
        }[role]
    adjusted, chosen = name in found.adjusted_for, role in (CONFOUNDER, RISK_FACTOR, INSTRUMENT)
    if found.imposed:
        return f"{'In' if adjusted else 'Not in'} your set{', though' if adjusted != chosen else ':'} {reason}."
    if chosen and not adjusted:
        but = "randomisation balances it, apart from chance" if found.randomised else "the data can't bear another term"
        return f"Not adjusted for: {reason}, but {but}."
    unsure = ", and is taken to come first" * (adjusted and name not in question.earlier)
    return f"{'Adjusted' if adjusted else 'Not adjusted'} for: {reason}{unsure}."


def method_paragraph(found: Found) -> str:
    size, data, (exposure, outcome) = found.size, found.question.data, _ends(found)
    model = "proportional-odds" if size.target.kind == ORDINAL else _MODELS[found.measure]
    adjusted = listed(data.labels[name] for name in size.adjusted_for)
    curved = listed(term.column.label for term in size.regression.covariates if term.knots)
    near = min(MOST_IN_POSTERIOR, len(found.adjustment.networks.variables))
    selected = not (found.imposed or found.randomised)
    sentences = [
        f"The total effect of {exposure}{', which was randomised,' * found.randomised} on {outcome} was estimated by "
        f"{'cause-specific ' * _competes(found)}{model} regression in {counted(size.n_patients, 'patient')}, "
        + (f"adjusted for {adjusted}." if adjusted else "without adjustment."),
        "The adjustment set was specified by the investigators." * found.imposed,
        "Covariates were chosen by double selection (Belloni, Chernozhukov and Hansen, 2014): by forward selection for "
        f"the outcome (p < {FOR_OUTCOME:g}) and for the exposure (p < {FOR_EXPOSURE:g}), with stricter limits in a "
        "wide table, among the variables that did not follow the exposure." * selected,
        f"A variable of unknown timing was taken to follow it if it did in over {FOLLOWS:.0%} of the networks, the two "
        "were associated, and the networks agreed on the order around the exposure."
        * (selected and bool(found.question.unplaced)),
        f"To allow for the selection, variances were raised by {size.regression.widening - 1:.0%}."
        * (size.regression.widening >= 1.005),
        f"Restricted cubic splines were used for {curved} (p < {CURVED:g} against a straight line)." * bool(curved),
        f"Missing covariates were imputed {size.regression.n_imputations} times, and the fits pooled by Rubin's rules."
        * (size.regression.n_imputations > 1),
        "The risk of the highest level came from a logistic model of its own." * (size.target.kind == ORDINAL),
        f"{'Means' if found.measure == MEAN_DIFFERENCE else 'Risks'} were standardised over the patients, with "
        "intervals by the delta method." * (found.risks is not None),
        f"The estimate was repeated under the adjustment set of each of {RESAMPLES} networks from bootstrap resamples "
        f"and {DRAWS} drawn from the posterior over the {near} closest variables: the parents of the exposure and of "
        "the variables on its causal paths.",
        f"Patients whose propensity odds were over {ODDS_APART} times above or below the overall odds were counted as "
        "lacking overlap." * bool(adjusted and size.predictor.levels),
    ]
    return " ".join(filter(None, sentences))


def _ends(found: Found) -> tuple[str, str]:
    return found.size.predictor.column.label, found.size.target.column.label


def _is_clear(found: Found) -> bool:
    return _excludes(Interval(found.estimate, *found.interval), found.size.none)


def _risks_differ(found: Found) -> bool:
    """A logistic model's own test asks the same question, unless a prior had to be added to it."""
    risks, same_question = found.risks, found.size.target.kind == MULTINOMIAL and not found.size.regression.prior
    differ = _excludes(risks.difference, 0) and not risks.ratio.low <= 1 <= risks.ratio.high
    return differ and (_is_clear(found) or not same_question)


def _measures_part(found: Found) -> bool:
    """Whether a ratio over all times, or all levels, says something else than the risks at one."""
    if found.size.target.kind not in (COX, ORDINAL) or found.risks is None:
        return False
    opposed = (found.risks.difference.estimate > 0) != (found.estimate > 1)
    return _is_clear(found) != _risks_differ(found) or (opposed and _is_clear(found))


def _competes(found: Found) -> bool:
    follow_up = found.question.data.follow_up
    return bool(follow_up and (follow_up.status == COMPETING).any())


def _measure(found: Found) -> str:
    return "cause-specific " * _competes(found) + found.measure


def _needed(difference: float) -> int:
    return math.ceil(round(1 / abs(difference), 6))


def _group(found: Found, value: float, label: str = "") -> str:
    term = found.size.predictor
    return f"{'with' if term.levels else 'at'} {label}{term.text(value)}"


def _excludes(interval: Interval, none: float) -> bool:
    return interval.low > none or interval.high < none


def _to_treat(found: Found) -> str:
    difference = found.risks.difference.estimate
    number, change = _needed(difference), "fewer" if difference < 0 else "more"
    return (
        f"{number:,} to treat for one {change}"
        if found.randomised
        else f"one {change} in every {counted(number, 'patient').removeprefix('1 ')}"
    )


def _number(found: Found, value: float) -> str:
    """With the decimals that the estimate's interval gets."""
    low, high = found.interval
    return interval_text(value, low, high, ratio=found.measure != MEAN_DIFFERENCE).partition(" (")[0]


def _ratio(value: float) -> str:
    return interval_text(value, math.nan, math.nan, ratio=True)


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 or not share else "<0.1%"


def _shares(risk: Interval) -> str:
    return _share(risk.estimate) + ("" if math.isnan(risk.low) else f" ({_share(risk.low)} to {_share(risk.high)})")
