"""The total effect of an exposure on the outcome, across the networks that the data support."""
