"""Counting kernels, the score formulas and tables of parent sets. Scores are natural logs; higher is better."""
