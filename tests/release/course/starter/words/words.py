"""Count words. README.md explains each function."""


def count_words(text):
    # Return the number of words in the text.
    raise NotImplementedError


def report(text):
    # Print a line like "Words: 4".
    raise NotImplementedError
