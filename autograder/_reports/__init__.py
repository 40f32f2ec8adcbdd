"""Pages for students and staff, made from stored results."""
