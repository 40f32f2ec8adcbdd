"""Mark a notebook assignment: run the cells, give nbgrader's points, and say what to fix."""
