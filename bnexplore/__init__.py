"""Which links in a Bayesian network hold, and which came from a choice?"""

import sys
from types import ModuleType

import lazy_loader

import bnexplore.tasks  # noqa: F401 (for `bnexplore.tasks.watching`)

# The names are those of __init__.pyi.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


class _Package(ModuleType):
    def __setattr__(self, name: str, value: object) -> None:
        # Importing the folder posterior/ would otherwise hide the function of that name.
        if not (name in __all__ and isinstance(value, ModuleType)):
            super().__setattr__(name, value)


sys.modules[__name__].__class__ = _Package
