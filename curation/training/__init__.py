"""Fine-tuning a recogniser on streamed clips."""
