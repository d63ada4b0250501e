"""The exact posterior, by dynamic programming over the subsets of up to 20 variables."""
