"""A grading run: from a download to a results folder."""
