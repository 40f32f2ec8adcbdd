"""From a failure to its cause, its line, and words that a beginner can act on."""
