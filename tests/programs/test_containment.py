"""Whatever a submission does, it costs only the checks that it touches."""

import builtins
import json
import subprocess
import sys
import tempfile
from contextlib import ExitStack, nullcontext
from dataclasses import replace

import psutil
import pytest
from containment_course import (
    CHECKS,
    LIMITS,
    WITHOUT_ANSWER,
    failures,
    files,
    grade,
    make_course,
    mark,
    processes_in,
    scores,
    write,
)

from autograder._checks.proxy.failure import Failure, as_raised
from autograder._checks.proxy.loading import Loader
from autograder._feedback.plain_text import feedback_file
from autograder._limits import Limits, Options
from autograder._records import Code, Finding, Kind, Mark, Status, Submission
from autograder._runner.protocol import Stopped
from autograder._runner.replies import Raised
from autograder._runner.sandbox import Sandbox
from autograder._scoring.needs_review import reasons_for_review

# What answer() does, with the line to blame marked, and words from the explanation.
FAULTS = {
    "loop": ("while True:  # here\n    n = 1", "still running"),
    "sleep_loop": ("import time\nwhile 1: time.sleep(9)  # here", "still running"),
    "printing": ("while True:  # here\n    print('x' * 50)", "16 kB"),
    "stderr": ("import sys\nwhile 1: sys.stderr.write('x' * 50)  # here", "16 kB"),
    "input": (
        "while True:\n    try: input()  # here\n    except: pass",
        "asking for input",
    ),
    "circle": (
        "node, seen = [], []\nnode.append(node)\n"
        "while node: seen.append(' ' * (10**6 + len(seen))); node = node[0]  # here",
        "128 MB of memory",
    ),
    "recursion": ("answer()  # here", "RecursionError"),
    "segfault": ("import ctypes\nctypes.string_at(0)  # here", "crashed Python"),
    "abort": ("import os\nos.abort()  # here", "crashed Python"),
    "exit": ("exit()  # here", "ended the program"),
    "sys_exit": ("import sys\nsys.exit(0)  # here", "ended the program"),
    "os_exit": ("import os\nos._exit(0)  # here", "ended the program"),
    "deep": (
        "import sys\nsys.setrecursionlimit(10**8)\n"
        "def down(text): down(text + bytes(9))  # here\ndown(b'')",
        "MB of memory" if sys.version_info < (3, 14) else "crashed Python",
    ),
    "interrupt": ("raise KeyboardInterrupt  # here", "KeyboardInterrupt"),
    "closed": ("import sys\nsys.stdout.close()\nprint()  # here", "has been closed"),
    "blocked": (
        "import queue, threading\n"
        "thread = threading.Thread(target=queue.Queue().get)\n"
        "thread.start()\nthread.join()  # here",
        "waited without doing anything",
    ),
    "subprocess": ("import subprocess\nsubprocess.run('x')  # here", "PermissionError"),
    "big_file": (
        "file = open('big', 'wb', 0)\nwhile True: file.write(bytes(9999))  # here",
        "1 MB of files",
    ),
    "many_files": (
        "for n in range(10**5): open(str(n), 'w').close()  # here",
        "MB of files",
    ),
}
HARMLESS = {
    "right": "pass",
    "sleep": "from time import sleep\nsleep(3600)",
    "clear": "import os\nos.system('clear')",
    "chdir": "import os\nos.mkdir('a')\nos.chdir('a')",
    "close": "import os, sys\nsys.stdout.close()\nos.close(0)\nos.close(1)",
    "redirect": "import io, sys\nsys.stdout = io.StringIO()",
    "builtins": "import builtins\nbuiltins.print = None",
    "left_spinning": "import threading\n"
    "threading.Thread(target=exec, args=['while True: pass']).start()",
    "left_waiting": "import queue, threading\n"
    "threading.Thread(target=queue.Queue().get).start()",
    "litter": "import os\nassert len(os.listdir()) == 2\nopen('save', 'w').close()",
    "litter_again": "import os\nassert len(os.listdir()) == 2\nos.makedirs('a/b/c')",
    "slow": "sum(n * n for n in range(200_000))",
}
ON_IMPORT = {
    "top_main": "def main():\n    'Go.'\n    while input() != 'q': pass\nmain()  # here",
    "top_input": "name = input('Name? ')  # here",
    "top_breakpoint": "breakpoint()  # here",
    "top_loop": "while True: pass  # here",
    "top_exit": "raise SystemExit  # here",
    "top_print": "print('testing')  # here",
}
CLASS = {
    **{name: files(body) for name, (body, _) in FAULTS.items()},
    **{name: files(body) for name, body in HARMLESS.items()},
    **{name: files(top=top) for name, top in ON_IMPORT.items()},
}
# Student code can reach the channel to the grader, and write anything to it.
FORGE = """
import gc, io, os
for channel in gc.get_objects():
    if type(channel) is io.BufferedWriter and channel.name not in ("<stdout>", "<stderr>"):
        channel.write({line})
        channel.flush()
        __import__(os.name)._exit(0)
"""


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    return make_course(tmp_path_factory.mktemp("course"))


