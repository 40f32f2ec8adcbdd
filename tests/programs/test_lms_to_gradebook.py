"""From each LMS's messy download to its gradebook. CLASS_SIZE=300 tries a big class."""

import os

import pytest
from kit import grade, reference, rows, write
from lms_downloads import LMSS, MESSES, pack, person
from lms_gradebooks import EXPORTS, Person, marks_in

SIZE = int(os.environ.get("CLASS_SIZE", len(MESSES) + 1))
EDITS = [
    (),
    ("twenty_one.py", "return 11", "return 1"),
    ("card.py", "face <= 13", "face < 13"),
    (),
    ("twenty_one.py", "is a draw!", "is a tie."),
]
CLASS = {f"s{n:03}": reference("twenty_one", *EDITS[n % 5]) for n in range(SIZE)}


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("clean")
    for student, files in list(CLASS.items())[: len(EDITS)]:
        write(folder / "class" / student, files)
    grade("class", cwd=folder)
    scores = [row["score"] for row in rows(folder / "results").values()]
    assert len(set(scores)) > 2
    return {student: scores[n % len(EDITS)] for n, student in enumerate(CLASS)}


@pytest.mark.exhaustive
@pytest.mark.parametrize("lms", LMSS)
def test_a_messy_download_gives_the_marks_of_clean_folders(lms, clean, tmp_path):
    download, keys = pack(CLASS, lms, tmp_path)
    everyone = [person(number) for number in [*range(SIZE), SIZE + 9]]
    people = [
        Person(p["first"], p["last"], p["username"], int(p["id"])) for p in everyone
    ]
    # Brightspace matches by name, and this class is made of pairs of namesakes.
    has_ids = lms in ("blackboard", "canvas", "moodle")
    export = {name.lower(): make for name, make in EXPORTS.items()}.get(lms)
    if has_ids:
        (tmp_path / "export.csv").write_bytes(export(people, "Twenty-One", 20))
    run = grade(download, *["--gradebook", "export.csv"] * has_ids, cwd=tmp_path)
    assert run.returncode == 0, run.stderr

    found = {student: row for (student, _), row in rows(tmp_path / "results").items()}
    marks = {student: found.pop(key) for student, key in keys.items()}
    assert {student: row["score"] for student, row in marks.items()} == clean
    assert {row["status"] for row in marks.values()} == {"graded"}
    assert [row["status"] for row in found.values()] == ["missing"] * has_ids
    if has_ids:
        uploaded = marks_in(
            (tmp_path / "results/upload/export.csv").read_bytes(), people
        )
        *handed_in, absent = uploaded.values()
        assert list(map(float, handed_in)) == pytest.approx(
            [float(s) / 5 for s in clean.values()]
        )
        assert not absent


def test_a_mistyped_column_is_refused_before_any_marking(tmp_path):
    write(tmp_path / "class/ada", reference("twenty_one"))
    export = EXPORTS["Canvas"]([Person("Ada", "Ng", "ada", 1)], "Lab 1", 20)
    (tmp_path / "export.csv").write_bytes(export)
    run = grade("class", "--gradebook", "export.csv", "--column", "Lab 7", cwd=tmp_path)
    assert run.returncode == 2 and "Lab 1" in run.stderr
    assert not (tmp_path / "results").exists()
