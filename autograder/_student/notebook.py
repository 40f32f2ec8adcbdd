"""What the cells of a released notebook call. It is also the plugin behind `--part`."""

import os
import subprocess
import sys
import time
from pathlib import Path

import pytest

from autograder._checks.api.check_plugin import CHECK
from autograder._student.folder import open_assignment, read_work
from autograder._student.notebook_variant import has_chosen
from autograder._text import printable

_UNCONFIGURED = (
    "cardlab: nothing was marked, because nbgrader_config.py was not loaded. It must "
    "call cardlab's configure(), and cardlab must be installed beside nbgrader."
)


def check(folder: Path, part: str) -> None:
    """Show what `pytest` says about a part, and about the parts that it stands on."""
    purpose = os.environ.get("NBGRADER_EXECUTION")
    if purpose == "autograde":
        # Whatever this cell did would become a mark. A dead kernel gives none.
        print(_UNCONFIGURED, file=sys.__stderr__, flush=True)
        time.sleep(1)  # a thread of the kernel's passes that on
        os._exit(1)
    if not has_chosen(folder):
        return
    options = ["--disable-plugin-autoload", "-pno:cacheprovider", "--color=no"]
    own = {k: v for k, v in os.environ.items() if not k.startswith("PYTEST_")}
    run = subprocess.run(
        [sys.executable, "-P", "-m", "pytest", *options, "-p", __name__]
        + [f"--part={part}"],
        cwd=folder,
        env=own | {"PYTHONUTF8": "1"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    if run.returncode == pytest.ExitCode.NO_TESTS_COLLECTED:
        print("This part is checked only when your work is graded.")
        return
    # Validate counts a cell as failed, and shows its text, only if that is on stderr.
    failed = run.returncode and purpose == "validate"
    print(run.stdout.rstrip(), file=sys.stderr if failed else sys.stdout)


def tidy(folder: Path, name: str) -> None:
    """Show each cell as black would lay it out. `black .` cannot reach such cells."""
    import black

    if not has_chosen(folder):
        return
    assignment, _ = open_assignment(folder, name)
    for file, source in read_work(folder, assignment).files.items():
        try:
            wanted = black.format_str(source, mode=black.Mode())
        except black.parsing.InvalidInput:
            print(f"black cannot read {file}. Its check cell says why.")
            continue
        if wanted == source:
            print(f"{file} is tidy.")
        else:
            print(f"Copy this over the cell for {file}, and run that cell:\n")
            print(printable(f"%%writefile {file}\n{wanted}"))


def pytest_addoption(parser: pytest.Parser) -> None:
    parser.addoption("--part", help="run the checks of this part and of its needs")


def pytest_collection_modifyitems(
    config: pytest.Config, items: list[pytest.Item]
) -> None:
    name = config.getini("cardlab_assignment")
    part = open_assignment(config.rootpath, name)[0].parts[config.getoption("part")]
    items[:] = [i for i in items if i.stash[CHECK].part in (part.name, *part.needs)]
