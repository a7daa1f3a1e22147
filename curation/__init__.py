"""From transcripts and media to a release, and what is done with one afterwards."""
