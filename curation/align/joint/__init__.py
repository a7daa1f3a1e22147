"""The joint decoder: one search over all the evidence."""
