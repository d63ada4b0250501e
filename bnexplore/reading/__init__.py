"""From a file, as people really save it, to a typed DataFrame. Nothing is written to disk."""

from bnexplore.reading.reader import read_table
from bnexplore.reading.settings import ReadSettings

__all__ = ["ReadSettings", "read_table"]
