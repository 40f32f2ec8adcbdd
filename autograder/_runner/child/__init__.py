"""The child's side of the sandbox.

It imports nothing from the rest of `autograder`, holds no answers and judges nothing.
"""
