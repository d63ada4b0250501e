import gc
import io
import json
import os
import subprocess
import sys
from unittest.mock import Mock

import pytest
from rich.console import Console

import bnexplore as bx
from bnexplore.analysis.resampling import BootstrapSettings
from bnexplore.cli import main, progress
from bnexplore.cli.commands import COMMANDS
from bnexplore.core.tasks import report
from bnexplore.data.settings import DataSettings
from bnexplore.study.export_settings import ExportSettings
from tests.data.test_meaning import doubtful
from tests.report.cohort import followed_cohort


@pytest.fixture
def run(monkeypatch, capsys):
    def run_(*arguments):
        monkeypatch.setattr(sys, "argv", ["bnexplore", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            main()
        gc.unfreeze()
        return exited.value.code, *capsys.readouterr()

    return run_


def test_learn_gives_the_librarys_result_as_json(run):
    code, out, _ = run("learn", "heart", "--algorithm", "tabu", "--score", "bdeu", "--ess", 2, "--bins", 4, "--json")
    net = bx.learn(bx.prepare(bx.example("heart"), "target", bins=4), algorithm="tabu", score="bdeu", ess=2)
    result = json.loads(out)
    assert (code, result["score"], list(map(tuple, result["arcs"]))) == (0, net.score, net.arcs)
    assert result["settings"]["outcome"] == "target"


def test_a_note_gives_the_option_that_settles_its_question(run, tmp_path):
    doubtful()[["group", "death"]].to_csv(path := tmp_path / "cohort.csv", index=False)
    option = """{'group': {'kind': 'ordinal'}}"""
    assert f'--variables "{option}"' in run("learn", path)[2]
    assert run("learn", path, "--variables", option)[::2] == (0, "")
    for bad in "[", "{'group': 1}", "{'group': {'name': 1}}":
        assert run("learn", path, "--variables", bad)[0] == 2


def test_learn_takes_a_time_to_event_and_suggests_one(run, tmp_path):
    followed_cohort().to_csv(path := tmp_path / "cohort.csv", index=False)
    assert "add: --time days" in run("learn", path, "--outcome", "died")[2]
    code, _, err = run("learn", path, "--outcome", "died", "--time", "days")
    assert code == 2 and "Choose the event" in err
    endpoint = ["--time", "days", "--event", "yes", "--censored", "no", "--horizon", 250]
    code, out, _ = run("learn", path, "--outcome", "died", *endpoint, "--score", "regression", "--json")
    result = json.loads(out)
    assert (code, result["n_rows"], ["stage", "died"] in result["arcs"]) == (0, 234, True)
    assert [result["survival"][key] for key in ("competing", "n_competing", "horizon")] == [["transplant"], 3, 250]


def test_learn_reads_a_file_and_prints_names_as_typed(run, tmp_path):
    (path := tmp_path / "my study.csv").write_text("[bold]a;:smile:\n" + "yes;1\nno;0\n" * 30)
    code, out, _ = run("learn", path, "--algorithm", "k2", "--order", "[bold]a", "--order", ":smile:")
    assert code == 0
    assert "[bold]a -- :smile:" in out


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["nothing.csv"], "neither a file nor an example"),
        (["heart", "--outcome", "targt"], "Did you mean “target”"),
        (["heart", "--bins", 1], "“bins” can't be 1"),
        (["heart", "--algorithm", "ges", "--score", "k2"], "GES needs a score"),
        (["heart", "--bin", 3], "No such option: --bin"),
        (["heart", "--bins", "many"], "Invalid value for '--bins'"),
        (["two\nlines.csv"], "“two lines.csv” is neither"),
        ([], "Missing argument"),
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(run, arguments, message):
    code, out, err = run("learn", *arguments)
    assert (code, out) == (2, "")
    assert err.splitlines()[-1].startswith("Error: ") and message in err.splitlines()[-1]


@pytest.mark.parametrize(("raised", "expected"), [(KeyboardInterrupt, 130), (MemoryError, 1)])
def test_an_interruption_and_a_full_memory_have_their_exit_codes(run, monkeypatch, raised, expected):
    monkeypatch.setattr("bnexplore.cli.learn.load_study", Mock(side_effect=raised))
    code, out, err = run("learn", "heart")
    assert (code, out) == (expected, "") and len(err.splitlines()) <= 1


def test_the_help_of_a_command_has_every_setting(run):
    code, out, _ = run("report", "--help")
    names = {name for group in (DataSettings, BootstrapSettings, ExportSettings) for name in group.model_fields}
    assert code == 0 and [name for name in names if f"--{name.replace('_', '-')} " not in out] == []


@pytest.mark.parametrize(
    ("arguments", "address", "warned"),
    [
        ([], "127.0.0.1", False),
        (["--public-name", "bn.example"], "127.0.0.1", False),
        (["--host", "0.0.0.0"], "0.0.0.0", True),
    ],
)
def test_only_the_option_host_serves_others(run, monkeypatch, arguments, address, warned):
    monkeypatch.setattr("socket.create_server", Mock())
    monkeypatch.setattr("streamlit.web.cli.main", streamlit := Mock())
    code, _, err = run(*arguments)
    flags = streamlit.call_args.args[0]
    assert (code, "no login" in err) == (0, warned) and f"--server.address={address}" in flags
    assert ("--server.allowedHosts=bn.example" in flags) == ("bn.example" in arguments)


def test_the_list_of_commands_loads_no_engine():
    command = [sys.executable, "-X", "importtime", "-m", "bnexplore", "--help"]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True)
    assert all(name in done.stdout for name in COMMANDS)
    assert not {"numpy", "pandas", "numba", "streamlit"} & set(done.stderr.split())


def test_a_folder_does_not_hide_the_call_of_the_same_name():
    script = (
        "import bnexplore.posterior.exact.sums, bnexplore as bx; assert callable(bx.posterior) and bx.tasks.watching"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_redirected_output_is_utf_8_in_any_locale(tmp_path):
    (path := tmp_path / "table.csv").write_text("糖尿病,λ\n" + "yes,1\nno,0\n" * 30, "utf-8")
    command = [sys.executable, "-m", "bnexplore", "learn", path]
    assert "糖尿病" in subprocess.check_output(command, env=os.environ | {"PYTHONIOENCODING": "cp1252"}).decode()


def test_the_progress_bar_counts_in_real_units(monkeypatch):
    terminal = Console(file=io.StringIO(), force_terminal=True, force_interactive=True)
    monkeypatch.setattr(progress, "errors", terminal)
    monkeypatch.setattr(progress, "_QUIET_SECONDS", -1)
    with progress.showing_progress():
        report(3, 40, "resamples")
    assert "3/40" in terminal.file.getvalue() and "resamples" in terminal.file.getvalue()


def test_the_hash_seed_changes_nothing():
    command = [sys.executable, "-m", "bnexplore", "learn", "pima", "--algorithm", "hc", "--json"]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second
