"""Compare what a program printed with what it should have printed.

Start at `compare`. It has `differences` align the lines and weigh each pair, by what
`cases` has learnt from all of the solution's output. Throughout, "ours" is the expected
line and "theirs" is the student's.
"""
