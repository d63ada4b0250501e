import tomllib
from pathlib import Path

from packaging.requirements import Requirement

ROOT = Path(__file__).parent.parent


def test_requirements_pin_what_pyproject_declares():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    files = {
        "requirements.txt": project["dependencies"],
        "requirements-test.txt": project["optional-dependencies"]["test"],
    }
    for name, declared in files.items():
        lines = (ROOT / name).read_text().splitlines()
        pins = [Requirement(line) for line in lines if line and not line.startswith(("#", "-"))]
        ranges = {requirement.name: requirement.specifier for requirement in map(Requirement, declared)}
        assert {pin.name for pin in pins} == set(ranges)
        for pin in pins:
            (exact,) = pin.specifier
            assert exact.operator == "=="
            assert exact.version in ranges[pin.name]
