"""The local page on which a release is looked at, listened to and corrected."""
