"""The commands for nbgrader."""

import click

COMMANDS: list[click.Command] = []
