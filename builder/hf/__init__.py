"""The Hugging Face side: `load_dataset`, its cache and its stream."""
