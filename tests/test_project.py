import tempfile
import tomllib
from pathlib import Path

import pytest
from packaging.requirements import Requirement

from bnexplore.paths import cache_folder

ROOT = Path(__file__).parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
DECLARED = {
    "requirements.txt": PROJECT["dependencies"],
    "requirements-test.txt": PROJECT["optional-dependencies"]["test"],
}


def applying(lines, system, machine):
    platform = {"sys_platform": system, "platform_machine": machine}
    requirements = (Requirement(line) for line in lines if line and not line.startswith(("#", "-")))
    return [it for it in requirements if not it.marker or it.marker.evaluate(platform)]


@pytest.mark.parametrize(
    "platform", [("win32", "AMD64"), ("darwin", "x86_64"), ("darwin", "arm64"), ("linux", "x86_64")]
)
@pytest.mark.parametrize("file", DECLARED)
def test_requirements_pin_what_pyproject_declares(file, platform):
    pins, ranges = (
        applying((ROOT / file).read_text("utf-8").splitlines(), *platform),
        applying(DECLARED[file], *platform),
    )
    assert sorted(pin.name for pin in pins) == sorted({it.name for it in ranges})
    for pin in pins:
        (exact,) = pin.specifier
        assert exact.operator == "=="
        assert all(exact.version in it.specifier for it in ranges if it.name == pin.name)


def test_compiled_code_goes_to_a_private_folder_if_the_cache_cannot_be_written(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "cache"))
    assert cache_folder() == tmp_path / "cache" and not caplog.text
    (tmp_path / "file").touch()
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path / "file" / "cache"))
    folder = cache_folder()
    assert folder.is_dir() and folder.parent == tmp_path and "NUMBA_CACHE_DIR" in caplog.text
    assert cache_folder() == folder  # as a child process would ask
