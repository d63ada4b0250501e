"""The parts of the supplement that show results, each with the sentences and figures of its page in the dashboard."""

from dataclasses import replace

from bnexplore.analysis.bootstrap import paired_distances
from bnexplore.analysis.comparison import with_bins
from bnexplore.analysis.sweeps.choices import NO_BINS
from bnexplore.analysis.sweeps.ranking import RankingSettings
from bnexplore.analysis.verdicts.departure import LinkVerdicts
from bnexplore.core.wording import counted
from bnexplore.figures.network.figure import NetworkFigure, link_table
from bnexplore.figures.results.comparison import (
    comparison_figure,
    distance_heatmap,
    kind_as_drawn,
    knowledge_figure,
    knowledge_summary,
)
from bnexplore.figures.results.posterior import disagreement_table, weightings_figure
from bnexplore.figures.results.posterior_charts import blanket_chart, describe_blanket, describe_mixing, trace_chart
from bnexplore.figures.results.specification import grid_table, ranking_chart, specification_curve
from bnexplore.figures.results.stability import (
    DEFAULT_CUT,
    consensus_figure,
    cuts,
    distance_distributions,
    frequency_chart,
)
from bnexplore.figures.results.sweep import links_chart, measures_chart
from bnexplore.graphs.distance import DistanceSettings
from bnexplore.posterior.settings import WEIGHTINGS
from bnexplore.posterior.summary import DISAGREEMENT, describe
from bnexplore.report import methods
from bnexplore.report.content import Block, Bullets, Lead, Numbers, Part, Picture
from bnexplore.report.disclosure import disclosure_of
from bnexplore.report.link_parts import verdict_figure, verdict_table
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.settings import SearchSettings
from bnexplore.study.settings import CompareView, PosteriorView
from bnexplore.study.study import Study

_MOST_PANELS = 6
_RANKED_CELLS, _FEWEST_RANKED = 150_000, 5  # rows × variables × resamples, and resamples


def findings(study: Study) -> Part:
    result, rule = study.assessment, disclosure_of(study)
    about = f"Verdicts on the links among {counted(len(result.data.columns), 'variable')}."
    blocks: list[Block] = [
        Lead(result.summary),
        Bullets(result.sentences),
        Picture(verdict_figure(result, rule), about),
    ]
    if len(table := verdict_table(result, rule)):
        caption = (
            "Settings and Resamples are the shares of each that have the link, and Probability is an approximation to "
            "its posterior probability. The p-value is adjusted for other variables, and corrected for the number of "
            "pairs searched. The ZIP file has each link's size and direction too."
        )
        blocks.append(Numbers("Verdicts", table, caption, table.drop(columns=["Direction", "Size of", "Size"])))
    method = f"{result.method} These resamples were drawn with seed {result.settings.seed}."
    return Part(blocks, method, scores=["gaussian", "regression"])


def single_network(study: Study) -> Part:
    network, data = study.network, study.data
    score = f", with a score of {network.score:,.1f}".replace("-", "−") * network.settings.uses_score
    blocks: list[Block] = [f"{network.settings.label} finds {counted(len(network.links), 'link')}{score}."]
    if len(network.links):
        links = link_table(network, data)
        caption = f"{network.settings.label}. These are one network's directions, and may not hold."
        blocks.append(Numbers("Links of the single network", links, caption))
    return Part(blocks, methods.on_search(network, data), scores=[network.settings.score])


