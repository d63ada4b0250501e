"""`bnexplore learn`"""

import json
from typing import Annotated, Any

import typer

from bnexplore.api.networks import learn as learn_from
from bnexplore.api.tables import prepare
from bnexplore.cli.console import errors, output
from bnexplore.cli.options import given, with_options
from bnexplore.cli.sources import SourceArgument, load_source
from bnexplore.data.dataset import Dataset
from bnexplore.data.reading import ReadSettings
from bnexplore.data.settings import DataSettings
from bnexplore.search.network import Network
from bnexplore.search.settings import SearchSettings


@with_options(Preparing=DataSettings, Searching=SearchSettings, Reading=ReadSettings)
def learn(
    source: SourceArgument,
    as_json: Annotated[bool, typer.Option("--json", help="Print the result as JSON.")] = False,
    **options: Any,
) -> None:
    """Learn one network and list its links."""
    frame, outcome = load_source(source, options)
    data = prepare(frame, **given(DataSettings, options) | {"outcome": outcome})
    network = learn_from(data, **given(SearchSettings, options))
    for note in (*frame.attrs.get("notes", ()), *data.notes, *network.notes):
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
        "arcs": network.arcs,
        "links": network.links.sort_values(["a", "b"]).to_dict("records"),
        "score": network.score,
        "optimal": network.optimal,
        "settings": dict(data.settings or {}) | dict(network.settings),
    }
