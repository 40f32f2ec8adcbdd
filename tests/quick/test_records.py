"""Nothing in a results folder is lost or goes stale. Marking itself is stood in for."""

import json
import shutil
import unicodedata
from dataclasses import replace
from pathlib import Path

import pytest
from lms_downloads import write

from autograder._course.discovery import load_assignments
from autograder._errors import UserError
from autograder._gradebook import load_settings
from autograder._pipeline import amend, fingerprints, marking
from autograder._pipeline.run import RunRequest, grade
from autograder._pipeline.store import Store
from autograder._records import Code, PartMark, Result

RELEASE = Path(__file__).parents[1] / "release/course"
RIGHT = (RELEASE / "class/right/words.py").read_text("utf-8")
OUT = Path("out")


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    def full_marks(assignment, submissions, *_):
        for each in submissions:
            yield Result(each, "Words", 100, (PartMark("main", "Main", 100, 100),))

    monkeypatch.setattr(marking, "mark_all", full_marks)
    monkeypatch.chdir(shutil.copytree(RELEASE, tmp_path / "course"))
    write(Path("in"), {"ada/words.py": RIGHT, "bo/essay.pdf": "%PDF"})


def run(path="in", out=OUT, **options):
    settings = load_settings(Path("grading.toml"))
    return grade(RunRequest(Path(path), out, Path.cwd(), settings, **options))


def marks(published):
    return {m.student: (m.status.value, m.score) for m in published.marks}


def staff(text):
    (OUT / "adjustments.csv").write_text(text, "utf-8")


def test_a_strangers_folder_is_refused_untouched():
    write(OUT, {"grades.csv": "mine", "sources/words/ada/notes.txt": "mine"})
    before = set(OUT.rglob("*"))
    with pytest.raises(UserError, match="not a results folder.*grades.csv, sources"):
        run()
    assert set(OUT.rglob("*")) == before


def test_edits_and_added_files_are_kept_and_an_emptied_page_is_rebuilt():
    run()
    page = OUT / "feedback/words/ada.txt"
    whole = page.read_bytes()
    write(OUT, {"grades.csv": "edited", "sources/words/ada/notes.txt": "mine"})
    page.write_bytes(b"")
    told = "\n".join(run().published.warnings)
    assert told.count("may have been edited") == 1 and "go in adjustments.csv" in told
    assert (OUT / "kept/grades.csv").read_text("utf-8") == "edited"
    assert page.read_bytes() == whole
    amend.remove(OUT, ["ada"], None)
    assert [p.name for p in (OUT / "sources/words/ada").iterdir()] == ["notes.txt"]
    assert not page.exists()


@pytest.mark.parametrize("published_between", [True, False])
@pytest.mark.parametrize("change", [{"words.py": RIGHT}, {"essay.pdf": "%PDF 2"}])
def test_a_mark_belongs_to_the_work_that_it_was_given_for(published_between, change):
    run()
    staff("student,mark\nbo,61.5")
    if published_between:
        assert marks(amend.republish(OUT))["bo"] == ("graded", 61.5)
    write(Path("in/bo"), change)
    for _ in range(2):
        bo = run().published.marks[1]
        assert bo.status == "needs review" and "grade confirm bo" in bo.reason
    with pytest.raises(UserError, match="no decision to confirm for ada"):
        amend.confirm(OUT, ["ada"], None)
    assert marks(amend.confirm(OUT, ["bo"], None))["bo"] == ("graded", 61.5)
    assert marks(run().published)["bo"] == ("graded", 61.5)


def test_a_new_adjustment_is_about_the_new_work():
    run()
    staff("student,adjustment\nada,-5")
    write(Path("in/ada"), {"helper.py": ""})
    assert marks(run().published)["ada"] == ("needs review", 100)
    staff("student,adjustment\nada,-4")
    assert marks(run().published)["ada"] == ("graded", 96)


def test_a_mark_for_a_missing_student_is_held_when_work_arrives():
    roster = write(Path(), {"roster.csv": "id,name\n7,Cy Marsh\n"}) / "roster.csv"
    run(gradebook=roster)
    staff("student,mark\n7,0")
    write(Path("in/Cy Marsh"), {"words.py": RIGHT})
    assert marks(run(gradebook=roster).published)["Cy Marsh"] == ("needs review", 100)


def test_a_student_who_has_left_is_said_and_can_be_removed():
    run()
    Path("in/ada").rename("in/ada q")
    assert "grade remove --assignment words ada" in run().published.warnings[0]
    published = amend.remove(OUT, ["ada"], "words")
    assert set(marks(published)) == {"ada q", "bo"}
    assert "grade remove" not in " ".join(published.warnings)
    assert "grade remove" not in " ".join(run("in/ada q").published.warnings)


