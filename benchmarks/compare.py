"""Time `grade` against other ways of doing the same work. Needs Linux and two cores.

python benchmarks/compare.py [NAME] [--class-size 500] [--rounds 3] [--large 5000]
"""

import contextlib
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path

import click
import psutil
from rivals import Rivals

from autograder._authoring.demo import unmarked
from autograder._course.assignment import Assignment
from autograder._course.discovery import bundled_course, load_assignments
from autograder._course.mistakes import read_mistakes
from autograder._course.starters import provided_files
from autograder._export.handout import handout_files
from autograder._files import write_new_folder

STYLES = Path(__file__).resolve().parents[1] / "tests/correct"
CORES = sorted(os.sched_getaffinity(0))
RIVALS = {"floor": 60, "unittest": 30, "pytest": 30, "nbgrader": 12}  # students each

Figures = Iterator[tuple[str, float]]


def make_class(
    assignment: Assignment, folder: Path, size: int, faulty_every: int = 3
) -> list[Path]:
    """Every file differs from every other. With `faulty_every` 0, all are correct."""
    solution = assignment.read_solution(assignment.files)
    faulty = [solution | {m.file: m.source} for m in read_mistakes(assignment)[0]]
    styles = [
        {path.name: path.read_text("utf-8") for path in style.glob("*.py")}
        for style in sorted((STYLES / assignment.name).iterdir())
    ]
    for number in range(size):
        files = styles[number % len(styles)]
        if faulty_every and number % faulty_every == 0:
            files = faulty[number // faulty_every % len(faulty)]
        signed = {
            name: f"# Student {number}\n" + unmarked(text)
            for name, text in files.items()
        }
        write_new_folder(folder / f"s{number:04}", signed | provided_files(assignment))
    return sorted(folder.iterdir())


def grade(folder: Path, out: Path, cores: int) -> tuple[float, float]:
    """The seconds that a run takes, and on two cores its processes' peak megabytes."""
    os.sched_setaffinity(0, CORES[:cores])
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "autograder", str(folder), "--out", str(out)]
    # With a cache of its own, a run gains nothing from one with other results.
    environment = os.environ | {"CARDLAB_CACHE": f"{out}-cache"}
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env=environment) as run:
        # Watching takes CPU time, which the other ways are not charged.
        while cores > 1 and run.poll() is None:
            with contextlib.suppress(psutil.Error, subprocess.TimeoutExpired):
                main = psutil.Process(run.pid)
                peak = max(
                    peak, sum(p.memory_info().rss for p in [main, *main.children(True)])
                )
                run.wait(0.5)
    os.sched_setaffinity(0, CORES[:1])
    if run.returncode:
        raise RuntimeError("grade failed")
    return time.perf_counter() - start, peak / 2**20


def students_pytest(assignment: Assignment, folder: Path) -> float:
    write_new_folder(
        folder,
        {**handout_files(assignment), **assignment.read_solution(assignment.files)},
    )
    os.sched_setaffinity(0, CORES)
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    times = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run(
            [sys.executable, "-m", "pytest"],
            cwd=folder,
            env=environment,
            capture_output=True,
            check=True,
        )
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def one_round(
    assignment: Assignment, work: Path, size: int, faulty_every: int
) -> Figures:
    folders = make_class(assignment, work / "class", size, faulty_every)
    one = grade(work / "class", work / "one", cores=1)[0]
    yield "grade, one core: ms each", 1000 * one / size
    for name, count in RIVALS.items() if assignment.name == "twenty_one" else ():
        each = getattr(Rivals(assignment, folders[:count], work), name)() / count
        yield f"{name}: ms each", 1000 * each
        yield f"{name}: times grade's time", each * size / one
    again = grade(work / "class", work / "one", cores=1)[0]
    yield "grade again, unchanged: s", again
    yield "grade again, unchanged: % of the first run", 100 * again / one
    two, memory = grade(work / "class", work / "two", cores=2)
    yield "grade, two cores: ms each", 1000 * two / size
    yield "grade, two cores: times as fast", one / two
    yield "grade, two cores: MB", memory
    yield "a student's pytest: s", students_pytest(assignment, work / "student")


def large_class(
    assignment: Assignment, work: Path, size: int, faulty_every: int
) -> Figures:
    make_class(assignment, work / "class", size, faulty_every)
    seconds, memory = grade(work / "class", work / "large", cores=2)
    yield f"grade, {size}, two cores: ms each", 1000 * seconds / size
    yield f"grade, {size}, two cores: MB", memory


@click.command(help=__doc__)
@click.argument("name", required=False)
@click.option("--class-size", default=500)
@click.option("--rounds", default=3, help="A shared machine's speed drifts.")
@click.option("--large", default=5000, help="Twenty-One only. 0 leaves this run out.")
@click.option("--faulty-every", default=3, help="0 makes all the work correct.")
def main(
    name: str | None, class_size: int, rounds: int, large: int, faulty_every: int
) -> None:
    for assignment in reversed(load_assignments(bundled_course(), name)):
        runs = [(one_round, class_size)] * rounds
        if large and assignment.name == "twenty_one":
            runs.append((large_class, large))
        found = defaultdict(list)
        for run, size in runs:
            with tempfile.TemporaryDirectory() as work:
                for what, figure in run(assignment, Path(work), size, faulty_every):
                    found[what].append(figure)
        print(f"{assignment.title}, {class_size} students: median (least to most)")
        for what, figures in found.items():
            spread = f"({min(figures):.2f} to {max(figures):.2f})"
            print(f"  {what:44}{statistics.median(figures):8.2f}  {spread}", flush=True)


if __name__ == "__main__":
    main()
