"""Which files count: a student's own folder, pack.py and intake must agree."""

import codecs
import zipfile

import pytest
from lms_downloads import notebook, write, zipped

from autograder._course import work
from autograder._course.discovery import bundled_course, load_assignments
from autograder._dates import parse_time
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._files import write_export
from autograder._intake import read_submission, read_submissions
from autograder._student.folder import pack, read_work

COURSE = _, TWENTY_ONE = load_assignments(bundled_course())
GAME = TWENTY_ONE.read_solution(TWENTY_ONE.files)
CARD = GAME["card.py"]
HELPERS = {"helpers/names.py": "X = 1\n", "by_importlib.py": "Y = 2\n"}
DATA = {
    "faces.json": b'["Ace"]\r\n',
    "saved/scores.db": bytes(range(256)),
    "words.zip": zipped({"words.txt": "a"}),
}
NOT_WORK = {
    "__pycache__/card.cpython-311.pyc": "",
    ".env": "",
    "Thumbs.db": "",
    "env/pyvenv.cfg": "",
    "env/lib/x.py": "",
    "checks/test_card.py": "",
    "README.md": "",
    "pytest.ini": "",
    "crand.py": "",
    "trials.ipynb": notebook("1 + 1"),
    "backup/card.py": CARD,
    "backup/faces.json": "[]",
    "sent before.zip": zipped(GAME),
}


def hand_ins(path):
    with read_submissions(path, COURSE) as download:
        return list(download)


def test_the_folder_the_zip_and_intake_hold_the_same_files(tmp_path):
    folder = write(tmp_path / "ada", GAME | HELPERS | DATA | NOT_WORK)
    at_home = read_work(folder, TWENTY_ONE)
    assert at_home.files == GAME | HELPERS
    assert at_home.data == DATA | {n: (folder / n).read_bytes() for n in at_home.files}
    assert pack(folder, "twenty_one") == pack(folder, "twenty_one")
    with zipfile.ZipFile(folder / "twenty_one.zip") as packed:
        assert set(packed.namelist()) == set(at_home.data)
    for path in (folder, folder / "twenty_one.zip"):
        graded = read_submission(path, TWENTY_ONE)
        assert (graded.files, graded.data, graded.review) == (GAME | HELPERS, DATA, ())


def test_a_long_data_file_may_share_a_name_with_the_code(tmp_path):
    write(tmp_path, GAME | {"card.txt": "Ace\n" * work.MAX_SOURCE})
    found = read_submission(tmp_path, TWENTY_ONE)
    assert (found.files, list(found.data), found.review) == (GAME, ["card.txt"], ())


def test_a_package_may_hold_a_file_with_the_assignments_name(tmp_path):
    files = GAME | {"card.py": "from impl.card import Card\n", "impl/card.py": CARD}
    folder = write(tmp_path, files)
    assert read_work(folder, TWENTY_ONE).files == files
    assert read_submission(folder, TWENTY_ONE).files == files


@pytest.mark.parametrize(
    "limit, value, left_out",
    [
        ("MAX_DATA_FILE", 5, ("b.bin",)),
        ("MAX_DATA", 10, ("b.bin",)),
        ("MAX_COUNT", 3, ("b.bin", "c.bin")),
    ],
)
def test_files_past_a_limit_are_named(tmp_path, monkeypatch, limit, value, left_out):
    monkeypatch.setattr(work, limit, value)
    write(tmp_path, GAME | {"a.bin": "12345", "b.bin": "123456", "c.bin": "1"})
    for read in (read_work, read_submission):
        found = read(tmp_path, TWENTY_ONE)
        assert (found.files, found.left_out) == (GAME, left_out)
        assert "Left out b.bin" in found.notes[0]
    assert "Left out b.bin" in pack(tmp_path, "twenty_one")


def test_names_that_collide_or_cannot_be_stored_are_left_out(tmp_path):
    names = ["A.txt", "a.txt", "D", "d/e.txt", "x" * 300]
    write(tmp_path, {"ada.zip": zipped(GAME | dict.fromkeys(names, "1"))})
    found = read_submission(tmp_path, TWENTY_ONE)
    assert (found.files, set(found.data)) == (GAME, {"A.txt", "D"})
    assert set(found.left_out) == {"a.txt", "d/e.txt", "x" * 300}


