"""What a student reads: failures grouped by cause, and put in plain text."""
