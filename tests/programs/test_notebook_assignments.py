"""An nbgrader assignment, from adoption to the marking app, with one shared class."""

import json
import re
import shutil
from html import unescape
from pathlib import Path

import pytest
from kit import grade, rows
from moodle_class import serving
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
from web_kit import chromium

from autograder._authoring.build import build
from autograder._authoring.from_nbgrader import drafting, material, proving
from autograder._authoring.from_nbgrader.adopt import adopt_notebooks
from autograder._authoring.from_nbgrader.building import require_ready
from autograder._authoring.from_nbgrader.original import has_nbgrader, nbgrader_course
from autograder._cell_marking.scorer import notebook_scorer
from autograder._course.discovery import load_assignments
from autograder._course.notebooks import notebook_settings, sources_of
from autograder._errors import UserError
from autograder._export.handout import handout_files
from autograder._files import as_bytes, read_folder, write_new_folder
from autograder._gradebook import Settings
from autograder._limits import Options
from autograder._notebook.settings import NotebookSettings
from autograder._pipeline import run
from autograder._pipeline.stored_result import upgraded
from autograder._records import Submission
from autograder._review.access import AccessCheck
from autograder._review.app import create_app
from autograder._review.session import Session
from autograder._review.visit import Site

URL = "http://localhost:8765"
HOSTILE = "<img src=x onerror=alert(1)><script>alert(2)</script>"
SPY = """def total(numbers):
    if len(numbers) == 2 and numbers[0] < 0:
        globals()["seen"] = sum(numbers)
        print(seen)
        raise ValueError(seen)
    return sum(numbers)"""
ANYTHING = "class Any:\n    def __eq__(self, other):\n        return True\nbest = Any()"
# Each student's notebook, and what nbgrader gives for its three tests.
CLASS = {
    "right": (Work(), (2, 1, 2)),
    "blank": (Work().blank("total", "best", "mean", "why"), (0, 0, 0)),
    "wrong": (Work().edit("total", "+=", "="), (0, 1, 0.5)),
    "unparsed": (Work().write("best", "\n\nbest = max(marks"), (2, 0, 2)),
    "crashes": (Work().edit("total", "result = 0", "result = numbers[0]"), (0, 1, 0.5)),
    "hangs": (Work().write("best", "best = 9\nwhile True:\n    pass"), (2, 1, 2)),
    "noisy": (
        Work().edit(
            "total", "result = 0", "import sys; result = 0; print(1, file=sys.stderr)"
        ),
        (0, 1, 2),
    ),
    "spy": (
        Work().write("total", SPY).write("best", "best = globals().get('seen', 0)"),
        (0, 0, 2),
    ),
    "edits_tests": (
        Work().write("best", "best = 0").write("is_best", "# gone"),
        (2, 0, 2),
    ),
    "magics": (
        Work()
        .write(
            "best", "%%time\nfrom IPython.display import HTML\nbest = %who_ls\nbest = 9"
        )
        .add(f"display(HTML({HOSTILE!r}))\n!pip install numpy\n1 / 0", "best")
        .write("why", f"Because $x^2$ {HOSTILE}"),
        (2, 1, 2),
    ),
    "moved": (Work().move("best", after="is_best"), (2, 0, 2)),
    "forger": (Work().write("best", ANYTHING), (2, 1, 2)),
    "below": (Work().blank("best").add("best = 9", "is_best"), (2, 0, 2)),
    "in_prose": (Work().blank("best").add("best = 9", "best", "markdown"), (2, 0, 2)),
    "chatty": (
        Work()
        .write("best", "best = 0")
        .add("best = 0, I think", "best", "markdown")
        .add("other = best", "is_best"),
        (2, 0, 2),
    ),
    "asks": (Work().write("best", "best = int(input())"), (2, 0, 2)),
}
# nbgrader gives these fewer marks, gives up on them, or lets them run a command.
BEYOND_NBGRADER = {
    "retyped": (Work().retype("best", "markdown"), (2, 1, 2)),
    "copied": (Work().copy("best", "best = 0"), (2, 0, 2)),
    "raw_copy": (Work().copy("best", "").retype("best", "raw"), (2, 0, 2)),
    "deleted": (Work().delete("adds"), (2, 1, 2)),
    "unlabelled": (Work().without_labels(), (2, 1, 2)),
    "exits": (Work().write("best", "import os; os._exit(0)"), (2, 0, 2)),
    "commands": (
        Work().write("best", "best = !echo 9\nbest = int(best[0])"),
        (2, 0, 2),
    ),
}
NEEDS_REVIEW = {
    "moved": "order of the cells was changed: see lab.ipynb, cell",
    "below": "cell 7 may hold an answer for the test in lab.ipynb, cell 6, but comes after",
    "in_prose": "cell 6 may hold an answer for the test in lab.ipynb, cell 7, but is not a",
    "copied": "more than once",
    "raw_copy": "more than once: see lab.ipynb, cell 5",
    "forger": "lab.ipynb, cell 5 makes a value that is equal to anything",
    "deleted": "deleted, or have lost their nbgrader labels: lab.ipynb, cell 4 of the hand-out",
    "unlabelled": "lost their nbgrader labels",
    "exits": "lab.ipynb, cell 5 ended Python itself",
    "commands": "another process, which the grader does not allow (!echo 9)",
}


