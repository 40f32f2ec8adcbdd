"""Time `grade` and `nbgrader autograde` on the same class of notebooks, on one core.

python benchmarks/notebook_class.py [--class-size 30] [--source FOLDER]

Without --source, it makes two assignments: one in plain Python, and one with pandas and a
plot. Two students in three have a fault. Needs Linux.
"""

import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from itertools import cycle
from pathlib import Path

import click
from nbformat.v4 import new_code_cell, new_notebook

from autograder._authoring.from_nbgrader.drafting import draft_assignment
from autograder._authoring.from_nbgrader.faults import faults, handed_in
from autograder._authoring.from_nbgrader.material import read_material
from autograder._authoring.from_nbgrader.original import nbgrader_course
from autograder._authoring.from_nbgrader.proving import differences
from autograder._course.discovery import load_assignments
from autograder._course.starters import starter_files
from autograder._files import write_new_folder
from autograder._pipeline.stored_result import upgraded

# Each question's answer, its public test and its hidden test.
PLAIN = [
    (
        f"def multiples_{n}(limit):\n    ### BEGIN SOLUTION\n"
        f"    return [k for k in range(1, limit + 1) if k % {n} == 0]\n"
        "    ### END SOLUTION",
        f"assert multiples_{n}({2 * n}) == [{n}, {2 * n}]",
        f"assert len(multiples_{n}(1000)) == {1000 // n}",
    )
    for n in range(2, 10)
]
WITH_DATA = [
    (
        "import pandas as pd\nimport matplotlib.pyplot as plt\n### BEGIN SOLUTION\n"
        "table = pd.read_csv('marks.csv')\n### END SOLUTION\ntable.head()",
        "assert len(table) == 200",
        "assert list(table) == ['group', 'mark']",
    ),
    (
        "means = table[table.mark > 10].groupby('group').mark.mean()",
        "assert len(means) == 5",
        "assert abs(means.sum() - table[table.mark > 10].groupby('group').mark.mean().sum()) < 1e-9",
    ),
    (
        "axes = means.plot.bar(rot=0)",
        "assert len(axes.patches) == 5",
        "assert axes.get_xlabel()",
    ),
]
MARKS = "group,mark\n" + "".join(f"{n % 5},{n * 37 % 101}\n" for n in range(200))


def write_source(folder: Path, questions: list[tuple[str, str, str]]) -> Path:
    def cell(text: str, id: str, **label: object) -> object:
        flags = dict.fromkeys(("grade", "solution", "locked"), False)
        written = {"grade_id": id, "schema_version": 3, **flags, **label}
        return new_code_cell(text, metadata={"nbgrader": written})  # type: ignore[no-untyped-call]

    cells = []
    for at, (answer, public, hidden) in enumerate(questions):
        test = f"{public}\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
        cells.append(cell(answer, f"answer{at}", solution=True))
        cells.append(cell(test, f"test{at}", grade=True, points=1))
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    notebook = new_notebook(cells=cells, metadata={"kernelspec": kernel})  # type: ignore[no-untyped-call]
    write_new_folder(folder, {"lab.ipynb": json.dumps(notebook), "marks.csv": MARKS})
    return folder


def seconds_of(work: Callable[[], object]) -> tuple[float, float]:
    """The CPU time of all the processes that it starts, and the time on the clock."""

    def used() -> float:
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])

    before, start = used(), time.monotonic()
    work()
    return used() - before, time.monotonic() - start


def compare(title: str, source: Path, course: Path, size: int) -> None:
    material = read_material([source], [])
    draft_assignment("lab", material, course, compare=False)
    (assignment,) = load_assignments(course)
    sources, releases = material.sources(), starter_files(assignment)
    wrong = cycle(faults(sources))
    students = {
        f"student{n}": handed_in(releases, sources, next(wrong) if n % 3 else None)
        for n in range(size)
    }
    for student, files in students.items():
        write_new_folder(course / "submitted" / student / "lab", files)
    command = [sys.executable, "-m", "autograder", "submitted", "--jobs", "1"]
    ours = seconds_of(lambda: subprocess.check_output(command, cwd=course))
    scores = {}
    with nbgrader_course(
        material.beside | material.notebooks, material.settings
    ) as other:
        other.release()
        theirs = seconds_of(lambda: scores.update(other.autograde(students)))
    for student in students:
        stored = json.loads((course / f"results/data/lab/{student}.json").read_bytes())
        for difference in differences(
            sources, upgraded(stored).result, scores[student]
        ):
            raise click.ClickException(f"For {student}, {difference}")
    for at, kind in enumerate(("CPU", "clock")):
        click.echo(
            f"{title}, {kind}: nbgrader {theirs[at]:.1f} s, grade {ours[at]:.1f} s, "
            f"{theirs[at] / ours[at]:.1f} times as fast"
        )


@click.command()
@click.option("--class-size", default=30)
@click.option("--source", type=click.Path(exists=True, path_type=Path))
def main(class_size: int, source: Path | None) -> None:
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    with tempfile.TemporaryDirectory() as temporary:
        work = Path(temporary)
        chosen = (
            {source.name: source}
            if source
            else {
                "plain": write_source(work / "plain", PLAIN),
                "pandas": write_source(work / "pandas", WITH_DATA),
            }
        )
        for title, folder in chosen.items():
            compare(title, folder, work / f"{title}-course", class_size)


if __name__ == "__main__":
    main()
