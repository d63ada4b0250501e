"""The cache of compiled code."""

import ast
import errno
import importlib.util
import os
import sys
from pathlib import Path

import pytest
from numba.core import event

from bnexplore.core import jit

SOURCE = """
from numba import float64
from bnexplore.core.jit import callback, kernel

@kernel
def double(x):
    return 2 * x

def halve(x):
    return x / 2

answers = double(4), double(0.25), callback(halve, float64(float64)).ctypes(3)
"""
DAMAGES = {
    "empty": lambda content: b"",
    "truncated": lambda content: content[: len(content) // 2],
    "garbage": lambda content: b"garbage" * 99,
    "a block of zeros": lambda content: content[:300] + bytes(512) + content[812:],
}


@pytest.fixture
def compiles(tmp_path, monkeypatch):
    """Imports the source afresh, as a new process would, checks its answers, and tells how much was compiled."""
    monkeypatch.setattr(jit, "_CACHE", tmp_path / "cache")
    jit._warn_once.cache_clear()

    def run(file="kernels.py", source=SOURCE, answers=(8, 0.5, 1.5)):
        (tmp_path / file).write_text(source)
        spec = importlib.util.spec_from_file_location("kernels", tmp_path / file)
        module = importlib.util.module_from_spec(spec)
        monkeypatch.setitem(sys.modules, "kernels", module)
        with event.install_recorder("numba:run_pass") as recorder:
            spec.loader.exec_module(module)
        assert module.answers == answers
        return len(
            {(it.data["qualname"], it.data["args"]) for _, it in recorder.buffer if it.data["module"] == "kernels"}
        )

    return run


def test_the_same_source_elsewhere_is_not_compiled_again_and_an_edited_one_is(compiles):
    assert [compiles(), compiles("copy.py")] == [3, 0]
    assert compiles("edited.py", SOURCE.replace("2", "4"), (16, 1.8, 0.75)) == 3


@pytest.mark.parametrize("damage", DAMAGES)
def test_a_damaged_cache_is_compiled_again_and_mended(compiles, damage):
    compiles()
    for path in filter(Path.is_file, jit._CACHE.rglob("*")):
        path.write_bytes(DAMAGES[damage](path.read_bytes()))
    assert [compiles(), compiles()] == [3, 0]


def test_a_cache_that_cannot_be_made_is_done_without(compiles, caplog):
    jit._CACHE.touch()
    assert [compiles(), compiles()] == [3, 3]
    assert caplog.text.count("NUMBA_CACHE_DIR") == 1


def test_a_disk_that_fills_costs_only_the_cache(compiles, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        assert compiles() == 3
    assert not any(map(Path.is_file, jit._CACHE.rglob("*")))
    assert [compiles(), compiles()] == [3, 0]


def test_compiled_code_reads_nothing_from_a_file_that_the_fingerprint_leaves_out():
    """A constant is compiled in, so it would go stale."""
    for path in (jit._ROOT / "bnexplore").rglob("*.py"):
        tree = ast.parse(path.read_text("utf-8")).body
        origins = {
            alias.asname or alias.name: node.module
            for node in tree
            if isinstance(node, ast.ImportFrom) and node.module.startswith("bnexplore")
            for alias in node.names
        }
        for function in (node for node in tree if isinstance(node, ast.FunctionDef)):
            if {"kernel", "inner", "inlined"} & set(map(ast.unparse, function.decorator_list)):
                names = {it.id for line in function.body for it in ast.walk(line) if isinstance(it, ast.Name)}
                for name in names & origins.keys():
                    text = jit._source(origins[name])
                    assert "bnexplore.core.jit" in text or "numba" in text, (path, name)
