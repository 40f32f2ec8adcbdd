"""Time a class in twelve variants against the same class in one. Needs Linux or macOS.

python benchmarks/variants.py [NAME] [--class-size 300] [--jobs 2] [--astray]
"""

import csv
import os
import resource
import subprocess
import sys
import tempfile
import time
from contextlib import ExitStack
from pathlib import Path

import click

from autograder._authoring.demo import unmarked
from autograder._course.assignment import Assignment
from autograder._course.dealing import Deal
from autograder._course.discovery import bundled_course, load_assignments
from autograder._course.mistakes import read_mistakes
from autograder._files import write_new_folder
from autograder._variants.copies import variant_copy
from autograder._variants.dealer import Dealer

SECRET = "benchmark"
MOST = 12


def write_class(
    assignment: Assignment, folder: Path, size: int, count: int, *, astray: bool
) -> None:
    """Every file differs from every other, and every third student has a mistake.

    A student's mistake is the same whatever the count. If `astray`, everybody has one,
    and has written for another variant, with no comment to say which.
    """
    dealer = Dealer(assignment, Deal(MOST), SECRET)
    with ExitStack() as stack:
        copies = [
            stack.enter_context(variant_copy(assignment, each))
            for each in dealer.variants
        ]
        mistakes = [{m.name: m for m in read_mistakes(copy)[0]} for copy in copies]
        shared = [name for name in mistakes[0] if all(name in own for own in mistakes)]
        for index in range(size):
            student = f"s{index:04}"
            number = dealer.finder.number_for(student) if count == MOST else count
            if astray:
                number = 1 + (number + index % (MOST - 1)) % MOST
            files = copies[number].read_solution(assignment.files)
            if astray or index % 3 == 0:
                turn = index * len(shared) // size if astray else index // 3
                mistake = mistakes[number][shared[turn % len(shared)]]
                files[mistake.file] = mistake.source
            for name, text in files.items():
                code = text.split("\n", 1)[1] if astray else text
                files[name] = f"# {student}\n{unmarked(code)}"
            write_new_folder(folder / "class" / student, files)
    settings = f'secret = "{SECRET}"\n[variants]\n{assignment.name} = {count}\n'
    (folder / "grading.toml").write_text(settings, encoding="utf-8")


def grade(folder: Path, jobs: int) -> tuple[float, float]:
    """The CPU seconds and the clock's seconds of a first run, with nothing cached."""
    cpu, start = _cpu_seconds(), time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "autograder", "class", "--jobs", str(jobs)],
        cwd=folder,
        env=os.environ | {"CARDLAB_CACHE": str(folder / "cache")},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return _cpu_seconds() - cpu, time.perf_counter() - start


def _cpu_seconds() -> float:
    used = resource.getrusage(resource.RUSAGE_CHILDREN)
    return used.ru_utime + used.ru_stime


@click.command()
@click.argument("name", default="twenty_one")
@click.option("--class-size", default=300)
@click.option("--jobs", default=2)
@click.option("--astray", is_flag=True, help="Count how much of such work is noticed.")
@click.option("--keep", type=Path, metavar="DIR", help="Leave the classes there.")
def main(
    name: str, class_size: int, jobs: int, astray: bool, keep: Path | None
) -> None:
    (assignment,) = load_assignments(bundled_course(), name)
    times = {}
    with tempfile.TemporaryDirectory() as temporary:
        for count in (MOST,) if astray else (1, MOST):
            folder = Path(keep or temporary, str(count)).absolute()
            write_class(assignment, folder, class_size, count, astray=astray)
            cpu, clock = times[count] = grade(folder, jobs)
            with (folder / "results/grades.csv").open(encoding="utf-8") as file:
                rows = list(csv.DictReader(file))
            full = sum(row["score"] == row["max_score"] for row in rows)
            misfits = sum("better than its own" in row["reason"] for row in rows)
            click.echo(
                f"In {count}: {cpu:.1f} CPU seconds, {clock:.1f} by the clock. "
                f"{full} have full marks, and {misfits} fit another variant better."
            )
    if not astray:
        cpu, clock = (b / a for a, b in zip(times[1], times[MOST], strict=True))
        click.echo(f"The ratio is {cpu:.2f} in CPU time, and {clock:.2f} by the clock.")


if __name__ == "__main__":
    main()
