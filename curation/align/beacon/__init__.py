"""BEACON (Zheng et al., arXiv 2607.03670): align each word stream, then vote."""