def test_copies_and_spellings_make_one_row():
    Path("in/ada").rename("in/José")
    run()
    shutil.copy(OUT / "data/words/bo.json", OUT / "data/words/bo (conflicted).json")
    Path("in/José").rename(unicodedata.normalize("NFD", "in/José"))
    published = run().published
    assert len(published.marks) == 2 and "is a copy" in published.warnings[0]


def test_data_files_are_stored_apart_and_count_as_a_change():
    write(Path("in/ada"), {"faces.bin": b"\xff" * 100_000})
    assert [run().marked, run().marked] == [1, 0]
    path = OUT / "data/words/ada.json"
    assert path.stat().st_size < 10_000
    write(Path("in/ada"), {"faces.bin": b"\xfe"})
    assert run().marked == 1
    assert Store(OUT).load(path)[0].submission.data == {"faces.bin": b"\xfe"}
    assert len(list((OUT / "data/.files").iterdir())) == 2  # with bo's essay


@pytest.mark.parametrize(
    "second, submitted, expected",
    [
        (RIGHT, "", ("graded", 100)),
        (RIGHT + "x = 1\n", "", ("needs review", 50)),
        (RIGHT + "x = 1\n", "14 March 2026 23:00", ("graded", 50)),
    ],
    ids=["same", "changed", "settled"],
)
def test_a_late_attempt_does_not_undo_one_on_time(second, submitted, expected):
    attempts = {"Mar 2, 2026 1100 PM": RIGHT, "Mar 14, 2026 1100 PM": second}
    write(Path("lms"), {f"7-8 - A Q - {t}/words.py": s for t, s in attempts.items()})
    write(OUT, {"adjustments.csv": f"student,submitted\nA Q,{submitted}"})
    assert marks(run("lms").published) == {"A_Q_7": expected}
    assert marks(amend.republish(OUT)) == {"A_Q_7": expected}


def test_a_result_that_was_our_fault_is_marked_again():
    run()
    store, path = Store(OUT), OUT / "data/words/ada.json"
    result, checks = store.load(path)
    with store.locked():
        store.save(replace(result, parts=(), review=("Our fault.",)), checks)
    assert marks(run().published)["ada"] == ("graded", 100)


def test_publishing_needs_no_download_and_remembers_the_gradebook():
    write(Path(), {"export.csv": "Username,Words [Total Pts: 10] |1\nada,\nbo,\n"})
    run(gradebook=Path("export.csv"))
    shutil.rmtree("in")
    staff("student,mark\nbo,50")
    upload = OUT / amend.republish(OUT).uploads[0]
    assert upload.read_text("utf-8").endswith("ada,10\nbo,5\n")


def test_the_first_releases_folder_is_read_whole():
    folder = Path("results")
    before = (folder / "grades.csv").read_bytes().splitlines()
    published = amend.republish(folder)
    assert (folder / "grades.csv").read_bytes().splitlines() == before
    assert "edited" not in " ".join(published.warnings)
    result, _ = Store(folder).load(folder / "data/words/crash.json")
    finding = next(o.finding for o in result.outcomes if o.finding)
    assert (finding.code, finding.exception) == (Code.EXCEPTION, "NameError")


def test_a_mark_in_the_first_releases_folder_is_tied_to_its_work():
    write(Path("class/essay"), {"words.py": RIGHT})
    found = marks(run("class", Path("results")).published)
    assert (found["essay"][0], found["wrong"][0]) == ("needs review", "graded")


def test_a_newer_format_is_refused():
    run()
    path = OUT / "data/words/ada.json"
    path.write_text(json.dumps({"version": 4}), "utf-8")
    with pytest.raises(UserError, match="newer cardlab"):
        run()


def test_the_named_python_is_found_and_its_version_counts(monkeypatch):
    (words,) = load_assignments(Path.cwd())
    program = write(Path("bin"), {"snake": "", "snake.exe": ""}).absolute() / "snake"
    program.chmod(0o755)
    monkeypatch.setenv("PATH", str(program.parent))
    for name in ("snake", "bin/snake"):
        toml = write(Path(), {"other.toml": f'python = "{name}"'}) / "other.toml"
        options = load_settings(toml).options()
        assert Path(options.python).with_suffix("") == program
    with pytest.raises(UserError, match="does not start as a Python"):
        fingerprints.marked_with(words, options)
    monkeypatch.setattr(fingerprints, "_python_version", lambda _: versions.pop())
    versions = [b"3.13", b"3.14"]
    assert len({fingerprints.marked_with(words, options) for _ in range(2)}) == 2
    with pytest.raises(UserError, match="no program cobra"):
        replace(load_settings(None), python="cobra").options()
