"""Find each stored answer again, by a run that `grade questions` has no part in.

    python tests/recheck_answers.py RESULTS

A question about a check goes to `pytest` in a hand-out, with that line taken out by hand.
Any other goes to question_reader.py.
"""

import ast
import json
import re
import sys
import tempfile
from collections import Counter
from pathlib import Path
from xml.etree import ElementTree

from kit import python

from autograder._course.discovery import load_assignments
from autograder._course.starters import provided_bytes
from autograder._export.handout import handout_files
from autograder._files import write_file
from autograder._pipeline.opening import last_plan, open_store


def disagreement(question, assignment, files, checks):
    """Nothing if the answer is right. `checks` has each check's name, by its title."""
    is_about_a_check = question["topic"] == "check"
    given = (
        handout_files(assignment) if is_about_a_check else provided_bytes(assignment)
    )
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary).resolve()
        for name, content in (given | files).items():
            write_file(folder / name, content)
        if is_about_a_check:
            return _by_pytest(question, folder, checks)
        reader = Path(__file__).with_name("question_reader.py")
        return python("-S", reader, cwd=folder, typed=json.dumps(question)).stderr


def _by_pytest(question, folder, checks):
    path = folder / question["code"][0]["file"]
    line = int(re.search(r"line (\d+)", question["situation"])[1])

    class Remover(ast.NodeTransformer):
        def visit(self, node):
            is_it = isinstance(node, ast.stmt) and node.lineno == line
            return ast.Pass() if is_it else self.generic_visit(node)

    path.write_text(ast.unparse(Remover().visit(ast.parse(path.read_bytes()))), "utf-8")
    titles = [
        re.split(r" \((?:typed|calls): ", each)[0] for each in question["choices"]
    ]
    names = [checks[title] for title in titles]
    words = " or ".join(name.partition("[")[0] for name in names)
    python("-m", "pytest", "-k", words, "--junitxml=report.xml", cwd=folder)
    cases = {
        c.get("name"): c
        for c in ElementTree.parse(folder / "report.xml").iter("testcase")
    }
    failing = [
        f"({letter}) {choice}"
        for letter, choice, name in zip(
            "abcd", question["choices"], names, strict=False
        )
        if {child.tag for child in cases[name]} & {"failure", "error", "skipped"}
    ]
    return "" if failing == list(question["answer"]) else f"pytest fails {failing}"


def recheck(results):
    """Yield each student, question and disagreement."""
    store = open_store(results)
    for assignment in load_assignments(Path(last_plan(store).course)):
        for path in sorted(results.glob(f"data/{assignment.name}/questions/*.json")):
            result = store.read(path.parents[1] / path.name).result
            checks = {each.title: each.check for each in result.outcomes}
            for question in json.loads(path.read_bytes())["questions"]:
                found = disagreement(
                    question, assignment, result.submission.files, checks
                )
                yield f"{assignment.name}/{path.stem}", question, found


if __name__ == "__main__":
    agreed, wrong = Counter(), 0
    for student, question, found in recheck(Path(sys.argv[1])):
        if found:
            wrong += 1
            print(
                student,
                question | {"code": question["code"][0]["file"]},
                found,
                sep="\n",
            )
        else:
            agreed[question["topic"]] += 1
    print(f"{agreed.total()} answers agree: {dict(agreed)}. {wrong} do not.")
    sys.exit(bool(wrong))
