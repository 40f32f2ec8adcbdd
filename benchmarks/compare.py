"""Time `grade` against other ways of doing the same work. Needs Linux and two cores.

python benchmarks/compare.py [--class-size 500] [--large 5000]
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import click
import psutil
from rivals import Rivals

from autograder._authoring.demo import unmarked
from autograder._authoring.mistakes import read_mistakes
from autograder._course import Assignment, bundled_course, load_assignments
from autograder._export.handout import handout_files
from autograder._files import write_new_folder
from autograder._stubs import provided_files

CORES = sorted(os.sched_getaffinity(0))


def make_class(assignment: Assignment, folder: Path, size: int) -> list[Path]:
    """Every file differs from every other, and every third student has a mistake."""
    reference = assignment.read_solution(assignment.files)
    faulty = [reference | {m.file: m.source} for m in read_mistakes(assignment)[0]]
    for number in range(size):
        files = faulty[number // 3 % len(faulty)] if number % 3 == 0 else reference
        signed = {
            name: f"# Student {number}\n" + unmarked(text)
            for name, text in files.items()
        }
        write_new_folder(folder / f"s{number:04}", signed | provided_files(assignment))
    return sorted(folder.iterdir())


def grade(folder: Path, out: Path, cores: int) -> tuple[float, float]:
    """The seconds that a run takes, and the peak megabytes of all its processes."""
    os.sched_setaffinity(0, CORES[:cores])
    start, peak = time.perf_counter(), 0
    command = [sys.executable, "-m", "autograder", str(folder), "--out", str(out)]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as run:
        while run.poll() is None:
            try:
                main = psutil.Process(run.pid)
                peak = max(
                    peak, sum(p.memory_info().rss for p in [main, *main.children(True)])
                )
                run.wait(0.5)
            except (psutil.Error, subprocess.TimeoutExpired):
                pass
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


def measure(assignment: Assignment, work: Path, size: int, large: int) -> None:
    def say(what: str, figure: str) -> None:
        print(f"{assignment.title:12}{what:40}{figure}", flush=True)

    folders = make_class(assignment, work / "class", size)
    one, memory = grade(work / "class", work / "one", cores=1)
    say(f"grade, {size}, one core", f"{1000 * one / size:.0f} ms each, {memory:.0f} MB")
    again = grade(work / "class", work / "one", cores=1)[0]
    say("  again, unchanged", f"{again:.1f} s, {again / one:.1%} of the first run")
    two, memory = grade(work / "class", work / "two", cores=2)
    say(
        "  two cores",
        f"{1000 * two / size:.0f} ms each, {one / two:.2f}x, {memory:.0f} MB",
    )
    if assignment.name == "twenty_one":
        for name, count in (
            ("floor", 60),
            ("unittest", 30),
            ("pytest", 30),
            ("nbgrader", 12),
        ):
            each = getattr(Rivals(assignment, folders[:count], work), name)() / count
            say(
                f"{name}, {count}, one core",
                f"{1000 * each:.0f} ms each, {each * size / one:.1f}x grade's time",
            )
        if large:
            shutil.rmtree(work / "class")
            make_class(assignment, work / "class", large)
            seconds, memory = grade(work / "class", work / "large", cores=2)
            say(
                f"grade, {large}, two cores",
                f"{1000 * seconds / large:.0f} ms each, {memory:.0f} MB",
            )
    say("a student's pytest", f"{students_pytest(assignment, work / 'student'):.2f} s")


@click.command(help=__doc__)
@click.argument("name", required=False)
@click.option("--class-size", default=500)
@click.option("--large", default=5000, help="0 leaves this run out.")
def main(name: str | None, class_size: int, large: int) -> None:
    for assignment in reversed(load_assignments(bundled_course(), name)):
        with tempfile.TemporaryDirectory() as work:
            measure(assignment, Path(work), class_size, large)


if __name__ == "__main__":
    main()
