"""The formats that `rebuild` writes, with one module for each."""
