"""Package an assignment for somewhere else: students, Gradescope or nbgrader."""
