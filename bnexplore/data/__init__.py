"""From a file to variables, and from those to a filled, binned and selected table."""
