"""`bnexplore` with no command: the dashboard."""

from importlib.metadata import version
from typing import Annotated

import typer

from bnexplore.cli.console import output
from bnexplore.paths import DASHBOARD


def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(min=1, max=65535, help="By default the first free one from 8501.")] = None,
    browser: Annotated[bool, typer.Option(help="Open the dashboard in the browser.")] = True,
    show_version: Annotated[bool, typer.Option("--version", help="Print the version.")] = False,
) -> None:
    """Which links in a Bayesian network hold, and which came from a choice? With no command, opens the dashboard."""
    if show_version:
        output.print(f"bnexplore {version('bnexplore')}")
        raise typer.Exit
    if context.invoked_subcommand is None:
        from streamlit.web.cli import main as streamlit

        flags = [f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (not browser)
        streamlit(["run", str(DASHBOARD / "app.py"), *flags], prog_name="streamlit")
