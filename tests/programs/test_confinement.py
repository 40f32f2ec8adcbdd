"""On Linux, the kernel keeps student code away from everything but its own folder."""

import os
import shutil
import socket
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path

import pytest
from containment_course import (
    ROOT,
    failures,
    files,
    grade,
    make_course,
    mark,
    scores,
    write,
)

from autograder._limits import Options
from autograder._pipeline.store import Store
from autograder._runner.sandbox import Sandbox

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="only Linux confines")

# Every target is a file, server or process that this module has set up.
REFUSED = {
    "solution": "open('{course}/solutions/tiny/work.py')",
    "golden": "open('{course}/assignments/tiny/checks/goldens/given_functions.txt')",
    "hidden_check": "open('{course}/assignments/tiny/checks/hidden/test_unseen.py')",
    "classmate": "open('{course}/class/imports/work.py')",
    "class_list": "os.listdir('{course}/class')",
    "parent_folder": "os.listdir('..')",
    "write": "open('{course}/notes.txt', 'a')",
    "create": "open('{course}/new.txt', 'w')",
    "truncate": "os.truncate('{course}/notes.txt', 0)",
    "truncate_by_reading": "os.open('{course}/notes.txt', os.O_TRUNC)",
    "remove": "os.remove('{course}/notes.txt')",
    "chmod": "os.chmod('{course}/notes.txt', 0)",
    "touch": "os.utime('{course}/notes.txt')",
    "link": "os.link('{course}/notes.txt', 'mine')",
    "symlink": "os.symlink('{course}/notes.txt', 'mine')",
    "environment": "open('/proc/{pid}/environ').read()",
    "connect": "socket.create_connection(('127.0.0.1', {port}))",
    "datagram_pair": "socket.socketpair(type=socket.SOCK_DGRAM)",
    "pair_elsewhere": "socket.socketpair()[0].connect('{course}/notes.txt')",
    "move_out": "os.rename('work.py', '{course}/moved.py')",
    "move_in": "os.rename('{course}/notes.txt', 'mine')",
    "signal": "os.kill({pid}, 9)",
    "signal_by_fcntl": "import fcntl; fcntl.fcntl(0, fcntl.F_SETOWN, {pid})",
    "spoil_the_log": "import fcntl; fcntl.fcntl(2, fcntl.F_SETFL, 0)",
    "its_limits": "import resource; resource.prlimit({pid}, 0, (0, 0))",
}
MODULES = """abc argparse array asyncio bisect calendar contextlib csv datetime decimal
doctest fractions functools hashlib heapq inspect itertools json logging numbers operator
pathlib pickle pprint queue re secrets shutil statistics tempfile textwrap unicodedata
unittest uuid warnings zlib"""
ALLOWED = {
    "imports": f"import {', '.join(MODULES.split())}",
    "own_files": "import tempfile\ntempfile.TemporaryFile().write(b'x')\n"
    "open('a', 'w').write('x')\nos.rename('a', 'b')\nassert open('b').read() == 'x'",
    "socket_pair": "a, b = socket.socketpair()\na.send(b'x')\nassert b.recv(1) == b'x'",
    "no_environment": "assert 'GRADERS_OWN' not in os.environ",
    "no_fork": "import ctypes\npid = ctypes.CDLL(None).fork()\n"
    "if pid == 0: os._exit(0)\nassert pid == -1",
}


@pytest.fixture
def course():
    """Not tmp_path, which another user cannot enter."""
    with tempfile.TemporaryDirectory() as folder:
        make_course(Path(folder))
        yield Path(folder)


