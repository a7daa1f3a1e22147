"""The `childes-aligned` command."""
