"""Measuring releases against each other, and against the baselines."""
