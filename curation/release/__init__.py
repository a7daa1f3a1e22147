"""Making a release: the work on each recording, and the assembly of the results."""
