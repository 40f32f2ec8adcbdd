"""What the cells of a released notebook call, when the assignment has variants.

nbgrader releases the same files to everybody. So the notebook comes with every
variant's hand-out, and unpacks the student's own.
"""

import json
import sys
from pathlib import Path
from zipfile import ZipFile

from autograder._course.assignment import BRIEF
from autograder._course.work import ENGINE
from autograder._variants.finder import Finder

VARIANTS = f"{ENGINE}/variants"  # holds FINDER, and a zip for each variant's number
FINDER = f"{VARIANTS}/finder.json"
STARTERS = f"{ENGINE}/starters"  # where they are unpacked, so that no work is replaced
_CHOOSE_FIRST = "First type your username in the cell at the top, and run that cell."


def choose(folder: Path, username: str) -> None:
    """Unpack this student's checks and provided files, and show their brief."""
    from IPython.display import Markdown, display

    if not any(map(str.isalnum, username)):
        print("Type your username between the quotes, and run this cell again.")
        return
    finder = Finder(**json.loads((folder / FINDER).read_bytes()))
    number = finder.number_for(username)
    with ZipFile(folder / VARIANTS / f"{number}.zip") as handout:
        handout.extractall(folder)
    variant = f"variant {number}" if number else "the published version"
    print(f"{username} has {variant}. If that is not your username, correct it now.")
    display(Markdown((folder / BRIEF).read_text("utf-8-sig")))  # type: ignore[no-untyped-call]


def start(folder: Path, file: str) -> None:
    """Replace the cell that calls this by the starter of that file."""
    from IPython.core.getipython import get_ipython

    if has_chosen(folder) and (shell := get_ipython()):
        starter = (folder / STARTERS / file).read_text("utf-8")
        shell.set_next_input(f"%%writefile {file}\n{starter}", replace=True)


def has_chosen(folder: Path) -> bool:
    """Whether the checks are in place. If they are not, it says what to do."""
    if (folder / FINDER).exists() and not (folder / STARTERS).exists():
        print(_CHOOSE_FIRST, file=sys.stderr)
        return False
    return True
