"""Which table an edit belongs to, and what opening a file or a study changes."""

from types import SimpleNamespace

import pytest

import bnexplore as bx
from bnexplore.core.errors import InputError
from bnexplore.study.file import study_bytes
from bnexplore.ui import opening
from bnexplore.ui.session import Session
from tests.report.cohort import cohort

KNOWN = bx.Knowledge(required=[("age", "bmi")])


@pytest.fixture
def tab(monkeypatch):
    monkeypatch.setattr(opening, "session", lambda: it)
    monkeypatch.setattr(opening.st, "rerun", lambda: None)
    return (it := Session())


@pytest.fixture
def files(tab):
    return opening.opening()


@pytest.fixture
def drop(files, monkeypatch):
    def drop_(name, content):
        monkeypatch.setattr(opening, "take_upload", lambda key: SimpleNamespace(name=name, getvalue=lambda: content))
        files._receive("key", "table")
        files.read_waiting()

    return drop_


def csv(n_rows=240):
    return cohort(n_rows).to_csv(index=False).encode()


def edit(tab):
    tab.edit({"outcome": "died", "keep": 2, "bins": 4}, tab.study.sheet.edited("bmi", cuts=[25]), KNOWN)
    tab.table.memory["findings"] = "a patient's"
    return tab.study.edits


@pytest.mark.parametrize("second", ["b.csv", "a.csv"])
def test_edits_stay_with_their_table_and_other_settings_follow_the_user(tab, drop, second):
    drop("a.csv", csv())
    first, none, edits = tab.chosen, tab.study.edits, edit(tab)
    drop(second, csv(200))
    assert (tab.study.edits, tab.table.memory, tab.get("bins")) == (none, {}, 4)
    assert len(set(tab.titles.values())) == len(tab.titles)
    tab.edit({"bins": 5}, tab.study.sheet.edited("age", use=False))
    tab.choose("pima")
    assert (tab.get("keep"), tab.get("bins")) == (None, 5)
    drop("a.csv", csv())
    assert (tab.chosen, tab.study.edits, tab.get("bins")) == (first, edits, 5)


def test_reading_a_file_another_way_loses_no_edit_and_leaves_no_trial_behind(tab, files, drop):
    drop("a.csv", csv())
    edits = edit(tab)
    for name, value, kept in ("decimal", ".", True), ("header_row", 2, False), ("header_row", None, True):
        files.change(name, value)
        files.read_waiting()
        assert getattr(tab.study.origin.reading, name) == value
        assert (tab.study.edits == edits) is kept
    assert len(tab.files) == 1


def test_a_sheet_or_setting_that_is_refused_changes_nothing(tab):
    before = tab.study
    for change in {"values": {"bins": 1}}, {"sheet": before.sheet.edited("no such column", use=False)}:
        with pytest.raises(InputError):
            tab.edit(**change)
    assert tab.study is before


def test_results_are_shared_until_the_sheet_changes(tab):
    network = tab.study.network
    tab.edit({"resamples": 5}, tab.study.sheet)
    assert tab.study.network is network
    tab.edit(sheet=tab.study.sheet.edited("age", use=False))
    assert "age" not in tab.study.network.variables


def test_a_dropped_study_opens_once_it_has_its_table(tab, files, drop, tmp_path):
    (path := tmp_path / "a.csv").write_bytes(csv())
    saved = study_bytes(bx.study(path, "died", knowledge=KNOWN, bins=5))
    drop("a.study.json", saved)
    assert files.has_study
    assert not tab.files
    drop("a.csv", csv())
    assert not files.has_study
    assert study_bytes(tab.study) == saved


@pytest.mark.parametrize("change", [{"values": {"bins": 6}}, {"values": {"keep": 1}}, {"knowledge": KNOWN}])
def test_a_study_asks_before_it_replaces_unsaved_work(tab, files, drop, change):
    drop("a.csv", csv())
    drop("same.json", saved := study_bytes(tab.study))
    assert not files.has_study
    tab.edit(**change)
    work = study_bytes(tab.study)
    drop("a.study.json", saved)
    assert files.offered
    files.cancel()
    assert study_bytes(tab.study) == work
    drop("a.study.json", saved)
    files._accept()
    assert study_bytes(tab.study) == saved
    assert len(tab.files) == 1
