"""nbgrader's notebooks: the source, the release made of it, and a student's copy of that.

Nothing here runs a cell.
"""