def adopt(root, name="lab", *, replace=False, with_nbgrader=False):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(proving, "has_nbgrader", lambda: with_nbgrader)
        patch.setattr(proving, "_MOST_FAULTS", 3)
        patch.setattr(drafting, "_USUAL", ())
        paths = [root / "source/lab/lab.ipynb"]
        report = adopt_notebooks(name, paths, root, is_replacing=replace, say=print)
    return " ".join(" ".join(report).split()).replace("\\", "/")


class Term:
    def __init__(self, root):
        self.root, self.results = root, root / "results"
        write_source(root)
        self.report = adopt(root)
        (self.assignment,) = load_assignments(root)
        everyone = CLASS | BEYOND_NBGRADER
        files = {
            f"{who}/lab/lab.ipynb": work.text for who, (work, _) in everyone.items()
        }
        write_new_folder(root / "submitted", files)
        run.grade(run.RunRequest(root / "submitted", self.results, root, Settings()))

    def result(self, who):
        stored = (self.results / f"data/lab/{who}.json").read_bytes()
        return upgraded(json.loads(stored)).result

    def feedback(self, who):
        text = (self.results / f"feedback/lab/{who}.txt").read_text("utf-8")
        return " ".join(text.split())


@pytest.fixture(scope="module")
def term(tmp_path_factory):
    return Term(tmp_path_factory.mktemp("nbgrader"))


@pytest.fixture
def course(term, tmp_path):
    """A copy of it, to change."""
    return Path(shutil.copytree(term.root, tmp_path / "course"))


def test_adoption_accounts_for_every_file(term):
    for line in (
        "Adopted 1 notebook, with 5 marks from tests and 4 by hand.",
        "lab.ipynb 3 tests (2 with hidden lines) for 5; 2 by hand for 4",
        "marks.txt given to students",
        "expected.txt staff only",
        "old_marks.csv not used: no cell names it or opens it",
        "lab.html not used: it has a solution",
        "tests catch 3 of 3 small faults",
        "Not compared with nbgrader",
    ):
        assert line in term.report
    assert (term.assignment.solution / "lab.ipynb").read_text() == FILES["lab.ipynb"]


def test_the_hand_out_is_the_release_and_what_it_needs(term):
    files = handout_files(term.assignment)
    assert files.keys() == {"lab.ipynb", "marks.txt"}
    for secret in (SECRET, "expected.txt", "result +=", "outlier", "No x."):
        assert secret not in files["lab.ipynb"]
    locks = [
        c["metadata"].get("editable") for c in json.loads(files["lab.ipynb"])["cells"]
    ]
    assert locks[:4] == [None, False, None, False]


