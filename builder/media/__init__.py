"""The user's media: finding each file, and checking that it is the right recording."""
