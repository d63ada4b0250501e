"""The table of commands. Each is imported only when it is run, so that listing them needs no pandas or Numba."""

import gc
from importlib import import_module
from typing import Any

import typer
from typer.core import TyperGroup

# A command is the function of this name in the file of this name.
COMMANDS = {
    "assess": "Say which links are robust, and how large each is.",
    "effect": "Estimate an exposure's effect on the outcome, under every adjustment that the data support.",
    "describe": "Print the table of baseline characteristics, as CSV.",
    "learn": "Learn one network and list its links.",
    "report": "Write a PDF report, a ZIP file of its figures and tables, and the study file.",
    "validate": "Try the robust links and the predictions on a second table, or on a held-out part.",
    "reproduce": "Run the two published studies again, and say which of their conclusions hold.",
}


class LazyCommands(TyperGroup):
    """Holds a stand-in for each command, and swaps in the one that was named."""

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        name, _, rest = super().resolve_command(ctx, args)
        return name, name and _load(name), rest


def _load(name: str) -> Any:
    gc.disable()  # Importing makes no garbage, yet looking for some takes a fifth of a short run.
    try:
        function = getattr(import_module(f"bnexplore.cli.{name}"), name)
    finally:
        gc.freeze()
        gc.enable()
    one = typer.Typer(add_completion=False)
    one.command(name, help=COMMANDS[name], epilog=function.__doc__)(function)
    return typer.main.get_command(one)
