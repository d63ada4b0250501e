"""`bnexplore learn`"""

import json
from typing import Annotated, Any

import typer

from bnexplore.cli.console import errors, output
from bnexplore.cli.options import with_options
from bnexplore.cli.progress import showing_progress
from bnexplore.cli.sources import DataOption, RowsOption, SourceArgument, VariablesOption, load_study
from bnexplore.data.codes import level_sizes
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.reading import ReadSettings
from bnexplore.search.network import Network
from bnexplore.search.settings import SearchSettings


@with_options(Preparing=DataSettings, Searching=SearchSettings, Reading=ReadSettings)
def learn(
    source: SourceArgument,
    table: DataOption = None,
    variables: VariablesOption = None,
    rows: RowsOption = None,
    as_json: Annotated[bool, typer.Option("--json", metavar="", help="Print the result as JSON.")] = False,
    **options: Any,
) -> None:
    """Example: bnexplore learn cohort.xlsx --outcome died --algorithm tabu --score bdeu"""
    with showing_progress():
        study = load_study(source, table, variables, options | {"rows": rows or None})
        data, network = study.data, study.network
    for note in study.worded(network.notes):
        errors.print(note)
    if as_json:
        print(json.dumps(_as_json(data, network), indent=2))
        return
    output.print(f"{network!r}\n{data.account.summary}\n")
    for a, b, direction in network.links.itertuples(index=False):
        output.print(f"{data.labels[a]} {'--' if direction == 'unsettled' else '->'} {data.labels[b]}")


def _as_json(data: Dataset, network: Network) -> dict[str, Any]:
    return {
        "variables": data.variables,
        "n_rows": data.n_rows,
        "n_excluded": data.account.rows_excluded,
        "survival": _survival(data),
        "arcs": network.arcs,
        "links": network.links.sort_values(["a", "b"]).to_dict("records"),
        "score": network.score,
        "optimal": network.optimal,
        "settings": dict(data.settings or {}) | dict(network.settings),
    }


def _survival(data: Dataset) -> dict[str, Any] | None:
    """The endpoint as it was analysed, with what the settings left to the data."""
    if data.follow_up is None:
        return None
    endpoint = data.follow_up.endpoint._asdict()
    counts = dict(
        zip(("n_censored", "n_events", "n_competing"), level_sizes(data.follow_up.status, 3).tolist(), strict=True)
    )
    return {name: endpoint[name] for name in ("time", "event", "censored", "competing", "horizon")} | counts