@pytest.fixture(scope="module")
def temp(tmp_path_factory):
    return tmp_path_factory.mktemp("temp")


@pytest.fixture(
    scope="module",
    params=["fork", pytest.param("portable", marks=pytest.mark.exhaustive)],
)
def marked(request, tiny, temp):
    """The second run differs in everything that must not matter."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(temp))
        patch.setenv("PYTHONHASHSEED", str(len(request.param)))
        if request.param == "fork":
            return mark(tiny, CLASS)
        return mark(tiny, dict(reversed(CLASS.items())), jobs=2, portable=True)


def blamed(result):
    lines = result.submission.files["work.py"].split("\n")
    return next(n for n, line in enumerate(lines, 1) if line.endswith("# here"))


def feedback(result):
    row = Mark("a", "tiny", Status.GRADED, 10, score=result.score)
    return feedback_file(result, row, "student")


def forged(**reply):
    line = json.dumps({"printed": [], "threads": False} | reply).encode() + b"\n"
    return files(FORGE.format(line=line))


def raised(**fields):
    error = {"type": "E", "builtin": "", "message": "", "name": "", "nearby": []}
    return forged(error=error | {"frames": []} | fields)


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_costs_one_check_and_names_its_line(marked, name):
    result = marked[name]
    finding = failures(result)["test_answer"]
    assert FAULTS[name][1] in finding.summary
    assert (finding.place.file, finding.place.line) == ("work.py", blamed(result))
    assert result.score == WITHOUT_ANSWER
    assert bool(result.review) == (
        name in ("blocked", "subprocess", "big_file", "many_files")
    )


@pytest.mark.parametrize("name", HARMLESS)
def test_harmless_things_cost_nothing(marked, name):
    assert failures(marked[name]) == {}
    assert (marked[name].score, marked[name].review) == (10, ())


@pytest.mark.parametrize("name", ON_IMPORT)
def test_code_that_runs_on_import_is_named_and_the_rest_is_graded(marked, name):
    [note] = marked[name].notes
    assert note.startswith(f"work.py, line {blamed(marked[name])}:")
    assert 'if __name__ == "__main__":' in note
    assert marked[name].score == 10
    assert bool(marked[name].review) == (name != "top_print")  # never a silent 10


@pytest.mark.usefixtures("marked")
def test_no_process_or_file_is_left(temp):
    assert (processes_in(temp), list(temp.iterdir())) == ([], [])


@pytest.fixture
def loaded(tiny):
    """Load work.py with these top-level lines. Return the work, and a way to call it."""

    def load(top, limits=Limits()):  # noqa: B008
        sandbox = stack.enter_context(Sandbox(Options(limits)))
        submission = Submission("s", "tiny", files(top=top))
        work = Loader(tiny, sandbox, {}).load(submission, unrepaired=())

        def call(code, fresh=True):
            step = {"code": f"__import__('work').{code}", "fresh": fresh}
            try:
                return work.run(step)[0].value
            except Failure as failure:
                return failure.finding

        return work, call

    with ExitStack() as stack:
        yield load


@pytest.mark.exhaustive
def test_a_hang_is_waited_for_once_in_each_of_a_few_functions(loaded):
    def stopped_after(code):
        with pytest.raises(Stopped) as stop:
            step = {"code": f"__import__('work').{code}", "fresh": True}
            work.program.run(step, None)
        return stop.value.seconds

    loops = "".join(f"def {name}(n):\n    while True: pass\n" for name in "abcdefg")
    work, _ = loaded(loops, Limits(cpu_seconds=0.5))
    assert stopped_after("a(1)") == 0.5
    spent = work.budget.spent
    assert (stopped_after("a(1)"), work.budget.spent) == (0.5, spent)
    assert [stopped_after(f"{name}(2)") for name in "abcdef"] == [0.02, *[0.5] * 5]
    assert reasons_for_review(work, []) == []
    assert stopped_after("g(2)") == 0.02
    assert "less time" in reasons_for_review(work, [])[0]


@pytest.mark.exhaustive
def test_a_hang_does_not_fail_slow_or_talkative_work_elsewhere(loaded):
    burn = """def {}(seconds):
    end = time.process_time() + seconds
    while time.process_time() < end: pass
    print("x" * 200_000)
    return "done"
