"""Run tests that were written for somewhere else, under their own runner.

A test is named as pytest names it: file.py::Class::test.
"""

import sys
from importlib import import_module
from types import ModuleType

from . import alarms, forgeries
from .progress import Progress

# Each module has run(progress), warm_up(), and GUARDED for forgeries.py.
RUNNERS = {
    "unittest": ".by_unittest",
    "pytest": ".by_pytest",
    "notebook": "..notebook.runner",
}
_loaded: dict[str, ModuleType] = {}
# What no file in the folder can hide: what pytest has imported before it reads a test,
# or the standard library, in which Jupyter looks first.
RUNNERS_MODULES: set[str] = set()


def warm_up(name: str, preload: list[str]) -> None:
    """Do once, before a child is copied or confined, what every run would pay for."""
    if name == "pytest":
        import_module("pytest")
        RUNNERS_MODULES.update(sys.modules)
    elif name == "notebook":
        RUNNERS_MODULES.update(sys.stdlib_module_names)
    _runner(name).warm_up(*preload)


def _runner(name: str) -> ModuleType:
    if name not in _loaded:
        _loaded[name] = import_module(RUNNERS[name], __name__)
    return _loaded[name]


def run_suite(progress: Progress) -> None:
    suite = progress.suite
    runner = _runner(suite["runner"])
    sys.path[:0] = [str(progress.home / folder) for folder in suite.get("path", ())]
    originals = forgeries.members_of(runner.GUARDED)
    with alarms.by_cpu_time(progress.note_timeout):
        runner.run(progress)
    for place in forgeries.replaced(originals, progress.own, progress.known):
        progress.note_forgery("patch", *place)
    progress.finish()
