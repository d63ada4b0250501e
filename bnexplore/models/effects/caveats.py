"""How far an effect can be trusted, and why each variable is or isn't adjusted for, in plain words."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from bnexplore.analysis.baseline import DIFFERENCE
from bnexplore.analysis.sizes.size import ARCH, U_SHAPE
from bnexplore.core.wording import counted, listed, percent, quoted
from bnexplore.data.column import COMPETING
from bnexplore.models.effects.prose import (
    Found,
    events_compete,
    group_text,
    is_clear,
    labels_of,
    measures_disagree,
    number_text,
)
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

ROLE_ORDER = (CONFOUNDER, MEDIATOR, COLLIDER, RISK_FACTOR, INSTRUMENT, LATER, RESTATES, UNRELATED)
IMBALANCE = 0.1  # a standardised difference
_HOLDS = 0.9  # of the weight


def across_sets(found: Found) -> str:
    table = found.by_adjustment.dropna().query("weight > 0")
    if table.empty:
        return "None of the networks gives an estimate to compare it with."
    weights, none = table["weight"] / table["weight"].sum(), found.size.none
    low, high = (
        number_text(found, it)
        for it in np.quantile(table["estimate"], [0.025, 0.975], weights=weights, method="inverted_cdf")
    )
    sets = f"the {len(table):,} adjustment sets" if len(table) > 1 else "the one adjustment set"
    spread = f"is {low}" if low == high else f"runs from {low} to {high}"
    below, above = float(weights[table["high"] < none].sum()), float(weights[table["low"] > none].sum())
    same = below if found.estimate < none else above
    if found.overlap.is_poor or found.crowded_out or _inseparable(found):
        verdict = "No adjustment settles it"
    elif measures_disagree(found):
        verdict = f"The risks tell another story than the {found.measure}, which is what is compared here"
    elif is_clear(found) and same >= _HOLDS:
        verdict = "The effect holds"
    elif not is_clear(found) and below + above <= 1 - _HOLDS:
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
        yield "The effect is curved, so its size depends on the values that are compared."


def _on_competing(found: Found) -> Iterator[str]:
    term, follow_up = found.size.predictor, found.question.data.follow_up
    if events_compete(found):
        competing = (follow_up.status == COMPETING) & found.size.regression.rows
        groups = found.contrast[1:3] if term.levels else ()
        counts = listed(
            f"{(competing & (term.recorded == it)).sum():,} of {(term.recorded == it).sum():,} {group_text(found, it)}"
            for it in groups
        )
        yield (
            f"A competing event ({quoted(follow_up.endpoint.competing, 4, 'or')}) ended follow-up in "
            f"{counts or counted(int(competing.sum()), 'patient')}. It prevents the event, which lowers its risk. The "
            "hazard ratio compares only the patients who are still at risk."
        )


def cautions(found: Found) -> Iterator[str]:
    """What the reader should know before trusting the headline."""
    labels, exposure = found.question.data.labels, labels_of(found)[0]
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
    overlap, (exposure, _) = found.overlap, labels_of(found)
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
    used, exposure = found.adjusted_for, labels_of(found)[0]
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
    name, exposure = found.question.data.labels[doubt.name], labels_of(found)[0]
    earlier, later = (it.with_interval(it.contrasts[found.shown]) for it in (doubt.if_earlier, doubt.if_later))
    taken = "earlier" if doubt.name in found.adjusted_for else "later"
    return (
        f"Which came first, {name} or {exposure}? If {name} did, the {found.measure} is {earlier}; if not, it is "
        f"{later}. The data can't settle this, and until you say, it is taken as {taken}."
    )


def why(found: Found, name: str, role: str) -> str:
    question, (exposure, outcome) = found.question, labels_of(found)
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
