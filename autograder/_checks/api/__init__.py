"""What an author writes checks with: the `student` fixture, and the pytest plugin behind it."""
