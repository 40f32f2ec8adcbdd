"""Names that the grader and its child must agree on."""

FOLDER = "work"  # the program's private folder
STOP = "stop"  # without signals, a file of this name beside it asks the child to end
OUT_OF_TIME = "Out of CPU time"  # in the log, from a child that stopped itself
LAST_EXCEPTION = "_raised"  # the variable in which a check can look at it
# The folder's files are given this date, so that even an immediate write changes it.
LONG_AGO = 10**9
GRACE = 0.3  # seconds past a test's limit, so that an alarm of its own rings first
# The formats of a cell's output that the marking app can show, the best first.
RICH_MEDIA = (
    *("image/png", "image/jpeg", "image/gif", "image/svg+xml"),
    *("text/markdown", "text/latex", "text/html"),
)
