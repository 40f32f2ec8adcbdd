"""The commands that copy out a course, or start an assignment."""

import click

COMMANDS: list[click.Command] = []
