"""Machines that differ from this one never change a mark in silence."""

import errno
import os
import tomllib
from pathlib import Path

import pytest
from adopting import adopted, marked
from containment_course import write
from kit import ROOT

from autograder._limits import Limits, Options
from autograder._runner import meter
from autograder._runner.child.guard import Guard
from autograder._runner.child.surroundings import between_folders
from autograder._runner.protocol import RunnerError, Stopped
from autograder._runner.sandbox import Sandbox


def test_a_file_moves_between_folders_where_the_kernel_refuses_it(tmp_path):
    def refuse(*paths):
        raise OSError(errno.EXDEV, "Invalid cross-device link")

    write(tmp_path, {"a.tmp": "kept", "data/old.txt": "", "more/b.txt": ""})
    guard = Guard(tmp_path, {}, [], refuses=False)
    between_folders(refuse, guard)(tmp_path / "a.tmp", tmp_path / "data/a.txt")
    assert (tmp_path / "data/a.txt").read_text() == "kept"
    assert not (tmp_path / "a.tmp").exists() and guard.take() is None
    with pytest.raises(OSError):
        between_folders(refuse, guard)(tmp_path / "more", tmp_path / "data/more")
    assert guard.take()[:2] == ("system", "moving a folder")


def test_our_memory_limit_comes_before_the_containers(tmp_path, monkeypatch):
    (tmp_path / "memory.max").write_text(f"{128 * 2**20}\n")
    monkeypatch.setattr(meter, "_CONTAINER_LIMITS", [tmp_path / "memory.max"])
    with Sandbox(Options(Limits(memory_mb=768))) as sandbox:
        with pytest.raises(Stopped) as stop:
            sandbox.ask({"code": "x = b'x' * 10**8\nwhile x: pass"}, 5)
        assert stop.value.reason == "memory"


@pytest.mark.skipif(os.name == "nt", reason="it makes a link")
def test_a_package_that_the_sandbox_cannot_read_stops_the_run(tmp_path, monkeypatch):
    files = {
        "elsewhere/code.py": "",
        "site/linked/data.txt": "",
        "site/linked-1.dist-info/METADATA": "Name: linked\nVersion: 1\n",
        "site/linked-1.dist-info/RECORD": "linked/__init__.py,,\n",
    }
    write(tmp_path, files)
    (tmp_path / "site/linked/__init__.py").symlink_to(tmp_path / "elsewhere/code.py")
    monkeypatch.syspath_prepend(tmp_path / "site")
    with Sandbox(Options()) as sandbox:
        if "Landlock" not in sandbox.protections():
            pytest.skip("nothing keeps the child from any file")
        sandbox.load({}, {"packages": ["linked"]})
        with pytest.raises(RunnerError, match="cannot read .*linked.* under /mnt"):
            sandbox.ask({"code": "1"}, 5)


@pytest.mark.exhaustive
def test_a_program_that_is_refused_something_needs_review(tmp_path):
    """Each of these fails the case, and only what it was refused can excuse that."""
    text = Path(ROOT, "tests/comparison_programs.toml").read_text("utf-8")
    works = {
        name: {f: text for f, text in program["files"].items() if f.endswith(".py")}
        for name, program in tomllib.loads(text).items()
        # Most systems refuse that one nothing.
        if program.get("may_hold") and name != "calls_the_c_library"
    }
    files = {"solution/main.py": "print(12345)\n", "tests/one.in": "1 2\n3\n"}
    results = marked(adopted(tmp_path, files)[0], works)
    assert [name for name, result in results.items() if not result.review] == []
