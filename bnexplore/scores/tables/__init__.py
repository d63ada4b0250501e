"""Scores of conditional probability tables, from counts over binned variables."""
