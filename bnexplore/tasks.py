"""The public way to follow or stop long work."""

from bnexplore.core.tasks import watching

__all__ = ["watching"]
