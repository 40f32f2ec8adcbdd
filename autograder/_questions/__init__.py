"""Questions about a student's own program. Start reading at asking.py."""
