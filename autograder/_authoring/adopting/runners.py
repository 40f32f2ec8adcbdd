"""Work out how a suite is meant to be run, by running it that way on the solution."""

import configparser
import re
import shlex
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from importlib.metadata import entry_points
from pathlib import PurePosixPath
from typing import Any

from autograder._authoring.adopting.plain_runs import PlainRun, in_brief, run_plainly
from autograder._authoring.adopting.reading import (
    code_in,
    holds_tests,
    is_named,
    needs_pytest,
    starts_tests,
    text_of,
)
from autograder._course.suites import GRADESCOPE_UTILS, Settings, doctests_in
from autograder._errors import UserError
from autograder._files import Files

CONFIGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")
# pytest's other options change only what it prints, or when it gives up.
_OPTIONS = re.compile(r"--(doctest|timeout|import-mode|deselect|asyncio).*|-[kmp].*")
_TAKES_A_WORD = ("-k", "-m", "-p", "--timeout", "--import-mode", "--deselect")


@dataclass(frozen=True)
class OriginalRunner:
    settings: Settings  # for a plain run
    script: str  # that starts the tests, or none
    config: str  # pytest's file, or none
    run: PlainRun  # on the solution
    plugins: Mapping[str, str]  # each module that the tests use, and its package

    @property
    def name(self) -> str:
        is_gradescope = self.run.gradescope and not self.script
        return self.script or (
            "gradescope-utils" if is_gradescope else str(self.settings["runner"])
        )


class SolutionFails(UserError):
    passed = 0  # tests, by which to tell the likeliest of several layouts


def find_runner(
    own: Mapping[str, str],
    provided: Mapping[str, bytes],
    suite: Mapping[str, bytes],
    *,
    has_cases: bool,
) -> OriginalRunner | None:
    """Return None if there are no tests. Raise UserError if the solution fails any."""
    code = code_in(suite)
    every_text = "\n".join(map(text_of, code.values()))
    tests = [name for name, data in code.items() if holds_tests(name, data)]
    scripts = [name for name, data in code.items() if starts_tests(name, data)]
    texts = [
        n for n, d in suite.items() if _is_doctest(n, d) and not is_named(n, every_text)
    ]
    config, table = _pytest_config(suite)
    options = _options(config, table)
    has_own_names = any(key.startswith("python_") for key in table)
    if has_own_names:  # for its files, classes or functions of tests
        patterns = _words(table.get("python_files", "test_*.py *_test.py"))
        tests = [
            n for n in code if n in tests or any(map(PurePosixPath(n).match, patterns))
        ]
    examples = doctests_in(own)
    is_pytest = bool(tests) and (has_own_names or needs_pytest(code, tests))
    in_docstrings = list(examples) if not (tests or texts or has_cases) else []
    if is_pytest and "--doctest-modules" in options:
        in_docstrings = list(examples)
    if not (files := [*tests, *texts, *in_docstrings]):
        return None
    settings: Settings = {"runner": "unittest", "files": files}
    if examples and (in_docstrings or "doctest" in every_text):
        settings["docstrings"] = examples
    by_unittest = settings | _import_names(files, {**suite, **own})
    by_unittest["gradescope"] = by_unittest["buffer"] = GRADESCOPE_UTILS in every_text
    work: Files = {**provided, **suite, **own}
    for script in sorted(scripts, key=lambda name: "run" not in name)[:1]:
        run = run_plainly(by_unittest | {"path": []}, script, work)
        if run.tests and run.modules:
            _require_passed(run, script)
            by_unittest.update(
                files=list(run.modules), modules=run.modules, path=run.path
            )
            by_unittest.update(gradescope=run.gradescope, buffer=run.buffer)
            return OriginalRunner(by_unittest, script, "", run, {})
    if not is_pytest:
        run = run_plainly(by_unittest, "", work)
        if not by_unittest["buffer"] and any(t.verdict == "failed" for t in run.tests):
            by_unittest["buffer"] = True  # as with `python -m unittest -b`
            run = run_plainly(by_unittest, "", work)
        return OriginalRunner(by_unittest, "", "", _require_passed(run, "unittest"), {})
    options += [f"--doctest-glob={PurePosixPath(name).name}" for name in texts]
    settings |= {"runner": "pytest", "path": [], "options": options}
    run = _require_passed(run_plainly(settings, "", work), "pytest")
    said = text_of(suite[config]) if config else ""
    return OriginalRunner(settings, "", config, run, dict(_plugins(run, said)))


