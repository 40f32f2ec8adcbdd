"""What runs in a student's own folder: `pytest`, and packing the work."""
