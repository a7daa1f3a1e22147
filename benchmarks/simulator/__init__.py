"""Simulated recordings with known times, and the scripts that fit the joint aligner's weights on them."""
