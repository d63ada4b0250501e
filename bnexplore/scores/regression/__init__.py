"""Regression models: their likelihoods, one fitter for all of them, and the score that is built on it."""
