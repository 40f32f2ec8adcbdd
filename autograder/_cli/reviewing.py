"""The command that opens the web app for markers."""

import os
import sys
from importlib.util import find_spec
from pathlib import Path

import click

from autograder._cli.common import PATH
from autograder._errors import UserError


@click.command()
@click.argument("results", type=PATH, default="results")
@click.option(
    "--marker",
    "markers",
    multiple=True,
    metavar="NAME",
    help="Give this marker a link. Repeat it for each. The first ever is the lead.",
)
@click.option("--hide-names", is_flag=True, help="Hide students' names from everyone.")
@click.option(
    "--port",
    type=click.IntRange(0, 65535),
    default=8765,
    metavar="N",
    help="[default: 8765]",
)
@click.option(
    "--host",
    default="127.0.0.1",
    metavar="ADDRESS",
    help="Where to listen. [default: this machine only]",
)
@click.option("--url", metavar="URL", help="What markers open, if a proxy is in front.")
@click.option("--no-browser", is_flag=True, help="Only print the links.")
def review(
    results: Path,
    markers: tuple[str, ...],
    hide_names: bool,
    port: int,
    host: str,
    url: str | None,
    no_browser: bool,
) -> None:
    """Mark by hand, alone or as a team, in a browser."""
    if not all(map(find_spec, ("flask", "waitress", "pygments"))):
        raise UserError(
            'grade review needs an extra. In cardlab\'s folder, run: pip install ".[review]"'
        )
    import webbrowser

    from autograder._review.access import LOOPBACK
    from autograder._review.serving import serve

    def announce(links: dict[str, str]) -> None:
        click.echo("Each link is a password. Give it only to its marker.")
        for name, link in links.items():
            click.echo(f"  {name:{max(map(len, links))}}  {link}")
        if host not in LOOPBACK:
            click.echo(
                "Warning: other machines can connect, and this server does not encrypt. "
                "Use it only over a VPN, or behind an HTTPS proxy."
            )
        click.echo("Every change is saved at once. Press Ctrl-C to stop.")
        # With no screen, Linux would start a text browser in this terminal.
        has_screen = sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & {
            *os.environ
        }
        if has_screen and sys.stdout.isatty() and not no_browser:
            webbrowser.open(next(iter(links.values())))

    serve(results, markers, host, port, url, hide_names, announce)
    click.echo(
        "Stopped. If you have not published since the last change, run: grade publish"
    )


COMMANDS = [review]
