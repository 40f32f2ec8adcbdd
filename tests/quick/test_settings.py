from datetime import UTC, datetime

import pytest

from autograder._errors import UserError
from autograder._gradebook import Settings, load_settings
from autograder._limits import Limits

LONDON = 'timezone = "Europe/London"\n'


@pytest.fixture
def load(tmp_path):
    def load(text, encoding="utf-8"):
        (tmp_path / "grading.toml").write_text(text, encoding=encoding)
        return load_settings(tmp_path / "grading.toml")

    return load


def test_no_file_and_an_empty_file_give_the_defaults(load):
    assert load_settings(None) == load("") == Settings(secret="", limits=Limits())


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_secret_and_limits(load, encoding):
    settings = load('secret = "café"\n[limits]\ncpu_seconds = 2.5', encoding)
    assert (settings.secret, settings.limits) == ("café", Limits(cpu_seconds=2.5))
    assert "café" not in repr(settings)


@pytest.mark.parametrize(
    "text",
    [
        LONDON + "deadline = 2026-07-01 23:59:00",
        LONDON + "deadline = 2026-07-01",
        LONDON + 'deadline = "1 July 2026 11:59 pm"',
        LONDON + "deadline = 2026-07-01T22:59:00Z",
        "deadline = 2026-07-01T23:59:00+01:00",
        LONDON + "[deadline]\nblackjack = 2026-07-01\ntwenty_one = 2026-06-01",
    ],
)
def test_ways_to_write_one_deadline(load, text):
    assert load(text).deadline("blackjack") == datetime(2026, 7, 1, 22, 59, tzinfo=UTC)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("deadline = 2026-03-02 23:59:00", "no time zone. Add a first line"),
        ("dedline = 1", "Did you mean deadline"),
        ('timezone = "Europe/Londn"', "Did you mean Europe/London"),
        ('timezone = "../x"', "not a known time zone"),
        (LONDON + 'deadline = "2/3/2026"', "3 February 2026 or 2 March 2026"),
        (LONDON + "deadline = 23:59:00", "deadline is not a date. Write it like"),
        (LONDON + "[deadline]\nblackjack = 3", r"blackjack in \[deadline\] is not a"),
        ("secret = 1234", "secret should look like"),
        ("secret = words", "line 1.*straight quotes"),
        ("version = 2\nnew = 1", "newer cardlab"),
        ("[late]\npercent_per_day = 10", "needs a line above it like: deadline"),
        ("[late]\ngrace_minutes = 5", "percent_per_day = 10"),
        ('[late]\npercent_per_day = "10%"', "percent_per_day = 10"),
        ("[late]\npercent_per_day = 110", "from 0 to 100"),
        ("[late]\npercent_per_day = nan", "percent_per_day = 10"),
        ("[limits]\nmemory = 9", "Did you mean memory_mb"),
        ("[limits]\nmemory_mb = 0.5", "memory_mb = 256"),
        ("[limits]\nmemory_mb = true", "above 0"),
        ("[limits]\ncpu_seconds = 0", "above 0"),
        ("[limits]\ncpu_seconds = inf", "above 0"),
    ],
)
def test_mistakes_name_the_file_and_the_fix(load, text, message):
    with pytest.raises(UserError, match=f"grading.toml: .*{message}"):
        load(text)


def test_a_named_file_must_exist(tmp_path):
    with pytest.raises(UserError, match="Cannot read .*gone.toml"):
        load_settings(tmp_path / "gone.toml")


def test_an_assignments_table_changes_only_the_keys_that_it_gives(load, tmp_path):
    settings = load(
        LONDON + 'deadline = 2026-03-02\ngradebook = "export.csv"\n'
        "[late]\npercent_per_day = 10\nmax_percent = 50\n[limits]\nmemory_mb = 300\n"
        '[assignment.hw2]\ndeadline = 2026-03-09\ncolumn = "HW 2"\nreveal = true\n'
        'late.percent_per_hour = 1\nlimits.cpu_seconds = 5\npython = "env/python"'
    )
    one, two = settings.of("hw1"), settings.of("hw2")
    assert [settings.deadline(name).day for name in ("hw1", "hw2")] == [2, 9]
    assert (one.late.percent_per_day, one.column, one.reveal) == (10, "", None)
    assert (two.late.percent_per_day, two.column, two.reveal) == (0, "HW 2", True)
    assert (two.late.percent_per_hour, two.late.max_percent) == (1, 50)
    assert (one.limits, two.limits) == (Limits(1, 300), Limits(5, 300))
    assert one.gradebook == two.gradebook == str(tmp_path / "export.csv")
    assert (one.python, two.python) == ("", str(tmp_path / "env/python"))
    with pytest.raises(UserError, match=r"\[assignment.hw2\] is no.*mean hw02"):
        settings.check_names(["lab", "hw02"])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('[assignment]\ncolumn = "A"', r"like \[assignment.hw1\]"),
        ('[assignment.a]\ncolum = "A"', r"in \[assignment.a\]. Did you mean column"),
        ("[assignment.a]\nlimits.cpu = 2", r"\[assignment.a.limits\]"),
        ("[assignment.a]\nlate.free_days = 2", "max_free_days"),
        ("[assignment.a]\nlate.percent_per_day = 2", "needs a line like: deadline"),
        ("deadline.a = 2026-03-02\nassignment.a.deadline = 2026-03-03", "Keep one"),
        ('[late]\npercent_of = "mark"', 'percent_of = "earned"'),
        ("[term]\ndrop_lowest = -1", "drop_lowest = 1"),
    ],
)
def test_a_mistake_in_an_assignments_table_names_the_table(load, text, message):
    with pytest.raises(UserError, match=message):
        load(LONDON + text)