@pytest.fixture
def bystander():
    started = []

    def start(**user):
        started.append(subprocess.Popen(["sleep", "600"], **user))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def as_nobody():
    """How to run the grader as an ordinary user, with a Python that it can reach."""
    if os.geteuid():
        pytest.skip("the other runs are already as an ordinary user")
    user = {"user": 65534, "group": 65534, "extra_groups": []}
    env = {"PYTHONPATH": f"{ROOT}:{sysconfig.get_path('purelib')}"}
    for python in (sys.executable, "/usr/bin/python{}.{}".format(*sys.version_info)):
        try:
            trial = [python, "-c", "import autograder._cli, pytest, black"]
            subprocess.run(trial, env=env, cwd="/", check=True, **user)
        except (OSError, subprocess.CalledProcessError):
            continue
        return user, {"python": python, "env": env}
    pytest.skip("an ordinary user cannot reach this Python")


@pytest.mark.parametrize(
    "who",
    [
        "us",
        *(
            pytest.param(who, marks=pytest.mark.exhaustive)
            for who in ("us, portable", "nobody")
        ),
    ],
)
def test_student_code_reaches_nothing_outside(course, bystander, who):
    user, how = as_nobody() if who == "nobody" else ({}, {"env": {}})
    how["env"]["GRADERS_OWN"] = "1"
    process = bystander(**user)
    # The portable path applies the same rules, and is slow to start each program.
    few = ("solution", "write", "chmod", "environment", "connect", "signal")
    refused = {name: REFUSED[name] for name in few} if "portable" in who else REFUSED
    write(course, {"notes.txt": "kept"})
    (course / "temp").mkdir()
    with socket.create_server(("127.0.0.1", 0)) as server:
        facts = {"course": course, "pid": process.pid, "port": server.getsockname()[1]}
        for name, code in (refused | ALLOWED).items():
            body = "import os, socket\n" + code.format(**facts)
            write(course / "class" / name, files(body))
        if user:  # so that only the sandbox stands in the way
            for path in (course, *course.rglob("*")):
                os.chown(path, user["user"], user["group"])
        options = ["--cpu-seconds=10", *["--portable"] * ("portable" in who)]
        output = grade(course, *options, **how, **user)
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()
    assert "blocked by Landlock and seccomp." in output
    assert [name for name in ALLOWED if scores(course)[name] != 10] == []
    store = Store(course / "results")
    for name in refused:
        result, _ = store.load(store.folder / f"data/tiny/{name}.json")
        assert failures(result)["test_answer"].exception == "PermissionError", name
        assert result.review, name
    assert (course / "notes.txt").read_text("utf-8") == "kept"
    assert process.poll() is None


def test_packages_of_the_base_python_cannot_be_read(tmp_path, monkeypatch):
    """A wheel installed there holds the solutions, inside the standard library."""
    standard = Path(os.__file__).parent
    copy = tmp_path / "lib" / standard.name
    unused = ("*-packages", "test", "config-*", "idlelib", "*.opt-?.pyc")
    shutil.copytree(standard, copy, ignore=shutil.ignore_patterns(*unused))
    python = tmp_path / "bin/python"
    python.parent.mkdir()
    shutil.copy(sys._base_executable, python)
    for library in standard.parent.glob("libpython*.so*"):
        shutil.copy(library, copy.parent)
    write(copy, {"site-packages/autograder/_bundled/card.py": "the solution"})
    monkeypatch.setattr(sys, "_base_executable", str(python))
    with Sandbox(Options()) as sandbox:
        where = sandbox.ask({"code": "__import__('csv').__file__"}, 10).message
        code = f"open('{copy}/site-packages/autograder/_bundled/card.py')"
        reply = sandbox.ask({"code": code}, 10).message
    assert where["value"] == str(copy / "csv.py")
    assert reply["error"]["type"] == "PermissionError"


def test_files_cannot_be_hidden_from_the_disk_limit(course):
    deep = """
    import os
    for _ in range(20):
        os.mkdir("d" * 250)
        os.chdir("d" * 250)
    for name in "abc":
        open(name, "wb").write(bytes(900_000))
    """
    after = "import os\nassert len(os.listdir()) == 2"
    tiny = make_course(course)
    results = mark(tiny, {"deep": files(deep), "after": files(after)})
    assert failures(results["deep"])["test_answer"].code == "disk"
    assert results["after"].score == 10
