"""A whole term in one folder."""

import random
import shutil
from fractions import Fraction
from pathlib import Path

import pytest
from kit import python
from lms_downloads import write
from term_course import (
    NAMED,
    NAMES,
    OUT,
    POINTS,
    course,
    everyone,
    export,
    grade,
    hand_in,
    mend_the_hidden_check,
    scores,
    set_in_toml,
    staff,
    table,
    uploaded,
    work,
)

from autograder._errors import UserError
from autograder._files import read_folder
from autograder._pipeline import marking, workers

__all__ = ["course"]
COLUMNS = (20, 50, 10, 100)


class Model:
    """What each mark should be, worked out with none of cardlab's code."""

    def __init__(self):
        self.work = {name: {} for name in NAMES}  # what is wrong, and the days late
        self.forgiven = {name: "" for name in NAMES}
        self.extension, self.adjustment = {}, {}

    def term_of(self, student):
        free, marks = 3, []
        for name in NAMES:
            if student not in self.work[name]:
                marks.append(None)
                continue
            wrong, late = self.work[name][student]
            mark = 100 - sum(POINTS[f] for f in wrong if f not in self.forgiven[name])
            late = max(0, late - self.extension.get((student, name), 0))
            used = min(late, free)
            free -= used
            mark += self.adjustment.get((student, name), 0) - 10 * (late - used)
            marks.append(min(max(mark, 0), 100))
        return marks, free

    def cells(self, student):
        pairs = zip(self.term_of(student)[0], COLUMNS, strict=True)
        return ["" if m is None else f"{m * points / 100:g}" for m, points in pairs]

    def total(self, student):
        """The last assignment counts twice, and the lowest is dropped."""
        pairs = zip(self.term_of(student)[0], (1, 1, 1, 2), strict=True)
        kept = sorted((mark or 0, -weight) for mark, weight in pairs)[1:]
        return Fraction(sum(m * w for m, w in kept), sum(w for _, w in kept))


@pytest.mark.parametrize(
    "is_real", [False, pytest.param(True, marks=pytest.mark.exhaustive)]
)
def test_every_uploaded_cell_of_a_term(course, monkeypatch, is_real):
    if is_real:
        monkeypatch.setattr(marking, "mark_all", workers.mark_all)
    chance, model = random.Random(23), Model()
    people = NAMED | {"eli": "Eli Stone", "fay": "Fay Lark"}
    export(people, points=COLUMNS)
    set_in_toml("[late]", "[term]\ndrop_lowest = 1\n\n[late]")
    set_in_toml("[assignment.hw4]", "[assignment.hw4]\nweight = 2")

    def run(name, *flags, folder=None, **students):
        model.work[name] |= students
        sources = {who: (work(wrong), late) for who, (wrong, late) in students.items()}
        return check(grade(hand_in(name, folder, **sources), "--jobs", 1, *flags))

    def week(n, **students):
        drawn = {
            who: (
                "".join(chance.sample("abcd", chance.randint(0, 2))),
                chance.randint(0, 3),
            )
            for who in ("cy", "dee", "eli")
        }
        flags = "--gradebook", "export.csv", "--column", f"Week {n}"
        return run(f"hw{n}", *flags, **drawn | students)

    def check(said):
        assert uploaded() == {who: model.cells(who) for who in people}
        return said

    week(1, ada=("b", 3), bo=("a", 0), fay=("", 0))
    assert "hw1" not in week(2, ada=("d", 2), bo=("d", 0), fay=("c", 0))

    said = run("hw1", folder="again", bo=("", 1))
    assert "bo, hw1: 60 -> 100. The work changed." in said and "remove" not in said

    mend_the_hidden_check("hw2")
    before = read_folder(OUT)
    said = check(grade("week2", "--dry-run", "--jobs", 1))
    assert "ada, hw2: 70 -> 80. The work is the same" in said and "would move" in said
    assert "“d gives 1” now costs nothing." in said and read_folder(OUT) == before
    check(grade("publish"))
    model.forgiven["hw2"] = "d"
    assert "ada, hw2: 70 -> 80" in check(grade("week2", "--jobs", 1))

    week(3, ada=("", 1), bo=("bc", 4))
    monkeypatch.chdir(course.rename(course.with_name("moved")))
    week(4, ada=("c", 0), bo=("", 0))

    staff("ada,hw1,2,15,,Your appeal was upheld.")
    model.extension["ada", "hw1"], model.adjustment["ada", "hw1"] = 2, 15
    said = check(grade("publish", "--assignment", "hw1"))
    assert "ada, hw1: 70 -> 85. Staff's adjustment went from 0 to 15." in said
    assert "ada, hw2: 80 -> 100." in said and "as hw1 uses 1." in said

    term = {row["student"]: row for row in table(OUT / "term.csv")}
    assert term.keys() == people.keys()
    for who, row in term.items():
        assert float(row["total"]) == pytest.approx(model.total(who), abs=0.005)
        assert int(row["free_days_left"]) == model.term_of(who)[1]
    assert term["fay"]["notes"] == "Has handed in nothing since hw2."


