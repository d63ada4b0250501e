"""The counterparts of the sensitivity study's Tables 1–8. A reason for a difference is measured, never assumed."""

from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from bnexplore.analysis.sweeps.feature_clusters import count_clusters, feature_clusters
from bnexplore.core.arrays import Ints
from bnexplore.core.wording import listed
from bnexplore.data.examples import card
from bnexplore.replication.papers import sensitivity_published as paper
from bnexplore.replication.papers.replication import REASON, PaperTable
from bnexplore.replication.papers.sensitivity_published import GES, HC, STOPPING_TABU, TABU, Span
from bnexplore.replication.papers.sensitivity_searches import Searches, TableRuns, by_criterion

_TIES, _LUCK = "Other ways to break ties", "Other resamples and ways to break ties"
_SHD = (
    "SHD counts the pairs of variables that two networks connect differently. The paper's SHD counts every reversed "
    "arrow; class SHD ignores directions that the data can't settle."
)
_TABU = "Stop-at-once tabu ends at the first move that doesn't improve the score; real tabu goes on."


def sensitivity_tables(searches: Searches) -> tuple[PaperTable, ...]:
    algorithms = _whole_table(searches, "Algorithm", (*paper.ALGORITHMS, TABU, paper.OPTIMUM))
    scores = _whole_table(searches, "Score", (HC, *paper.SCORES)).replace({"Score": {HC: "BIC"}})
    tables = [
        ("The data sets", pd.DataFrame(_data_sets(searches)), "Published: patients, predictors and predictors kept."),
        ("Breast cancer's selected predictors", _selected(searches), "The paper's text doesn't name them."),
        ("Algorithms under BIC", algorithms, f"Distances are from hill climbing. {_SHD} {_TABU}"),
        ("Algorithms on resamples", pd.DataFrame(_resampled(searches)), "The range holds 95% of the resamples."),
        ("Scores under hill climbing", scores, "Distances are from BIC. For K2 the text gives only a range."),
        ("Algorithms against scores", pd.DataFrame(_pooled(searches)), "The paper ran only the first two rows."),
        ("The redundancy weight λ", pd.DataFrame(_redundancy(searches)), "On breast cancer."),
        ("The number of bins", pd.DataFrame(_bins(searches)), "On breast cancer. Distances are from hill climbing."),
    ]
    return tuple(PaperTable(number, *table) for number, table in enumerate(tables, 1))


def reason(subject: str, here: float, published: Span | None, others: ArrayLike = (), source: str = _TIES) -> str:
    """Nothing if the two agree. Otherwise whether an arbitrary choice, which gives `others`, reaches the paper's."""
    if published is None or published[0] <= here <= published[1]:
        return ""
    start, values = f"{subject}: {here:g} here, {_written(published)} published.", np.asarray(others)
    if not values.size:
        return f"{start} We know of no cause."
    span = _written((values.min(), values.max()))
    if ((published[0] <= values) & (values <= published[1])).any():
        return f"{start} {source} give {span}, the published value among them."
    return f"{start} {source} give {span} but never that, so the difference is unexplained."


def likely_medians(*samples: Ints) -> Ints:
    """The values within a 95% confidence interval for each sample's median."""
    middles = []
    for values in samples:
        outside = max(int(len(values) / 2 - 0.98 * np.sqrt(len(values))) - 1, 0)
        middles.append(np.sort(values)[outside : len(values) - outside])
    return np.concatenate(middles)


def pooled_resamples(searches: Searches, pairs: Sequence[tuple[str, str]], kind: str, other_ties: bool = False) -> Ints:
    each = [runs.distances(*pair, kind, other_ties) for runs in searches.examples.values() for pair in pairs]
    return np.concatenate(each)


def _written(span: Span | None) -> str:
    return "" if span is None else f"{span[0]:g}" if span[0] == span[1] else f"{span[0]:g} to {span[1]:g}"


def _exactly(value: float | None) -> Span | None:
    return None if value is None else (value, value)


def _data_sets(searches: Searches) -> Iterator[dict[str, object]]:
    for name, runs in searches.examples.items():
        title, kept = card(name).title, len(runs.data.variables) - 1
        here = {"Patients": runs.data.n_rows, "Predictors": len(card(name).columns) - 1, "Kept": kept}
        published = [stated[name] for stated in (paper.PATIENTS, paper.PREDICTORS, paper.KEPT)]
        reasons = [
            reason(f"{title}, {key.lower()}", here[key], span) for key, span in zip(here, published, strict=True)
        ]
        if name in paper.DROPPED and (chosen := by_criterion(name, kept)).variables != runs.data.variables:
            others = listed(label for key, label in chosen.labels.items() if key not in runs.data.variables)
            reasons.append(f"{title}: we keep the paper's list. Its own criterion at λ = 1.3 would take in {others}.")
        row = {"Data set": title, **here, "Published": ", ".join(map(_written, published))}
        yield row | {REASON: " ".join(filter(None, reasons))}


def _selected(searches: Searches) -> pd.DataFrame:
    data = searches.examples[paper.REFERENCE].data
    assert data.selection is not None
    ranking, family = data.selection.ranking, dict(feature_clusters(data).members)
    rows = [
        (step, data.labels[ranking.names[pick]], family[ranking.names[pick]], ranking.information[pick])
        for step, pick in enumerate(data.selection.picks, 1)
    ]
    return pd.DataFrame(rows, columns=["Step", "Predictor", "Family", "Mutual information (nats)"])


