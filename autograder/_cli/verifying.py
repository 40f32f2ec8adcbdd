"""The commands that try the checks on generated submissions."""

import click

COMMANDS: list[click.Command] = []
