"""The release format, CHAT and table reading, child identity and splits."""
