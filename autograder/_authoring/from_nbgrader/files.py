"""Decide who gets each file that lies beside the source notebooks."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from urllib.parse import unquote

from autograder._notebook.cells import SUFFIX
from autograder._notebook.settings import NotebookSettings
from autograder._notebook.source import Source

_NBGRADERS_OWN = ("nbgrader_config.py", "gradebook.db", "autotests.yml")


@dataclass
class Sorted:
    given: dict[str, bytes] = field(default_factory=dict)
    hidden: dict[str, bytes] = field(default_factory=dict)  # for hidden tests alone
    unused: dict[str, bytes] = field(default_factory=dict)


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
    files: Mapping[str, bytes],
    sources: Sequence[Source],
    read_in_public: Collection[str],
    read_in_all: Collection[str],
) -> Sorted:
    """The last two are what the solution opens, without and with the hidden tests."""
    cells = [cell for source in sources for cell in source.cells]
    answers = [
        c.solved for c in cells if c.solved.label.solution and c.solved.kind == "code"
    ]
    public = unquote(
        "\n".join([*(c.release.text for c in cells), *(a.text for a in answers)])
    )
    for name in read_in_public:
        if name.endswith(".py") and name in files:
            public += f"\n{files[name].decode(errors='replace')}"
    secret = "\n".join(cell.hidden_text for cell in cells)
    found = Sorted()
    for name, data in files.items():
        if name in read_in_public or _is_named(name, public):
            found.given[name] = data
        elif name in read_in_all or _is_named(name, secret):
            found.hidden[name] = data
        else:
            found.unused[name] = data
    return found


def _is_named(path: str, text: str) -> bool:
    name = path.rpartition("/")[2]
    if name.endswith(".py") and name != "__init__.py":
        module = re.escape(name.removesuffix(".py"))
        if re.search(rf"(?m)^\s*(import|from|%run) .*\b{module}\b", text):
            return True
    # With no folder before it, or with its own: tests/a.csv does not name data/a.csv.
    pattern = rf"(?<![\w/-])(\./)?({re.escape(path)}|{re.escape(name)})(?![\w-])"
    return "." in name and bool(re.search(pattern, text))
