"""Where the dashboard's files are (inside the package in a wheel, beside it in a checkout), and the compiled code."""

import atexit
import logging
import os
import shutil
import tempfile
from pathlib import Path

from platformdirs import user_cache_path

_PACKAGE = Path(__file__).parents[1]
DASHBOARD = _PACKAGE / "dashboard" if (_PACKAGE / "dashboard").is_dir() else _PACKAGE.parent
ASSETS = DASHBOARD / "assets"


def cache_folder() -> Path:
    """`NUMBA_CACHE_DIR` or the user's cache. If that can't be written to, a private folder that lasts for this run."""
    try:
        folder = Path(os.environ.get("NUMBA_CACHE_DIR") or user_cache_path("bnexplore"))
        folder.mkdir(parents=True, exist_ok=True)
        probe = folder / str(os.getpid())  # On Windows, `tempfile` would retry a forbidden folder for hours.
        probe.touch()
        probe.unlink(missing_ok=True)
    except OSError:
        logging.getLogger(__name__).warning(
            "The cache folder can't be written to, so the engine is compiled at every start. "
            "Set NUMBA_CACHE_DIR to a folder of your own."
        )
        folder = Path(tempfile.mkdtemp(prefix="bnexplore-"))
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        os.environ["NUMBA_CACHE_DIR"] = str(folder)  # for the process that compiles in the background
    return folder
