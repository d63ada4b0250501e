"""The methods text. Each sentence is written from a result, and so from what was really run."""

import platform
from collections.abc import Iterator, Sequence
from importlib.metadata import version

from bnexplore.analysis.bootstrap import MAJORITY, Bootstrap
from bnexplore.analysis.comparison import Comparison
from bnexplore.analysis.permutation_null import PermutationNull
from bnexplore.analysis.sweeps.choices import CHOICES
from bnexplore.analysis.sweeps.grid import Grid
from bnexplore.analysis.sweeps.ranking import ChoiceRanking
from bnexplore.analysis.sweeps.sweep import Sweep
from bnexplore.core.wording import counted, listed
from bnexplore.data.binning import BINNINGS
from bnexplore.data.cautions import by_reason, repeating_patients
from bnexplore.data.dataset import Dataset
from bnexplore.data.sheet import Sheet
from bnexplore.graphs.knowledge import Knowledge
from bnexplore.posterior.result import Posterior
from bnexplore.posterior.settings import METHODS
from bnexplore.preparation.selection import CHANCE
from bnexplore.report.references import cite
from bnexplore.scores.catalogue import SCORES
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.algorithms import ALGORITHMS
from bnexplore.search.network import Network

CAUSAL_CAVEAT = (
    "A link is a statistical dependence, given the other variables analysed. It is not proof of a cause: an arrow can "
    "be read causally only if no common cause is unmeasured and the selection of patients made no dependence itself."
)
_MOST_NAMED = 12
_IMPUTATIONS = {
    "model": "imputed by random draws from a Bayesian network fitted to the data (seed {seed})",
    "median": "imputed by the variable's median or, for a category, its mode",
}
_SCHEMES = {"bootstrap": "bootstrap resample", "half": "random half-sample"}
_DISTANCES = {
    "class": "between equivalence classes",
    "dag": "between directed graphs, a reversed arc counting once",
    "skeleton": "between skeletons, ignoring direction",
}
_PRIORS = {"dag": "a uniform prior over networks", "order": "a uniform prior over orders of the variables"}


def on_data(data: Dataset, sheet: Sheet) -> str:
    return " ".join(
        [*_rows_and_columns(data), *_recoding(data, sheet), *_missing(data), *_bins(data), *_selection(data)]
    )


def _unit(data: Dataset) -> str:
    return "row" if data.source and repeating_patients(data.source) else "patient"


def _rows_and_columns(data: Dataset) -> Iterator[str]:
    assert data.source is not None
    table = data.source
    some = f"{data.n_rows:,} of " * (data.n_rows < table.n_rows)
    outcome = f", with {data.labels[data.outcome]} as the outcome" if data.outcome else ""
    size = f"{some}{counted(table.n_rows, _unit(data))} and {counted(len(table.columns), 'variable')}"
    yield f"We analysed {size}{outcome}."
    if groups := by_reason(table):
        reasons = (
            f"{listed((it.label for it in entries), most=_MOST_NAMED)} ({why})" for why, entries in groups.items()
        )
        count = counted(len(table.entries) - len(table.columns), "further column")
        yield f"We left out {count}: {'; '.join(reasons)}."


def _recoding(data: Dataset, sheet: Sheet) -> Iterator[str]:
    assert data.source is not None
    used = [entry for entry in data.source.entries if entry.used]
    for done, names in (
        ("Codes for “not known” were read as missing", [it.label for it in used if it.missing_codes]),
        ("Levels were merged", [it.label for it in used if sheet.of(it.name).merge]),
    ):
        if names:
            yield f"{done} in {listed(names, most=_MOST_NAMED)}."


def _missing(data: Dataset) -> Iterator[str]:
    assert data.source is not None and data.settings is not None
    empty, rule, account = data.source.n_missing, data.settings.missing, data.account
    values = counted(empty, "missing value was", "missing values were")
    if not empty:
        yield "No value was missing."
    elif rule == "complete":
        dropped = account.rows_read - account.rows_used
        yield f"{counted(dropped, _unit(data))} with a missing value {'was' if dropped == 1 else 'were'} excluded."
    elif rule == "level":
        yield f"The {values} analysed as a level of {'its' if empty == 1 else 'their'} own."
    else:
        outcome = f", including {account.outcome_filled:,} in the outcome" * bool(account.outcome_filled)
        yield f"The {values} {_IMPUTATIONS[rule].format(seed=data.settings.fill_seed)}{outcome}."


def _bins(data: Dataset) -> Iterator[str]:
    assert data.source is not None and data.settings is not None
    measured = [column for column in data.source.columns if column.levels is None]
    if given := [column.label for column in measured if column.cuts]:
        yield f"Cut points were specified for {listed(given, most=_MOST_NAMED)}."
    if len(measured) > len(given):
        yield (
            f"{'Other measurements' if given else 'Measurements'} were cut into up to {data.settings.bins} bins of "
            f"{BINNINGS[data.settings.binning].label.lower()}."
        )


