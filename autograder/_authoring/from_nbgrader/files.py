"""Decide who gets each file that lies beside the source notebooks."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import PurePosixPath
from urllib.parse import unquote

from autograder._authoring.trying_tests import is_hidden
from autograder._notebook.cells import SUFFIX
from autograder._notebook.settings import NotebookSettings
from autograder._notebook.source import Source

_NBGRADERS_OWN = ("nbgrader_config.py", "gradebook.db", "autotests.yml")
_COMMENT = re.compile(r"(?m)(^|\s)#.*")
_PICTURE = re.compile(r"!\[[^\]]*\]\([^)]*\)|<img\b[^>]*>")


@dataclass(frozen=True)
class Opened:
    """The files that the solution opens."""

    in_public: frozenset[str]  # without the hidden tests
    in_all: frozenset[str]
    made: frozenset[str]  # so a copy in the folder is an answer, from an earlier run


@dataclass
class Sorted:
    given: dict[str, bytes] = field(default_factory=dict)
    hidden: dict[str, bytes] = field(default_factory=dict)  # for hidden tests alone
    unused: dict[str, bytes] = field(default_factory=dict)
    made: frozenset[str] = frozenset()  # by the solution


def kept_from_students(name: str, data: bytes, settings: NotebookSettings) -> str:
    """Why a file may never be handed out, or nothing."""
    if name.endswith(SUFFIX):
        return "another notebook, which would need a --notebook of its own"
    if name in _NBGRADERS_OWN:
        return "one of nbgrader's own files"
    if any(
        m.encode() in data for m in (settings.begin_solution, settings.begin_hidden)
    ):
        return "it has a solution or hidden tests in it"
    return ""


def sort_files(
    files: Mapping[str, bytes], sources: Sequence[Source], opened: Opened
) -> Sorted:
    cells = [cell for source in sources for cell in source.cells]
    answers = [
        _COMMENT.sub("", c.solved.text)  # which may say what a hidden test reads
        for c in cells
        if c.solved.label.solution and c.solved.kind == "code"
    ]
    public = unquote("\n".join([*(c.release.text for c in cells), *answers]))
    for name in opened.in_public:
        if name.endswith(".py") and name in files:
            public += f"\n{files[name].decode(errors='replace')}"
    secret = "\n".join(cell.hidden_text for cell in cells)
    prose = (c.release.text for c in cells if c.release.kind == "markdown")
    pictures = unquote("\n".join(_PICTURE.findall("\n".join(prose))))
    found = Sorted(made=opened.made)
    for name, data in files.items():
        if name in opened.made and not _is_named(name, pictures):
            found.unused[name] = data
        elif name in opened.in_public or _is_named(name, public):
            found.given[name] = data
        elif name in opened.in_all or _is_named(name, secret):
            found.hidden[name] = data
        elif _is_in_named_folder(name, public) and not is_hidden(name):
            found.given[name] = data
        else:
            found.unused[name] = data
    return found


def with_files_opened_unseen(found: Sorted, works: Callable[[Sorted], bool]) -> Sorted:
    """Find by trial which unused files compiled code opens, and who needs those.

    `works` says whether the solution does as well as it does with every file. Files of
    one kind in one folder are tried together, since each trial is a whole run.
    """
    if not found.unused or works(found):
        return found
    groups: dict[tuple[str, str], dict[str, bytes]] = defaultdict(dict)
    for name, data in found.unused.items():
        groups[name.rpartition("/")[0], PurePosixPath(name).suffix][name] = data
    found = replace(found, given=found.given | found.unused, unused={})
    for group in groups.values():
        rest = {name: data for name, data in found.given.items() if name not in group}
        choices = (
            replace(found, given=rest, unused=found.unused | group),
            replace(found, given=rest, hidden=found.hidden | group),
        )
        found = next(filter(works, choices), found)
    return found


def _is_in_named_folder(path: str, text: str) -> bool:
    """Whether its folder is named as a whole, as in `towns/` or f"towns/{name}.csv"."""
    folder = re.escape(path.rpartition("/")[0])
    whole = rf"(?<![\w/-])(\./)?{folder}/(?![\w.-])"
    return "/" in path and bool(re.search(whole, text))


def _is_named(path: str, text: str) -> bool:
    name = path.rpartition("/")[2]
    if name.endswith(".py") and name != "__init__.py":
        module = re.escape(name.removesuffix(".py"))
        if re.search(rf"(?m)^\s*(import|from|%run) .*\b{module}\b", text):
            return True
    # With no folder before it, or with its own: tests/a.csv does not name data/a.csv.
    pattern = rf"(?<![\w/-])(\./)?({re.escape(path)}|{re.escape(name)})(?![\w-])"
    return "." in name and bool(re.search(pattern, text))
