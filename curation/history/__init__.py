"""What a new version of a release inherits: splits, listeners' edits, the table of children, and settings."""
