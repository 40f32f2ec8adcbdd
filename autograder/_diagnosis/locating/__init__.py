"""Find the place to fix, once the marks are settled. locate.py is the way in.

It uses public checks and the student's own code only, and adds nothing to an outcome
but its finding's `diagnosis`.
"""
