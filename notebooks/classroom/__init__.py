"""Helpers for the walkthroughs: they load, run and draw the assignments' classes."""