def _whole_table(searches: Searches, header: str, methods: Sequence[str]) -> pd.DataFrame:
    rows = []
    for name, runs in searches.examples.items():
        for method in methods:
            network, published = runs.networks[method], paper.FROM_HC.get(method, {}).get(name)
            others = runs.distances_under_other_ties(method) if published else ()
            subject = f"{card(name).title}, {method}"
            rows.append(
                {"Data set": card(name).title, header: method, "Links": len(network.arcs), "Total": network.score}
                | {"Published SHD": _written(published), "SHD": runs.distance(method)}
                | {"Class SHD": runs.distance(method, "class")}
                | {REASON: reason(subject, runs.distance(method), published, others)}
            )
    return pd.DataFrame(rows)


def _spread(
    subject: str, by_arrow: Ints, by_class: Ints, published: Span | None, others: ArrayLike, source: str
) -> dict[str, object]:
    median, (low, high) = float(np.median(by_arrow)), np.quantile(by_arrow, [0.025, 0.975]).round(1)
    return {
        "Published median": _written(published),
        "Median": median,
        "Mean": by_arrow.mean(),
        "Range": _written((low, high)),
        "Class median": np.median(by_class),
        REASON: reason(subject, median, published, others, source),
    }


def _resampled(searches: Searches) -> Iterator[dict[str, object]]:
    for name, runs in searches.examples.items():
        for pair in (*paper.RESAMPLED_MEDIANS, (HC, TABU), (TABU, GES)):
            published, label = paper.RESAMPLED_MEDIANS.get(pair, {}).get(name), " – ".join(pair)
            by_arrow, by_class = runs.distances(*pair), runs.distances(*pair, "class")
            others = likely_medians(by_arrow, runs.distances(*pair, other_ties=True)) if published else ()
            spread = _spread(f"{card(name).title}, {label}", by_arrow, by_class, published, others, _LUCK)
            yield {"Data set": card(name).title, "Pair": label, **spread}


def _pooled(searches: Searches) -> Iterator[dict[str, object]]:
    complete = len(searches.examples) == len(paper.EXAMPLES)  # or else the published medians are of other values

    def resampled(label: str, pairs: Sequence[tuple[str, str]], published: float | None = None) -> dict[str, object]:
        by_arrow, by_class = (pooled_resamples(searches, pairs, kind) for kind in ("dag", "class"))
        tied = pooled_resamples(searches, pairs, "dag", other_ties=True) if published else by_arrow
        others = likely_medians(by_arrow, tied)
        spread = _spread(label, by_arrow, by_class, _exactly(published) if complete else None, others, _LUCK)
        return {"Differences between": label, "Values": len(by_arrow), **spread}

    yield resampled("Algorithms, resampled", list(paper.RESAMPLED_MEDIANS), paper.POOLED_ALGORITHMS)
    cases = [(runs, score) for runs in searches.examples.values() for score in paper.SCORES]
    by_arrow, by_class = (np.array([runs.distance(score, kind) for runs, score in cases]) for kind in ("dag", "class"))
    others = np.median([runs.distances_under_other_ties(score) for runs, score in cases], axis=0)
    label, published = "Scores, whole table", _exactly(paper.POOLED_SCORES) if complete else None
    spread = _spread(label, by_arrow, by_class, published, others, _TIES)
    yield {"Differences between": label, "Values": len(cases), **spread}
    yield resampled("Algorithms with real tabu, resampled", list(combinations((HC, TABU, GES), 2)))
    yield resampled("Scores, resampled", [(HC, score) for score in paper.SCORES])


def _shared(runs: TableRuns, variables: Sequence[str]) -> int:
    return len(set(runs.data.variables).intersection(variables)) - 1  # The outcome is no predictor.


def _redundancy(searches: Searches) -> Iterator[dict[str, object]]:
    usual = searches.examples[paper.REFERENCE]
    families = feature_clusters(usual.data)
    for weight, data in searches.by_redundancy.items():
        count, published = count_clusters(data.variables, families), _exactly(paper.FAMILIES.get(weight))
        row = {"λ": float(weight), "Published families": _written(published), "Families": count}
        yield row | {
            "Shared with λ = 1.3": _shared(usual, data.variables),
            REASON: reason(f"λ = {weight}", count, published),
        }


def _bins(searches: Searches) -> Iterator[dict[str, object]]:
    for bins, runs in searches.by_bins.items():
        shared, links = _shared(searches.examples[paper.REFERENCE], runs.data.variables), len(runs.networks[HC].arcs)
        others = [len(network.arcs) for network in runs.other_ties[HC]]
        reasons = (
            reason(f"Predictors shared at {bins} bins", shared, _exactly(paper.SHARED[bins])),
            reason(f"Links at {bins} bins", links, _exactly(paper.LINKS[bins]), others),
            reason(f"{STOPPING_TABU} at {bins} bins", runs.distance(STOPPING_TABU), _exactly(0)),
        )
        yield (
            {"Bins": bins, "Published shared": paper.SHARED[bins], "Shared with 3 bins": shared}
            | {"Published links": paper.LINKS[bins], "Links": links}
            | {f"{method} SHD": runs.distance(method) for method in (STOPPING_TABU, TABU)}
            | {f"{TABU} class SHD": runs.distance(TABU, "class"), REASON: " ".join(filter(None, reasons))}
        )