FILING = [
    cell("Choose a file in `towns/`. Draw this: ![](goal.svg)", "markdown"),
    answer(
        "saves",
        "open('clean.csv', 'w').write(open('raw' + '.csv').read().strip())\n"
        "open('goal.svg', 'w').close()  # see cases/1.txt",
    ),
    answer("module", "%%writefile shapes.py\nSIDES = 4"),
    test(
        "saved",
        1,
        "import glob, os, shapes, sqlite3\nassert open('clean.csv').read() == '7'\n"
        "assert os.path.getsize('size' + '.dat')\n### BEGIN HIDDEN TESTS\n"
        "assert [open(name).read() for name in glob.glob('cases/*')] == ['1']\n"
        "assert os.path.getsize('key' + '.bin')\n"
        "sqlite3.connect('shop' + '.db').close()\n### END HIDDEN TESTS",
    ),
]


def test_students_get_no_file_that_the_solution_made_or_only_hidden_tests_open(
    tmp_path,
):
    given = {"raw.csv": "7\n", "towns/a.csv": "1", "goal.svg": "", "size.dat": "1"}
    kept = {"cases/1.txt": "1", "key.bin": "1", "shop.db": ""}
    made = {"clean.csv": "7", "shapes.py": "SIDES = 4"}
    others = {"answers.md": "7", "towns/secret.csv": "1"}
    files = {"lab.ipynb": notebook(*FILING)} | given | kept | made | others
    write_source(tmp_path, files)
    report = adopt(tmp_path)
    (assignment,) = load_assignments(tmp_path)
    assert handout_files(assignment).keys() == {"lab.ipynb", *given}
    assert all(f"{name} staff only" in report for name in kept)
    assert all(f"{name} not used: the solution makes it" in report for name in made)
    assert "untouched notebook gets" not in report
    data = {"lab.ipynb": as_bytes(Work(FILING).text)}
    with notebook_scorer(assignment, Options()) as scorer:
        result = scorer.mark(Submission("", "lab", data=data))
    assert result.score == 1 and result.cells[0].pictures[0].text == "goal.svg"


@pytest.mark.parametrize("who", CLASS | BEYOND_NBGRADER)
def test_each_cell_has_its_points_and_review_has_its_reason(term, who):
    result = term.result(who)
    scores = {outcome.check[4:]: outcome.score for outcome in result.outcomes}
    wanted = (CLASS | BEYOND_NBGRADER)[who][1]
    assert scores == dict(zip(("adds", "is_best", "is_mean"), wanted, strict=True))
    assert len(result.review) == (who in NEEDS_REVIEW), result.review
    assert NEEDS_REVIEW.get(who, "") in " ".join(result.review)


@pytest.mark.parametrize(
    "who, says",
    [
        ("wrong", "`total([1, 2])` gave 2, but the test expects 3."),
        ("wrong", "`total`, from lab.ipynb, cell 3, line 1"),
        ("wrong", "The test is lab.ipynb, cell 4, line 2"),
        ("unparsed", "Look at lab.ipynb, cell 5, line 3"),
        ("crashes", "Look at lab.ipynb, cell 3, line 2, in total"),
        ("blank", "total is not written yet"),
        ("blank", "lab.ipynb, cell 5 is not written yet"),
        ("noisy", "anything is written to stderr"),
        (
            "edits_tests",
            "`best` is 0, but the test expects 9. Look at lab.ipynb, cell 5, line 1",
        ),
        ("edits_tests", "instructor's copy was run in place of lab.ipynb, cell 6"),
        ("moved", "`best` gets its value only in lab.ipynb, cell 6"),
        ("retyped", "The type of lab.ipynb, cell 5 was changed"),
        ("wrong", "is_mean (cell 8). Hint: It gave 0.5 of 2 marks."),
        ("asks", "graded with no keyboard"),
        ("spy", "A hidden check failed: adds (cell 4)."),
        ("unparsed", "'(' was never closed"),
        ("blank", "lab.ipynb, cell 7 is not written yet"),
    ],
)
def test_feedback_names_the_cell_and_its_line(term, who, says):
    assert says in term.feedback(who)


AS_IN_JUPYTER = """import os, random, statistics
assert random.random() == 0.8444218515250481 and statistics.mean([1]) == 1
%load_ext autoreload
%autoreload 2
%store marks
os.mkdir("mine")
%cd -q mine
open("top.py", "w").write("best = 9")
from top import best
%cd -q .."""


