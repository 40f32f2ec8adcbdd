"""Copies are found whatever their names and order, and chance likenesses are not."""

import ast
import re

from kit import ASSIGNMENTS, ROOT

from autograder._copies.fingerprint import fingerprint, forms_in
from autograder._copies.groups import Match, find_groups
from autograder._copies.side_by_side import Program, pair_page
from autograder._copies.statements import read_blocks
from autograder._course.starters import starter_files

STARTER = starter_files(ASSIGNMENTS["twenty_one"])
CORRECT = {
    folder.name: {path.name: path.read_text("utf-8") for path in folder.glob("*.py")}
    for folder in (ROOT / "tests/correct/twenty_one").iterdir()
}
ORIGINAL = CORRECT["beginner"]


def groups(programs):
    given = forms_in(read_blocks(STARTER))
    return find_groups(
        {n: fingerprint(read_blocks(f), given) for n, f in programs.items()}
    )


def disguised(text):
    tree = ast.parse(
        re.sub(r"\b(total|score1|player|__face)\b(?! [\"'12])", r"\1_x", text)
    )
    for node in [tree, *tree.body]:
        if isinstance(node, ast.Module | ast.ClassDef):
            node.body.sort(key=lambda each: getattr(each, "name", ""), reverse=True)
    return ast.unparse(tree)


def test_names_order_comments_and_layout_do_not_hide_a_copy():
    copy = {name: disguised(text) for name, text in ORIGINAL.items()}
    assert groups(CORRECT | {"copy": copy}) == [[Match("copy", "beginner", True, 1)]]


def test_nor_do_the_numbers_of_another_variant():
    copy = {name: text.replace("21", "23") for name, text in ORIGINAL.items()}
    assert groups(CORRECT | {"copy": copy}) == [[Match("copy", "beginner", False, 1)]]


def test_a_program_that_the_whole_class_copied_is_one_group():
    assert [len(group) for group in groups({f"s{n}": ORIGINAL for n in range(30)})] == [
        29
    ]


def test_nothing_is_said_of_starters_small_programs_or_one_large_table():
    small = "def f(xs):\n t = 0\n for x in xs:\n  if x > 0:\n   t += x\n return t\n"
    for files in (STARTER, {"a.py": small}, {"a.py": f"T = {[*range(500)]}\n{small}"}):
        assert groups({"ada": files, "bo": files}) == []


def test_a_copy_that_does_not_parse_is_found():
    broken = {name: f"def oops(:\n{text}" for name, text in ORIGINAL.items()}
    assert groups({"ada": broken, "bo": broken}) == [[Match("bo", "ada", True, 1)]]


def test_the_page_marks_what_differs_and_keeps_code_as_text():
    copy = {n: t.replace("points = 15", "points = '<b>'") for n, t in ORIGINAL.items()}
    left, right = (Program("x", "", f, read_blocks(f)) for f in (ORIGINAL, copy))
    page = pair_page(left, right, Match("bo", "ada", False, 0.9), STARTER)
    assert page.count('<tr class="differs">') == 1
    assert "&lt;b&gt;" in page and "argparse" not in page