def _selection(data: Dataset) -> Iterator[str]:
    if data.selection is None or data.settings is None:
        return
    ranking, picks, labels = data.selection.ranking, data.selection.picks, data.all_labels
    pinned = listed((labels[name] for name in ranking.names[: ranking.pinned]), most=_MOST_NAMED)
    start = f"Of {counted(len(ranking.names), 'predictor')}, "
    if len(picks) == ranking.pinned:
        yield f"{start}only those specified in advance were kept: {pinned}."
        return
    shortlist = f" from a shortlist of {ranking.shortlist}" * (len(data.selection.shortlisted) < len(ranking.names))
    yield (
        f"{start}{len(picks)} {'was' if len(picks) == 1 else 'were'} selected{shortlist} by mutual information with "
        f"the outcome, penalised for correlation with those already selected (λ = {data.settings.redundancy:g})"
        + f", taking first those associated with it at p < {CHANCE:g}" * data.settings.linked_first
        + f"; the selection was made to include {pinned}" * bool(pinned)
        + "."
    )


def on_knowledge(knowledge: Knowledge, data: Dataset) -> str:
    """Only that which bears on the variables analysed. Beliefs belong to the posterior."""
    labels, parts = data.labels, []
    tiers = [names for tier in knowledge.tiers if (names := [labels[name] for name in tier if name in labels])]
    if len(tiers) > 1:
        ordered = "; then ".join(listed(tier, most=_MOST_NAMED) for tier in tiers)
        parts.append(f"No arc could point from a later to an earlier of {len(tiers)} time tiers: {ordered}.")
    for kind, arcs in (("required", knowledge.required), ("forbidden", knowledge.forbidden)):
        if named := [f"{labels[a]} → {labels[b]}" for a, b in arcs if a in labels and b in labels]:
            parts.append(f"{counted(len(named), 'arc was', 'arcs were')} {kind}: {listed(named, most=_MOST_NAMED)}.")
    return " ".join(parts) or "No prior knowledge constrained the arcs."


def on_search(network: Network, data: Dataset) -> str:
    settings, scored = network.settings, ALGORITHMS[network.settings.algorithm].uses_score
    score = f" with {_score(settings)} and" if scored else ", with no score and"
    ties = f"at random (seed {settings.seed})" if settings.ties == "random" else "by an order derived from the data"
    proof = "is proven to be" if network.optimal else "is not proven to be"
    return (
        f"A discrete Bayesian network of {counted(len(network.variables), 'variable')} was learned by "
        f"{_algorithm(network, data)}{score} at most {counted(settings.parent_limit(len(data.columns)), 'parent')} a variable. "
        f"Ties were broken {ties}." + f" The network {proof} the best-scoring one within these limits." * scored
    )


def _algorithm(network: Network, data: Dataset) -> str:
    settings = network.settings
    name = "exact" if settings.algorithm == "best" and network.optimal else settings.algorithm
    first = listed((data.labels[it] for it in settings.order if it in data.labels), most=_MOST_NAMED)
    order = f"that began with {first}" if first else "that followed the tie-breaking"
    texts = {
        "best": f"local search over orders{cite('order search')}, restarted {settings.restarts} times a variable,",
        "exact": f"exact dynamic programming{cite(name)}",
        "hc": "hill climbing",
        "tabu": f"tabu search{cite(name)}, of length {settings.tabu_length} and patience {settings.patience},",
        "ges": f"greedy equivalence search{cite(name)}",
        "pc": f"the PC-stable algorithm{cite(name)}, using G² tests at α = {settings.alpha:g}",
        "k2": f"the K2 algorithm{cite(name)}, along an order {order}"
        + " within the knowledge given" * bool(network.knowledge.tiers or network.knowledge.forbidden)
        + ",",
    }
    return texts.get(name, ALGORITHMS[name].label)


def _score(settings: ScoreSettings) -> str:
    score = SCORES[settings.score]
    size = f", an equivalent sample size of {settings.ess:g}" * score.uses_ess
    return f"the {score.label} score{cite(settings.score)}{size}"


def on_comparison(comparison: Comparison) -> str:
    if len(networks := [network.settings for network in comparison.networks]) < 2:
        return ""
    algorithms = dict.fromkeys(it.algorithm for it in networks)
    scores = dict.fromkeys(it.score for it in networks if ALGORITHMS[it.algorithm].uses_score)
    size = f"; equivalent sample size {networks[0].ess:g}" * any(SCORES[name].uses_ess for name in scores)
    searches = ", ".join(ALGORITHMS[name].label for name in algorithms)
    return (
        f"Networks from {len(networks)} combinations of algorithm ({searches}) and score "
        f"({', '.join(SCORES[name].label for name in scores)}{size}) were compared."
    )


def on_distance(kind: str, data: Dataset, knowledge: Knowledge) -> str:
    constrained = knowledge.constrains and kind == "class"
    return (
        f"Networks were compared by the structural Hamming distance, SHD{cite('shd')}: the number of pairs of "
        f"variables that are connected differently, counted {_DISTANCES[kind]}"
        f"{' with the knowledge applied' * constrained}{', on the variables that both have' * bool(data.outcome)}."
    )


