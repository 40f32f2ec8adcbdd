"""Time a class in twelve variants against the same class in one. Needs Linux or macOS.

python benchmarks/variants.py [NAME] [--class-size 300] [--jobs 2]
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
from autograder._course.starters import provided_files
from autograder._files import write_new_folder
from autograder._variants.copies import variant_copy
from autograder._variants.dealer import Dealer

SECRET = "benchmark"
COUNTS = (1, 12)


def make_classes(assignment: Assignment, folder: Path, size: int) -> None:
    """A class for each count, in which every third student has a mistake.

    Each student has the same mistake in both, and every file differs from every other.
    """
    dealers = [Dealer(assignment, Deal(count), SECRET) for count in COUNTS]
    with ExitStack() as stack:
        copies = {
            variant.number: stack.enter_context(variant_copy(assignment, variant))
            for variant in dealers[-1].in_use
        }
        mistakes = {
            number: {each.name: each for each in read_mistakes(copy)[0]}
            for number, copy in copies.items()
        }
        shared = [n for n in mistakes[1] if all(n in own for own in mistakes.values())]
        for dealer in dealers:
            for index in range(size):
                student = f"s{index:04}"
                number = dealer.finder.number_for(student)
                files = copies[number].read_solution(assignment.files)
                if index % 3 == 0:
                    mistake = mistakes[number][shared[index // 3 % len(shared)]]
                    files[mistake.file] = mistake.source
                signed = {n: f"# {student}\n{unmarked(t)}" for n, t in files.items()}
                write_new_folder(
                    folder / str(dealer.deal.count) / "class" / student,
                    signed | provided_files(copies[number]),
                )


def grade(name: str, folder: Path, count: int, jobs: int) -> tuple[float, float]:
    """The CPU seconds and the clock's seconds of a first run, with nothing cached."""
    settings = f'secret = "{SECRET}"\n[variants]\n{name} = {count}\n'
    (folder / "grading.toml").write_text(settings, encoding="utf-8")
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
def main(name: str, class_size: int, jobs: int) -> None:
    (assignment,) = load_assignments(bundled_course(), name)
    with tempfile.TemporaryDirectory() as temporary:
        make_classes(assignment, Path(temporary), class_size)
        times = []
        for count in COUNTS:
            folder = Path(temporary, str(count))
            times.append(grade(name, folder, count, jobs))
            with (folder / "results/grades.csv").open(encoding="utf-8") as file:
                rows = list(csv.DictReader(file))
            full = sum(row["score"] == row["max_score"] for row in rows)
            misfits = sum("better than its own" in str(row) for row in rows)
            click.echo(
                f"In {count}: {times[-1][0]:.1f} CPU seconds, {times[-1][1]:.1f} by the "
                f"clock. {full} have full marks, and {misfits} fit another variant."
            )
    cpu, clock = (many / one for one, many in zip(*times, strict=True))
    click.echo(f"The ratio is {cpu:.2f} in CPU time, and {clock:.2f} by the clock.")


if __name__ == "__main__":
    main()
