"""From rows of a release to clips: choosing, ordering and cutting them."""
