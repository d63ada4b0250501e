"""What becomes of the network when the choices behind it change: one at a time, all together, and ranked."""
