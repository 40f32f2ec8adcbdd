"""Intake: whose work it is, which files are graded, and what is refused."""

import io
import json
import os
import stat
import subprocess
import sys
import zipfile

import black
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lms_downloads import LMSS, MESSES, cell, notebook, pack, receipt, write, zipped

from autograder._course.discovery import bundled_course, load_assignments
from autograder._course.starters import provided_files, starter_files
from autograder._errors import UserError
from autograder._intake import (
    HandIn,
    Skipped,
    feedback_name,
    notebook_files,
    read_submissions,
    unpack,
)

COURSE = BLACKJACK, TWENTY_ONE = load_assignments(bundled_course())
GAME = TWENTY_ONE.read_solution(TWENTY_ONE.files)
LISTS = BLACKJACK.read_solution(BLACKJACK.files)
STUBS = starter_files(TWENTY_ONE)
CARD, PLAY = GAME["card.py"], GAME["twenty_one.py"]
OTHER_CARD = CARD + "\nEXTRA = 1\n"


def under(folder, files):
    return {f"{folder}/{name}": text for name, text in files.items()}


def read(path, assignments=COURSE, **options):
    with read_submissions(path, assignments, **options) as download:
        return [each.submission for each in download if isinstance(each, HandIn)]


def warnings(path, assignments=COURSE, **options):
    with read_submissions(path, assignments, **options) as download:
        return [each.warning for each in download if isinstance(each, Skipped)]


def rows(path, assignments=COURSE):
    return [(each.student, each.assignment) for each in read(path, assignments)]


@pytest.fixture
def hand_in(tmp_path):
    """Ann's submission, from a class in which Bob's must come to no harm."""

    def hand_in(files, assignments=COURSE):
        write(tmp_path, under("ann", files) | under("bob", GAME) | {"ann/": ""})
        found = {each.student: each for each in read(tmp_path, assignments)}
        assert len(read(tmp_path, assignments)) == 2
        assert (found["bob"].files, found["bob"].review) == (GAME, ())
        return found["ann"]

    return hand_in


# Whole downloads


@pytest.mark.parametrize("as_zip", [True, False])
@pytest.mark.parametrize("lms", LMSS)
def test_every_mess_in_every_lms_gives_the_clean_files(tmp_path, lms, as_zip):
    students = {}
    for number in range(2 * len(MESSES)):
        work = GAME if number < len(MESSES) else LISTS
        card = f"import helper\n# café {number}\n{work['card.py']}"
        students[f"s{number}"] = work | {"card.py": card, "helper.py": "X = 1\n"}
    path, keys = pack(students, lms, tmp_path, as_zip=as_zip)
    with read_submissions(path, COURSE) as download:
        found = [each.submission for each in download]
    assert len(download) == len(students)
    assert len(found) == len(students)
    assert sum("turtle.py" in s.files for s in found) == 2
    for submission in found:
        submission.files.pop("turtle.py", None)
    assert {s.student: s.files for s in found} == {
        keys[student]: files for student, files in students.items()
    }
    assert [s.review for s in found if s.review] == []
    assert lms in download.format.lower() or lms == "zips"


@pytest.mark.parametrize("lms", LMSS)
def test_a_latecomer_gets_the_same_key_alone(tmp_path, lms):
    path, keys = pack({"ann": GAME}, lms, tmp_path, messes=["zip"], as_zip=False)
    for each in (
        path,
        max(path.iterdir(), key=lambda p: len(p.name) * (p.stem != "index")),
    ):
        assert [(s.student, s.files) for s in read(each)] == [(keys["ann"], GAME)]


@pytest.mark.parametrize("lms", LMSS)
def test_a_download_is_found_inside_folders(tmp_path, lms):
    path, keys = pack({"ann": GAME, "bob": GAME}, lms, tmp_path / "top" / "week 3")
    assert [s.student for s in read(tmp_path / "top")] == list(keys.values())


