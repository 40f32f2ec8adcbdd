"""The `grade` command, which is also `python -m autograder`."""


def main() -> None:
    # Imported here: each worker loads this file again, and needs none of it.
    from autograder import _cli

    _cli.main()


if __name__ == "__main__":
    main()
