"""`grade review`: the web app in which staff mark together. It runs no student code."""
