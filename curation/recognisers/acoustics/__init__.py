"""What the signal itself says, whatever the words: where there is speech, where it starts and ends, and whose it is."""