@pytest.mark.parametrize(
    "entry, key, name, ids, submitted",
    [
        ("quill_4821_990017_card.py", "quill_4821", "quill", {"canvas": "4821"}, ""),
        ("q_4821_990017_21_card.py", "q_4821", "q", {"canvas": "4821"}, ""),
        ("q_7_12_card.py", "q_7", "q", {"canvas": "7"}, ""),
        ("team_1_4821_9901_card.py", "team_1_4821", "team_1", {"canvas": "4821"}, ""),
        ("LATE_anon_x7Yq2_9901_card.py", "anon_x7Yq2", "", {}, ""),
        (
            "A Q_55_assignsubmission_file_/card.py",
            "A_Q_55",
            "A Q",
            {"moodle": "55"},
            "",
        ),
        (". Q_55_assignsubmission_file_card.py", "Q_55", ". Q", {"moodle": "55"}, ""),
        ("Red_assignsubmission_file/card.py", "Red", "Red", {"group": "Red"}, ""),
        *(
            (
                f"70-88 - A Q - {time}card.py",
                "A_Q_70",
                "A Q",
                {"brightspace": "70"},
                iso,
            )
            for time, iso in {
                "Mar 2, 2026 905 PM - ": "2026-03-02T21:05:00",
                "March 2, 2026 12:05 AM/": "2026-03-02T00:05:00",
                "2 March 2026 2105/": "2026-03-02T21:05:00",
                "2 okt 2026 2105/": "",
            }.items()
        ),
        (
            "Lab 3_a.q7_attempt_2026-03-02-21-05-07_card.py",
            *("a.q7", "", {"username": "a.q7"}, "2026-03-02T21:05:07"),
        ),
    ],
)
def test_lms_names(tmp_path, entry, key, name, ids, submitted):
    (only,) = read(write(tmp_path, {"d.zip": zipped({entry: CARD})}) / "d.zip")
    assert (only.student, only.name, only.ids) == (key, name, ids)
    assert (only.submitted, only.files) == (submitted, {"card.py": CARD})


def test_canvas_lateness_typed_answers_and_strays(tmp_path):
    names = ["a_LATE_101_901_card.py", "b--c-late_102_902_card.py"]
    names += ["slate_103_903_card.py", "t_104_text.html", "notes.txt", ".secret/x.py"]
    write(tmp_path, dict.fromkeys(names, CARD))
    late = {s.student: (s.late, bool(s.review)) for s in read(tmp_path)}
    assert late == {
        "a_101": (True, False),
        "b--c_102": (True, False),
        "slate_103": (False, False),
        "t_104": (False, True),
    }
    assert [warning.split()[0] for warning in warnings(tmp_path)] == [
        ".secret",
        "notes.txt",
    ]


@pytest.mark.parametrize("suffix", ["/card.py", ".zip"])
def test_numbers_in_plain_names_do_not_merge_students(tmp_path, suffix):
    content = zipped(GAME) if suffix == ".zip" else CARD
    names = ["cs_101_2026_ann", "cs_101_2026_bob"]
    write(tmp_path, {name + suffix: content for name in names})
    assert [s.student for s in read(tmp_path)] == names


def blackboard(day, files, username="a_q"):
    stem = f"Lab_3_a_q_attempt_2026-03-0{day}-21-05-07"
    stored = {name: f"{stem}_{name.encode().hex()}" for name in files}
    text = receipt({"name": "Ada (Addy) Quill", "username": username}, stored)
    return {stored[name]: files[name] for name in files} | {f"{stem}.txt": text}


def test_one_whole_attempt_is_graded_and_named(tmp_path):
    write(tmp_path, blackboard(1, GAME) | blackboard(2, {"card.py": OTHER_CARD}))
    (last,), (first,) = read(tmp_path), read(tmp_path, attempt="first")
    assert (first.files, first.review, first.name) == (GAME, (), "Ada (Addy) Quill")
    assert first.notes == ("Graded the first of 2 attempts (2026-03-01 21:05:07).",)
    assert (last.student, last.files) == ("a_q", {"card.py": OTHER_CARD})
    assert "lacks twenty_one.py" in last.review[0]


