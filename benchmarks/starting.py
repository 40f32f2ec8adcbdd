"""Time the short runs of `grade` against those of another installation, side by side.

python benchmarks/starting.py OTHER/.venv/bin/grade [--rounds 5]
"""

import os
import shutil
import statistics
import subprocess
import sysconfig
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

import click
from compare import make_class

from autograder._course.discovery import bundled_course, load_assignments

CLASS_SIZE = 12


def seconds(grade: str, arguments: list[str], folder: Path) -> float:
    environment = os.environ | {"CARDLAB_CACHE": str(folder / "cache")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    start = time.perf_counter()
    subprocess.run(
        [grade, *arguments],
        cwd=folder,
        env=environment,
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - start


def runs(folder: Path, rounds: int) -> Iterator[tuple[str, list[str]]]:
    """Yield the name and arguments of each run, once its files are in place."""
    for _ in range(rounds):
        yield "grade --help", ["--help"]
    for assignment in load_assignments(bundled_course()):
        name = assignment.name
        students = make_class(assignment, folder / "all", CLASS_SIZE + 3 * rounds)
        for student in students[:CLASS_SIZE]:
            shutil.move(student, folder / name / student.name)
        yield f"{name}: the first run, of {CLASS_SIZE}", [name, "--out", name + "-out"]
        for number, student in enumerate(students[CLASS_SIZE:], CLASS_SIZE):
            shutil.move(student, folder / name / student.name)
            kind = "correct" if number % 3 else "faulty"
            yield f"{name}: a {kind} latecomer", [name, "--out", name + "-out"]


@click.command(help=__doc__)
@click.argument("other", type=click.Path(exists=True, resolve_path=True))
@click.option("--rounds", default=5, help="A shared machine's speed drifts.")
def main(other: str, rounds: int) -> None:
    this = str(Path(sysconfig.get_path("scripts"), "grade"))
    times: dict[str, list[tuple[float, float]]] = {}
    with tempfile.TemporaryDirectory() as work:
        ours, theirs = Path(work, "this"), Path(work, "other")
        ours.mkdir()
        theirs.mkdir()
        pairs = zip(runs(ours, rounds), runs(theirs, rounds), strict=True)
        for (what, arguments), _ in pairs:
            pair = seconds(this, arguments, ours), seconds(other, arguments, theirs)
            times.setdefault(what, []).append(pair)
    print(f"{'Medians':40}    this   other   ratio")
    for what, found in times.items():
        new, old = map(statistics.median, zip(*found, strict=True))
        print(f"{what:40}{new:8.2f}{old:8.2f}{new / old:8.2f}")


if __name__ == "__main__":
    main()
