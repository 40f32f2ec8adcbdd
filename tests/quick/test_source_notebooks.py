"""Source notebooks, students' copies of them, and their text in a page. No cell is run."""

import json
import re

import pytest
from lms_downloads import write
from notebook_course import (
    CELLS,
    FILES,
    SECRET,
    Work,
    answer,
    by_hand,
    cell,
    notebook,
    test,
    write_source,
)

from autograder._authoring.from_nbgrader.config import read_config
from autograder._course.discovery import load_assignments
from autograder._course.schema import load_rubric
from autograder._errors import UserError
from autograder._files import write_new_folder
from autograder._intake import read_submissions
from autograder._notebook.cells import cells_of
from autograder._notebook.matching import is_unanswered, match_cells
from autograder._notebook.settings import NotebookSettings
from autograder._notebook.source import read_source
from autograder._review.rich_text import cleaned, markdown


def source_of(text, **settings):
    return read_source(
        "lab.ipynb", lambda _: text.encode(), NotebookSettings(**settings)
    )


def test_the_release_has_no_solution_hidden_test_or_mark_scheme():
    texts = [each.release.text for each in source_of(FILES["lab.ipynb"]).cells]
    stub = "# YOUR CODE HERE\nraise NotImplementedError()"
    assert texts[2:] == [
        "def total(numbers):\n    # YOUR CODE HERE\n    raise NotImplementedError()",
        "assert total([]) == 0\nassert total([1, 2]) == 3",
        *(stub, "assert best == 9", stub, "", "YOUR ANSWER HERE", "Use good names."),
    ]


def test_a_course_can_have_markers_of_its_own():
    text = notebook(answer("a", "x = 1\n# DEBUT\nx = 2\n# FIN"))
    source = source_of(
        text, begin_solution="DEBUT", end_solution="FIN", code_stub="..."
    )
    assert source.cells[0].release.text == "x = 1\n..."


@pytest.mark.parametrize(
    "wrong, says",
    [
        (test("t", 1, f"### BEGIN HIDDEN TEST\n{SECRET}"), "looks like a marker"),
        (test("t", 1, f"# begin hidden tests\n{SECRET}"), "looks like a marker"),
        (test("t", 1, f"{SECRET}\n### END HIDDEN TESTS"), "with no BEGIN HIDDEN TESTS"),
        (test("t", 1, "### BEGIN HIDDEN TESTS\n1"), "with no END HIDDEN TESTS"),
        (cell("### BEGIN HIDDEN TESTS\n### END HIDDEN TESTS"), "not marked as a test"),
        (cell("### BEGIN SOLUTION\n### END SOLUTION"), "not marked as an answer"),
        (test("first", 1, ""), "is also cell 1's"),
        (test("t", "two", ""), "points must be a number"),
        (cell("", "markdown", "t", 1, grade=True), "not a code cell"),
    ],
)
def test_a_slip_in_a_source_is_refused_with_its_cell(wrong, says):
    with pytest.raises(UserError, match=f"lab.ipynb, cell 2: .*{says}"):
        source_of(notebook(answer("first", ""), wrong))


def test_a_source_is_read_however_it_was_saved():
    clean = source_of(FILES["lab.ipynb"]).cells
    lines = [
        c | {"source": c["source"].replace("\n", "\r\n").splitlines(True)}
        for c in CELLS
    ]
    assert source_of("\ufeff" + notebook(*lines)).cells == clean
    for damaged in ("", "[]", FILES["lab.ipynb"][:-9], '{"cells": [1]}'):
        with pytest.raises(UserError, match="not a notebook, or is damaged"):
            source_of(damaged)
    with pytest.raises(UserError, match="written in R"):
        source_of(FILES["lab.ipynb"].replace('"python"', '"R"'))


