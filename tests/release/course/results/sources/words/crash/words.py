"""Count words. README.md explains each function."""


def count_words(text):
    # Return the number of words in the text.
    """Return the number of words."""
    return len(txt.split())


def report(text):
    # Print a line like "Words: 4".
    """Print the number of words."""
    print("Words:", count_words(text))