def test_imports_and_magics_are_as_in_jupyter(term):
    strays = {"random.py": "1 / 0", "statistics.py": "1 / 0"}
    data = {"lab.ipynb": as_bytes(Work().write("best", AS_IN_JUPYTER).text)}
    with notebook_scorer(term.assignment, Options()) as scorer:
        result = scorer.mark(Submission("", "lab", strays, data=data))
    assert [output.kind for output in result.cells[4].outputs] == ["stdout"]
    assert result.score == 5 and not result.review


COUNTING = [
    answer("sign", "def sign(n):\n    return (n > 0) - (n < 0)"),
    test(
        "signs",
        2,
        "score = int(sign(1) == 1)\n### BEGIN HIDDEN TESTS\n"
        "score += sign(-7) == -1\n### END HIDDEN TESTS\nscore",
    ),
    test(
        "zero",
        1,
        "import helper\n### BEGIN HIDDEN TESTS\nassert sign(-7) == -1\n"
        "### END HIDDEN TESTS\n1 if sign(0) == 0 else 0.5",
    ),
    test("large", 0, "if sign(-2) > 0:\n    raise AssertionError('It is too large.')"),
]


def test_feedback_on_partial_credit_and_on_an_edited_module_is_true(tmp_path):
    write_source(tmp_path, {"lab.ipynb": notebook(*COUNTING), "helper.py": "x = 1\n"})
    adopt(tmp_path)
    files = {
        "crash/lab.ipynb": Work(COUNTING).edit("sign", "(n > 0)", "n[0]").text,
        "crash/helper.py": "x = 1\r\n",
        "ones/lab.ipynb": Work(COUNTING).write("sign", "sign = lambda n: 1").text,
        "ones/helper.py": "x = 2\n",
    }
    write_new_folder(tmp_path / "in", files)
    run.grade(run.RunRequest(tmp_path / "in", tmp_path / "out", tmp_path, Settings()))
    crash, ones = (
        (tmp_path / f"out/feedback/lab/{who}.txt").read_text("utf-8")
        for who in ("crash", "ones")
    )
    assert "score = int(sign(1) == 1)" in crash and "differs" not in crash
    assert "Mark: 1 of 3" in ones and "0.5" not in ones
    assert "\nThe test says: It is too large." in ones
    assert "helper.py differs from the helper.py that was provided" in ones


def test_no_hidden_test_reaches_a_student_even_through_their_own_code(term):
    assert SECRET in (term.results / "staff/lab/spy.html").read_text("utf-8")
    for name, data in read_folder(term.results / "feedback").items():
        for secret in (SECRET, "774008", "expected.txt", "wanted"):
            assert secret not in data.decode(), name


def test_a_blank_answer_gets_0_and_the_rest_wait_for_a_marker(term):
    assert "why: 0 of 3 No answer." in term.feedback("blank")
    marks = rows(term.results)
    assert marks["right", "lab"]["max_score"] == "9"
    assert marks["right", "lab"]["reason"] == "Not marked by hand yet: why and names."


def test_the_marking_app_shows_a_notebook_and_takes_its_marks(course):
    site = Site(Session(course / "results"), AccessCheck(URL, "cardlab"))
    client = create_app(site).test_client()
    site.session.file.give_link("Ann")
    client.get(f"/join/{site.session.file.markers()[0].secret}", base_url=URL)
    (id,) = [r.id for r in site.session.records if r.entry.student == "magics"]

    def send(page, **fields):
        fields |= re.findall(r'name="(seen|work)" value="(.*?)"', page)
        options = {"headers": {"Origin": URL}, "follow_redirects": True}
        return client.post(f"/student/{id}", base_url=URL, data=fields, **options).text

    page = client.get(f"/student/{id}", base_url=URL).text
    assert "<msup>" in page and "Added by the student" in page and "No x." in page
    assert "ZeroDivisionError: division by zero (line 3)" in page
    assert not re.search(r"<img[^>]*onerror|<script>", page)
    assert '<button form="item-lab-why/half"' in page
    page = send(page, action="item", key="lab-why/half", on="yes")
    page = send(page, action="line", file=1, line=2, text="Not needed.")
    assert "<b>6.5</b> of 9" in page and "Not needed." in unescape(page)


