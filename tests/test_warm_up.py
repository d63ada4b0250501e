import subprocess
import sys

LIST_COLD_KERNELS = """
import importlib, pathlib
from numba.core.registry import CPUDispatcher
from bnexplore import warm_up

warm_up.compile_everything()
root = pathlib.Path(warm_up.__file__).parent
for path in root.rglob("*.py"):
    if "\\n@kernel" in path.read_text("utf-8"):
        module = importlib.import_module(".".join(path.relative_to(root.parent).with_suffix("").parts))
        for name, value in vars(module).items():
            if type(value) is CPUDispatcher and not value.overloads:
                print(module.__name__, name)
"""


def test_no_kernel_is_left_to_compile_on_first_use():
    assert subprocess.check_output([sys.executable, "-c", LIST_COLD_KERNELS], text=True) == ""