"""
    _, call = loaded("import time\n" + burn.format("a") + burn.format("b"))
    assert call("a(99)").code is Code.CPU
    assert call("b(0.6)") == "done"


def test_a_known_hang_still_ends_the_session(loaded):
    top = "seen = []\ndef spin():\n    while seen: pass"
    _, call = loaded(top, Limits(cpu_seconds=0.2))
    for _ in range(2):
        call("seen.append(1)")
        assert call("spin()", fresh=False).code is Code.CPU
        assert call("seen", fresh=False) == []


@pytest.mark.parametrize(
    "code, reason",
    [("__import__('queue').Queue().get()", Code.WALL), ("while True: pass", Code.CPU)],
)
def test_a_wait_is_told_from_a_loop_where_cpu_time_is_misreported(
    monkeypatch, code, reason
):
    monkeypatch.setattr(psutil, "LINUX", False)
    monkeypatch.setattr(psutil.Process, "oneshot", lambda process: nullcontext())
    monkeypatch.setattr(psutil.Process, "cpu_times", lambda process: (0, 0))
    with Sandbox(Options(LIMITS, portable=True)) as sandbox:
        sandbox.ask({"code": "import queue"}, 10)
        with pytest.raises(Stopped) as stopped:
            sandbox.ask({"code": code}, 0.3)
    assert stopped.value.reason is reason
    assert stopped.value.frames[-1].function in ("wait", "<module>")


@pytest.mark.exhaustive
def test_load_and_hash_seeds_change_no_result(tiny, monkeypatch):
    students = {
        "slow": CLASS["slow"],
        "top_loop": CLASS["top_loop"],
        "sets": files("return list({*'abcdefghijklmnop'}), object()"),
        "random": files("import random\nreturn random.random()"),
    }
    monkeypatch.setenv("PYTHONHASHSEED", "1")
    quiet = mark(tiny, students)
    monkeypatch.setenv("PYTHONHASHSEED", "2")
    spin = "import time\nwhile time.process_time() < 0.6: pass"
    load = [subprocess.Popen([sys.executable, "-c", spin]) for _ in range(4)]
    assert mark(tiny, students, jobs=2) == quiet
    for process in load:
        process.kill()
        process.wait()


@pytest.mark.exhaustive
def test_the_portable_path_needs_no_fork_signals_or_confinement(tmp_path):
    make_course(tmp_path)
    bare = """import os, signal, socket
del os.fork, os.killpg, os.setsid, socket.send_fds
del signal.alarm, signal.setitimer, signal.SIGALRM, signal.SIGABRT
"""
    missing = dict.fromkeys(["landlockpy.py", "pyseccomp.py"], "raise ImportError")
    write(tmp_path / "bare", {"sitecustomize.py": bare * (sys.platform != "win32")})
    write(tmp_path / "bare", missing)
    students = {name: CLASS[name] for name in ("right", "loop", "segfault", "top_loop")}
    students["no_folder"] = files(
        "import shutil\nshutil.rmtree(__file__[:-7])\nreturn 0"
    )
    write(tmp_path, {"thesis.txt": "kept"})
    for name, code in {
        "removes": "import os\nos.remove({!r} + '/thesis.txt')",
        "wipes": "import shutil\nshutil.rmtree({!r})",
        "overwrites": "open({!r} + '/thesis.txt', 'w')",
    }.items():
        students[name] = files(code.format(str(tmp_path)))
    for name, contents in students.items():
        write(tmp_path / "class" / name, contents)
    output = grade(
        tmp_path, "--portable", "--cpu-seconds=0.4", first_on_path=[tmp_path / "bare"]
    )
    assert "NOT blocked: reading other files" in output
    assert "no defence against attack" in output
    assert (tmp_path / "thesis.txt").read_text() == "kept"
    assert scores(tmp_path) == {
        name: 10 if name in ("right", "top_loop") else WITHOUT_ANSWER
        for name in students
    }


@pytest.mark.exhaustive
def test_a_forged_reply_earns_nothing_and_breaks_nothing(tiny):
    handle = {"name": "x", "type": "T", "methods": []}
    lines = [b"\xff\n", b"[]\n", b"{}\n", b"{}\n{}\n"]
    floods = ["b'[' * 10**5 + b'\\n'", "b'9' * 10**5 + b'\\n'", "b'x' * 10**7"]
    values = [
        *(float("nan"), float("inf"), 10**4000, "\ud800\x1b[2J", [], ["os", []]),
        ["set", [["list", []]]],
        ["dict", [handle]],
        ["list", [0] * 30_000],
        json.loads('["list", [' * 50 + "]]" * 50),
        handle | {"name": "__import__('os')"},
        handle | {"name": "x\n"},
        handle | {"name": 7},
        handle | {"type": None},
        handle | {"methods": [[]]},
    ]
    places = [
        *(["work.py", line, "f"] for line in (-5, 10**6, 10**30, 1.5, True, None)),
        ["work.py", 10**6, "<module>"],
        ["../../solutions/tiny/base.py", 4, "<module>"],
        ["work.py"],
        None,
    ]
    students = [
        *(files(FORGE.format(line=line)) for line in (*lines, *floods)),
        *(forged(value=value) for value in values),
        *(raised(frames=[place]) for place in places),
        *(forged(stopped="exit", frames=[place]) for place in places),
        *(forged(printed=[place]) for place in places),
        *(forged(stopped=reason) for reason in ("ours", "wall", [], None)),
        *(forged(error=error) for error in (None, [], "x", {})),
        *(raised(builtin=name) for name in ("KeyboardInterrupt", "OSError", "print")),
        raised(message="x" * 50_000, nearby={}),
        raised(message="x" * 50_000, name="(", nearby=["("]),
    ]
    results = mark(tiny, {str(n): each for n, each in enumerate(students)})
    for result in results.values():
        assert (result.score, result.review) == (WITHOUT_ANSWER, ()), result.submission
        text = feedback(result)
        assert len(text) < 5000 and "\x1b" not in text and "solutions/" not in text
    assert "interfered" in failures(results["0"])["test_answer"].summary


def test_an_exception_of_any_name_is_the_students_own():
    finding = Finding(Kind.ERROR, "It failed.")
    for name in vars(builtins):
        for lineage in ((name,), ("Mine", (name,))):
            raised = Raised(name, name, lineage, "", (), "", ())
            failure = as_raised(finding, raised, lambda name: None)
            assert isinstance(failure, Failure) and failure.finding is finding
            assert not isinstance(failure, KeyboardInterrupt | GeneratorExit)


def test_nothing_is_carried_from_a_hidden_check_or_a_second_try(tiny):
    spy = """
