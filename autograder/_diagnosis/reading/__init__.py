"""What diagnosis reads in a student's source. Nothing is run."""
