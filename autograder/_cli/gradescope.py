"""The command for Gradescope."""

import click

COMMANDS: list[click.Command] = []