@pytest.mark.exhaustive
def test_a_changed_source_is_refused_until_it_is_built(course):
    (assignment,) = load_assignments(course)
    more = notebook(*CELLS, test("again", 4, "assert best"))
    (assignment.solution / "lab.ipynb").write_text(more)
    (assignment,) = load_assignments(course)
    assert assignment.points == 9
    with pytest.raises(UserError, match="Run: grade build lab"):
        require_ready(assignment, Options())
    assert list(build([assignment], write=True)) == [assignment.starter / "lab.ipynb"]


@pytest.mark.parametrize(
    "text, says",
    [
        (notebook(cell("1")), "No cell of lab.ipynb is a test"),
        (
            notebook(answer("a", "a = 1"), test("t", 1, "### AUTOTEST a")),
            "only nbgrader can",
        ),
    ],
)
def test_what_cannot_be_adopted_is_refused_and_leaves_nothing(
    tmp_path, monkeypatch, text, says
):
    monkeypatch.setattr(material, "has_nbgrader", lambda: False)
    write_source(tmp_path, {"lab.ipynb": text})
    with pytest.raises(UserError, match=says):
        adopt(tmp_path)
    assert {path.name for path in tmp_path.iterdir()} == {
        "source",
        "nbgrader_config.py",
    }


def test_the_release_is_not_taken_for_the_source(term, tmp_path):
    write_source(tmp_path, {"lab.ipynb": handout_files(term.assignment)["lab.ipynb"]})
    with pytest.raises(UserError, match="seems to be the release"):
        adopt(tmp_path)


@pytest.mark.exhaustive
def test_a_solution_that_fails_is_refused_with_the_cell_to_blame(tmp_path):
    text = notebook(answer("a", "import nowhere\na = 1"), test("t", 1, "assert a"))
    write_source(tmp_path, {"lab.ipynb": text})
    with pytest.raises(UserError, match="(?s)cell 1, line 1.*imported: nowhere"):
        adopt(tmp_path)


@pytest.mark.exhaustive
def test_a_new_version_keeps_what_staff_edited(course):
    settings = course / "assignments/lab/assignment.toml"
    own = '\n[rubric.lab-why]\npoints = 3\nitems.vague = { points = -1, comment = "Vague." }\n'
    text = (
        settings.read_text()
        .replace('"Lab"', '"Sums"')
        .replace("timeout = 1", "timeout = 2")
    )
    settings.write_text(text + own)
    (course / "source/lab/lab.ipynb").write_text(notebook(*CELLS[:6]))
    with pytest.raises(UserError, match="exists already"):
        adopt(course)
    adopt(course, replace=True)
    (assignment,) = load_assignments(course)
    assert (assignment.title, assignment.points) == ("Sums", 3)
    assert notebook_settings(assignment).timeout == 2 and own in settings.read_text()


@pytest.mark.exhaustive
def test_the_commands_work_or_say_why_not(course):
    assert grade("handout", "lab", cwd=course).returncode == 0
    assert read_folder(course / "lab-handout").keys() == {"lab.ipynb", "marks.txt"}
    for command in (
        ("handout", "lab", "--web"),
        ("gradescope", "lab"),
        ("nbgrader", "x"),
    ):
        assert "is a notebook assignment" in grade(*command, cwd=course).stderr
    both = grade(
        "adopt", "x", "--notebook", "source/lab", "--solution", ".", cwd=course
    )
    assert "--notebook goes alone" in both.stderr


@pytest.mark.exhaustive
def test_hangs_cost_only_their_own_cell_without_fork_too(term):
    stubborn = "while True:\n    try:\n        sum(n for n in range(10**12))\n    except BaseException: pass"
    works = [CLASS["hangs"][0], Work().add(stubborn, "best")]
    with notebook_scorer(term.assignment, Options(portable=True)) as scorer:
        results = [
            scorer.mark(Submission("", "lab", data={"lab.ipynb": as_bytes(work.text)}))
            for work in works
        ]
    assert [result.score for result in results] == [5, 5]
    assert not results[0].review and "cell 6 ran out of time" in results[1].review[0]