def test_doubtful_receipts_are_flagged(tmp_path):
    (group,) = read(write(tmp_path / "1", blackboard(1, GAME, username="zed")))
    assert "The receipt names" in group.review[0]
    (short,) = read(write(tmp_path / "2", dict(list(blackboard(1, GAME).items())[1:])))
    assert "not in the download" in short.review[0]
    (lone,) = read(write(tmp_path / "3", dict(list(blackboard(1, GAME).items())[:1])))
    assert "No receipt" in lone.review[0]


def test_attempts_that_cannot_be_ordered_are_flagged(tmp_path):
    for day in (9, 10):
        write(tmp_path, under(f"70-88 - A Q - {day} okt 2026 2105", GAME))
    assert "out of order" in read(tmp_path)[0].review[0]


@pytest.mark.parametrize(
    "stamp, submitted",
    [
        ("2026-03-02 21:05:07.000000 UTC\n", "2026-03-02T21:05:07+00:00"),
        ("2026-03-02 21:05:07.000000 America/Chicago", "2026-03-02T21:05:07-06:00"),
        ("2026-03-02 21:05:07.000000 +0530", "2026-03-02T21:05:07+05:30"),
        ("2026-03-02 21:05:07", "2026-03-02T21:05:07"),
        ("", ""),
        ("Tuesday", ""),
    ],
)
def test_nbgrader_has_a_time_for_each_assignment(tmp_path, stamp, submitted):
    write(tmp_path / "ann/twenty_one", GAME | {"timestamp.txt": stamp})
    write(
        tmp_path / "ann/blackjack",
        {"b.ipynb": "{", "timestamp.txt": "2026-01-01 00:00"},
    )
    broken, game = read(tmp_path)
    assert (game.ids, game.submitted) == ({"username": "ann"}, submitted)
    assert bool(game.review) == (stamp == "Tuesday")
    assert (broken.assignment, broken.submitted) == ("blackjack", "2026-01-01T00:00:00")
    assert rows(tmp_path / "ann/twenty_one") == [("ann", "twenty_one")]


# Plain layouts


@pytest.mark.parametrize("shape", ["{student}/{name}", "{name}/{student}"])
def test_a_tree_of_several_assignments(tmp_path, shape):
    expected = [("ann", "blackjack"), ("ann", "twenty_one"), ("bob", "blackjack")]
    for student, name in expected:
        files = GAME if name == "twenty_one" else LISTS
        write(tmp_path / shape.format(student=student, name=name), files)
    assert sorted(rows(tmp_path)) == expected
    assert [(s.student, s.files) for s in read(tmp_path, [TWENTY_ONE])] == [
        ("ann", GAME)
    ]
    assert "bob is filed under blackjack" in warnings(tmp_path, [TWENTY_ONE])[-1]


@pytest.mark.parametrize(
    "path, files",
    [
        ("ann", under("ann", GAME | {"tests/test_card.py": "", "lib/x.py": ""})),
        ("ann", under("ann/src", GAME)),
        ("ann", {"ann/twenty_one.zip": zipped(GAME)}),
        ("ann", under("ann", {"MyCard.py": CARD, "pictures/a.png": ""})),
        ("ann.zip", {"ann.zip": zipped(under("my things", GAME))}),
        ("ann.ipynb", {"ann.ipynb": notebook(CARD, PLAY)}),
        ("late", under("late/ann", GAME) | {"late/fetch.py": ""}),
        ("submissions.zip", {"submissions.zip": zipped(under("ann", GAME))}),
        ("c", under("c/submitted/ann/ps1", GAME) | under("c/source/ps1", GAME)),
    ],
)
def test_one_student(tmp_path, path, files):
    assert rows(write(tmp_path, files) / path) == [("ann", "twenty_one")]


def test_the_reference_solutions_come_through_untouched():
    found = read(bundled_course() / "solutions")
    assert [(s.files, s.notes, s.review) for s in found] == [
        (LISTS, (), ()),
        (GAME, (), ()),
    ]


def test_strays_and_results_are_not_students(tmp_path):
    for folder in ("ann", "bob", "out/sources"):
        write(tmp_path / folder, GAME)
    write(tmp_path, {"card.py": CARD, "cy.rar": "Rar!"})
    out = {"ignore": [tmp_path / "out"]}
    assert [s.student for s in read(tmp_path, **out)] == ["ann", "bob", "cy"]
    assert warnings(tmp_path, **out) == [
        "card.py belongs to no student, and was not graded."
    ]


