"""What people read: plain text, a page for each submission, and the class report."""
