"""Speech recognisers, and the stored word streams that they make."""