def test_keys_are_safe_and_distinct_on_any_system(tmp_path):
    names = ["Ann", "ann", "a:b", "a_b", "CON", "dot.", "é", "e\u0301", "x" * 300]
    download = zipped({f"{name}/card.py": CARD for name in names})
    keys = {s.source: s.student for s in read(write(tmp_path, {"d": download}) / "d")}
    assert [name for name in names if keys[name] == name] == ["Ann", "a_b", "e\u0301"]
    assert len({key.casefold() for key in keys.values()}) == len(names)
    assert keys["a:b"].startswith("a_b-") and len(keys["x" * 300]) < 240


@pytest.mark.parametrize(
    "path, message",
    [
        ("clas", "Did you mean class"),
        ("class", "nothing in it"),
        ("cut.zip", "cut short"),
        ("all.rar", "unpack it"),
    ],
)
def test_a_bad_path(tmp_path, path, message):
    write(tmp_path, {"class/": "", "cut.zip": zipped(GAME)[:-30], "all.rar": "Rar!"})
    with pytest.raises(UserError, match=message):
        read(tmp_path / path)


# Which assignment


@pytest.mark.parametrize("assignment", COURSE, ids=lambda each: each.name)
def test_a_whole_untouched_handout_is_ordinary(hand_in, assignment):
    machinery = ["pack.py", "checks/conftest.py", "_engine/card.py", "pytest.ini"]
    stubs = starter_files(assignment)
    ann = hand_in(stubs | provided_files(assignment) | dict.fromkeys(machinery, "x"))
    assert (ann.assignment, ann.files) == (assignment.name, stubs)
    assert ann.notes == ann.review == ()


@pytest.mark.parametrize("name", ["card.py", "deck_of_cards.py"])
def test_a_shared_file_name_is_told_by_content(hand_in, name):
    ann = hand_in({name: LISTS[name], "card.py": LISTS["card.py"]})
    assert (ann.assignment, ann.review) == ("blackjack", ())
    assert "Missing:" in ann.notes[0] and "node.py" in ann.notes[0]


def test_no_evidence_takes_the_assignment_of_the_class(tmp_path):
    write(tmp_path, {"ann/": "", "al/card.py": "x = 1"} | under("bob", GAME))
    assert {name for _, name in rows(tmp_path)} == {"twenty_one"}
    write(tmp_path / "cy", LISTS)
    assert rows(tmp_path)[2:] == [("al", ""), ("ann", "")]


def test_the_wrong_assignment_is_not_graded_as_this_one(hand_in):
    ann = hand_in(LISTS, [TWENTY_ONE])
    assert ann.files == {} and "work for blackjack" in ann.review[0]


def test_a_folder_reused_for_the_next_assignment(tmp_path):
    lists, game = read(write(tmp_path, GAME | LISTS))
    assert (lists.files, lists.review) == (LISTS, ())
    assert list(game.files) == ["twenty_one.py"] and game.review


def test_a_helper_may_have_a_name_from_another_assignment(hand_in):
    files = GAME | {"card.py": "import node\n" + CARD, "node.py": LISTS["node.py"]}
    assert hand_in(files).files == files


# Which files


def test_python_may_quote_the_original(hand_in):
    files = GAME | {"card.py": "#include <iostream>\n" + CARD}
    assert hand_in(files).files == files


@pytest.mark.parametrize(
    "name",
    ["CARD.PY", "card copy.py", "Copy of card.py", "card.py.py", "card.txt", "card"]
    + [
        "ann_card_final.py",
        "card.py-1.txt",
        f"card-{'a' * 8}{'-aaaa' * 4}{'a' * 8}.py",
    ],
)
def test_one_clear_candidate_is_used_with_a_note(hand_in, name):
    ann = hand_in({name: CARD, "twenty_one.py": PLAY})
    assert (ann.files, ann.review) == (GAME, ())
    assert ann.notes == (f"{name} was graded as card.py.",)


