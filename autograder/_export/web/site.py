"""The files of the site. The assignment is in it only as the ordinary hand-out's zip."""

import hashlib
import re
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from autograder._course.assignment import GUIDE, Assignment
from autograder._course.starters import provided_bytes, starter_files
from autograder._course.work import MAX_SOURCE
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._export.handout import handout_files
from autograder._export.testing_part import starter_tests
from autograder._export.web import outside
from autograder._export.web.brief import brief_html
from autograder._export.web.commands import run_commands
from autograder._export.web.suitability import require_suitable
from autograder._feedback.render import TEMPLATES
from autograder._files import as_bytes, is_in_use, read_folder, write_file, zipped
from autograder._runner.packages import package_paths

_HERE = Path(__file__).parent
_MARK = b'<meta name="generator" content="cardlab">'
_LONGEST_SHOWN = 100_000  # characters of a provided file


def write_site(
    assignment: Assignment,
    out: Path,
    cdn: str | None,
    *,
    is_self_contained: bool,
) -> None:
    """It may replace an earlier site, whose files stay for pages that are still open."""
    require_replaceable(out)
    if cdn and not re.match("https?://.", cdn):
        raise UserError(f"--cdn needs a web address, such as {outside.CDN}")
    files = _site_files(assignment, cdn or outside.CDN, is_self_contained)
    for name, content in files.items():
        write_file(out / name, content)


def require_replaceable(out: Path) -> None:
    index = out / "index.html"
    if is_in_use(out) and not (index.is_file() and _MARK in index.read_bytes()):
        raise UserError(f"{out} is already in use. Remove it, or choose another name.")


def _site_files(
    assignment: Assignment, cdn: str, is_self_contained: bool
) -> dict[str, str | bytes]:
    handout = handout_files(assignment)
    require_suitable(assignment)
    cdn = cdn.rstrip("/") + "/"
    copied = {}
    if is_self_contained:
        copied, cdn = outside.download(cdn), "./outside/"
    own = read_folder(_HERE / "static") | {
        f"{assignment.name}-handout.zip": zipped(handout),
        "tools.zip": zipped(_tools()),
    }
    # A new name for each release, so that no cache can mix two of them.
    folder = hashlib.sha256(b"".join(own.values())).hexdigest()[:10]
    starter = starter_files(assignment) | starter_tests(assignment)
    provided = provided_bytes(assignment)
    given = dict(_shown(provided))
    commands = run_commands(assignment, given)
    page = TEMPLATES.from_string((_HERE / "index.html").read_text("utf-8")).render(
        title=assignment.title,
        folder=folder,
        brief=brief_html(decode(as_bytes(handout["README.md"])), provided),
        guide=brief_html(decode(as_bytes(handout[GUIDE])), {}, "guide"),
        has_student_tests=bool(assignment.student_tests),
        commands=list(commands),
        import_map=outside.import_map(cdn),
        site={
            "name": assignment.name,
            "starter": list(starter.items()),
            "provided": [(name, given.get(name)) for name in assignment.provided],
            "pyodide": f"{cdn}{outside.PYODIDE}/",
            "hashes": outside.pyodide_hashes(),
            "inputs": commands,
            "longest": MAX_SOURCE,
        },
    )
    return {
        **{f"outside/{path}": data for path, data in copied.items()},
        **{f"{folder}/{name}": data for name, data in own.items()},
        ".nojekyll": "",  # or GitHub Pages would leave files out
        "index.html": page,
    }


def _tools() -> dict[str, bytes]:
    """Return the packages that the page uses, as installed here.

    So the page's black is the one that marks style.
    """
    files: dict[str, bytes] = {}
    for path in map(Path, package_paths(["pytest", "black", "vermin"], sys.path)):
        found = read_folder(path, f"{path.name}/")
        files |= found if path.is_dir() else {path.name: path.read_bytes()}
    wanted = re.compile(r".*(\.py|Grammar\.txt|/METADATA)|.*(LICEN[CS]E|COPYING).*")
    return {name: data for name, data in files.items() if wanted.fullmatch(name)}


def _shown(provided: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    for name, data in provided.items():
        with suppress(UnicodeError):
            if len(data) <= _LONGEST_SHOWN and b"\0" not in data:
                yield name, data.decode("utf-8-sig")
