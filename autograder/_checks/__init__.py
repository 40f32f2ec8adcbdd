"""Checks: what one is, how it runs, and the expected output that it compares with."""
