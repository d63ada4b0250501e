"""What each result shows: one file for each kind of result."""
