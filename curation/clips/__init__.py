"""From timed lines to the clips of each config."""
