"""The release format: a folder of times and text, never audio."""