def comparison(study: Study) -> Part:
    result, every_arrow = study.comparison, study.group(CompareView).every_arrow
    figure = comparison_figure(study.data, result, every_arrow, study.search, _verdicts(study))
    figures = [figure] if len(figure.panels) <= _MOST_PANELS else _by_score(figure, list(result.cells))
    about = f"Each panel is learned from {_scope(study)}."
    linked = any(len(network.links) for network in result.networks)
    blocks: list[Block] = [Lead(result.summary), *(Picture(each, about) for each in figures if linked)]
    kind = study.group(DistanceSettings).kind
    if linked and len(result.networks) > 1:
        blocks.append(Picture(distance_heatmap(result, kind_as_drawn(kind, every_arrow)), ""))
    scores = [network.settings.score for network in result.networks]
    as_elsewhere = len(result.networks) > 1 and kind == kind_as_drawn(kind, every_arrow)  # or its caption says how
    return Part(blocks, methods.on_comparison(result), has_distances=as_elsewhere, scores=scores)


def _by_score(figure: NetworkFigure, cells: list[SearchSettings]) -> list[NetworkFigure]:
    """One figure a score, so that each is legible on a page. The nodes stay where they are among all."""
    n_scores, figures = len(cells) // len({cell.algorithm for cell in cells}), []
    for column in range(n_scores):
        score = SCORES[cells[column].score]
        title = f"Networks by algorithm, scored {f'with {score.label}' if score.binned else 'without bins'}"
        others = [panel for place, panel in enumerate(figure.panels) if place % n_scores != column]
        figures.append(
            replace(
                figure, title=title, panels=figure.panels[column::n_scores], also_placed=others, columns=2, aspect=1.0
            )
        )
    return figures


def knowledge(study: Study) -> Part:
    if not study.knowledge.constrains:
        return Part([])
    informed, free = study.network, study.network_without_knowledge
    figure = knowledge_figure(study.data, informed, free)
    return Part(
        [Lead(knowledge_summary(informed, free)), Picture(figure, "The network with and without the prior knowledge.")],
        limits=["Directions that come from prior knowledge were assumed, and the data do not confirm them."],
    )


def consensus(study: Study) -> Part:
    run = study.bootstrap
    floor = study.floor(run.settings)
    figure = consensus_figure(run, floor, _verdicts(study))
    panel = figure.panels[list(cuts(floor)).index(DEFAULT_CUT)]
    panel = replace(panel, note=panel.note and "No link comes back this often.")
    figure = replace(figure, panels=[panel], also_placed=[*figure.panels, *figure.also_placed])
    limit = "Resamples kept the whole table's selection of predictors, which can flatter the outcome's links."
    return Part(
        [Lead(run.describe(floor)), Bullets(run.advice(floor)), Picture(figure, "The consensus network.")],
        methods.on_resampling(run, floor),
        [limit] * bool(study.data.selection and not run.settings.reprepare),
    )


def resampled_methods(study: Study) -> Part:
    (each, refusals), kind = study.resampled_methods, study.group(DistanceSettings).kind
    about = f"Over {counted(each[0].settings.resamples, 'resample')}."
    blocks: list[Block] = [Bullets(refusals)]
    if not any(run.frequency.any() for run in each):
        blocks.append("No method finds a link in any resample.")
    else:
        blocks.append(Picture(frequency_chart(each, [study.floor(run.settings) for run in each]), about))
        if len(each) > 1:
            blocks.append(Picture(distance_distributions(paired_distances(each, kind), kind), about))
    return Part(blocks, methods.on_paired(each), has_distances=len(each) > 1, scores=[it.settings.score for it in each])


