"""Moved to `bnexplore.preparation.stages`."""

from bnexplore.preparation.stages import bin_table, prepare_table, rank_variables, select_variables

__all__ = ["bin_table", "prepare_table", "rank_variables", "select_variables"]
