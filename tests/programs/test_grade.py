"""`grade PATH`, as an instructor runs it."""

import re
import shutil

import pytest
from kit import ASSIGNMENTS, ROOT, grade, mark, reference, rows, write
from lms_downloads import notebook

from autograder._diagnosis.causes import causes
from autograder._feedback.blocks.text import differing_lines
from autograder._feedback.plain_text import finding_lines
from autograder._records import Diff

# Right on every public deck, and wrong on most others.
ONLY_UNSEEN = (
    "twenty_one.py",
    "    crand.srand(seed)\n",
    '    if seed > 99:\n        raise ValueError(f"leaked {seed}")\n    crand.srand(seed)\n',
)


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("class")
    folder = root / "submissions"
    for name, assignment in ASSIGNMENTS.items():
        shutil.copytree(assignment.solution, folder / f"reference {name}")
        shutil.copytree(assignment.starter, folder / f"starter {name}")
        for style in (ROOT / "tests/correct" / name).iterdir():
            shutil.copytree(style, folder / f"correct {name} {style.name}")
    write(
        folder / "ace",
        reference("twenty_one", "twenty_one.py", "return 11", "return 1"),
    )
    write(
        folder / "syntax",
        reference("twenty_one", "card.py", "class Card:", "class Card"),
    )
    write(
        folder / "hang",
        reference(
            "twenty_one",
            "card.py",
            "        return self._suit",
            "        while True:\n            pass",
        ),
    )
    write(folder / "unseen", reference("twenty_one", *ONLY_UNSEEN))
    write(folder / "empty", {})
    run = grade("submissions", cwd=root)
    assert run.returncode == 0, run.stderr
    return root


def by_student(results):
    return {student: row for (student, _), row in rows(results).items()}


def feedback(root, student):
    return (root / "results/feedback/twenty_one" / f"{student}.txt").read_text("utf-8")


@pytest.mark.exhaustive
def test_correct_work_gets_100_and_the_starter_0(graded):
    marks = {
        who: (r["status"], r["score"])
        for who, r in by_student(graded / "results").items()
    }
    correct = [
        mark for who, mark in marks.items() if who.startswith(("correct", "reference"))
    ]
    assert correct == [("graded", "100")] * 10
    assert marks["starter twenty_one"] == marks["starter blackjack"] == ("graded", "0")


@pytest.mark.exhaustive
def test_broken_work_gets_its_row_and_a_reason(graded):
    found = by_student(graded / "results")
    assert "does not parse" in found["syntax"]["reason"]
    assert "still running" in found["hang"]["reason"]
    assert float(found["syntax"]["score"]) >= 50  # the game, beside a working Card
    assert (found["empty"]["status"], found["empty"]["score"]) == ("needs review", "")
    assert found["empty"]["reason"]


@pytest.mark.exhaustive
def test_feedback_shows_the_first_differing_line(graded):
    assert re.search(
        r"expected +Ace of \w+ +Total: 11\n +yours +Ace of \w+ +Total: 1\n",
        feedback(graded, "ace"),
    )


@pytest.mark.exhaustive
def test_a_second_run_gives_identical_marks(graded):
    grade(
        "submissions", "--out", "again", "--jobs", "1", cwd=graded, PYTHONHASHSEED="7"
    )
    first, second = by_student(graded / "results"), by_student(graded / "again")
    assert {k: r["score"] for k, r in first.items()} == {
        k: r["score"] for k, r in second.items()
    }


@pytest.mark.exhaustive
def test_hidden_checks_show_only_their_title_until_revealed(graded, tmp_path):
    assert "A hidden check failed" in feedback(graded, "unseen")
    for file in (graded / "results/feedback/twenty_one").glob("unseen.*"):
        assert not re.search(r"leaked \d", file.read_text("utf-8"))
    grade(graded / "submissions/unseen", "--reveal", cwd=tmp_path)
    assert re.search(r"leaked \d", feedback(tmp_path, "unseen"))


@pytest.mark.exhaustive
def test_the_secret_chooses_the_hidden_games():
    def seen_by_staff(secret):
        (result,) = mark(
            "twenty_one", {"a": reference("twenty_one", *ONLY_UNSEEN)}, secret=secret
        ).values()
        return causes(result, "staff")[0].finding.summary

    assert seen_by_staff("one") == seen_by_staff("one") != seen_by_staff("two")


@pytest.mark.exhaustive
def test_a_latecomer_leaves_the_other_rows_alone(graded, tmp_path):
    shutil.copytree(graded / "results", tmp_path / "results")
    before = rows(tmp_path / "results")
    grade(write(tmp_path / "late", reference("blackjack")), cwd=tmp_path)
    after = rows(tmp_path / "results")
    assert after.pop(("late", "blackjack"))["score"] == "100"
    assert after == before


