"""Tracing existing clips back to their recordings."""