def on_resampling(run: Bootstrap, floor: PermutationNull) -> str:
    data, settings = run.data, run.settings
    assert data.source is not None
    binned, missing = data.source.has_automatic_bins, bool(data.source.n_missing)
    reimputed = bool(data.imputation and data.imputation.others)
    steps = {"the handling of missing values": missing, "binning": binned, "selection": bool(data.selection)}
    if settings.reprepare:
        redone = f", {listed(name for name, done in steps.items() if done) or 'preparation'} being redone in each"
    else:
        imputed = bool(data.imputation) and not reimputed
        kept = {"filled values": imputed, "cut points": binned, "selected variables": bool(data.selection)}
        fixed = listed(name for name, applies in kept.items() if applies)
        redone = "; missing values were drawn afresh in each" * reimputed
        redone += f"; the {fixed} stayed those of the whole table" * bool(fixed)
    return (
        f"The search was repeated on {counted(settings.resamples, _SCHEMES[settings.scheme])}{cite('resampling')} with "
        f"seed {settings.seed}{redone}. The consensus network kept links found in over {MAJORITY:.0%} of resamples and "
        f"above a noise floor of {floor.frequency:.0%}, the highest frequency that a link reached in the most extreme "
        f"of {floor.copies} copies of the table with every column shuffled."
        + " A link level with the floor was kept if its variables were more strongly associated than any two in those "
        "copies." * bool(floor.frequency > MAJORITY and (run.frequency == floor.frequency).any())
    )


def on_paired(runs: Sequence[Bootstrap]) -> str:
    others = listed(run.settings.label.replace(" · ", " with ") for run in runs[1:])
    return f"The same resamples were also analysed by {others}." * bool(others)


def on_posterior(results: Sequence[Posterior]) -> str:
    first, sentences = results[0], []
    variables, limit = set(first.variables), counted(first.settings.parent_limit(len(first.variables)), "parent")
    sentences.append(f"Posterior probabilities of links used {_score(first.settings)} and at most {limit} a variable.")
    if beliefs := sum(variables.issuperset(pair) for pair, _ in first.knowledge.beliefs):
        effect = "ignored by the sampler" if first.method == "random" else "multiplied into the prior"
        sentences.append(f"{counted(beliefs, 'belief about order was', 'beliefs about order were')} {effect}.")
    return " ".join([*sentences, *map(_weighting, results)])


def _weighting(result: Posterior) -> str:
    settings, diagnostics = result.settings, result.diagnostics
    start = f"Under {_PRIORS[settings.weighting]} they were"
    if diagnostics is None:
        return f"{start} summed exactly{cite(f'sum over {settings.weighting}')}."
    work = cite("partition sampler" if result.method == "partition" else "order sampler")
    pruned = f", at most {result.pruning.most} candidate parents a variable" if result.pruning else ""
    sampled = (
        f"{start} sampled by Markov chain Monte Carlo{work}, with the {METHODS[result.method].label}, "
        f"{counted(settings.chains, 'chain')}, {diagnostics.steps:,} steps in all{pruned} and seed {settings.seed}"
    )
    if diagnostics.doubt:
        return f"{sampled}. The chains did not converge, so these probabilities are not reported."
    return f"{sampled}. The chains converged, with every arc's sampling error within {diagnostics.tolerance:g}."


def on_sweep(sweep: Sweep) -> str:
    values = [sweep.choice.text(value) for value, ran in zip(sweep.values, sweep.grid.ran, strict=True) if ran]
    return (
        f"The network was relearned at {counted(len(values), 'value')} of {sweep.choice.phrase} ({', '.join(values)})."
    )


def on_grid(grid: Grid) -> str:
    if not grid.axes:
        return ""
    axes = (f"{CHOICES[name].phrase} ({', '.join(map(CHOICES[name].text, it))})" for name, it in grid.axes.items())
    ran, refused = int(grid.ran.sum()), int((~grid.ran).sum())
    return (
        f"A multiverse analysis{cite('multiverse')} tried {counted(ran, 'setting')}, combining {listed(axes)}"
        + f"; {counted(refused, 'further combination')} could not be run" * bool(refused)
        + "."
    )


def on_ranking(ranking: ChoiceRanking) -> str:
    settings, choices = ranking.settings, {name for name, _ in ranking.changes}
    return (
        f"To rank {counted(len(choices), 'choice')} by their effect on the network, each was changed alone "
        f"({counted(len(ranking.changes), 'setting')} in all) on the same "
        f"{counted(settings.resamples, _SCHEMES[settings.scheme])} (seed {settings.seed}), each prepared from its raw "
        "values."
    )


def on_software() -> str:
    libraries = listed(f"{name} {version(name)}" for name in ("NumPy", "Numba", "pandas", "SciPy"))
    return (
        f"The analysis used bnexplore {version('bnexplore')} on Python {platform.python_version()}, with {libraries}."
    )
