"""A small nbgrader course, and ways to change a notebook as students do."""

import copy
import json

from autograder._files import write_new_folder

SECRET = "774004"  # only hidden tests know it


def cell(text, kind="code", id="", points=None, **flags):
    written = {"cell_type": kind, "metadata": {}, "source": text}
    if kind == "code":
        written |= {"outputs": [], "execution_count": None}
    if id:
        flags = dict.fromkeys(("grade", "solution", "locked", "task"), False) | flags
        label = {"grade_id": id, "schema_version": 3, **flags}
        written["metadata"]["nbgrader"] = label | (
            {} if points is None else {"points": points}
        )
    return written


def answer(id, text):
    return cell(text, id=id, solution=True)


def test(id, points, text):
    return cell(text, id=id, points=points, grade=True, locked=True)


def by_hand(id, points, text, kind="markdown"):
    return cell(text, kind, id, points, grade=True, solution=True)


test.__test__ = False


def notebook(*cells):
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    written = {"metadata": {"kernelspec": kernel}, "nbformat": 4, "nbformat_minor": 4}
    return json.dumps({"cells": cells, **written})


TOTAL = """def total(numbers):
    ### BEGIN SOLUTION
    result = 0
    for number in numbers:
        result += number
    return result
    ### END SOLUTION"""
CELLS = [
    cell("# Sums\n\nThe marks are in `marks.txt`.", "markdown"),
    cell("marks = [int(line) for line in open('marks.txt')]", id="setup", locked=True),
    answer("total", TOTAL),
    test(
        "adds",
        2,
        "assert total([]) == 0\nassert total([1, 2]) == 3\n### BEGIN HIDDEN TESTS\n"
        f"assert total([-4, 774008]) == {SECRET}\n### END HIDDEN TESTS",
    ),
    answer("best", "best = max(marks)"),
    test("is_best", 1, "assert best == 9"),
    answer("mean", "### BEGIN SOLUTION\nmean = total(marks) / 3\n### END SOLUTION"),
    test(
        "is_mean",
        2,
        "### BEGIN HIDDEN TESTS\nwanted = float(open('expected.txt').read())\n"
        "2 if mean == wanted else 0.5\n### END HIDDEN TESTS",
    ),
    by_hand("why", 3, "Because of the outlier."),
    cell(
        "Use good names.\n=== BEGIN MARK SCHEME ===\nNo x.\n=== END MARK SCHEME ===",
        *("markdown", "names", 1),
        task=True,
        locked=True,
    ),
]
FILES = {
    "lab.ipynb": notebook(*CELLS),
    "marks.txt": "4\n9\n5\n",
    "expected.txt": "6.0",
    "old_marks.csv": "ada,3\n",
    "lab.html": TOTAL,
}


def write_source(root, files=FILES, config="c.Execute.timeout = 1\n"):
    laid_out = {f"source/lab/{name}": text for name, text in files.items()}
    write_new_folder(root, {**laid_out, "nbgrader_config.py": config})
    return root / "source/lab"


class Work:
    """A student's copy of the release, with every answer right until it is changed."""

    def __init__(self, cells=CELLS):
        from autograder._notebook.settings import NotebookSettings
        from autograder._notebook.source import read_source

        text = notebook(*cells).encode()
        self.source = read_source("lab.ipynb", lambda _: text, NotebookSettings())
        self.cells = copy.deepcopy(list(cells))
        for written, each in zip(self.cells, self.source.cells, strict=True):
            lines = each.solved.text.split("\n")
            solved = "\n".join(line for line in lines if " SOLUTION" not in line)
            written["source"] = (
                solved if each.solved.label.solution else each.release.text
            )

    def at(self, id):
        ids = [c["metadata"].get("nbgrader", {}).get("grade_id") for c in self.cells]
        return ids.index(id)

    def write(self, id, text):
        self.cells[self.at(id)]["source"] = text
        return self

    def edit(self, id, old, new):
        assert old in (text := self.cells[self.at(id)]["source"])
        return self.write(id, text.replace(old, new))

    def blank(self, *ids):
        stubs = {c.solved.label.grade_id: c.release.text for c in self.source.cells}
        for id in ids:
            self.write(id, stubs[id])
        return self

    def add(self, text, after, kind="code"):
        self.cells.insert(self.at(after) + 1, cell(text, kind))
        return self

    def delete(self, id):
        del self.cells[self.at(id)]
        return self

    def move(self, id, after):
        moved = self.cells.pop(self.at(id))
        self.cells.insert(self.at(after) + 1, moved)
        return self

    def copy(self, id, text):
        self.cells.insert(self.at(id) + 1, self.cells[self.at(id)] | {"source": text})
        return self

    def retype(self, id, kind):
        old = self.cells[self.at(id)]
        new = cell(old["source"], kind) | {"metadata": old["metadata"]}
        self.cells[self.at(id)] = new
        return self

    def without_labels(self):
        self.cells = [each | {"metadata": {}} for each in self.cells]
        return self

    @property
    def text(self):
        return notebook(*self.cells)
