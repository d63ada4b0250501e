"""The sensitivity study under its own preset, and which of its conclusions hold."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from bnexplore.core.wording import listed
from bnexplore.data.examples import card
from bnexplore.replication.papers import sensitivity_published as paper
from bnexplore.replication.papers.replication import (
    Conclusion,
    PaperTable,
    Replication,
    ReplicationSettings,
    judge,
    series,
)
from bnexplore.replication.papers.sensitivity_published import BDEU, GES, HC, K2, STOPPING_TABU, TABU
from bnexplore.replication.papers.sensitivity_searches import Searches, TableRuns, further_searches, paper_searches
from bnexplore.replication.papers.sensitivity_tables import pooled_resamples, sensitivity_tables

_PRESET = (
    "The paper's preset: 3 bins of equal size, gaps filled with the median or the commonest level, λ = 1.3, at most 4 "
    "parents, and BDeu with an equivalent sample size of 10. Published numbers are those in the paper's text."
)
_SHD = (
    "SHD counts the pairs of variables that two networks connect differently. Conclusions are judged by class SHD, "
    "which ignores directions that the data can't settle; the paper counts every arrow."
)


@dataclass(frozen=True, eq=False, repr=False)
class SensitivityStudy(Replication):
    searches: Searches


def run_sensitivity_study(settings: ReplicationSettings) -> SensitivityStudy:
    searches = further_searches(paper_searches(settings), settings)
    tables, runs = sensitivity_tables(searches), list(searches.examples.values())
    conclusions = (*_on_algorithms(runs), *_on_scores(searches), *_on_preparation(searches, tables[6], tables[7]))
    key = f"Unless stated, numbers in a row are for {' / '.join(card(name).title for name in searches.examples)}."
    notes = [_PRESET, _SHD]
    if absent := [name for name in paper.EXAMPLES if name not in searches.examples]:
        notes.append(f"Not installed, and so left out of every table and verdict: the example {listed(absent)}.")
    return SensitivityStudy(
        "sensitivity study", paper.TITLE, settings, tables, conclusions, key, tuple(notes), searches
    )


def _medians(tables: Sequence[TableRuns], method: str, kind: str = "dag") -> list[float]:
    return [float(np.median(runs.distances(HC, method, kind))) for runs in tables]


def _distances(tables: Sequence[TableRuns], method: str, kind: str = "dag") -> list[int]:
    return [runs.distance(method, kind) for runs in tables]


def _gains(tables: Sequence[TableRuns], method: str) -> list[float]:
    return [round(runs.networks[method].score - runs.networks[HC].score, 6) + 0.0 for runs in tables]


def _on_algorithms(tables: Sequence[TableRuns]) -> Iterator[Conclusion]:
    whole, medians = _distances(tables, STOPPING_TABU), _medians(tables, STOPPING_TABU)
    yield judge(
        "Two ways of searching (hill climbing and tabu) find the same network, if tabu stops at once.",
        (distance == median == 0 for distance, median in zip(whole, medians, strict=True)),
        f"SHD {series(whole)} on the whole table, and a median of {series(medians)} on resamples.",
    )
    whole = _distances(tables, TABU, "class")
    differing = [float(np.mean(runs.distances(HC, TABU, "class") > 0)) for runs in tables]
    yield judge(
        "Hill climbing and tabu search are interchangeable, if tabu goes on as it should.",
        (distance == 0 and share < 0.5 for distance, share in zip(whole, differing, strict=True)),
        f"Real tabu gains {series(_gains(tables, TABU), '.1f')} in BIC at a class SHD of {series(whole)}, and finds "
        f"another class on {series(differing, '.0%')} of resamples.",
    )
    whole, by_class = _distances(tables, GES), _distances(tables, GES, "class")
    yield judge(
        "On the whole table a third search (GES) is within one link of hill climbing, at the same score.",
        (distance <= 1 and gain == 0 for distance, gain in zip(by_class, _gains(tables, GES), strict=True)),
        f"Class SHD {series(by_class)} (counting every arrow, {series(whole)}); GES gains "
        f"{series(_gains(tables, GES), '.1f')} in BIC.",
    )
    medians = _medians(tables, GES, "class")
    yield judge(
        "On resampled patients GES and hill climbing part ways.",
        (median > 1 for median in medians),
        f"Median class SHD {series(medians)} (counting every arrow, {series(_medians(tables, GES))}).",
    )


def _on_scores(searches: Searches) -> Iterator[Conclusion]:
    tables = list(searches.examples.values())
    by_class = {score: _distances(tables, score, "class") for score in paper.SCORES}
    unchanged = [paper.FROM_HC[BDEU][name] == (0, 0) for name in searches.examples]
    yield judge(
        "Another score (BDeu for BIC) changes the network on breast cancer and heart disease, and not on diabetes.",
        ((distance == 0) == same for distance, same in zip(by_class[BDEU], unchanged, strict=True)),
        f"Class SHD from BIC {series(by_class[BDEU])} (counting every arrow, {series(_distances(tables, BDEU))}).",
    )
    links = {method: np.array([len(runs.networks[method].arcs) for runs in tables]) for method in (HC, K2)}
    yield judge(
        "A lenient score (K2) gives more links than BIC, and departs from it further than BDeu does.",
        (links[K2] > links[HC]) & np.greater(by_class[K2], by_class[BDEU]),
        f"{series(links[K2])} links against {series(links[HC])}; class SHD {series(by_class[K2])} against BDeu's "
        f"{series(by_class[BDEU])}.",
    )
    pairs = [(HC, score) for score in paper.SCORES], list(combinations((HC, TABU, GES), 2))
    scores, algorithms = (pooled_resamples(searches, each, "class").reshape(len(tables), -1).mean(1) for each in pairs)
    yield judge(
        "The score changes the network more than the algorithm does.",
        scores > algorithms,
        f"On the same resamples, with real tabu: mean class SHD {series(scores, '.1f')} between scores and "
        f"{series(algorithms, '.1f')} between algorithms.",
    )


def _on_preparation(searches: Searches, by_weight: PaperTable, by_bins: PaperTable) -> Iterator[Conclusion]:
    families = by_weight.frame.set_index("λ")["Families"]
    same = searches.by_redundancy[1.3].variables == searches.by_redundancy[1.5].variables
    yield judge(
        "Breast cancer's predictors are most diverse at λ = 1.3 to 1.5, where they are the same.",
        (families.iloc[0] < families[1.3] == families.max() > families.iloc[-1], same),
        f"{series(families)} families at λ = {series(families.index)}; "
        f"{'one set' if same else 'two sets'} at 1.3 and 1.5.",
    )
    shared, links = by_bins.frame["Shared with 3 bins"], by_bins.frame["Links"]
    yield judge(
        "More bins keep nearly the same predictors, and give fewer links.",
        [*(shared[1:] >= shared[0] - 1), *(links[1:] < links[0])],
        f"At {series(paper.BINS)} bins: {series(shared)} predictors shared, and {series(links)} links.",
    )
