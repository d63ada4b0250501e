import sys

import pytest
from hypothesis import settings

# Seeded, and with no deadline, since the first example may compile a kernel.
settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(autouse=True)
def main_module_is_restored(monkeypatch):
    """Streamlit leaves its page script as `__main__`, which any process spawned later would run again."""
    monkeypatch.setitem(sys.modules, "__main__", sys.modules["__main__"])
