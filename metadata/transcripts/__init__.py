"""Reading transcripts, with one module for each format."""
