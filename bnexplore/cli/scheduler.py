"""The option `--scheduler`."""

from typing import Annotated

import typer

from bnexplore.api.clusters import cluster

SchedulerOption = Annotated[
    str | None,
    typer.Option(
        metavar="ADDRESS", help="Run resamples, sweeps and chains on this Dask cluster, which gets the table."
    ),
]


def use_scheduler(context: typer.Context, address: str | None) -> None:
    """Use the cluster, if one is named, until the command ends."""
    if address is not None:
        context.with_resource(cluster(address))