@pytest.mark.parametrize(
    "files, reason",
    [
        ({"card.py": STUBS["card.py"], "card (1).py": CARD}, "no work in it"),
        ({"card.py": "# Ann\n" + STUBS["card.py"], "mine.py": CARD}, "no work in it"),
        ({"card.py": STUBS["card.py"], "old/card.py": CARD}, "no work in it"),
        ({"card.py": "", "card2.py": CARD}, "no work in it"),
        ({"card.py": CARD, "card-2.py": OTHER_CARD}, "different versions"),
        ({"card.py": CARD, "new/card.py": OTHER_CARD}, "different versions"),
        ({"part1.py": CARD}, "looks like it"),
    ],
)
def test_a_doubtful_choice_is_graded_and_flagged(hand_in, files, reason):
    ann = hand_in(files | {"twenty_one.py": PLAY})
    assert ann.files.items() >= GAME.items() and reason in ann.review[0]


@pytest.mark.parametrize(
    "extra",
    [
        {"card (1).py": CARD},
        {"card_old.py": OTHER_CARD},
        {"backup/card.py": OTHER_CARD},
        {"test_card.py": "from card import Card\n"},
        {"twenty_one.txt": "Player 1:\n"},
        {"scratch.ipynb": notebook("1 + 1")},
        {"upload.zip": zipped(GAME)},
        under("as given", STUBS),
    ],
    ids=lambda extra: min(extra),
)
def test_harmless_extras_are_not_flagged(hand_in, extra):
    ann = hand_in(GAME | extra)
    beside = {
        n: text for n, text in extra.items() if n.endswith(".py") and "/" not in n
    }
    assert (ann.files, ann.review) == (GAME | beside, ())


def test_a_missing_file_is_flagged_if_it_may_be_there(hand_in):
    ann = hand_in({"card.py": CARD, "game.py": "print('Player 1:')"})
    assert "Missing: twenty_one.py" in ann.notes[0] and "game.py" in ann.review[0]


def test_attempts_in_folders_are_not_mixed(hand_in):
    ann = hand_in(under("v1", GAME) | {"v2/card.py": OTHER_CARD})
    assert ann.files == {"card.py": OTHER_CARD} and "lacks" in ann.review[0]


@pytest.mark.parametrize(
    "line, becomes",
    [
        ("from Card import Card", "from card import Card"),
        ("import Card", "import card as Card"),
        ("import Card as c", "import card as c"),
        ("from DeckOfCards import X", "from deck_of_cards import X"),
    ],
)
def test_imports_follow_a_renamed_file(hand_in, line, becomes):
    files = {"Card.py": CARD, "DeckOfCards.py": "", "twenty_one.py": f"{line}\n{PLAY}"}
    assert hand_in(files).files == GAME | {"twenty_one.py": f"{becomes}\n{PLAY}"}


@pytest.mark.parametrize(
    "line",
    [
        "import os, a as b",
        "from a import (\n  x)",
        "if True: import a",
        "import os; import \\\n  a",
        "import importlib; importlib.import_module('a')",
    ],
)
def test_helpers_are_kept(hand_in, line):
    files = GAME | {"card.py": f"{line}\n{CARD}", "a.py": "from pkg.b import c"}
    files |= {"pkg/__init__.py": "", "pkg/b.py": "from . import c", "pkg/c.py": ""}
    kept = hand_in(under("x/y", files | {"unused.py": "", "conftest.py": ""})).files
    assert kept == files | {"unused.py": ""}


@pytest.mark.parametrize(
    "name, note",
    [
        ("deck_of_cards.py", "instructor's copy"),
        ("conftest.py", "ignored"),
        ("random.py", "hides Python's own random"),
    ],
)
def test_files_that_earn_a_note(hand_in, name, note):
    ann = hand_in(GAME | {name: "x = 1\n"})
    assert ann.review == () and note in ann.notes[0]
    assert (name in ann.files) == (name == "random.py")


