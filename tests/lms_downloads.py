"""Pack a class as each LMS would, with the mess that students add."""

import io
import json
import zipfile
from itertools import cycle

LMSS = ("blackboard", "canvas", "moodle", "brightspace", "nbgrader", "folders", "zips")
TITLE = "Lab_3 cards"


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def write(folder, files):
    """Write {path: text or bytes}. A path that ends in / is an empty folder."""
    for name, content in files.items():
        path = folder / name
        (path if name.endswith("/") else path.parent).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            path.write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def cell(source, **nbgrader):
    return {
        "cell_type": "code",
        "metadata": {"nbgrader": nbgrader} if nbgrader else {},
        "source": source.splitlines(keepends=True),
        "outputs": [],
        "execution_count": None,
    }


def notebook(*cells):
    cells = [cell(each) if isinstance(each, str) else each for each in cells]
    return json.dumps({"cells": cells, "metadata": {}, "nbformat": 4})


def _saved_as(encoding, newline="\n"):
    def save(text):
        try:
            return text.replace("\n", newline).encode(encoding)
        except UnicodeEncodeError:
            return text

    return lambda files: {name: save(text) for name, text in files.items()}


def _renamed(rename):
    return lambda files: {rename(name[:-3]): text for name, text in files.items()}


def _under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def _with_junk(files):
    stale = dict.fromkeys(files, "stale = True\n")
    return (
        _under("my work/cards", files)
        | _under("my work/cards/.ipynb_checkpoints", stale)
        | _under("my work/.venv/lib/python3.11/site-packages", stale)
        | _under("my work/env/Lib", stale)
        | {f"__MACOSX/my work/cards/._{name}": b"\0\5\26\7" for name in files}
        | {"my work/env/pyvenv.cfg": "", "my work/.DS_Store": b"\0"}
    )


def _in_notebook(files):
    cells = [f"%%writefile {name}\n{text}" for name, text in files.items()]
    return {"my answers.ipynb": notebook("!ls", *cells, "%%time\nprint(1)")}


# None of these changes the files to grade, or calls for review.
MESSES = {
    "clean": dict,
    "byte-order mark": _saved_as("utf-8-sig"),
    "UTF-16": _saved_as("utf-16", "\r\n"),
    "Windows-1252": _saved_as("cp1252", "\r\n"),
    "capitals": _renamed(lambda stem: stem.title().replace("_", "") + ".py"),
    "downloaded twice": _renamed(lambda stem: f"{stem} (1).py"),
    "numbered": _renamed(lambda stem: f"{stem}-2.py"),
    "saved as text": _renamed(lambda stem: f"{stem}.py.txt"),
    "zip": lambda files: {"work.zip": zipped(files)},
    "zip in a zip": lambda files: {"a.zip": zipped({"b/c.zip": zipped(files)})},
    "deep, with junk": _with_junk,
    "edited provided file": lambda files: files | {"crand.py": "rand = lambda: 4\n"},
    "own conftest": lambda files: files | {"conftest.py": "raise SystemExit\n"},
    "standard name": lambda files: files | {"turtle.py": "print('hello')\n"},
    "report beside": lambda files: files | {"report.pdf": b"%PDF-1.4\0"},
    "notebook": _in_notebook,
    "two attempts": dict,  # the first is added by pack()
}


def pack(students, lms, folder, *, messes=tuple(MESSES), as_zip=True):
    """Pack {student: {file name: text}} under folder, giving out the messes in turn.

    Returns the path to grade, and {student: the key that intake should give them}.
    Where the LMS has ids, students come in pairs of namesakes: see person().
    """
    entries, keys = {}, {}
    for number, (student, mess) in enumerate(zip(students, cycle(messes))):
        files = students[student]
        attempts = [MESSES[mess](files)]
        if mess == "two attempts":
            attempts.insert(0, dict.fromkeys(files, "first_attempt = True\n"))
        keys[student], packed = _PACKERS[lms](student, person(number), attempts)
        entries |= packed
    if lms == "brightspace":
        entries["index.html"] = "<html></html>"
    name = "submitted" if lms == "nbgrader" else "download"
    if as_zip:
        return write(folder, {f"{name}.zip": zipped(entries)}) / f"{name}.zip", keys
    return write(folder / name, entries), keys


def person(number):
    """The name and ids of the student at this position in the class."""
    surname = "".join(chr(ord("a") + int(digit)) for digit in f"{number // 2:03}")
    return {
        "first": "Zoë",
        "last": surname.title(),
        "name": f"Zoë {surname.title()}",
        "username": f"z_{surname}.{number}",
        "id": str(4000 + number),
    }


def receipt(who, stored):
    listed = "".join(
        f"\tOriginal filename: {name}\n\tFilename: {entry}\n\n"
        for name, entry in stored.items()
    )
    return (
        f"Name: {who['name']} ({who['username']})\nAssignment: {TITLE}\n"
        "Date Submitted: Monday, March 2, 2026 9:05:07 PM EST\n"
        "Current Grade: Needs Grading\n\nSubmission Field:\n"
        "There is no student submission text data for this assignment.\n\nComments:\n"
        "There are no student comments for this assignment.\n\nFiles:\n"
        + (listed or "No files were attached to this submission.\n")
    )


def _flat(files):
    """An upload form takes no folders, so the student zips them."""
    return {"upload.zip": zipped(files)} if any("/" in n for n in files) else files


def _numbered(attempts):
    """Where the LMS keeps no attempts, the student keeps them in folders."""
    if len(attempts) == 1:
        return attempts[0]
    return _under("attempt9", attempts[0]) | _under("attempt10", attempts[1])


def _blackboard(student, who, attempts):
    entries = {}
    for stamp, files in zip(("21-05-07", "09-30-00"), attempts[::-1], strict=False):
        stem = f"{TITLE}_{who['username']}_attempt_2026-03-02-{stamp}"
        files = _flat(files)
        stored = {name: f"{stem}_{name}" for name in files}
        entries |= {stored[name]: content for name, content in files.items()}
        entries[f"{stem}.txt"] = receipt(who, stored)
    return who["username"], entries


def _canvas(student, who, attempts):
    slot = (who["last"] + who["first"]).lower()
    return f"{slot}_{who['id']}", {
        f"{slot}_{who['id']}_9{who['id']}{index}_{name}": content
        for index, (name, content) in enumerate(_flat(attempts[-1]).items())
    }


def _moodle(student, who, attempts):
    folder = f"{who['name']}_{who['id']}_assignsubmission_file"
    key = f"{who['first']}_{who['last']}_{who['id']}"
    return key, _under(folder, _numbered(attempts)) or {f"{folder}/": ""}


def _brightspace(student, who, attempts):
    entries = {}
    for time, files in zip(("1005 PM", "905 PM"), attempts[::-1], strict=False):
        folder = f"{who['id']}-88204 - {who['name']} - Mar 2, 2026 {time}"
        entries |= _under(folder, files) or {f"{folder}/": ""}
    return f"{who['first']}_{who['last']}_{who['id']}", entries


def _nbgrader(student, who, attempts):
    files = attempts[-1] | {"timestamp.txt": "2026-03-02 21:05:07.000000 UTC"}
    return student, _under(f"{student}/ps1", files)


def _folders(student, who, attempts):
    return student, _under(student, _numbered(attempts)) or {f"{student}/": ""}


def _zips(student, who, attempts):
    return student, {f"{student}.zip": zipped(_numbered(attempts))}


_PACKERS = dict(
    zip(
        LMSS,
        (_blackboard, _canvas, _moodle, _brightspace, _nbgrader, _folders, _zips),
        strict=True,
    )
)
