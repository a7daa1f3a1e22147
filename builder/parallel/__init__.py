"""Sharing the recordings out among processes, a Ray cluster or a job array."""
