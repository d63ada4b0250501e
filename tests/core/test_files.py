"""Every file is written whole or not at all."""

import os
import stat
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

import bnexplore as bx
from bnexplore.api import reports
from bnexplore.cli import reproduce
from bnexplore.core.files import write_files

resource = pytest.importorskip("resource", reason="The tests need POSIX limits, links and permissions.")


@contextmanager
def room_for(size):
    """The system refuses to make any file longer, as on a disk that fills."""
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, limits[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def files_in(folder):
    return {path.name: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.fixture(scope="module")
def study():
    return bx.study("heart", algorithm="hc")


@pytest.fixture
def small_report(monkeypatch):
    monkeypatch.setattr(reports, "build_report", lambda _: SimpleNamespace(notes=[]))
    monkeypatch.setattr(reports, "documents", lambda _: {".pdf": b"pdf"})
    monkeypatch.setattr(reports, "report_zip", lambda *_: b"zip" * 100)


@pytest.mark.parametrize("name", ["table.csv", "figure.svg", "network.dot", "study.json"])
def test_a_full_disk_leaves_the_earlier_file(study, tmp_path, name):
    save = getattr(bx, f"save_{Path(name).stem}")
    result = {"table.csv": study.network.links, "study.json": study}.get(name, study.network)
    earlier = save(result, tmp_path / name).read_bytes()
    with pytest.raises(bx.InputError, match="can't be written"), room_for(50):
        save(result, tmp_path / name)
    assert files_in(tmp_path) == {name: earlier}


@pytest.mark.usefixtures("small_report")
def test_a_full_disk_leaves_no_part_of_a_report(study, tmp_path):
    with pytest.raises(bx.InputError, match=r"report\.zip"), room_for(50):
        bx.write_report(study, tmp_path)
    assert files_in(tmp_path) == {}


def test_a_full_disk_leaves_the_earlier_replication(tmp_path, monkeypatch):
    for name in ("run_again", "_print_tables", "_print_conclusions"):
        monkeypatch.setattr(reproduce, name, lambda *_, **__: None)
    monkeypatch.setattr(reproduce, "_files", lambda _: {"a.csv": b"new", "b.csv": b"new" * 100})
    write_files({tmp_path / "sensitivity" / "a.csv": b"old"}, make_folder=True)
    with pytest.raises(bx.InputError, match=r"b\.csv"), room_for(50):
        reproduce.reproduce(out=tmp_path, study="sensitivity")
    assert files_in(tmp_path) == {"a.csv": b"old"}


@pytest.mark.usefixtures("small_report")
def test_a_report_replaces_no_file_that_appears_while_it_is_written(study, tmp_path, monkeypatch):
    monkeypatch.setattr(os, "fsync", lambda _: (tmp_path / "report.zip").write_bytes(b"theirs"))
    with pytest.raises(bx.InputError, match=r"report\.zip"):
        bx.write_report(study, tmp_path)
    assert files_in(tmp_path) == {"report.zip": b"theirs"}


def test_a_link_stays_and_its_file_keeps_its_permissions(study, tmp_path):
    real, link, plain = tmp_path / "real.json", tmp_path / "link.json", tmp_path / "plain"
    real.touch()
    real.chmod(0o640)
    link.symlink_to(real)
    bx.save_study(study, link)
    assert link.is_symlink() and real.stat().st_size and stat.S_IMODE(real.stat().st_mode) == 0o640
    plain.touch()
    assert bx.save_study(study, tmp_path / ("n" * 250 + ".json")).stat().st_mode == plain.stat().st_mode


def test_a_read_only_file_or_a_pipe_is_not_replaced(tmp_path, monkeypatch):
    os.mkfifo(tmp_path / "pipe")
    (tmp_path / "locked").touch(0o444)
    if os.geteuid() == 0:  # who may write to anything
        monkeypatch.setattr(os, "access", lambda path, _: path.stat().st_mode & stat.S_IWUSR)
    for name in ("pipe", "locked"):
        with pytest.raises(bx.InputError, match="read-only, or not a file"):
            write_files({tmp_path / name: b"new"})
    assert files_in(tmp_path) == {"locked": b""} and (tmp_path / "pipe").is_fifo()