def test_a_data_file_that_the_lms_renumbered_gets_its_name_back(tmp_path):
    card = f"FACES = 'faces.json'\n{CARD}"
    write(tmp_path, GAME | {"card.py": card, "faces-1.json": "[]", "day-2.txt": ""})
    assert set(read_submission(tmp_path, TWENTY_ONE).data) == {
        "faces.json",
        "day-2.txt",
    }


@pytest.mark.parametrize(
    "text, encoding, refused",
    [
        ("# coding: gbk\n# 扑克牌\n", "gbk", False),
        ("# café\n", "utf-8-sig", False),
        ("# café\n", "utf-16", True),
        ("# plain\n", "utf-16-le", True),
        ("# coding: utf-8\nNAME = 'café'\n", "cp1252", True),
    ],
)
def test_source_is_read_as_python_reads_it(tmp_path, text, encoding, refused):
    write(tmp_path, GAME | {"card.py": (text + CARD).encode(encoding)})
    graded = read_submission(tmp_path, TWENTY_ONE)
    assert graded.files["card.py"] == text + CARD
    for words in (" ".join(graded.notes), pack(tmp_path, "twenty_one")):
        assert ("Save it as UTF-8" in words) == refused


def test_a_false_coding_line_is_mended(tmp_path):
    write(tmp_path, GAME | {"card.py": f"# coding: ascii\n'é'\n{CARD}"})
    text = read_submission(tmp_path, TWENTY_ONE).files["card.py"]
    assert text.startswith("# coding: utf-8\n'é'")


def test_pack_names_a_wrong_capital_and_spares_a_strangers_zip(tmp_path):
    write(tmp_path, {"Card.py": CARD})
    assert "Rename Card.py to card.py" in pack(tmp_path, "twenty_one")
    write(tmp_path, {"twenty_one.zip": (mine := zipped(GAME))})
    with pytest.raises(SystemExit, match="not made by pack.py"):
        pack(tmp_path, "twenty_one")
    assert (tmp_path / "twenty_one.zip").read_bytes() == mine


def test_an_export_replaces_only_an_export(tmp_path):
    for _ in range(2):
        write_export(tmp_path / "a.zip", {"autograder/a.py": ""})
    with zipfile.ZipFile(tmp_path / "a.zip", "a") as archive:
        archive.writestr("my notes.txt", "")
    with pytest.raises(UserError, match="did not write it"):
        write_export(tmp_path / "a.zip", {"autograder/a.py": ""})


def test_a_class_zip_may_hold_one_students_zip(tmp_path):
    write(tmp_path, {"class.zip": zipped({"s1.zip": zipped(GAME)})})
    assert [f.submission.student for f in hand_ins(tmp_path / "class.zip")] == ["s1"]


def test_a_notebooks_shell_commands_earn_a_note(tmp_path):
    write(tmp_path, {"a.ipynb": notebook("!ls", *GAME.values())})
    assert "left out: !ls" in " ".join(read_submission(tmp_path, TWENTY_ONE).notes)


@pytest.mark.parametrize("text", ["€5", "♠♥♦♣", "½ × 3", "“good” – José", "李明"])
@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp1252"]
)
def test_a_table_is_read_in_any_usual_encoding(text, encoding):
    data = f"student,comment\nada,{text}\n".encode(encoding, "replace")
    assert decode(data) == codecs.decode(data, encoding)


@pytest.mark.parametrize(
    "text, iso",
    [
        ("5 March 2026 5 pm", "2026-03-05T17:00:00"),
        ("2026/03/05", "2026-03-05T23:59:00"),
        ("5 March 2026 17:00 UTC+3", "2026-03-05T17:00:00+03:00"),
    ],
)
def test_a_time_means_what_was_written(text, iso):
    assert parse_time(text).isoformat() == iso


@pytest.mark.parametrize("text", ["5 March", "Friday", "5 March 2026 17:00 EDT", ""])
def test_a_time_is_never_guessed(text):
    with pytest.raises(ValueError, match="not a date"):
        parse_time(text)
