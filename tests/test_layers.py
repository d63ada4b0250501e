"""The flow of the package is one-way, and heavy libraries load only when needed."""

import ast
import subprocess
import sys
from collections import Counter
from graphlib import TopologicalSorter
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
LAYERS = ["core", "tasks", "graphs", "reading", "data", "scores", "search", "preparation", "posterior", "analysis"]
LAYERS += ["models", "study", "figures", "replication", "report", "api", "warm_up", "ui", "cli", "__main__", "__init__"]
SOURCES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): path
    for path in (ROOT / "bnexplore").rglob("*.py")
}


def imported(path):
    nodes = list(ast.walk(ast.parse(path.read_text("utf-8"))))
    plain = [alias.name for node in nodes if isinstance(node, ast.Import) for alias in node.names]
    return [name.split(".") for name in plain + [node.module for node in nodes if isinstance(node, ast.ImportFrom)]]


def rank(name):
    return LAYERS.index(name)


@pytest.mark.parametrize(
    "top", sorted(path.name for path in (ROOT / "bnexplore").iterdir() if path.name != "__pycache__")
)
def test_a_folder_imports_only_from_those_above_it(top):
    place = ROOT / "bnexplore" / top
    for path in place.rglob("*.py") if place.is_dir() else [place]:
        for package, *inside in imported(path):
            assert package != "streamlit" or top in ("ui", "cli"), path
            assert package != "bnexplore" or (inside and rank(inside[0]) <= rank(place.stem)), (path, inside)


def nodes_of(path, kind):
    return [node for node in ast.walk(ast.parse(path.read_text("utf-8"))) if isinstance(node, kind)]


def test_no_files_import_each_other_in_a_circle():
    def imports_of(path):
        for node in nodes_of(path, ast.ImportFrom):
            named = (f"{node.module}.{alias.name}" for alias in node.names)
            yield from (name if name in SOURCES else node.module for name in named)

    graph = {module: set(imports_of(path)) & SOURCES.keys() for module, path in SOURCES.items()}
    assert set(TopologicalSorter(graph).static_order()) == SOURCES.keys()


def test_no_class_name_is_defined_twice():
    names = Counter(node.name for path in SOURCES.values() for node in nodes_of(path, ast.ClassDef))
    assert [name for name, count in names.items() if count > 1] == []


def test_importing_the_library_loads_nothing_heavy():
    script = (
        "import sys, bnexplore; print(*{'streamlit', 'pgmpy', 'matplotlib', 'plotly', 'sklearn'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True, cwd=ROOT).split() == []
