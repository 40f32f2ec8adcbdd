"""From what the checks found to marks: second tries, the quick pass and points."""
