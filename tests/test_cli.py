import json
import os
import subprocess
import sys

import pytest

import bnexplore as bx
from bnexplore.cli import main


@pytest.fixture
def run(monkeypatch, capsys):
    def run_(*arguments):
        monkeypatch.setattr(sys, "argv", ["bnexplore", *map(str, arguments)])
        with pytest.raises(SystemExit) as exited:
            main()
        return exited.value.code, *capsys.readouterr()

    return run_


def test_learn_gives_the_librarys_result_as_json(run):
    code, out, _ = run("learn", "heart", "--algorithm", "tabu", "--score", "bdeu", "--ess", 2, "--bins", 4, "--json")
    net = bx.learn(bx.prepare(bx.example("heart"), "target", bins=4), algorithm="tabu", score="bdeu", ess=2)
    result = json.loads(out)
    assert (code, result["score"], list(map(tuple, result["arcs"]))) == (0, net.score, net.arcs)
    assert result["settings"]["outcome"] == "target"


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
    ],
)
def test_bad_input_gets_one_line_and_exit_code_2(run, arguments, message):
    code, out, err = run("learn", *arguments)
    assert (code, out) == (2, "")
    assert message in err.splitlines()[-1]


def test_the_hash_seed_changes_nothing():
    command = [sys.executable, "-m", "bnexplore", "learn", "pima", "--algorithm", "hc", "--json"]
    first, second = (subprocess.check_output(command, env=os.environ | {"PYTHONHASHSEED": seed}) for seed in "12")
    assert first == second
