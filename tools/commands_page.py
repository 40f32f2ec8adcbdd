"""Write the manual's page of commands from `grade --help`, so that the two agree.

python tools/commands_page.py
"""

from collections.abc import Iterator
from pathlib import Path

import click

from autograder._cli import commands

PAGE = Path(__file__).resolve().parents[1] / "docs/reference/commands.md"
_OPENING = """# Commands

`grade PATH` is short for `grade run PATH`. `grade --version` prints the version, and every command takes `--help`.
The exit status is 0 for success whatever the marks, 1 if `verify` or `build --check` finds a problem, 2 for bad input,
and 130 after Ctrl-C. [Students' options](../students.md) are in their guide.
"""


def page() -> str:
    sections = (_section(name, each) for name, each in commands.commands.items())
    return "\n".join([_OPENING, *("\n".join(lines) + "\n" for lines in sections)])


def _section(name: str, command: click.Command) -> Iterator[str]:
    context = click.Context(command)
    arguments = [p for p in command.collect_usage_pieces(context) if p != "[OPTIONS]"]
    yield f"## {' '.join(['grade', name, *arguments])}"
    yield ""
    yield command.get_short_help_str(200)
    flags = [each for each in command.params if isinstance(each, click.Option)]
    if options := [*filter(None, (each.get_help_record(context) for each in flags))]:
        yield ""
        for names, meaning in options:
            yield f"- `{names}` {' '.join(meaning.split())}".rstrip()


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8", newline="\n")
