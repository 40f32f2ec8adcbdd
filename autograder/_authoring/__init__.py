"""Tools for whoever writes an assignment."""
