import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from bnexplore.reading.limits import MAX_BYTES, MEGABYTE
from tests.test_layers import imported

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


def test_every_library_that_the_product_imports_is_declared():
    sources = [ROOT / "app.py", *ROOT.glob("pages/*.py"), *ROOT.glob("bnexplore/**/*.py")]
    modules = {name[0] for path in sources for name in imported(path)} - {*sys.stdlib_module_names, "bnexplore"}
    modules -= {"llvmlite", "pydantic_core", "annotated_types"}  # Numba and pydantic choose their versions.
    extras = PROJECT["optional-dependencies"]
    declared = {Requirement(line).name for line in [*PROJECT["dependencies"], *extras["dask"], *extras["pgmpy"]]}
    providers = packages_distributions()
    assert [name for name in modules if not declared & set(map(canonicalize_name, providers[name]))] == []


def test_the_server_and_the_proxy_take_the_largest_file_that_the_reader_does():
    server = tomllib.loads((ROOT / ".streamlit" / "config.toml").read_text("utf-8"))["server"]
    proxy = re.search(r"client_max_body_size (\d+)m", (ROOT / "docs" / "privacy.md").read_text("utf-8"))
    assert server["maxUploadSize"] == MAX_BYTES // MEGABYTE < int(proxy[1])  # An upload has headers too.