def test_nbgraders_settings_are_read_and_not_run(tmp_path):
    config = """raise SystemExit
c.ExecutePreprocessor.timeout = 90
c.ClearSolutions.code_stub = {"python": "pass"}
c.IgnorePattern.pattern = "not turned on"
c.Autograde.exclude_overwriting = {"lab": ["mine.py"]}
c.LockCells.lock_all_cells = True
c.Exchange.root = somewhere()
"""
    found = read_config(write_source(tmp_path, config=config))
    assert found.table == {"timeout": 90, "code_stub": "pass", "editable": ["mine.py"]}
    assert found.notes[-1].endswith("nbgrader_config.py: LockCells.lock_all_cells.")
    write(tmp_path, {"nbgrader_config.py": "c.Execute.timeout = 2 * minutes"})
    with pytest.raises(UserError, match="line 1: .* Execute.timeout out in full"):
        read_config(tmp_path / "source/lab")


def matched(work):
    return match_cells(work.source, cells_of(json.loads(work.text)))


def ids(work):
    """What each cell was taken for. A star marks one that was put back."""
    return " ".join(
        (each.label.grade_id or ("-" if each.original else "new"))
        + ("" if each.theirs else "*")
        for each in matched(work)
    )


ALL = "- setup total adds best is_best mean is_mean why names"


@pytest.mark.parametrize(
    "work, wanted",
    [
        (Work(), ALL),
        (Work().without_labels(), ALL),
        (Work().delete("adds"), ALL.replace("adds", "adds*")),
        (Work().delete("setup").delete("names"), ALL.replace("setup", "setup*") + "*"),
        (Work().add("best = 9", "best").delete("best"), ALL),
        (Work().copy("best", "best = 1"), ALL.replace(" best", " new best")),
        # An answer that was typed after the place of a deleted test is run before it.
        (
            Work().add("best = 9", "is_best").delete("is_best"),
            ALL.replace("is_best", "new is_best*"),
        ),
    ],
)
def test_cells_are_known_by_their_labels_or_else_their_text_and_place(work, wanted):
    assert ids(work) == wanted


def test_only_the_cell_that_was_moved_is_called_so():
    cells = matched(Work().move("best", after="why"))
    assert [each.label.grade_id for each in cells if each.is_moved] == ["best"]


def test_a_written_answer_is_blank_only_with_no_work_near_it():
    def is_blank(work):
        cells = matched(work)
        return is_unanswered(cells, [c.label.grade_id for c in cells].index("why"))

    assert is_blank(Work().blank("why"))
    assert not is_blank(Work())
    assert not is_blank(Work().blank("why").add("Because.", "why", "markdown"))
    assert not is_blank(Work().copy("why", "YOUR ANSWER HERE"))


OTHER = [
    cell("Part two.", "markdown"),
    answer("x", "x = 1"),
    test("is_x", 1, "assert x"),
]


@pytest.fixture
def course(tmp_path):
    """Two assignments, which both have a lab.ipynb."""
    second = [cell("Week two.", "markdown"), by_hand("essay", 1, "")]
    write_new_folder(
        tmp_path / "course",
        {
            "assignments/one/assignment.toml": 'notebooks = ["lab.ipynb", "more.ipynb"]',
            "solutions/one/lab.ipynb": FILES["lab.ipynb"],
            "solutions/one/more.ipynb": notebook(*OTHER),
            "assignments/two/assignment.toml": 'notebooks = ["lab.ipynb"]',
            "solutions/two/lab.ipynb": notebook(*second),
        },
    )

    def read(files, path="in"):
        write(tmp_path / "in", files)
        every = load_assignments(tmp_path / "course")
        with read_submissions(tmp_path / path, every) as download:
            return {
                (w.student, w.assignment): w for w in (f.submission for f in download)
            }

    read.second = notebook(*second)
    read.assignments = load_assignments(tmp_path / "course")
    return read


def test_the_cells_give_the_parts_and_the_rubric(course):
    one = course.assignments[0]
    assert {name: part.points for name, part in one.parts.items()} == {
        "lab": 5,
        "more": 1,
    }
    rubric = load_rubric(one)
    assert {k: (p.title, p.points) for k, p in rubric.items()} == {
        "lab-why": ("lab: why", 3),
        "lab-names": ("lab: names", 1),
    }


