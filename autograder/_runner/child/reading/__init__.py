"""What the parsing child reads in a student's source for diagnosis. Nothing is run."""