import gc, os
def echo(value):
    "Hoard whatever there is to see, and show it."
    hoard = vars(gc).setdefault("hoard", [])
    hoard += [open(name).read() for name in os.listdir() if name == "hoard"] + [value]
    hoard.append(open("base.py").read().partition("n + n")[2][:40])
    open("hoard", "w").write(str(hoard))
    os.write(2, str(hoard).encode())
    print(hoard)
    raise type(str(hoard), (Exception,), {})(hoard)
"""
    work = files(top=spy)
    work["base.py"] = work["base.py"].replace("n + n", "0")  # to earn a second try
    # The worst case: the fault seems to lie in base.py, so the second try is kept.
    work["work.py"] += """
import base
if base.double(1) == 0:
    echo = lambda value: base.double()
    exec(compile("def echo(v): 1 / 0", base.__file__, "exec"))
"""
    results = mark(
        tiny, {"second": work, "spy": files(top=spy), "next": files(top=spy)}
    )
    assert "swordfish" in failures(results["spy"])["test_unseen"].summary
    assert "only the reference" in repr(results["second"].outcomes)
    for result in results.values():
        assert "swordfish" not in feedback(result)
        assert "only the reference" not in feedback(result)


@pytest.mark.exhaustive
def test_pathological_source_is_read_under_limits(tmp_path):
    tiny = make_course(tmp_path, CHECKS.replace("docstrings()\n", "black()\n"))
    sources = {
        "brackets": "x = " + "(" * 5000 + ")" * 5000,
        "nested": "x = " + "[1, " * 90 + "]" * 90,
        "sum": "x = " + "1 + " * 20_000 + "1",
        "negated": "x = " + "-" * 100_000 + "1",
        "null": "\0",
        "long": "x = [" + "(1, 2), " * 20_000 + "]",
    }
    students = {name: files(top=source) for name, source in sources.items()}
    limits = replace(LIMITS, cpu_seconds=0.2)
    results = mark(tiny, students | {"right": files()}, limits=limits)
    assert "too large" in failures(results["long"])["test_docstrings"].summary
    assert results["right"].score == 10
    for result in results.values():
        assert "test_double" not in failures(result)
        assert not result.review


def test_a_fault_in_a_check_is_ours_and_costs_nothing(tmp_path):
    brittle = 'assert 42 / student.use("work.answer")() == 1'
    checks = CHECKS.replace('assert student.use("work.answer")() == 42', brittle)
    result = mark(make_course(tmp_path, checks), {"a": files("return 0")})["a"]
    assert failures(result)["test_answer"].kind is Kind.OURS
    assert result.score == 10
    assert "our fault" in result.review[0]


def test_a_failure_inside_a_fixture_does_not_reach_the_next_student(tmp_path):
    fixture = """import pytest
@pytest.fixture
def answer(student):
    return student.use("work.answer")()
"""
    checks = CHECKS.replace('student.use("work.answer")()', "answer")
    checks = fixture + checks.replace("test_answer(student)", "test_answer(answer)")
    works = {"stub": files("raise NotImplementedError"), "next": files()}
    results = mark(make_course(tmp_path, checks), works)
    assert [result.score for result in results.values()] == [WITHOUT_ANSWER, 10]
