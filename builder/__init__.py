"""From a release and media to clips: find, check, decode, cut, stream and export."""
