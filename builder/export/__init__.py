"""Writing clips into a folder, as `rebuild` does."""
