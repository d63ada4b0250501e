import subprocess
import sys

from bnexplore.core.paths import DASHBOARD

DRAWING_DURING_THE_IMPORT = """
import sys
import time

import bnexplore as bx
from bnexplore.figures.files import draw
from bnexplore.figures.results.variables import distribution_chart
from bnexplore.ui import downloads

data = bx.prepare(bx.example("pima").iloc[:, :1])
chart = distribution_chart(data, data.variables)
assert "IPython" not in sys.modules
downloads._QUIET_SECONDS = 0
downloads._load_in_background()
while "IPython" not in sys.modules:
    time.sleep(0.001)
assert "<svg" in draw(chart).svg
"""


def test_a_chart_is_drawn_while_the_downloads_load_in_the_background():
    """pyvis imports IPython, whose version Matplotlib reads at its first figure without waiting for the import."""
    subprocess.run([sys.executable, "-c", DRAWING_DURING_THE_IMPORT], check=True, cwd=DASHBOARD, timeout=300)