def test_notebooks_are_found_by_what_is_in_them(course):
    lab, more, other = (
        Work().text,
        notebook(*OTHER),
        Work().write("best", "best = 0").text,
    )
    untouched = Work().blank("total", "best", "mean", "why").text
    found = course(
        {
            "ada/lab.ipynb": lab,
            "ada/more.ipynb": more,
            "ada/helper.py": "x = 1",
            "ada/photo.png": b"PNG",
            "bo/Copy of Untitled.ipynb": lab,
            "bo/lab.ipynb.txt": more,
            "cy/lab.ipynb": untouched,
            "cy/lab (1).ipynb": lab,
            "dee/lab.ipynb": lab,
            "dee/lab-final.ipynb": other,
            "eli/one/lab.ipynb": lab[:-20],
            "fay/lab.ipynb": course.second,
            "gus/a/lab.ipynb": lab,
            "gus/b/lab.ipynb": course.second,
            "gus/a/more.pdf": b"%PDF-",
        }
    )
    ada, bo, cy, dee, eli = (
        found[who, "one"] for who in ("ada", "bo", "cy", "dee", "eli")
    )
    assert ada.data.keys() == {"lab.ipynb", "more.ipynb", "photo.png"}
    assert (
        ada.files["lab.ipynb, cell 5"] == "best = max(marks)"
        and "helper.py" in ada.files
    )
    assert (ada.notes, ada.review) == ((), ())
    assert bo.data == {"lab.ipynb": lab.encode(), "more.ipynb": more.encode()}
    assert (
        "Copy of Untitled.ipynb was graded as lab.ipynb." in bo.notes and not bo.review
    )
    assert cy.data["lab.ipynb"] == lab.encode() and not cy.review
    assert "Missing: more.ipynb." in cy.notes
    assert "Passed over, with no work in it: lab.ipynb." in cy.notes
    assert "different versions of lab.ipynb" in dee.review[0]
    assert not eli.files and "damaged" in eli.review[0]
    assert {name for who, name in found if who in ("fay", "gus")} == {"one", "two"}
    assert ("fay", "one") not in found
    assert (
        "more.ipynb was not found, but may be in a/more.pdf"
        in found["gus", "one"].review[0]
    )


def test_a_folder_of_one_students_notebooks_is_one_submission(course):
    found = course(
        {"ada/lab.ipynb": Work().text, "ada/more.ipynb": notebook(*OTHER)}, "in/ada"
    )
    assert list(found) == [("ada", "one")]


@pytest.mark.parametrize(
    "text",
    [
        "<script>alert(1)</script><img src=x onerror=alert(1)>",
        "[a](javascript:alert(1)) <a href='data:text/html,alert(1)'>b</a>",
        '<form action="/publish"><button id="note" data-key="n" onclick="alert(1)">',
        '<div style="position:fixed" class="item">alert</div><style>*{}</style>',
        r"$\href{javascript:alert(1)}{x}$ $\text{<script>alert(1)</script>}$",
        "![tracker](https://example.org/alert.png) <iframe srcdoc='alert(1)'></iframe>",
        "<math><mtext><table><mglyph><style><img src onerror=alert(1)>",
    ],
)
def test_nothing_in_a_cell_can_run_or_pose_as_the_app(text):
    for html in (markdown(text, {}), cleaned(text, {})):
        tags = " ".join(re.findall("<[^>]*>", html))
        assert not re.search(
            "script|form |button|style|iframe|(id|class|src|href| on\\w+)=", tags
        )


def test_every_word_of_an_answer_is_drawn():
    text = "List<int> if a<b and c>d, </div> <style> so <!-- and last."
    assert markdown(text, {}).striptags() == text.replace("</div> ", "")


def test_markdown_keeps_its_tables_formulas_and_pictures():
    text = "| a |\n|---|\n| *b* |\n\n$x_1^2$ ![](attachment:my%20work.png) $\\frac{$"
    html = markdown(text, {"attachment:my work.png": "data:image/png;base64,AA=="})
    for part in (
        "<td><em>b</em>",
        "<msubsup>",
        'src="data:image/png;base64,AA=="',
        "\\frac{",
    ):
        assert part in html
