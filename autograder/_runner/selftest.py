"""Find out which protections hold on this machine, by trying harmless things."""

import os
import tempfile
from pathlib import Path

from autograder._limits import Options
from autograder._runner.sandbox import Sandbox

_ACCIDENTS = (
    " Accidents, such as deleting a file outside the student's folder, are stopped, "
    "but that is no defence against attack."
)


def describe_protections(options: Options) -> str:
    with tempfile.TemporaryDirectory() as folder, Sandbox(options) as sandbox:
        outside = Path(folder, "outside.txt")
        outside.touch()
        trials = {
            "reading other files": f"open({str(outside)!a}).close()",
            "writing other files": f"open({str(outside)!a}, 'w').close()",
            "changing their modes": f"import os; os.chmod({str(outside)!a}, 0o600)",
            "sockets": "import socket; socket.socket().close()",
        }
        if os.name == "posix":  # signal 0 is only a question; on Windows it is Ctrl-C
            trials["signals"] = f"import os; os.kill({os.getpid()}, 0)"
        allowed = [name for name, code in trials.items() if _runs(sandbox, code)]
        means = " and ".join(sandbox.protections()) or "this system"
    blocked = [name for name in trials if name not in allowed]
    line = "Sandbox: time, memory, output and disk are limited"
    if blocked:
        line += f"; {', '.join(blocked)} blocked by {means}"
    if allowed:
        return f"{line}; NOT blocked: {', '.join(allowed)}.{_ACCIDENTS}"
    return f"{line}."


def can_run(options: Options, code: str) -> bool:
    """Whether the system would let student code run this line."""
    with Sandbox(options) as sandbox:
        return _runs(sandbox, code)


def _runs(sandbox: Sandbox, code: str) -> bool:
    # Nothing is loaded, so the child's own guard, which code could undo, stays off.
    return "error" not in sandbox.ask({"code": code}, 10).message
