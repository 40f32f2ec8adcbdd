"""Compare `grade` on an adopted suite with a process of the suite's own runner.

Run it with: python benchmarks/adopted.py [STUDENTS]

The figure for `grade` is what one more correct submission adds, pages included: the
difference between a class of that size and a class of one. All times are CPU time.
"""

import os
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

TESTS = 55
SOLUTION = '''"""Work by {student}."""


class Stack:
    def __init__(self):
        self.items = []

    def push(self, item):
        self.items.append(item)

    def pop(self):
        return self.items.pop()
'''
BODY = "stack = Stack()\nstack.push({n})\nstack.push(0)\nstack.pop()\n"
SUITES = {
    "unittest": (
        "import unittest\nfrom stack import Stack\n\nclass Stacks(unittest.TestCase):\n",
        "    def test_{n}(self):\n",
        BODY + "self.assertEqual(stack.pop(), {n})\n",
    ),
    "pytest": (
        "from stack import Stack\n\n",
        "def test_{n}():\n",
        BODY + "assert stack.pop() == {n}\n",
    ),
}


def cpu_seconds(folder: Path, *words: str) -> float:
    """Return the time that this Python command and all its children use."""
    # Without other people's plugins, the runner is as quick as it can be.
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
    before = os.times()
    command = [sys.executable, "-m", *words]
    subprocess.run(
        command, cwd=folder, env=environment, check=True, capture_output=True
    )
    after = os.times()
    return sum(after[2:4]) - sum(before[2:4])


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8")


def measure(root: Path, runner: str, students: int) -> tuple[float, float]:
    """Return the seconds for a process of the runner, and for one more submission."""
    head, heading, body = SUITES[runner]
    indent = " " * (4 + len(heading) - len(heading.lstrip()))
    test = heading + "".join(indent + line for line in body.splitlines(True))
    suite = head + "\n".join(test.format(n=n) for n in range(TESTS))
    plain = []
    for number in range(5):  # each student's folder is new, so nothing is cached
        write(root / f"plain{number}/test_stack.py", suite)
        write(root / f"plain{number}/stack.py", SOLUTION)
        plain.append(cpu_seconds(root / f"plain{number}", runner))
    (course := root / "course").mkdir()
    cpu_seconds(course, "autograder", "adopt", "stack", "--solution", "../plain0")
    times = []
    for run, size in enumerate((1, 1, 1 + students)):  # the first fills the caches
        for number in range(size):
            work = SOLUTION.format(student=f"{run} {number}")
            write(root / f"class{run}/student{number}/stack.py", work)
        options = f"../class{run}", "--jobs", "1", "--out", f"results{run}"
        times.append(cpu_seconds(course, "autograder", *options))
    return statistics.median(plain), (times[2] - times[1]) / students


def main(students: int) -> None:
    print(f"| {TESTS} tests | A process of the runner | One more submission | Share |")
    print("|---|---|---|---|")
    for runner in SUITES:
        with tempfile.TemporaryDirectory() as root:
            theirs, ours = measure(Path(root), runner, students)
        print(
            f"| {runner} | {theirs * 1000:.0f} ms | {ours * 1000:.0f} ms | {ours / theirs:.2f} |",
            flush=True,
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 40)