SLIPS = {
    "You wrote setCard, but the name must be exactly set_card": (
        "def set_card",
        "def setCard",
    ),
    "Did you mean self._face?": ("return self._face", "return _face"),
    "first parameter must be self": ("def get_suit(self)", "def get_suit()"),
    "must be exactly __init__": ("def __init__", "def _init_"),
    "Is `import crand` missing": ("import crand", ""),
    "only if brackets follow": ("crand.rand() % 13", "crand.rand % 13"),
    "has a plain str": ("if suit in", "if suit.name in"),
    "curly quotes": ('end=""', "end=“”"),
    "is not your class": ("crand.rand() % 4", "range(4).face"),
}


@pytest.fixture(scope="module")
def slipped():
    works = {
        words: reference("twenty_one", "card.py", *e) for words, e in SLIPS.items()
    }
    return mark("twenty_one", works)


@pytest.mark.exhaustive
@pytest.mark.parametrize("words", SLIPS)
def test_common_slips_of_the_pen_are_explained(slipped, words):
    result = slipped[words]
    text = " ".join(finding_lines(causes(result)[0].finding, result.submission.files))
    assert words in text and "card.py, line" in text


@pytest.mark.exhaustive
@pytest.mark.parametrize(
    "old, new, words",
    [
        ("def __len__", "def __length__", "must be exactly __len__"),
        ("def __len__", "def size", "has no len()"),
        ("from node import Node", "", "Is `from node import Node` missing"),
    ],
)
def test_what_a_list_lacks_is_not_blamed_on_the_queue(old, new, words):
    work = reference("blackjack", "linked_list.py", old, new)
    (result,) = mark("blackjack", {"a": work}).values()
    text = " ".join(finding_lines(causes(result)[0].finding, work))
    assert words in text and "linked_list.py" in text
    assert "linked_queue.py" not in text


@pytest.mark.exhaustive
def test_feedback_does_not_quote_the_scratch_folder():
    work = reference("twenty_one", "card.py", "class Card", "class card")
    (result,) = mark("twenty_one", {"a": work}).values()
    last = causes(result)[0].finding.session[-1]
    assert last == "ImportError: cannot import name 'Card' from 'card'"


@pytest.mark.exhaustive
def test_a_queue_with_helpers_on_a_broken_list_keeps_its_marks():
    folder = ROOT / "tests/correct/blackjack/helper_files"
    files = {path.name: path.read_text("utf-8") for path in folder.glob("*.py")}
    files["linked_list.py"] += "\n\nLinkedList.remove_from_head = lambda self: None\n"
    (result,) = mark("blackjack", {"a": files}).values()
    lost = {part.part for part in result.parts if part.score < part.points}
    assert lost == {"list", "together"}


@pytest.mark.exhaustive
def test_exiting_or_pausing_after_the_game_is_no_fault():
    last = "announce_result(scores[1], scores[2])"
    endings = ["exit()", "input()", 'input("Press Enter")']
    works = {
        e: reference("twenty_one", "twenty_one.py", last, f"{last}\n    {e}")
        for e in endings
    }
    assert [result.score for result in mark("twenty_one", works).values()] == [
        100,
        100,
        97,
    ]


def test_two_lines_never_look_the_same():
    ours, theirs = differing_lines(
        Diff(("Ace of Clubs",), ("A\u0441e of Clubs",), 0, 0)
    )
    assert (ours[1], theirs[1]) == ("Ace", "A\\u0441e")


@pytest.mark.parametrize(
    "arguments, words",
    [
        (["demmo"], "Did you mean demo?"),
        (["no/such/folder"], "folder"),
        (["handout", "blackjak"], "Did you mean blackjack?"),
        (["solutions", "--jobs", "0"], "--jobs"),
        (["solutions", "--settings", "absent.toml"], "absent.toml"),
        (["solutions", "--out", "README.md"], "README.md"),
    ],
)
def test_a_mistyped_command_gets_a_useful_line(arguments, words):
    run = grade(*arguments)
    assert run.returncode == 2
    assert words in run.stderr and "Traceback" not in run.stderr


@pytest.mark.exhaustive
def test_a_notebooks_cell_beats_the_file_that_it_last_wrote(tmp_path):
    files = reference("twenty_one")
    cells = notebook(*(f"%%writefile {name}\n{text}" for name, text in files.items()))
    stale = reference("twenty_one", "twenty_one.py", "return 11", "return 1")
    folder = write(tmp_path / "ada", stale | {"twenty_one.ipynb": cells})
    (folder / "_engine").mkdir()
    grade(folder, cwd=tmp_path)
    (row,) = rows(tmp_path / "results").values()
    assert (row["student"], row["score"], row["status"]) == (
        "ada",
        "100",
        "needs review",
    )
