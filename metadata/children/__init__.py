"""Who the children are: corpora, identity, ages and splits."""