def _is_doctest(name: str, data: bytes) -> bool:
    is_text = re.fullmatch(r"(?i)(?!(.*/)?readme).*\.(txt|rst|md|doctest)", name)
    return bool(is_text and re.search(rb"(?m)^\s*>>> ", data[:1_000_000]))


def _import_names(files: list[str], every: Mapping[str, object]) -> Settings:
    """A file in a package has its whole name. Each file's folder is on the path too."""
    paths = [PurePosixPath(name) for name in files if name.endswith(".py")]
    stems = [path.stem for path in paths]
    modules = {
        str(path): (
            ".".join(path.with_suffix("").parts)
            if str(path.with_name("__init__.py")) in every or stems.count(path.stem) > 1
            else path.stem
        )
        for path in paths
    }
    folders = {str(path.parent) for path in paths} - {"."}
    return {"modules": modules, "path": sorted(folders)}


def _pytest_config(suite: Mapping[str, bytes]) -> tuple[str, dict[str, Any]]:
    """Return pytest's file and its settings, if there is one."""
    found = [name for name in suite if PurePosixPath(name).name in CONFIGS]
    found.sort(key=lambda name: (name.count("/"), not name.endswith("pytest.ini")))
    for name in found:
        try:
            table = _pytest_table(name, text_of(suite[name]))
        except (ValueError, configparser.Error) as error:
            raise UserError(f"{name} cannot be read: {error}") from None
        if table is not None:
            return name, table
    return "", {}


def _pytest_table(name: str, text: str) -> dict[str, Any] | None:
    if name.endswith(".toml"):
        table = tomllib.loads(text).get("tool", {}).get("pytest")
        return None if table is None else dict(table.get("ini_options", table))
    (parser := configparser.ConfigParser(interpolation=None)).read_string(text)
    sections = (s for s in ("pytest", "tool:pytest") if parser.has_section(s))
    return next((dict(parser[section]) for section in sections), None)


def _words(setting: str | list[str]) -> list[str]:
    try:
        return shlex.split(setting) if isinstance(setting, str) else setting
    except ValueError as error:
        raise UserError(
            f"pytest's setting {setting!r} cannot be read: {error}."
        ) from None


def _options(config: str, table: Mapping[str, Any]) -> list[str]:
    """Return the words for pytest's command line that can change a verdict."""
    added = _words(table.get("addopts", ""))
    kept = [
        word
        for before, word in zip(["", *added], added, strict=False)
        if _OPTIONS.fullmatch(word) or before in _TAKES_A_WORD
    ]
    return ["-c", config, *kept] if config else []


def _plugins(run: PlainRun, config: str) -> Iterator[tuple[str, str]]:
    used = {name.partition(".")[0] for name in run.uses}
    for plugin in entry_points(group="pytest11"):
        word = plugin.name.removeprefix("pytest_")
        is_set = word != "cov" and re.search(rf"(?m)(^|--){re.escape(word)}", config)
        if plugin.dist and (is_set or used & {word, plugin.module.partition(".")[0]}):
            yield plugin.module, plugin.dist.name


def _require_passed(run: PlainRun, runner: str) -> PlainRun:
    failed = [test for test in run.tests if test.verdict == "failed"]
    if not (failed or run.errors):
        return run
    if run.errors:
        why = in_brief(run.errors[0])
        message = (
            f"The tests cannot be loaded beside the solution, even by {runner}. {why}"
        )
    else:
        why = in_brief(failed[0].why)
        more = f" and {len(failed) - 1} more" if len(failed) > 1 else ""
        message = f"The solution fails {failed[0].key}{more}, under {runner} too. {why}"
    if missing := re.search(r"No module named '(\w+)", why):
        message += (
            f"\nIf {missing[1]} is a package, install it beside cardlab. If it is one of "
            "your files, put it in the folder of the solution or of the tests."
        )
    error = SolutionFails(message)
    error.passed = 2 * len(run.tests) - len(failed) - bool(missing)
    raise error
