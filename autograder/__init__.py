"""cardlab."""
