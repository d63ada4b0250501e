"""How a chart is drawn, for the screen and for files."""
