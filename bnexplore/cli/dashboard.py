"""`bnexplore` with no command: the dashboard."""

import socket
from importlib.metadata import version
from typing import Annotated

import typer

from bnexplore.cli.console import errors, output
from bnexplore.cli.scheduler import SchedulerOption, use_scheduler
from bnexplore.core.errors import InputError
from bnexplore.core.paths import DASHBOARD

_LOOPBACK = ("127.0.0.1", "localhost")


def dashboard(
    context: typer.Context,
    port: Annotated[int | None, typer.Option(metavar="N", help="By default the first free port from 8501.")] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", metavar="", help="Don't open the browser.")] = False,
    host: Annotated[
        str,
        typer.Option(
            metavar="ADDRESS",
            help="Where to listen. Any but the default lets in everyone who can reach it, with no login.",
        ),
    ] = _LOOPBACK[0],
    public_name: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="A name under which users reach the dashboard, such as a proxy's."),
    ] = None,
    scheduler: SchedulerOption = None,
    show_version: Annotated[bool, typer.Option("--version", metavar="", help="Print the version.")] = False,
) -> None:
    """Which links in a Bayesian network hold, and which came from a choice? With no command, opens the dashboard."""
    if show_version:
        output.print(f"bnexplore {version('bnexplore')}")
        raise typer.Exit
    use_scheduler(context, scheduler)
    if context.invoked_subcommand is None:
        _serve(host, port, public_name or [], not no_browser)


def _serve(host: str, port: int | None, public_names: list[str], browser: bool) -> None:
    if port is not None and not 1 <= port <= 65535:
        raise InputError(f"There is no port {port}. Choose one from 1 to 65535.")
    try:
        socket.create_server((host, port or 0), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except OSError as error:
        raise InputError(
            f"The dashboard can't listen there: {error.strerror}. Choose another --port or --host."
        ) from None
    own_name = _LOOPBACK[1] if host in ("0.0.0.0", "::") else host
    names = list(dict.fromkeys([*public_names, own_name, *_LOOPBACK]))
    if host not in (*_LOOPBACK, "::1"):
        errors.print(f"Everyone who can reach {host} can use the dashboard, with no login, under: {', '.join(names)}.")
    flags = [f"--server.address={host}", f"--browser.serverAddress={own_name}"]
    flags += [f"--server.allowedHosts={name}" for name in names]
    flags += [f"--server.port={port}"] * (port is not None) + ["--server.headless=true"] * (not browser)
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(DASHBOARD / "app.py"), *flags], prog_name="streamlit")
