"""Timing the words and phones inside English lines that already have times."""
