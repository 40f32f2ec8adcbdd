"""Find out which protections hold on this machine, by trying harmless things."""

import os
import tempfile
from pathlib import Path

from autograder._sandbox.sandbox import Sandbox


def describe_protections(sandbox: Sandbox) -> str:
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