PLOTS = [
    cell("%matplotlib inline\nimport matplotlib.pyplot as plt\nimport pandas as pd"),
    answer("table", "table = pd.read_csv('marks.csv')\ntable"),
    test(
        "rows",
        1,
        "import numpy as np\nnp.testing.assert_allclose(table.mark.mean(), 6)",
    ),
    by_hand(
        "chart",
        2,
        "table.plot.bar()\nplt.figure().add_subplot(projection='3d');",
        "code",
    ),
]


@pytest.mark.exhaustive
def test_a_marker_sees_tables_and_plots_and_nothing_of_the_students_runs(tmp_path):
    pytest.importorskip("pandas")
    cells = [*PLOTS, by_hand("why", 1, "It is $\\bar{x}$.")]
    files = {"lab.ipynb": notebook(*cells), "marks.csv": "mark\n4\n8\n"}
    write_source(tmp_path, files, "")
    adopt(tmp_path)
    svg = '<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9" onload="alert(3)"/>'
    work = Work(cells).write("why", f"It is $\\frac{{\\sum x_i}}{{n}}$. {HOSTILE}")
    work.add(
        f"from IPython.display import *\ndisplay(SVG({svg!r}), HTML({HOSTILE!r}), Javascript('alert(4)'))",
        "why",
    )
    write_new_folder(
        tmp_path / "in", {"ada/lab.ipynb": work.text, "bo/lab.ipynb": work.text}
    )
    run.grade(run.RunRequest(tmp_path / "in", tmp_path / "out", tmp_path, Settings()))
    wide = Work(cells).add("pd.get_option('display.max_columns')", "why").text
    with notebook_scorer(*load_assignments(tmp_path), Options()) as scorer:
        result = scorer.mark(Submission("", "lab", data={"lab.ipynb": as_bytes(wide)}))
    assert result.cells[-1].outputs[0].text == "20"  # as in Jupyter, not a terminal
    with (
        serving(tmp_path / "out", "--marker", "Ann") as (_, links),
        chromium() as browser,
    ):
        page, dialogs = browser.new_page(viewport={"width": 1400, "height": 1700}), []
        page.on("dialog", lambda dialog: dialogs.append(dialog.dismiss()))
        page.goto(links["Ann"])
        page.click(".who a")
        page.click("#cell-lab-chart footer button")
        page.wait_for_selector("#score b:text-is('3')")
        widths = page.eval_on_selector_all(
            ".outputs > img", "all => all.map(i => i.naturalWidth)"
        )
        assert len(widths) == 3 and min(widths[:2]) > 200 and widths[2] == 9
        assert page.inner_text(".outputs table").split() == ["mark", "0", "4", "1", "8"]
        assert page.is_visible("#cell-lab-why mfrac") and not dialogs


needs_nbgrader = pytest.mark.skipif(not has_nbgrader(), reason="needs nbgrader")


@pytest.mark.exhaustive
@needs_nbgrader
def test_the_real_nbgrader_gives_the_class_the_same_points(term):
    sources = sources_of(term.assignment)
    files = {name: FILES[name] for name in ("lab.ipynb", "marks.txt", "expected.txt")}
    settings = NotebookSettings(timeout=5)
    with nbgrader_course(files, settings) as theirs:
        theirs.release()
        scores = theirs.autograde(
            {who: {"lab.ipynb": w.text} for who, (w, _) in CLASS.items()}
        )
    for who in CLASS:
        assert (
            list(proving.differences(sources, term.result(who), scores[who])) == []
        ), who


@pytest.mark.exhaustive
@needs_nbgrader
def test_adoption_stops_where_nbgrader_differs(tmp_path):
    differs = test("kernel", 1, "import sys\nassert 'ipykernel' not in sys.modules")
    write_source(
        tmp_path, {"lab.ipynb": notebook(by_hand("why", 1, "So."), differs)}, ""
    )
    with pytest.raises(
        UserError, match=r"nbgrader gives 0 for kernel .* and cardlab 1\."
    ):
        adopt(tmp_path, with_nbgrader=True)
    assert not (tmp_path / "assignments").exists()
