"""Load a student's code in the runner, and use its objects from a check."""
