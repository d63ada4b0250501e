"""An effect in plain words: its headline, its measures and what it rests on."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from bnexplore.analysis.sizes.size import interval_text
from bnexplore.analysis.sizes.terms import HAZARD_RATIO, MEAN_DIFFERENCE
from bnexplore.core.wording import counted, listed, p_value_text, words_of
from bnexplore.data.column import COMPETING
from bnexplore.data.values import COX, MULTINOMIAL, ORDINAL
from bnexplore.models.effects.standardise import Interval

Found = Any  # an `Effect`


def headline(found: Found) -> str:
    text, size = _answer(found), found.size
    if found.overlap.is_poor or math.isnan(found.estimate):
        return text
    others = [it for it in size.contrasts if it is not found.contrast]
    if others:
        each = listed((f"{size.with_interval(it)} for {size.predictor.text(it.value)}" for it in others), most=3)
        text += f" The {found.measure} is {each}."
    for name, *_ in found.doubts[:1]:
        order = "first" if name in found.adjusted_for else "later"
        text += f" That is if {found.question.data.labels[name]} came {order}."
    return text


def _answer(found: Found) -> str:
    exposure, outcome = labels_of(found)
    if math.isnan(found.estimate):
        return f"No effect of {exposure} on {outcome} can be estimated: {_why_no_estimate(found)}."
    if found.overlap.is_poor:
        return f"Patients who differ in {exposure} are too unlike each other to tell its effect on {outcome}."
    term, contrast, risks = found.size.predictor, found.contrast, found.risks
    named = term.levels and term.text(contrast.value).strip("“”").casefold() in words_of(exposure)
    groups = group_text(found, contrast.value, "" if named else f"{exposure} "), group_text(found, contrast.base)
    unsure = "" if is_clear(found) else ", which could be chance"
    if risks is None:
        estimate = number_text(found, contrast.estimate)
        return f"{outcome}: {found.measure} {estimate} for {exposure} {contrast.text}{unsure}."
    if risks.ratio is None:
        unit = f" {found.size.target.column.unit}".rstrip()
        means = (interval_text(*it, ratio=False).partition(" ")[0] + unit for it in risks[:2])
        compared = " against ".join(f"{mean} {group}" for mean, group in zip(means, groups, strict=True))
        return f"Mean {outcome}: {compared}; a difference of {number_text(found, contrast.estimate)}{unit}{unsure}."
    compared = " against ".join(f"{_share(it.estimate)} {group}" for it, group in zip(risks[:2], groups, strict=True))
    ratio = f"; risk ratio {_ratio(risks.ratio.estimate)}" * (0 < risks.ratio.estimate < math.inf)
    ending = f"; {_to_treat(found)}" if _risks_differ(found) else ", which could be chance"
    if found.measure == HAZARD_RATIO or measures_disagree(found):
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
    names = (group_text(found, it) for it in (contrast.value, contrast.base))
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
    assumed = f" {which} taken to come before {labels_of(found)[0]}, since no tier says." * bool(unplaced)
    return (
        f"It is adjusted for {named}{', as you asked' * found.imposed}.{assumed} "
        f"Without adjustment, the {found.measure} is {size.with_interval(found.crude)}. {patients}"
    )


def labels_of(found: Found) -> tuple[str, str]:
    return found.size.predictor.column.label, found.size.target.column.label


def is_clear(found: Found) -> bool:
    return _excludes(Interval(found.estimate, *found.interval), found.size.none)


def _risks_differ(found: Found) -> bool:
    """A logistic model's own test asks the same question, unless a prior had to be added to it."""
    risks, same_question = found.risks, found.size.target.kind == MULTINOMIAL and not found.size.regression.prior
    differ = _excludes(risks.difference, 0) and not risks.ratio.low <= 1 <= risks.ratio.high
    return differ and (is_clear(found) or not same_question)


def measures_disagree(found: Found) -> bool:
    """Whether a ratio over all times, or all levels, says something else than the risks at one."""
    if found.size.target.kind not in (COX, ORDINAL) or found.risks is None:
        return False
    opposed = (found.risks.difference.estimate > 0) != (found.estimate > 1)
    return is_clear(found) != _risks_differ(found) or (opposed and is_clear(found))


def events_compete(found: Found) -> bool:
    follow_up = found.question.data.follow_up
    return bool(follow_up and (follow_up.status == COMPETING).any())


def _measure(found: Found) -> str:
    return "cause-specific " * events_compete(found) + found.measure


def _needed(difference: float) -> int:
    return math.ceil(round(1 / abs(difference), 6))


def group_text(found: Found, value: float, label: str = "") -> str:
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


def number_text(found: Found, value: float) -> str:
    """With the decimals that the estimate's interval gets."""
    low, high = found.interval
    return interval_text(value, low, high, ratio=found.measure != MEAN_DIFFERENCE).partition(" (")[0]


def _ratio(value: float) -> str:
    return interval_text(value, math.nan, math.nan, ratio=True)


def _share(share: float) -> str:
    return f"{share:.1%}" if share >= 0.001 or not share else "<0.1%"


def _shares(risk: Interval) -> str:
    return _share(risk.estimate) + ("" if math.isnan(risk.low) else f" ({_share(risk.low)} to {_share(risk.high)})")
