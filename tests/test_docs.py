"""The examples in the docs run, and their links lead somewhere."""

import ast
import json
import re
from pathlib import Path

import pytest
from IPython.core.interactiveshell import InteractiveShell

import bnexplore as bx
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.analysis.sweeps.ranking import RankingSettings
from bnexplore.analysis.verdicts.plan import VerdictSettings
from bnexplore.data.dataset import Dataset
from bnexplore.data.settings import DataSettings
from bnexplore.models.fit import FitSettings, PredictionSettings
from bnexplore.models.validation import ValidationSettings
from bnexplore.posterior.settings import PosteriorSettings
from bnexplore.reading import ReadSettings
from bnexplore.replication.papers.replication import ReplicationSettings
from bnexplore.replication.simulation.settings import SimulationSettings
from bnexplore.scores.settings import ScoreSettings
from bnexplore.search.settings import SearchSettings
from bnexplore.study.export_settings import ExportSettings

ROOT = Path(__file__).parent.parent
PAGES = {path.name: path for path in [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]}
EXAMPLES = {name: re.findall(r"```python\n(.*?)```", path.read_text("utf-8"), re.S) for name, path in PAGES.items()}
ROWS_PREPARED = {
    "library.md": [569],
    "survival.md": [686],
    "effects.md": [686],
    "preparing.md": [303, 166],
    "what-if.md": [303, 686],
} | {page: [303] for page in ("README.md", "verdicts.md", "methods.md", "stability.md")}
SETTINGS = {
    "read_table": ReadSettings,
    "prepare": DataSettings,
    "score": ScoreSettings,
    "learn": SearchSettings,
    "bootstrap": BootstrapSettings,
    "rank_choices": RankingSettings,
    "assess": VerdictSettings,
    "posterior": PosteriorSettings,
    "fit": FitSettings,
    "predictor": PredictionSettings,
    "cross_validate": ValidationSettings,
    "save_figure": ExportSettings,
    "simulate": SimulationSettings,
    "reproduce": ReplicationSettings,
}


@pytest.fixture(autouse=True)
def scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))


@pytest.mark.parametrize("page", [name for name, examples in EXAMPLES.items() if examples])
def test_the_examples_run(page):
    frame = bx.example("heart")
    frame.to_excel("cohort.xlsx", sheet_name="Baseline", index=False)
    given = {"bx": bx, "frame": frame, "data": bx.prepare(frame, "target")}
    names = dict(given)
    for example in EXAMPLES[page]:
        exec(example, names)
    made = [value for name, value in names.items() if value is not given.get(name)]
    assert [it.n_rows for it in made if isinstance(it, Dataset)] == ROWS_PREPARED.get(page, [])
    assert page != "files.md" or (names["frame"] is not frame and names["frame"].shape == frame.shape)


def test_the_notebook_runs_and_its_results_display():
    shell, shown = InteractiveShell(), set()
    for cell in json.loads((ROOT / "docs" / "tour.ipynb").read_text("utf-8"))["cells"]:
        if cell["cell_type"] == "code":
            outcome = shell.run_cell("".join(cell["source"]))
            outcome.raise_error()
            shown |= set(shell.display_formatter.format(outcome.result)[0])
    assert {"text/html", "image/svg+xml"} <= shown
    assert Path("findings.pdf").exists()


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([\w./-]+)[#)]", PAGES[page].read_text("utf-8"))
    assert [target for target in targets if not (PAGES[page].parent / target).exists()] == []


def test_the_library_page_names_every_call():
    text = PAGES["library.md"].read_text("utf-8")
    assert [name for name in bx.__all__ if not re.search(rf"`(bx\.)?{name}\b", text)] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_headings(page):
    for target, anchor in re.findall(r"\]\(([\w./-]*)#([\w-]+)\)", PAGES[page].read_text("utf-8")):
        headings = re.findall(r"^#+ (.*)", (PAGES[page].parent / (target or page)).read_text("utf-8"), re.M)
        assert anchor in [re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings]


def test_the_library_page_gives_every_setting_with_its_default():
    section, stated = PAGES["library.md"].read_text("utf-8").partition("## Settings")[2], {}
    for call, cell in re.findall(r"^\| `(\w+)`[^|]*\|([^|]*)\|[^|\n]*\|$", section, re.M):
        stated[call] = {name: value for other in re.findall(r"`(\w+)`", cell) for name, value in stated[other].items()}
        stated[call] |= {name: ast.literal_eval(value) for name, value in re.findall(r"`(\w+)=(.*?)`", cell)}
    assert stated == {
        call: {name: field.default for name, field in group.model_fields.items() if name != "outcome"}
        for call, group in SETTINGS.items()
    }
