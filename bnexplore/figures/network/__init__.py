"""How a network is laid out and drawn, for the screen and for files."""
