"""Measuring how often a release's times are wrong, from a listener's verdicts on a random sample of its lines."""