@pytest.mark.parametrize(
    "name, content",
    [
        ("essay.pdf", b"%PDF"),
        ("essay.docx", zipped({"word/document.xml": ""})),
        ("work.rar", b"Rar!"),
        ("card.cpp", "int main() {}"),
        ("card.py", "#include <iostream>\nclass Card {};"),
        ("card.py", "{\\rtf1 class Card:"),
        ("card.py", ""),
        ("work.ipynb", notebook(CARD)[:-40]),
        ("work.ipynb", "[" * 100_000),
        ("work.ipynb", '{"cells": [1]}'),
        ("work.ipynb", notebook("%%file card.py\n" + "#" * unpack.MAX_SOURCE)),
        ("work.ipynb", notebook(CARD, "x = 1\n" * 20_000)),
        ("work.zip", zipped(GAME)[:-30]),
        ("work.zip", zipped({"card.py": "#" * (unpack.MAX_SOURCE + 1)})),
    ],
    ids=lambda value: value[:10] if isinstance(value, str) else "",
)
def test_nothing_gradable_says_what_was_found(hand_in, name, content):
    ann = hand_in({name: content})
    assert (ann.assignment, ann.files) == ("twenty_one", {})
    assert name in ann.review[0]


# Limits


def special_zip(name, content="", flags=0, **fields):
    info = zipfile.ZipInfo(name)
    for field, value in fields.items():
        setattr(info, field, value)
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(info, content)
        info.flag_bits |= flags
    return buffer.getvalue()


def nested(depth):
    return zipped({"z.zip": nested(depth - 1)} if depth > 1 else GAME)


