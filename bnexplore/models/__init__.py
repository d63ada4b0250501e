"""Fitted networks: their probability tables, the questions put to them, and how well they predict."""
