"""Unusual but correct work gets its marks or is held, and no crash is hidden."""

import errno
import os
import shutil
import sys
import tempfile
from pathlib import Path

import pytest
from kit import ASSIGNMENTS, grade, python, reference, rows

from autograder._export.handout import handout_files
from autograder._files import write_new_folder
from autograder._limits import Options
from autograder._records import Submission
from autograder._runner.child.outline import outline
from autograder._runner.protocol import RunnerError
from autograder._scoring.collection import with_scorer

pytestmark = pytest.mark.exhaustive

GAME, CARD = "twenty_one.py", "card.py"
NAMES = '{1: "Ace", 11: "Jack", 12: "Queen", 13: "King"}'
SHOW = 'f"{name} of {self._suit}"'
OTHER_PYTHON = os.environ.get("CARDLAB_NEWER_PYTHON")


def work(*edit):
    return reference("twenty_one", *edit)


def in_play(*lines):
    start = "    scores = {1: 0, 2: 0}\n"
    body = "".join(f"    {line}\n" if line else "\n" for line in lines)
    return work(GAME, start, body + start)


def on_top(line, file=CARD):
    return work(file, "import crand\n", f"import crand\n{line}\n")


FACES = '{"1": "Ace", "11": "Jack", "12": "Queen", "13": "King"}'
LOAD = 'FILE = open("faces.json")\nFACE_NAMES = {int(n): s for n, s in json.load(FILE).items()}'
FROM_JSON = work(CARD, f"FACE_NAMES = {NAMES}", f"import json\n\n{LOAD}")
HELPER = {"helpers/names.py": f"NAMES = {NAMES}\n"}
ON_PATH = 'import sys\n\nsys.path.append("helpers")\nfrom names import NAMES\n\nFACE_NAMES = NAMES'
BY_NAME = 'import importlib\n\nFACE_NAMES = importlib.import_module("help" + "ers.names").NAMES'
CORRECT = {
    "data_file": FROM_JSON | {"faces.json": FACES},
    "reads_itself": in_play('open(__file__, encoding="utf-8").close()'),
    "sqlite": in_play(
        "import sqlite3",
        "",
        'with sqlite3.connect("best.db") as db:',
        '    db.execute("create table if not exists best (n)")',
    ),
    "copies": in_play("import shutil", "", 'shutil.copy2("card.py", "backup.txt")'),
    "asyncio": in_play("import asyncio", "", "asyncio.run(asyncio.sleep(0))"),
    "sys_path": work(CARD, f"FACE_NAMES = {NAMES}", ON_PATH) | HELPER,
    "importlib": work(CARD, f"FACE_NAMES = {NAMES}", BY_NAME) | HELPER,
    "logs": in_play("import sys", "", 'sys.stderr.write("a move\\n" * 100_000)'),
    "colours": work(CARD, SHOW, 'f"\\033[31m{name} of {self._suit}\\033[0m"'),
    "scratch_file": work() | {"scratch.py": "not  Python (\n"},
}
GBK = ("# coding: gbk\n" + work(CARD, "One playing card", "扑克牌")[CARD]).encode("gbk")
HELD = {
    "process": (
        in_play('__import__("subprocess").run("clear", shell=True)'),
        "process",
    ),
    "package": (on_top("import not_installed"), "package that the grader"),
    "path": (in_play('open("/home/ada/scores.txt")'), "outside its own folder"),
}
NEWER = {
    "quotes": (work(CARD, SHOW, 'f"{name}{" of "}{self._suit}"'), (3, 12)),
    "override": (on_top("from typing import override"), (3, 12)),
    "generic": (work(CARD, "class Card:", "class Card[T]:"), (3, 12)),
    "annotation": (work(CARD, "get_face(self)", "get_face(self: Card)"), (3, 14)),
}
CRASHING = {
    "capital": (on_top("import Card", GAME), "the file is card.py"),
    "from_capital": (on_top("from Card import Card", GAME), "the file is card.py"),
    "no_import": (
        work(GAME, "from deck_of_cards import DeckOfCards\n", ""),
        "DeckOfCards",
    ),
    "no_call": (work(GAME, "    main(options.seed)", "    main"), "twenty_one.py"),
    "invisible": (
        on_top("\u200b\nx = 1\n\u200b"),
        "zero width space (U+200B) on lines",
    ),
}