def published():
    """Return, by assignment and student, the row of grades.csv and the pages."""
    found = {(r["assignment"], r["student"]): [r] for r in table(OUT / "grades.csv")}
    for folder in ("feedback", "staff"):
        for path, data in read_folder(OUT / folder).items():
            found[Path(path).parent.name, Path(path).stem].append(data)
    cells = uploaded()
    for (name, student), own in found.items():
        own.append(cells[student][NAMES.index(name)])
    return found


def random_command(chance, name, rows, step):
    student = chance.choice(list(NAMED))
    source = work(chance.choice(["", "a", "d"])) + chance.choice(["", "", "# odd\n"])
    flag = chance.choice(
        [
            [],
            ["--reveal"],
            ["--no-reveal"],
            ["--gradebook", "export.csv"],
            ["--dry-run"],
        ]
    )
    kind = chance.choice(
        ["hand in", "hand in", "class", "row", "row", "confirm", "remove"]
    )
    if kind == "hand in":
        late = chance.choice([0, 1, 2, 15])
        return [hand_in(name, f"late{step}", **{student: (source, late)}), *flag]
    if kind == "class":
        mend_the_hidden_check(name)
        return [f"week{name[-1]}", "--cpu-seconds", chance.choice([1, 2]), *flag]
    if kind == "row":
        rows[student, name] = chance.choice(
            [",,,", "1,,,", "3,5,,", ",,50,", ",,,Hello"]
        )
        staff(*(f"{who},{which},{cells}" for (who, which), cells in rows.items()))
        return ["publish", "--assignment", name, *flag]
    return [kind, student, "--assignment", name]


@pytest.mark.parametrize(
    "seed", [0, *(pytest.param(n, marks=pytest.mark.exhaustive) for n in range(1, 7))]
)
def test_a_command_changes_no_other_assignment_unless_it_says_so(course, seed):
    chance, rows, through_late_days = random.Random(seed), {}, 0
    for n, name in enumerate(NAMES, 1):
        late = {who: (work("d"), chance.randint(0, 2)) for who in NAMED}
        grade(everyone(name, **late), "--gradebook", export(), "--column", f"Week {n}")
    for step in range(25):
        name, before = chance.choice(NAMES), published()
        command = random_command(chance, name, rows, step)
        # Somebody has begun on another assignment, and has not published it yet.
        other = chance.choice([each for each in NAMES if each != name])
        rows["dee", other] = f",{step + 1},,"
        staff(*(f"{who},{which},{cells}" for (who, which), cells in rows.items()))
        try:
            said = grade(*command)
        except UserError as error:
            assert "There is no" in str(error)
            said = ""
        after = published()
        assert "--dry-run" not in command or after == before
        for key in {key for key in before | after if key[0] != name}:
            if before.get(key) != after.get(key):
                (line,) = [
                    x for x in said.splitlines() if f" {key[1]}, {key[0]}: " in x
                ]
                assert "free late day" in line, command
                assert after[key][0]["raw"] == before[key][0]["raw"]
                through_late_days += 1
    assert through_late_days or seed, "the default run must try the exception too"


def test_a_copy_reads_its_own_settings_and_roster(course, monkeypatch):
    grade(
        everyone("hw1", ada=(work(), 5)), "--gradebook", export(), "--column", "Week 1"
    )
    copy = shutil.copytree(course, course.with_name("copy"))
    monkeypatch.chdir(copy)
    set_in_toml("percent_per_day = 10", "percent_per_day = 20")
    export(NAMED | {"eli": "Eli Stone"})
    monkeypatch.chdir(course)  # so that only the results folder can lead to them
    grade("publish", copy / OUT)
    assert scores("hw1")["ada"] == "80"
    monkeypatch.chdir(copy)
    assert (scores("hw1")["ada"], scores("hw1")["eli"]) == ("60", "")


def test_results_that_move_alone_still_find_their_course(course, tmp_path, monkeypatch):
    grade(
        everyone("hw1", ada=(work(), 5)), "--gradebook", export(), "--column", "Week 1"
    )
    monkeypatch.chdir(write(tmp_path / "elsewhere/deep", {"notes.txt": ""}))
    (course / OUT).rename(OUT)
    assert "No mark of hw1 moved" in grade("publish")
    assert uploaded()["ada"][0] == "80"


def test_an_assignments_limits_reach_the_students_pytest(course):
    set_in_toml("hw1]", "hw1]\nlimits.memory_mb = 700")
    grade("handout", "hw1", "--out", "mine")
    for megabytes, status in ((400, 0), (800, 1)):
        source = work().replace("return", f"bytes({megabytes} * 2**20)\n    return", 1)
        write(Path("mine"), {"hw1.py": source})
        run = python("-m", "pytest", cwd=course / "mine")
        assert run.returncode == status, run.stdout
