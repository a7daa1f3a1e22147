"""Files on disk: finding and reading inputs, and writing outputs safely."""
