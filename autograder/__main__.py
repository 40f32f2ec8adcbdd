"""`python -m autograder` is `grade`."""

from autograder._cli import main

if __name__ == "__main__":
    main()
