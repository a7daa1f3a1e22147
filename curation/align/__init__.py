"""Aligners, which give each line of a transcript its times."""
