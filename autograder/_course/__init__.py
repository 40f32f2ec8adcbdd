"""What an assignment is, where it is kept, and what a student is given."""
