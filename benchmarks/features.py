"""Every algorithm, score and analysis, and reading, drawing and exporting, through the library and the command line.

python -m benchmarks.features [searches] [analyses] [commands]
"""

import subprocess
import sys
import tempfile
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path

import bnexplore as bx
from benchmarks.inputs import dataset, table
from benchmarks.timing import best_time, duration, print_header, print_row
from bnexplore.data.examples import cards
from bnexplore.scores.catalogue import SCORES
from bnexplore.search.algorithms import ALGORITHMS

INPUTS = ["breast_cancer", "insurance:5000", "insurance:5000:10", "random-100-3-2:1000", "random-12-20-4:100000"]
FILES = {"clinic.csv": "insurance:2000:5", "registry.csv": "alarm:1000000", "panel.csv": "random-1000-3-2:1000"}
COMMANDS = [
    "--help",
    *(f"learn {source}" for source in ("heart", *FILES)),
    *(f"report {source} --out ." for source in ("heart", "clinic.csv")),
    "reproduce",
]


def timed(run: Callable[[], object]) -> str:
    try:
        return duration(best_time(run, budget=0.5, most=5)[0])
    except bx.InputError:
        return "refused"


def searches() -> None:
    tables = [dataset(spec) for spec in INPUTS]
    tiered = [bx.Knowledge(tiers=[data.variables[::2], data.variables[1::2]]) for data in tables]
    print_header("Search", *INPUTS)
    for name in ALGORITHMS:
        print_row(f"`{name}`", *(timed(partial(bx.learn, data, algorithm=name)) for data in tables))
    for name in ("tabu", "ges"):
        runs = [
            partial(bx.learn, data, algorithm=name, knowledge=known) for data, known in zip(tables, tiered, strict=True)
        ]
        print_row(f"`{name}` with tiers", *map(timed, runs))
    for name in list(SCORES)[1:]:
        print_row(
            f"`tabu` with `{name}`", *(timed(partial(bx.learn, data, algorithm="tabu", score=name)) for data in tables)
        )


def steps(spec: str, folder: Path) -> dict[str, Callable[[], object]]:
    table(spec).to_csv(path := folder / "table.csv", index=False)
    frame = bx.read_table(path)
    outcome = cards()[spec].outcome if spec in cards() else str(frame.columns[-1])
    data = bx.prepare(frame, outcome, keep=None if spec in cards() else 1000)
    network = bx.learn(data)
    return {
        "`read_table`": partial(bx.read_table, path),
        "`prepare`": partial(bx.prepare, frame, outcome),
        "`compare`": partial(bx.compare, data),
        "`bootstrap`, tabu": partial(bx.bootstrap, data, algorithm="tabu"),
        "`sweep` of the score": partial(bx.sweep, data, "score"),
        "`grid`, tabu": partial(bx.grid, data, algorithm="tabu"),
        "`rank_choices`, tabu": partial(bx.rank_choices, data, {"score": ["bic", "aic"]}, algorithm="tabu"),
        "`posterior`": lambda: bx.posterior(data).verdict,
        "`assess`": partial(bx.assess, data),
        "`query`, tabu": partial(bx.query, data, {}, algorithm="tabu"),
        "`cross_validate`, tabu": partial(bx.cross_validate, data, algorithms=["tabu"], scores=["bic"]),
        "Network as PDF": partial(bx.save_figure, network, folder / "figure.pdf", data),
        "Network as PNG": partial(bx.save_figure, network, folder / "figure.png", data),
        "Network as HTML": partial(bx.save_network, network, folder / "network.html", data),
        "Network as BIF": partial(bx.save_network, network, folder / "network.bif", data),
        "Links as xlsx": partial(bx.save_table, network.links, folder / "links.xlsx"),
    }


def analyses() -> None:
    warnings.simplefilter("ignore")  # A large network doesn't fit a journal's page.
    with tempfile.TemporaryDirectory() as folder:
        columns = [{name: timed(run) for name, run in steps(spec, Path(folder)).items()} for spec in INPUTS]
    print_header("Library call", *INPUTS)
    for name in columns[0]:
        print_row(name, *(column[name] for column in columns))


def commands() -> None:
    print_header("Command", "Time", "÷ importing pandas and Numba")
    with tempfile.TemporaryDirectory() as folder:
        for name, spec in FILES.items():
            table(spec).to_csv(Path(folder, name), index=False)

        def seconds(*arguments: str) -> float:
            run = partial(subprocess.run, [sys.executable, *arguments], cwd=folder, check=True, capture_output=True)
            return best_time(run, budget=2, most=3)[0]

        bare = seconds("-c", "import pandas, numba")
        for command in COMMANDS:
            ours = seconds("-m", "bnexplore", *command.split())
            print_row(f"`bnexplore {command}`", duration(ours), f"{ours / bare:.1f}×")


if __name__ == "__main__":
    parts = {"searches": searches, "analyses": analyses, "commands": commands}
    for part in sys.argv[1:] or parts:
        parts[part]()
