"""From a failure to its cause, its place, and words that a beginner can act on.

The modules here word a failure while a check runs. `reading` finds slips and small edits
in the source, and `locating` finds the place to fix once the marks are settled.
"""