def save(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = content if isinstance(content, bytes) else content.encode()
        (folder / name).write_bytes(data)
    return folder


@pytest.fixture(scope="module")
def graded(tmp_path_factory):
    root = tmp_path_factory.mktemp("unusual")
    works = {n: files for n, (files, _) in (HELD | NEWER | CRASHING).items()}
    for name, files in (works | CORRECT | {"gbk": work() | {CARD: GBK}}).items():
        save(root / "class" / name, files)
    run = grade("class", "--assignment", "twenty_one", "--jobs", "1", cwd=root)
    assert run.returncode == 0, run.stderr
    return {
        who: row
        | {"text": (root / f"results/feedback/{name}/{who}.txt").read_text("utf-8")}
        for (who, name), row in rows(root / "results").items()
    }


@pytest.mark.parametrize("name", [*CORRECT, "gbk"])
def test_correct_work_gets_100(graded, name):
    row = graded[name]
    assert (row["status"], row["score"]) == ("graded", "100"), row["text"]


@pytest.mark.parametrize("name", HELD)
def test_what_we_refuse_or_lack_is_held_with_the_reason(graded, name):
    assert graded[name]["status"] == "needs review"
    assert HELD[name][1] in graded[name]["reason"]


@pytest.mark.parametrize("name", NEWER)
def test_newer_python_gets_its_marks_or_is_held_naming_the_version(graded, name):
    row, needed = graded[name], NEWER[name][1]
    if sys.version_info >= needed:
        assert (row["status"], row["score"]) == ("graded", "100"), row["text"]
    else:
        assert row["status"] == "needs review"
        assert "needs Python {}.{}".format(*needed) in row["reason"]


@pytest.mark.skipif(
    not OTHER_PYTHON, reason="set CARDLAB_NEWER_PYTHON to a Python 3.14"
)
def test_an_instructor_can_name_a_newer_python(tmp_path):
    for name, (files, _) in NEWER.items():
        save(tmp_path / "class" / name, files)
    run = grade("class", "--python", OTHER_PYTHON, "--jobs", "1", cwd=tmp_path)
    assert "NOT blocked" not in run.stdout
    found = [(r["status"], r["score"]) for r in rows(tmp_path / "results").values()]
    assert found == [("graded", "100")] * len(NEWER)


@pytest.mark.parametrize("name", CRASHING)
def test_a_game_that_does_not_run_loses_marks_and_is_told_why(graded, name):
    assert graded[name]["status"] == "graded"
    assert float(graded[name]["score"]) < 100
    assert CRASHING[name][1] in " ".join(graded[name]["text"].split())


@pytest.mark.parametrize(
    "files, status, words",
    [
        (CORRECT["importlib"], 0, "All your checks pass"),
        (CORRECT["data_file"], 0, "All your checks pass"),
        (HELD["process"][0], 1, "Before you hand in: twenty_one.py, line"),
        (CRASHING["capital"][0], 1, "the file is card.py"),
        (work() | {CARD: work()[CARD].encode("utf-16")}, 1, "Save it again as UTF-8"),
    ],
    ids=["importlib", "data file", "process", "capital", "UTF-16"],
)
def test_a_students_pytest_says_what_python_would_do(tmp_path, files, status, words):
    write_new_folder(tmp_path / "mine", handout_files(ASSIGNMENTS["twenty_one"]))
    folder = save(tmp_path / "mine", files)
    run = python("-m", "pytest", cwd=folder, PYTEST_DISABLE_PLUGIN_AUTOLOAD="1")
    assert run.returncode == status, run.stdout + run.stderr
    assert words in " ".join(run.stdout.split())
    assert ("Well done" in run.stdout) == (status == 0)


def test_properties_made_in_a_loop_are_not_public_fields():
    maker = 'def made(name):\n    return property(lambda s: getattr(s, "_" + name))\n'
    source = (
        f"{maker}class Card:\n    a, b = map(made, 'ab')\n    def f(self): self.a = 1\n"
    )
    assert outline(source)[1] == []
    assert outline(source.replace("self.a", "self.c"))[1] == [("Card", "c", 5)]


def test_a_disk_that_fills_gives_no_result(monkeypatch, tmp_path):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))

    def mark(scorer):
        scorer.record(public=False)
        real = shutil.disk_usage

        def full_once_written(path):
            is_full = any(Path(path).glob("cardlab-*/work/disk-is-full"))
            return real(path)._replace(free=0) if is_full else real(path)

        monkeypatch.setattr(shutil, "disk_usage", full_once_written)
        files = in_play(
            'open("disk-is-full", "a")', f"raise OSError({errno.ENOSPC}, '')"
        )
        return scorer.mark(Submission("s", "twenty_one", files))

    with pytest.raises(RunnerError, match="disk for temporary files is full"):
        with_scorer(ASSIGNMENTS["twenty_one"], Options(), mark)
