"""Chooses predictors that say much about the outcome and little about each other.

Each next predictor f has the highest I(f; Y) − λ · mean |ρ(f, chosen)|, with I the mutual information and ρ the
correlation: a form of minimum-redundancy, maximum-relevance selection (Peng, Long and Ding, 2005).
Beside a weak signal the second term swamps the first, and would favour noise for resembling nothing. So predictors
that are associated with the outcome beyond chance have their turn first.
"""

from collections.abc import Sequence

import numpy as np

from bnexplore.core.arrays import Codes, Floats, Ints
from bnexplore.data.association import associations
from bnexplore.data.codes import cross_tabulate
from bnexplore.data.column import Column
from bnexplore.data.dataset import Dataset
from bnexplore.data.independence import dependence
from bnexplore.data.selection import Ranking, Selection

SHORTLIST = 20

CHANCE = 0.05

_DECIMALS = 10  # Differences beyond this are rounding, and would let row order break ties.


def rank_predictors(data: Dataset, raw: Sequence[Column], outcome: str, shortlist: int) -> Ranking:
    """`raw` holds the columns of `data` before binning and imputation. Imputed cells count for nothing."""
    target, codes = data.position(outcome), data.observed
    raw = [column for column in raw if column.name != outcome]
    others = (place for place in range(len(codes)) if place != target)
    tests = [_evidence(codes[i], codes[target], (data.arity[i], data.arity[target])) for i in others]
    information, p_values = np.array(tests).T
    information = information.round(_DECIMALS)
    order = sorted(range(len(raw)), key=lambda i: (-information[i], raw[i].name.casefold(), raw[i].name))
    pinned, free = ([i for i in order if raw[i].always_keep == always] for always in (True, False))
    standing = _standing(p_values)
    contenders = {*free[:shortlist], *sorted(free, key=lambda i: -standing[i])[:shortlist]}
    order = pinned + sorted(free, key=lambda i: i not in contenders)
    association = associations([raw[i] for i in order[: len(pinned) + len(contenders)]])
    names = [raw[i].name for i in order]
    return Ranking(names, information[order], p_values[order], association, len(pinned), min(shortlist, len(free)))


def select(ranking: Ranking, redundancy: float, keep: int, linked_first: bool = True) -> Selection:
    """Predictors that are always kept count towards `keep`. If there is room, the most informative is kept too."""
    standing = _standing(ranking.p_values) * linked_first
    information, picks = ranking.information, list(range(ranking.pinned))
    waiting = sorted(range(ranking.pinned, len(ranking.association)), key=lambda i: -standing[i])[: ranking.shortlist]
    shortlisted = picks + waiting
    while waiting and len(picks) < keep:
        in_turn = [place for place in waiting if standing[place] == standing[waiting[0]]]
        merit = information[in_turn]
        if picks and (len(picks) > ranking.pinned or information[picks].max() >= merit.max()):
            merit = merit - redundancy * ranking.association[picks].mean(axis=0)[in_turn]
        picks.append(in_turn[merit.round(_DECIMALS).argmax()])
        waiting.remove(picks[-1])
    return Selection(ranking, picks, shortlisted, standing)


def _standing(p_values: Floats) -> Ints:
    """2 if linked beyond chance even among so many predictors (Bonferroni), 1 if only taken by itself, or else 0."""
    return (p_values < CHANCE).astype(np.int64) + (p_values < CHANCE / len(p_values))


def _evidence(predictor: Codes, outcome: Codes, shape: tuple[int, int]) -> tuple[float, float]:
    """The mutual information and the p-value, from the rows where neither is `GAP`.

    Chance alone gives freedom / 2n nats, so the extra that fewer rows add is taken off, lest gaps be a help.
    """
    counts = cross_tabulate(predictor, outcome, shape)
    information, freedom, p_value = dependence(counts)
    return max(information - freedom / 2 * (1 / max(counts.sum(), 1) - 1 / len(outcome)), 0.0), p_value