def posterior(study: Study) -> Part:
    data, results = study.data, study.posteriors
    trusted = [result for result in results if result.converged]
    named = {WEIGHTINGS[result.settings.weighting].label: result for result in results}
    verdicts = [f"{name}: {result.verdict}" for name, result in named.items()]
    verdicts = [results[0].verdict] if len({result.verdict for result in results}) == 1 else verdicts
    unconverged = "The sampler has not converged, so there are no probabilities to show."
    blocks: list[Block] = [
        Lead(describe(trusted[0], data.labels, data.outcome) if trusted else unconverged),
        Bullets([*verdicts, *study.worded(dict.fromkeys(note for result in results for note in result.notes))]),
    ]
    if trusted:
        figure = weightings_figure(data, trusted, study.group(PosteriorView).cut, _verdicts(study))
        blocks.append(Picture(figure, f"Averaged over networks of {_scope(study)}."))
    if len(trusted) == 2 and len(table := disagreement_table(data, *trusted)):
        caption = f"Pairs with an arrow whose percent probability differs by {100 * DISAGREEMENT:.0f} points or more."
        blocks.append(Numbers("Where the weightings disagree", table, caption))
    if trusted and data.outcome:
        about = describe_blanket(data, trusted[0], data.outcome)
        blocks.append(Picture(blanket_chart(data, trusted[0], data.outcome), about))
    for name, result in named.items():
        if result.diagnostics:
            blocks.append(Picture(trace_chart(result.diagnostics), f"{name}. {describe_mixing(result.diagnostics)}"))
    limit = "A sampler of the posterior did not converge. Allow it more steps or chains, or keep fewer variables."
    return Part(
        blocks,
        methods.on_posterior(results),
        [limit] * (len(trusted) < len(results)),
        scores=[results[0].settings.score],
    )


def sweep(study: Study) -> Part:
    result = study.sweep
    about = f"Only {result.choice.phrase} changes; all else is as in the main analysis."
    blocks: list[Block] = [Lead(result.summary), Bullets(study.worded(result.notes))]
    if len(result.shares):
        blocks.append(Picture(measures_chart(result, study.group(DistanceSettings).kind), about))
        blocks.append(Picture(links_chart(result, _verdicts(study)), about))
    scores = [with_bins(study.search, False, study.data).score] * (NO_BINS in result.values)
    scores += result.values if result.choice.name == "score" else []
    return Part(blocks, methods.on_sweep(result), has_distances=True, scores=scores)


def grid(study: Study) -> Part:
    result, labels = study.grid, study.data.all_labels
    blocks: list[Block] = [Lead(result.summary), Bullets(study.worded(result.notes))]
    if len(varying := result.links.dropna(subset="depends_on")):
        # The link nearest to an even split, of the outcome's if it has any.
        pairs = zip(varying["a"], varying["b"], varying["share"], strict=True)
        a, b, _ = min(
            pairs, key=lambda link: (study.data.outcome not in link[:2], abs(link[2] - 0.5), sorted(link[:2]))
        )
        about = f"A link on which the settings are divided. {result.explain(a, b)}"
        blocks.append(Picture(specification_curve(result, a, b, labels), about))
    if len(result.links):
        caption = (
            "Shares of the settings. A link depends most on the choice whose change most often adds or removes it."
        )
        blocks.append(Numbers("Links under every setting", grid_table(result, labels), caption))
    return Part(blocks, methods.on_grid(result))


def ranking(study: Study) -> Part:
    """Each resample is prepared and searched under every choice, so a larger table gets fewer of them."""
    settings, table = study.group(RankingSettings).replace(**dict(study.search)), study.table_in_use
    affordable = max(_RANKED_CELLS // (table.n_rows * len(table.columns)), _FEWEST_RANKED)
    if settings.resamples == RankingSettings().resamples:
        settings = settings.replace(resamples=min(settings.resamples, affordable))
    result, kind = study.ranked(None, settings), study.group(DistanceSettings).kind
    blocks: list[Block] = [Lead(result.describe(kind))]
    if result.measures(kind)["mean"].any():
        if {"score", "algorithm"} <= set(result.distances(kind)):
            blocks.append(result.contrast("score", "algorithm", kind).summary)
        blocks.append(Picture(ranking_chart(result, kind), ""))
    return Part(blocks, methods.on_ranking(result), has_distances=True)


def _verdicts(study: Study) -> LinkVerdicts | None:
    return None if isinstance(found := study.link_verdicts, str) else found


def _scope(study: Study) -> str:
    return f"{counted(len(study.data.columns), 'variable')} in {counted(study.data.n_rows, 'patient')}"
