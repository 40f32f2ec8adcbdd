"""Compare a student's class with the solution or a model, over many runs of calls."""
