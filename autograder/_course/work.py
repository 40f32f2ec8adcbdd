"""Which files are a student's work: one rule for pack.py, `pytest` and `grade`.

Everything in the work's folder and its sub-folders counts, but for what is named here.
"""

import os
import re
import unicodedata
from collections.abc import Callable, Collection, Iterable, Mapping

from autograder._course.assignment import GUIDE, Assignment
from autograder._text import clip

ENGINE = "_engine"
REPLAY_PAGE = "cardlab_replay.html"
MB = 2**20
MAX_SOURCE = 1 * MB
MAX_DATA_FILE = 20 * MB
MAX_DATA = 50 * MB
MAX_COUNT = 1_000

NEVER_WORK = {"checks", ENGINE, "site-packages", "node_modules"}  # folders
_LITTER = re.compile(
    r"__MACOSX|__pycache__|Thumbs\.db|desktop\.ini|\._.*|~\$.*|.*\.pyc|Icon\r"
    r"|\.(DS_Store|git\w*|ipynb_checkpoints|\w+_cache|venv|idea|vscode)"
)
_IN_VENV = {"bin", "etc", "include", "lib", "lib64", "scripts", "share"}
_HANDED_OUT = {
    REPLAY_PAGE,
    GUIDE,
    *("README.md", "requirements.txt", "pytest.ini", "pack.py", "cardlab_cells.py"),
    *("conftest.py", "timestamp.txt"),  # these two belong to pytest and nbgrader
}
_BAD_ANYWHERE = re.compile(r"[\0\\\ud800-\udfff]|(^|/)\.{0,2}(/|$)")
_BAD_ON_WINDOWS = re.compile(
    r'[<>:"|?*\x01-\x1f]|[. ](/|$)|(^|/)(con|prn|aux|nul|com\d|lpt\d) *([./]|$)',
    re.IGNORECASE,
)

ReadUpTo = Callable[[int], bytes | None]  # None if the file has more bytes than that


def is_litter(name: str) -> bool:
    return bool(_LITTER.fullmatch(name))


def is_passed_over(
    name: str, is_folder: bool, parent: str, siblings: Collection[str]
) -> bool:
    """Whether a walk through somebody's folders should leave this entry alone."""
    in_venv = parent == "venv" or "pyvenv.cfg" in siblings
    return (
        (name.startswith(".") and name != "..")
        or is_litter(name)
        or name == "pyvenv.cfg"
        or (is_folder and name.lower() in NEVER_WORK)
        or (is_folder and in_venv and name.lower() in _IN_VENV)
    )


def counted(paths: Collection[str], code: str, assignment: Assignment) -> list[str]:
    """The paths that count, the assignment's own first and then the nearest.

    A sub-folder with one of the assignment's files in it is another attempt, unless
    `code`, the text of the work's top-level files, names that folder.
    """
    split = (path.rpartition("/") for path in paths)
    folders = {folder for folder, _, name in split if name in assignment.files}
    words = set(re.findall(r"[\w-]+", code)) if folders - {""} else set()
    attempts = tuple(f"{f}/" for f in folders if f and f.split("/")[-1] not in words)
    ours = {*_HANDED_OUT, *assignment.provided, f"{assignment.name}.zip"}
    ours -= set(assignment.files)
    return sorted(
        (
            path
            for path in paths
            if path not in ours
            and not path.startswith(attempts)
            and not path.lower().endswith(".ipynb")
        ),
        key=lambda path: (path not in assignment.files, path.count("/"), path),
    )


def read_within_limits(
    files: Mapping[str, ReadUpTo], assignment: Assignment | None
) -> tuple[dict[str, bytes], dict[str, str]]:
    """Read files in order. Return their bytes, and why each of the rest is left out."""
    kept: dict[str, bytes] = {}
    left_out: dict[str, str] = {}
    provided = assignment.provided if assignment else ()
    own = [name.encode() for name in assignment.files] if assignment else []
    taken_files, taken_folders = set(map(folded, provided)), set[str]()
    room = MAX_DATA
    for path, read in files.items():
        key, is_source = folded(path), path.endswith(".py")
        folders = {key[:at] for at, char in enumerate(key) if char == "/"}
        most = MAX_SOURCE if is_source else MAX_DATA_FILE
        limit = most if is_source else min(most, room)
        try:
            if not _can_be_stored(path):
                raise OSError("a file cannot have that name here")
            if key in taken_files or key in taken_folders or folders & taken_files:
                raise OSError("Windows and macOS cannot tell its name from another")
            if len(kept) >= MAX_COUNT:
                raise OSError(f"there are more than {MAX_COUNT:,} files")
            if (data := read(limit)) is None:
                raise OSError(
                    f"it is larger than {most // MB} MB"
                    if limit == most
                    else f"the data files come to more than {MAX_DATA // MB} MB"
                )
            if key.endswith(".zip") and any(name in data for name in own):
                continue  # a zip of the work is another attempt
        except OSError as error:
            left_out[path] = error.strerror or str(error)
            continue
        kept[path] = data
        room -= 0 if is_source else len(data)
        taken_files.add(key)
        taken_folders |= folders
    return kept, left_out


def left_out_notes(left_out: Mapping[str, str]) -> list[str]:
    return [
        f"Left out {listing(p for p in left_out if left_out[p] == why)}: {why}."
        for why in dict.fromkeys(left_out.values())
    ]


def listing(paths: Iterable[str]) -> str:
    names = sorted({clip(path, 100) for path in paths})
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return ", ".join(names[:10]) + more or "nothing"


def folded(name: str) -> str:
    """The same for all the names that Windows or macOS takes to be one."""
    return unicodedata.normalize("NFC", name).casefold()


def _can_be_stored(path: str) -> bool:
    if _BAD_ANYWHERE.search(path) or (os.name == "nt" and _BAD_ON_WINDOWS.search(path)):
        return False
    return len(path.encode()) <= (150 if os.name == "nt" else 250)
