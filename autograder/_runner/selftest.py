"""Find out which protections hold on this machine, by trying harmless things."""

import os
import tempfile
from pathlib import Path

from autograder._errors import UserError
from autograder._limits import Options
from autograder._runner.sandbox import Sandbox, SandboxError


def describe_protections(options: Options) -> str:
    try:
        with Sandbox(options.limits, "spawn" if options.portable else "fork") as box:
            return _describe(box)
    except SandboxError as error:
        raise UserError(f"The sandbox does not work on this machine: {error}") from None


def can_run(options: Options, code: str) -> bool:
    """Whether student code could run this line without an error."""
    with Sandbox(options.limits, "fork") as sandbox:
        return "error" not in sandbox.ask({"code": code}, cpu_seconds=10)


def _describe(sandbox: Sandbox) -> str:
    with tempfile.TemporaryDirectory() as folder:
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
        allowed = [
            name
            for name, code in trials.items()
            if "error" not in sandbox.ask({"code": code}, cpu_seconds=10)
        ]
    sandbox.end_child()
    blocked = [name for name in trials if name not in allowed]
    line = "Sandbox: time, memory, output and disk are limited"
    if blocked:
        means = " and ".join(sandbox.protections) or "this system"
        line += f"; {', '.join(blocked)} blocked by {means}"
    return line + (f"; NOT blocked: {', '.join(allowed)}." if allowed else ".")
