"""The exposure's effect in a report, from the numbers that the Effect page shows."""

import math
from collections.abc import Iterator
from dataclasses import replace

import pandas as pd

from bnexplore.core.wording import listed
from bnexplore.models.effects import caveats, prose
from bnexplore.models.effects.effect import Effect
from bnexplore.report.content import Block, Numbers, Part
from bnexplore.report.disclosure import disclosure_of
from bnexplore.study.study import Study

_HEADERS = {"Risk ratio": "Risk ratio", "Risk difference": "Risk difference, in points"}


def effect(study: Study) -> Part:
    if study.data.exposure is None or study.outcome is None:
        return Part([])
    found, rule = study.effect, disclosure_of(study)
    size, exposure = found.size, found.size.predictor.column.label
    shown = [replace(found, shown=place) for place in range(len(size.pairs)) if rule.allows(size, place)]
    if not shown:
        return Part([f"The effect of {exposure} is withheld, since it would give away a small count."], found.method)
    estimated = [it for it in shown if not math.isnan(it.estimate)]
    if not estimated or any(it.overlap.is_poor for it in estimated):
        worst = next((it for it in estimated if it.overlap.is_poor), shown[0])
        return Part([worst.summary], found.method, [*caveats.on_overlap(worst)])
    text = [_by_group(estimated), _comparison(*estimated), _adjustment(found)]
    clearest = min(estimated, key=lambda it: it.p_value)
    across = caveats.across_sets(clearest)
    text.append(f"For {clearest.contrast.text}, {across[0].lower()}{across[1:]}" if size.pairs[1:] else across)
    caption = "With 95% intervals."
    caption += " The estimates are adjusted, apart from the crude one." * bool(found.adjusted_for)
    caption += f" Risks are of {prose.event_text(found)}." * _has_risks(estimated[0])
    caption += " They come from the Cox model, and events are over all follow-up." * bool(
        study.data.follow_up and estimated[0].risks
    )
    caption += " Levels with small counts are left out." * (len(shown) < len(size.pairs))
    blocks: list[Block] = [" ".join(filter(None, text)), Numbers(f"Effect of {exposure}", _table(estimated), caption)]
    return Part(blocks, found.method, list(_limits(clearest)))


def _has_risks(found: Effect) -> bool:
    return found.risks is not None and found.risks.ratio is not None


def _counts(found: Effect, level: float) -> tuple[int, int | None]:
    members = found.size.regression.rows & (found.size.predictor.recorded == level)
    return int(members.sum()), found.size.target.events(members)


def _by_group(shown: list[Effect]) -> str:
    """The events as they were counted."""
    first, term = shown[0], shown[0].size.predictor
    if not term.levels or first.size.n_events is None:
        return ""
    levels = [*(it.contrast.value for it in shown), first.contrast.base]
    each = [(*_counts(first, level), term.text(level)) for level in levels]
    shares = (f"{events:,} of {n:,} ({(events or 0) / n:.1%}) with {name}" for n, events, name in each)
    return f"By {term.column.label}, the event ({first.size.target.text}) occurred in {listed(shares)}."


def _comparison(found: Effect, *others: Effect) -> str:
    if others:
        each = listed(f"{it.size.with_interval(it.contrast)} for {it.contrast.text}" for it in (found, *others))
        return f"The {found.measure} (95% interval) of {found.size.predictor.column.label} was {each}."
    measures = prose.measures(found)[2 * (found.risks is not None) :]
    each = "; ".join(f"{name.lower()} {text}" for name, text in [measures[-1], *measures[:-1]])
    text = f"For {found.size.predictor.column.label} {found.contrast.text}, with 95% intervals: {each}."
    plain = found.size.n_events is not None and not found.question.data.follow_up
    return text + f" The risk is of {prose.event_text(found)}." * (_has_risks(found) and not plain)


def _adjustment(found: Effect) -> str:
    if not found.adjusted_for:
        return "This is not adjusted" + ", since the exposure was randomised" * found.randomised + "."
    labels = found.question.data.labels
    return f"This is adjusted for {listed((labels[name] for name in found.adjusted_for), most=10)}."


def _table(shown: list[Effect]) -> pd.DataFrame:
    """One row a level, the reference first."""
    first, term = shown[0], shown[0].size.predictor

    def row(found: Effect, value: float, side: int) -> dict[str, str]:
        cells, measures = {"Exposure": term.text(value).strip("“”")}, prose.measures(found)
        if term.levels:
            n, events = _counts(found, value)
            cells |= {"Patients": f"{n:,}"} if events is None else {"Events": f"{events:,}/{n:,} ({events / n:.1%})"}
        if found.risks:
            cells["Mean" if found.risks.ratio is None else "Risk"] = measures[side][1]
        if side == 0:
            cells |= {_HEADERS[name]: text.removesuffix(" points") for name, text in measures if name in _HEADERS}
        if found.adjusted_for:
            cells[f"Crude {found.measure}"] = "Reference" if side else found.size.with_interval(found.crude)
        return cells | {found.measure.capitalize(): "Reference" if side else found.size.with_interval(found.contrast)}

    rows = [row(it, it.contrast.value, 0) for it in shown]
    table = pd.DataFrame([*rows, row(first, first.contrast.base, 1)]).fillna("")
    return table.iloc[[-1, *range(len(rows))]].reset_index(drop=True)


def _limits(found: Effect) -> Iterator[str]:
    labels, exposure = found.question.data.labels, found.size.predictor.column.label
    yield from (text.replace("Your set", "The adjustment set") for text in caveats.cautions(found))
    if found.size.regression.prior:
        yield "All patients of some group had the same result, so the effect's ratio is pulled towards 1."
    if found.randomised:
        return
    if assumed := [labels[it] for it in found.adjusted_for if it in found.question.unplaced]:
        yield f"The adjustment assumes that {listed(assumed, most=8)} came before {exposure}."
    for doubt in found.doubts:
        earlier, later = (it.with_interval(it.contrasts[found.shown]) for it in (doubt.if_earlier, doubt.if_later))
        yield (
            f"The data can't say whether {labels[doubt.name]} came before {exposure}. If it did, the {found.measure} "
            f"({found.contrast.text}) is {earlier}; if not, {later}."
        )
    yield from (text for text in caveats.limits(found) if text not in found.size.caveats)
