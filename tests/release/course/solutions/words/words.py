"""Count words. README.md explains each function."""


def count_words(text):
    # Return the number of words in the text.
    ### BEGIN SOLUTION
    """Return the number of words."""
    return len(text.split())
    ### END SOLUTION


def report(text):
    # Print a line like "Words: 4".
    ### BEGIN SOLUTION
    """Print the number of words."""
    print("Words:", count_words(text))
    ### END SOLUTION
