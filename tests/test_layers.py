"""The flow of the package is one-way, and heavy libraries load only when needed."""

import ast
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["graphs", "data", "scores", "search", "preparation", "posterior", "analysis", "compute"]
LAYERS += ["figures", "report", "forecast", "api", "warm_up", "ui", "cli", "__main__", "__init__"]


def imported(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return [name.split(".") for name in plain + [node.module for node in nodes if isinstance(node, ast.ImportFrom)]]


def rank(name):
    return LAYERS.index(name) if name in LAYERS else -1


@pytest.mark.parametrize(
    "top", sorted(path.name for path in (ROOT / "bnexplore").iterdir() if path.name != "__pycache__")
)
def test_a_folder_imports_only_from_those_above_it(top):
    place = ROOT / "bnexplore" / top
    for path in place.rglob("*.py") if place.is_dir() else [place]:
        for package, *inside in imported(path):
            assert package != "streamlit" or top in ("ui", "cli"), path
            assert package != "bnexplore" or (inside and rank(inside[0]) <= rank(place.stem)), (path, inside)


def test_importing_the_library_loads_nothing_heavy():
    script = (
        "import sys, bnexplore; print(*{'streamlit', 'pgmpy', 'matplotlib', 'plotly', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == []
