"""A study: a table with all that the user has said about it, its results, and its file."""
