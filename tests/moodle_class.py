"""A generated Moodle class, and a way to run `grade review` on it."""

import re
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import replace

from kit import ROOT, reference
from lms_downloads import zipped
from lms_gradebooks import Person, moodle

SETTINGS = """secret = "test"
timezone = "Europe/London"
deadline = 2026-03-02

[late]
percent_per_day = 10

[rubric.twenty_one.comments]
title = "Comments"
points = 6
items.clear = { points = 0, comment = "Clear comments." }
items.few = { points = -2, comment = "Some functions have no docstring." }

[rubric.twenty_one.design]
title = "Design"
points = 4
items.good = { points = 4, comment = "Short functions with one job each." }
items.long = { points = 1, comment = "One function does too much." }
"""
ON_TIME, LATE = "Monday, 2 March 2026, 9:00 PM", "Wednesday, 4 March 2026, 9:00 AM"
PDF = (
    b"%PDF-1.4\n1 0 obj<</Type/Catalog/Pages 2 0 R>>endobj\n"
    b"2 0 obj<</Type/Pages/Kids[3 0 R]/Count 1>>endobj\n"
    b"3 0 obj<</Type/Page/Parent 2 0 R/MediaBox[0 0 99 99]>>endobj\n"
    b"trailer<</Root 1 0 R>>"
)
_FIRST = ["Ada", "Bo", "Cy", "Dee", "Eli", "Fay", "Gus", "Hana", "Ivo", "Zoë"]
_LAST = ["Quill", "Marsh", "Fern", "Núñez", "O'Neil", "Reed"]


def people(count):
    return [
        Person(_FIRST[n % 10], _LAST[n // 10 % 6], f"user{n}", 5500 + n, "", ON_TIME)
        for n in range(count)
    ]


def folder(person):
    return f"{person.first} {person.last}_{person.number}_assignsubmission_file"


@contextmanager
def serving(results, *options):
    """The server's process, and each marker's link."""
    command = [sys.executable, "-Xutf8", "-m", "autograder", "review", str(results)]
    with subprocess.Popen(
        [*command, "--port", "0", *options],
        cwd=ROOT,
        stdout=subprocess.PIPE,
        encoding="utf-8",
    ) as server:
        try:
            links = {}
            for line in server.stdout:
                links |= dict(re.findall(r"(\S+) +(http\S+)", line))
                if "Ctrl-C" in line:
                    break
            yield server, links
        finally:
            server.kill()


def write_download(where):
    """Sixty students. Ada Quill's is a PDF, and Bo Quill is late. Cy Quill has none."""
    everyone, name = people(60), "twenty_one"
    everyone[1] = replace(everyone[1], submitted=LATE)
    right, no_self = reference(name), reference(
        name, "card.py", "return self._", "return _"
    )
    files = {f"{folder(everyone[0])}/my work.pdf": PDF}
    for n, person in enumerate(everyone):
        work = no_self if n % 10 == 9 else right
        files |= {f"{folder(person)}/{f}": work[f] for f in work if n not in (0, 2)}
    (where / "download.zip").write_bytes(zipped(files))
    (where / "worksheet.csv").write_bytes(moodle(everyone, points=110))
    (where / "grading.toml").write_text(SETTINGS, encoding="utf-8")
    return everyone
