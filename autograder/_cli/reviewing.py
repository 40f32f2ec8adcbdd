"""The command that opens the web app for markers."""

import click

COMMANDS: list[click.Command] = []
