"""The `grade` command. It only parses arguments, calls, and prints."""

import gc
import io
import os
import signal
import sys
from pathlib import Path

import click

from autograder._cli import (
    amending,
    authoring,
    exporting,
    grading,
    questions,
    reviewing,
    starting,
    variants,
)
from autograder._errors import UserError
from autograder._text import did_you_mean, printable

_GROUPS = (
    grading,
    reviewing,
    questions,
    amending,
    exporting,
    variants,
    starting,
    authoring,
)


class _Commands(click.Group):
    """`grade PATH` is short for `grade run PATH`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        if args and args[0] not in (*self.commands, "--help", "-h", "--version"):
            word = args[0]
            if word.isalpha() and not Path(word).exists():
                nearby = [*self.commands, *(path.name for path in Path.cwd().iterdir())]
                advice = did_you_mean(word, nearby) or " See: grade --help"
                raise UserError(f"{word} is neither a command nor a path.{advice}")
            args = ["run", *args]
        return super().parse_args(ctx, args)

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)


@click.group(
    cls=_Commands,
    commands=[command for group in _GROUPS for command in group.COMMANDS],
    context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 88},
    options_metavar="",
    subcommand_metavar="PATH [OPTIONS]  |  grade COMMAND [ARGS]",
)
@click.version_option(package_name="cardlab")
def commands() -> None:
    """Grade a class, and make what a course needs.

    \b
    Examples:
      grade demo                             see it work on a generated class
      grade submissions/                     marks and feedback go to results/
      grade lms.zip --gradebook export.csv   also fill in the LMS's gradebook
      grade review                           mark by hand, as a team, in a browser
      grade handout twenty_one --zip         what to give to students
      grade run --help                       every option of grade PATH
    """


def _restart_in_utf8() -> None:
    """Otherwise the locale would decide what a folder such as José is called."""
    os.environ.setdefault("PYTHONIOENCODING", sys.stdout.encoding)
    os.environ["PYTHONUTF8"] = "1"  # for the workers
    os.execv(sys.executable, [sys.executable, "-Xutf8", *sys.orig_argv[1:]])


def main() -> None:
    if sys.getfilesystemencoding() != "utf-8" and "utf8" not in sys._xoptions:
        _restart_in_utf8()
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    gc.set_threshold(50_000)  # imports make objects far faster than garbage
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        sys.exit(commands.main(prog_name="grade", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, KeyboardInterrupt):
        click.echo(
            "Stopped. Finished results are kept: run it again to continue.", err=True
        )
        sys.exit(130)
    except UserError as error:
        click.echo(f"Error: {printable(str(error))}", err=True)
        sys.exit(2)
    except OSError as error:
        click.echo(
            f"Error: {error.filename or 'a file'}: {error.strerror or error}", err=True
        )
        sys.exit(2)
    finally:
        gc.freeze()  # or Python searches every module for garbage as it exits
