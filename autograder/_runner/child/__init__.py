"""The child's side of the runner.

It imports nothing from the rest of `autograder`, holds no answers and judges nothing.
"""
