"""Writing a release's times into copies of the transcripts, and reading corrections back from those copies."""
