"""Sets up bnexplore in `.venv` and runs it. Needs only Python 3.11 or later.

python run.py [ARGUMENTS]         the `bnexplore` command: with no arguments, the dashboard
python run.py test [ARGUMENTS]    the tests; the arguments go to pytest
python run.py setup               only installs, with what the tests need
"""

import os
import shutil
import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent
ENVIRONMENT = ROOT / ".venv"
PYTHON = ENVIRONMENT / ("Scripts/python.exe" if os.name == "nt" else "bin/python")
BROWSERS = ("chromium", "chromium-browser", "google-chrome")


def python(*arguments: str, cwd: Path | None = None) -> None:
    if status := subprocess.call([PYTHON, *arguments], cwd=cwd):
        sys.exit(status)


def install(requirements: str, project: str) -> None:
    """Only if the requirements have changed, so that later starts need no network."""
    wanted = b"".join((ROOT / name).read_bytes() for name in ("pyproject.toml", "requirements.txt", requirements))
    installed = ENVIRONMENT / f"installed-{requirements}"
    if not (installed.exists() and installed.read_bytes() == wanted):
        print("Setting up. This takes a few minutes, once.", file=sys.stderr)
        venv.create(ENVIRONMENT, with_pip=True, symlinks=os.name != "nt")
        python("-m", "pip", "install", "--quiet", "-r", requirements, "-e", project, cwd=ROOT)
        installed.write_bytes(wanted)


def main(arguments: list[str]) -> None:
    if arguments[:1] not in (["test"], ["setup"]):
        install("requirements.txt", ".")
        python("-m", "bnexplore", *arguments)
        return
    install("requirements-test.txt", ".[test]")
    if not any(map(shutil.which, BROWSERS)):
        python("-m", "playwright", "install", "chromium")
    if arguments[0] == "setup":
        return
    python("-m", "bnexplore.warm_up")
    python("-m", "pytest", "--numprocesses=3", "--dist=loadfile", "--no-loadscope-reorder", *arguments[1:], cwd=ROOT)


if __name__ == "__main__":
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("bnexplore needs Python 3.11 or later.")
    try:
        main(sys.argv[1:])
    except KeyboardInterrupt:
        sys.exit(130)