@pytest.mark.parametrize(
    "archive, reason",
    [
        (zipped(GAME | {"../../card.py": ""}), "leads out"),
        (zipped(GAME | {"a\\..\\..\\card.py": ""}), "leads out"),
        (zipped(GAME | {"/card.py": ""}), "leads out"),
        (
            special_zip(
                "card.py", "../../bob/card.py", external_attr=stat.S_IFLNK << 16
            ),
            "link",
        ),
        (special_zip("card.py", CARD, flags=1), "password"),
        (special_zip("card.py", CARD, compress_type=zipfile.ZIP_BZIP2), "unusual"),
        (nested(unpack.MAX_NESTING + 1), "zips within zips"),
        (zipped({"a/" * 40 + "card.py": CARD}), "30 deep"),
        (zipped({f"{n}.png": "" for n in range(2001)}), "2,000 files"),
        (special_zip("a", b"PK\x01\x02" * 50_001), "50,000 entries"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_costs_one_student(hand_in, archive, reason):
    ann = hand_in({"work.zip": archive})
    assert ann.files == {} and reason in ann.review[0]


def test_a_zip_is_refused_for_what_it_unpacks_to(hand_in, monkeypatch):
    monkeypatch.setattr(unpack, "MAX_TOTAL", 2**20)
    ann = hand_in({"work.zip": zipped(GAME | {"zeros": bytes(2**20)})})
    assert ann.files == {} and "unpacks to more than 1 MB" in ann.review[0]


@pytest.mark.skipif(sys.platform == "win32", reason="needs links and named pipes")
def test_links_and_pipes(tmp_path):
    write(tmp_path, under("bob", GAME) | {"ann/": "", "cy/mine.py": CARD, "di/": ""})
    write(tmp_path, {"cy/twenty_one.py": PLAY})
    (tmp_path / "ann/card.py").symlink_to("../bob/card.py")
    (tmp_path / "cy/card.py").symlink_to("mine.py")
    (tmp_path / "ed").symlink_to("bob")
    os.mkfifo(tmp_path / "di/card.py")
    found = {s.student: (bool(s.files), bool(s.review)) for s in read(tmp_path)}
    graded, refused = dict.fromkeys(["bob", "cy"], (True, False)), (False, True)
    assert found == graded | dict.fromkeys(["ann", "di", "ed"], refused)


ARCHIVE = zipped(GAME)


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.integers(1, 250), st.integers(0, 255))
def test_a_damaged_zip_is_read_rightly_or_said_to_be_short(tmp_path_factory, at, byte):
    damaged = bytearray(ARCHIVE)
    damaged[-at] = byte
    folder = write(tmp_path_factory.getbasetemp() / "fuzz", {"ann.zip": damaged})
    (ann,) = read(folder, [TWENTY_ONE])
    assert ann.files == GAME or ann.review or "Missing" in " ".join(ann.notes)


# Notebooks


def files_of(*cells, assignment=TWENTY_ONE):
    return notebook_files(json.loads(notebook(*cells)), assignment)


@pytest.mark.parametrize(
    "magic",
    ["%%file card.py\n", "%%writefile './card.py'\n", "\n%%module card\n", ""]
    + ["# mine\n%%writefile /content/card.py\n"],
)
def test_an_answer_cell_is_its_file(magic):
    answer = cell(magic + CARD.rstrip(), grade_id="card", solution=True)
    locked = cell("%%file card.py\nclass Card: ...", grade_id="x", solution=False)
    assert files_of(answer, locked) == {"card.py": CARD}


def test_cells_overwrite_and_append():
    cells = ["%%file card.py\nold", "%%file card.py\na", "%%writefile -a card.py\nb"]
    assert files_of(*cells) == {"card.py": "a\nb\n"}


def as_cells(files):
    """The code as it would be typed into one notebook, with no imports between parts."""
    own = tuple(f"from {name[:-3]} import" for name in files)
    for text in files.values():
        lines = [line for line in text.split("\n") if not line.startswith(own)]
        yield "\n".join(line for line in lines if "SOLUTION" not in line)


@pytest.mark.parametrize("assignment", COURSE, ids=lambda each: each.name)
def test_a_free_form_notebook_plays_the_same_game(tmp_path, assignment):
    reference = assignment.read_solution(assignment.files)
    trials = ["%pip install black", "!echo it's", "%%bash\nclass Card:", "main()"]
    trials += ["deck = DeckOfCards()\ncard = deck.draw()\ntotal = int(input())"]
    cells = ["class Card:\n  first = (", *("%%time\n" + c for c in as_cells(reference))]
    (ann,) = read(write(tmp_path, {"a.ipynb": notebook(*cells, *trials)}) / "a.ipynb")
    assert (ann.assignment, ann.review) == (assignment.name, ())
    for text in ann.files.values():
        assert black.format_str(text, mode=black.Mode()) == text
    games = [
        subprocess.run(
            [sys.executable, f"{assignment.name}.py", "--seed", "3"],
            cwd=write(tmp_path / str(index), files | provided_files(assignment)),
            input=b"1\n2\n",
            capture_output=True,
            check=True,
        ).stdout
        for index, files in enumerate([reference, ann.files])
    ]
    assert games[0] == games[1]


def test_free_form_code_brings_what_it_uses():
    needed = [
        "import functools",
        "names = {}",
        "for n in range(3):\n    names[n] = '''\nx'''",
        "WIDTH: int = 3",
        "# Cached.\n@functools.cache\ndef label(n):\n    return f'{names[n]:{WIDTH}}'",
        "class Card:\n    def show(self, card):\n        return label(card)",
    ]
    text = files_of(
        "import numpy", "card = 1", *needed, "print(names)", "from card import Card"
    )["card.py"]
    assert text.split() == "\n".join(needed).split()


def test_a_notebook_that_cannot_be_shared_out_is_flagged(hand_in):
    ann = hand_in({"a.ipynb": notebook(CARD, "while True:\n    print('Player 1:')")})
    assert list(ann.files) == ["card.py"] and "a.ipynb" in ann.review[0]


@pytest.mark.parametrize(
    ("entry", "name", "given", "time"),
    [
        (
            "aquill7 Ada Quill - Mar 2, 2026 1035 PM/card.py",
            "Ada Quill",
            "aquill7",
            "02T22",
        ),
        (
            "Ada Quill 101234567- Mar 2, 2026 1035 PM/card.py",
            "Ada Quill",
            "101234567",
            "02T22",
        ),
        (
            "N0123457 - Bo Neil- 5 March, 2026 935 PM - card.py",
            "Bo Neil",
            "N0123457",
            "05T21",
        ),
        (
            "A00123456_Ada_Quill_Mar 2, 2026 1035 PM_card.py",
            "Ada Quill",
            "A00123456",
            "02T22",
        ),
        (
            "May March-Li - May 2, 2026 12:35 AM - card.py",
            "May March-Li",
            None,
            "02T00",
        ),
    ],
)
def test_brightspace_as_sites_name_it(tmp_path, entry, name, given, time):
    (work,) = read(write(tmp_path, {f"202020-29393 - {entry}": CARD}))
    assert (work.name, work.ids.get("given id")) == (name, given)
    assert work.submitted.endswith(f"{time}:35:00") and work.files == {"card.py": CARD}
    wanted = f"202020-29393 - {entry}".replace("card.py", "feedback.html")
    assert feedback_name(work) == ("Brightspace", wanted, "")


def test_a_short_canvas_id_is_one_student(tmp_path):
    files = {"marshcy_57_990021_20261234_card.py": CARD}
    assert [work.student for work in read(write(tmp_path, files))] == ["marshcy_57"]
    files = {"marshcy_57_990022_twenty_one.py": PLAY, "red_1_4821_990017_card.py": CARD}
    found = {work.student: work for work in read(write(tmp_path, files))}
    assert found.keys() == {"marshcy_57", "red_1_4821"}
    assert found["marshcy_57"].files == GAME


@pytest.mark.parametrize(
    ("entry", "wanted"),
    [
        ("quillada_LATE_4821_990017_card.py", "quillada_4821_990017_feedback.py"),
        ("team_1_4821_990017_card.py", "team1_4821_990017_feedback.py"),
        ("quillada_4821_text.html", ""),
        (
            "Ada Quill_5512_assignsubmission_file_card.py",
            "Ada Quill_5512_assignsubmission_file/feedback.html",
        ),
    ],
)
def test_feedback_is_named_as_the_lms_wants_it(tmp_path, entry, wanted):
    (work,) = read(write(tmp_path, {entry: CARD}))
    assert feedback_name(work)[1] == wanted


def test_a_file_that_only_the_receipt_names_is_attached(tmp_path):
    stem = "Lab_aquill7_attempt_2026-03-02-21-05-07"
    stored = {"card.py": f"{stem}_card.py", "twenty_one.py": "twenty_one(1).py"}
    files = {stored[name]: GAME[name] for name in stored}
    files[f"{stem}.txt"] = receipt({"name": "Ada Quill", "username": "aquill7"}, stored)
    (work,) = read(write(tmp_path, files))
    assert (work.files, work.review, warnings(tmp_path)) == (GAME, (), [])


def test_nbgraders_short_zone_name_is_kept(tmp_path):
    files = GAME | {"timestamp.txt": "2026-04-02 21:05:07.123456 EDT"}
    (work,) = read(write(tmp_path / "submitted", under("ada/twenty_one", files)))
    assert (work.submitted, work.review) == ("2026-04-02T21:05:07.123456 EDT", ())


def test_gradescopes_export(tmp_path):
    metadata = """---
submission_11:
  :submitters:
  - {":name": Zoë Li, ":sid": '00412', ":email": zoe@example.edu}
  :created_at: 2026-03-03 02:05:07.123456000 Z
  :score: 0.0
submission_12:
  :submitters:
  - :name: Bo Neil
    :sid:
    :email: bo@example.edu
  - :name: Cy Marsh
    :email: cy@example.edu
  :created_at: 2026-03-02 21:05:07.000000000 -05:00
"""
    files = under("submission_11", GAME) | under("submission_12", GAME)
    files = under("assignment_7_export", files | {"submission_metadata.yml": metadata})
    zoe, pair = read(write(tmp_path, {"all.zip": zipped(files)}) / "all.zip")
    assert (zoe.name, zoe.ids["number"], zoe.files) == ("Zoë Li", "00412", GAME)
    assert zoe.submitted == "2026-03-03T02:05:07+00:00"
    assert pair.ids == {"members": "bo@example.edu; cy@example.edu"}
    assert pair.submitted == "2026-03-02T21:05:07-05:00"
    files["assignment_7_export/submission_metadata.yml"] = metadata[:60]
    with pytest.raises(UserError, match="is damaged"):
        read(write(tmp_path / "cut", files))
