"""Run a suite on the solution, to learn its tests and what students need of it."""

import re
import tempfile
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import cast

from autograder._authoring.adopting.classroom import POINTS_FILE, classroom_points
from autograder._authoring.adopting.comparing import require_same
from autograder._authoring.adopting.hiding import cuts_for
from autograder._authoring.adopting.reading import (
    case_files,
    code_in,
    gives_away,
    imports_of,
    is_named,
    packages_used,
    tests_defined,
    text_of,
    tree_of,
)
from autograder._authoring.adopting.runners import OriginalRunner, find_runner
from autograder._authoring.trying_cases import CaseOptions, try_case
from autograder._authoring.trying_tests import (
    LONGEST,
    ROOM,
    FoundTest,
    is_hidden,
    limit_for,
    time_argument,
)
from autograder._checks.check import VISIBILITIES
from autograder._checks.proxy.loading import LoadedWork, Loader
from autograder._course.assignment import Assignment, Part
from autograder._course.suites import (
    AdoptedTests,
    Cuts,
    Settings,
    public_copy,
    runnable,
)
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._limits import Limits, Options
from autograder._records import Submission
from autograder._runner.child.messages import Suite, TestFacts
from autograder._runner.sandbox import Sandbox
from autograder._runner.suites import SuiteRun, run_suite
from autograder._text import listed, number

_LEAST_TO_LOAD = 3  # seconds, for importing a file of tests
_RUNNERS_VISIBILITY = re.compile(
    r"""JSONTestRunner\([^()]*\bvisibility\s*=\s*['"](\w+)"""
)


@dataclass(frozen=True)
class Sources:
    name: str  # the assignment's
    own: Mapping[str, str]  # the solution's files that students write
    provided: Mapping[str, bytes]
    suite: Mapping[str, bytes]  # tests and cases, with their helpers and data
    options: CaseOptions = CaseOptions()
    packages: tuple[str, ...] = ()  # allowed, whether or not any file imports them


@dataclass
class Survey:
    runner: OriginalRunner | None  # None if there are only cases
    packages: tuple[str, ...]
    tests: list[FoundTest] = field(default_factory=list)  # and then the cases
    whole: Settings | None = None
    public: Settings | None = None
    public_files: dict[str, Cuts] = field(default_factory=dict)
    keys: dict[str, str] = field(default_factory=dict)  # the runner's name for a test
    read: set[str] = field(default_factory=set)  # by the solution or any test
    made: set[str] = field(default_factory=set)  # written before any test read them
    cases: dict[str, str] = field(default_factory=dict)  # see reading.case_files
    idle_code: list[str] = field(default_factory=list)  # that nothing imports or names
    notes: list[str] = field(default_factory=list)


def survey(sources: Sources) -> Survey:
    """Raise UserError if the solution fails anything, here or under its own runner."""
    own, provided, suite = sources.own, sources.provided, sources.suite
    runner = find_runner(own, provided, suite, has_cases=bool(case_files(suite)))
    read = set(runner.run.read) if runner else set()
    code = code_in({**provided, **{n: d for n, d in suite.items() if n in read}})
    packages = packages_used([*own.values(), *code.values()], [*own, *provided, *suite])
    if runner and runner.settings["runner"] == "pytest":
        packages |= {"pytest", *runner.plugins.values()}
    found = Survey(runner, tuple(sorted({*packages, *sources.packages})), read=read)
    # A file that a test reads is that test's data, whatever it is called.
    found.cases = case_files(suite.keys() - read)
    with Sandbox(Options(Limits(cpu_seconds=LONGEST))) as sandbox:
        trial = _Trial(sources, found, sandbox)
        if runner:
            trial.try_tests(runner)
        trial.try_cases()
    if all(test.skipped for test in found.tests):
        raise UserError(
            "The folder has no tests that run. Give it unittest or pytest files, doctests, or "
            "cases named like first.in."
        )
    return found


class _Trial:
    """Fills in a Survey."""

    def __init__(self, sources: Sources, found: Survey, sandbox: Sandbox) -> None:
        self._sources, self._found, self._sandbox = sources, found, sandbox
        self._files = {
            n: d for n, d in sources.suite.items() if n not in found.cases.values()
        }
        self._facts: dict[str, TestFacts] = {}

    def _load(
        self, files: Mapping[str, bytes], settings: Settings | None
    ) -> LoadedWork:
        name, own = self._sources.name, dict(self._sources.own)
        parts = {"main": Part("main", "", 0, tuple(own), (), False)}
        tests = AdoptedTests(settings, None, runnable(files))
        with tempfile.TemporaryDirectory() as empty:
            draft = Assignment(
                name, name, Path(empty), parts, (), 0, 0, self._found.packages
            )
            loader = Loader(draft, self._sandbox, self._sources.provided, tests=tests)
        return loader.load(Submission("", "", own, is_solution=True), unrepaired=own)

    def _run(
        self, files: Mapping[str, bytes], settings: Settings
    ) -> tuple[LoadedWork, SuiteRun]:
        work = self._load(files, settings)
        suite = cast(Suite, settings | {"survey": True})
        return work, run_suite(self._sandbox, suite, most_stops=1)

    def try_tests(self, runner: OriginalRunner) -> None:
        found, settings = self._found, dict(runner.settings)
        if settings["runner"] == "pytest":
            settings["options"] = [
                *settings["options"],
                *(f"-p{m}" for m in runner.plugins),
            ]
        work, run = self._run(self._files, settings)
        names = _in_their_order(run, runner)
        if names != list(run.tests) and not (run.unloaded or run.stops):
            work, run = self._run(self._files, settings | {"only": names})
        found.keys = {n: (r.facts or {}).get("key", "") for n, r in run.tests.items()}
        require_same(work, run, found.keys, runner.run, runner.name, "the solution")
        found.read |= {name for names in run.read.values() for name in names}
        found.made = run.made
        self._facts = {name: result.facts or {} for name, result in run.tests.items()}
        weights = self._weights(runner, run)
        said = "\n".join(map(text_of, code_in(self._files).values()))
        usual = runner.run.visibility or "".join(_RUNNERS_VISIBILITY.findall(said)[:1])
        found.tests = [
            replace(
                self._test(name, usual),
                weight=weights.get(name),
                skipped=result.verdict == "skipped",
            )
            for name, result in run.tests.items()
        ]
        loading = max(
            (f.get("load_seconds", 0) for f in self._facts.values()), default=0
        )
        settings["load_seconds"] = max(_LEAST_TO_LOAD, limit_for(ROOM * loading))
        found.whole = _narrowed(settings, found.tests)
        self._find_public(settings)
        found.notes += _tests_never_run(self._files, self._facts, runner)
        used = code_in({n: d for n, d in self._files.items() if n in found.read})
        words = set(re.findall(r"[\w-]+", "\n".join(map(text_of, used.values()))))
        words |= {"__init__"}
        unread = code_in(self._files).keys() - used.keys()
        if not found.cases:  # whose scripts may import anything
            found.idle_code = [n for n in unread if Path(n).stem not in words]
        if settings["runner"] == "pytest" and "partial_credit" in words:
            found.notes.append(
                "Warning: these tests need pytest, which ignores @partial_credit. A test "
                "gives all its points or none."
            )
        if runner.run.post_processor:
            found.notes.append(
                f"Warning: {runner.name} has a post_processor, which is not run here. If it "
                "changes marks, such as for late work, set that up in grading.toml."
            )

    def _weights(self, runner: OriginalRunner, run: SuiteRun) -> dict[str, float]:
        names = [
            name for name, result in run.tests.items() if result.verdict == "passed"
        ]
        weights = {name: self._facts[name].get("weight", 0) for name in names}
        for name in names if runner.run.gradescope else ():
            # That is nothing for a leaderboard's test, whatever its weight.
            score = max(0, run.tests[name].score or 0)
            if score < weights[name] and not self._facts[name].get("leaderboard"):
                self._found.notes.append(
                    f"Warning: the solution gets {number(score)} of {number(weights[name])} "
                    f"for {name}. Work gets the same marks here, but out of {number(score)}."
                )
            weights[name] = min(weights[name], score)
        if any(weights.values()):
            return weights
        if data := self._sources.suite.get(POINTS_FILE):
            weights, note = classroom_points(data, names)
            self._found.notes += [note] if note else []
            return weights
        return {}

    def _test(self, name: str, usual_visibility: str) -> FoundTest:
        facts = self._facts[name]
        function, bracket, values = name.partition("[")
        words = re.sub(r"^test_?", "", function.rpartition("::")[2]).replace("_", " ")
        title = facts.get("title") or words[:1].upper() + words[1:] + "."
        if bracket:
            title = f"{title.removesuffix('.')} ({values.removesuffix(']')})."
        limit = time_argument(ROOM * facts.get("seconds", 0))
        if facts.get("timeout", 0) > 1:
            limit = f", seconds={facts['timeout']:g}"
        visibility = facts.get("visibility") or usual_visibility or "visible"
        if visibility not in VISIBILITIES:
            visibility = "hidden"
        if visibility == "visible" and is_hidden(
            name.partition("::")[0], self._sources.own
        ):
            visibility = "after_published"
        return FoundTest(
            name,
            title,
            f"student.run_test({name!r}{limit})",
            hidden=visibility != "visible" or "hide_errors" in facts,
            visibility=visibility,
            hint=facts.get("hide_errors", ""),
        )

    def _find_public(self, settings: Settings) -> None:
        """Hide more files of tests, until the rest run with nothing that is secret."""
        found = self._found
        while public := _narrowed(settings, [t for t in found.tests if not t.hidden]):
            places = {t.name: self._facts[t.name].get("place") for t in found.tests}
            hidden = {
                t.name: _pair(places.pop(t.name)) for t in found.tests if t.hidden
            }
            cuts: dict[str, Cuts] = {name: [] for name in self._files}
            shared: list[tuple[str, str]] = []
            if hidden:
                shown = {name: _pair(place) for name, place in places.items()}
                in_code, shared = cuts_for(code_in(self._files), hidden, shown)
                cuts |= in_code
            copy = public_copy(self._files, cuts)
            every = {key: value for key, value in public.items() if key != "only"}
            _, run = self._run(copy, every)
            if not (reasons := dict(self._unfit(run, public, hidden, copy))):
                needed = self._needed(run, public, copy)
                found.public, found.public_files = public, {n: cuts[n] for n in needed}
                found.notes += [
                    f"Warning: students get {name} in {file}, and hidden tests use it too. "
                    "Split it, if it has values that they must not see."
                    for file, name in shared
                    if file in needed
                ]
                return
            for file, why in reasons.items():
                found.notes.append(
                    f"Students get only the results of {file}, since {why}."
                )
            found.tests = [
                replace(t, hidden=True) if t.name.partition("::")[0] in reasons else t
                for t in found.tests
            ]

    def _unfit(
        self,
        run: SuiteRun,
        public: Settings,
        hidden: Mapping[str, object],
        copy: Mapping[str, bytes],
    ) -> Iterator[tuple[str, str]]:
        """Yield each file of public tests that cannot be handed out, and why."""
        for name in public["only"]:
            if not ((result := run.result(name)) and result.verdict == "passed"):
                file = name.partition("::")[0]
                yield file, f"{name} does not pass without the hidden tests"
        for name in run.tests.keys() & hidden.keys():
            yield name.partition("::")[0], f"the hidden {name} cannot be cut out"
        for file, names in run.read.items():
            for name in filter(self._is_secret, sorted(names & copy.keys())):
                for each in [file] if file else public["files"]:
                    why = f"it needs {name}, which they must not have"
                    yield each, (
                        "it has most of the solution's lines" if name == each else why
                    )

    def _is_secret(self, name: str) -> bool:
        own = self._sources.own
        return is_hidden(name, own) or gives_away(name, self._files[name], own)

    def _needed(
        self, run: SuiteRun, public: Settings, copy: Mapping[str, bytes]
    ) -> list[str]:
        """The files that the public tests read or name."""
        read = {name for names in run.read.values() for name in names} & copy.keys()
        code = code_in({name: copy[name] for name in read})
        trees = [tree_of(data) for data in code.values()]
        text, modules = "\n".join(map(text_of, code.values())), set().union(
            *map(imports_of, trees)
        )
        unread = [
            n for n in copy if n not in self._found.read and not self._is_secret(n)
        ]
        named = [n for n in unread if is_named(n, text) or Path(n).stem in modules]
        # A test may only ask whether a file is there, by a name that it works out.
        for extra in (named, [name for name in unread if not name.endswith(".py")]):
            files = {name: copy[name] for name in sorted({*read, *named, *extra})}
            if len(files) == len(copy):
                return list(files)
            again = self._run(files, public)[1]
            if [r.verdict for r in again.tests.values()] == ["passed"] * len(
                public["only"]
            ):
                return list(files)
        raise UserError(
            "The public tests need a file that only the hidden tests read. Put hidden in "
            "their file's name too."
        )

    def try_cases(self) -> None:
        found, sources = self._found, self._sources
        cases = {name: sources.suite[file] for name, file in found.cases.items()}
        if not (names := [name for name in cases if name.endswith(".in")]):
            return
        for name in data_of_public_cases(sources, found.cases):
            found.public_files.setdefault(name, [])
        work = self._load(self._files, found.whole)
        script = _script(sources.name, sources.own)
        for name in names:
            test = try_case(work, script, name, cases, sources.options)
            found.tests.append(test)


def data_of_public_cases(sources: Sources, cases: Mapping[str, str]) -> list[str]:
    """Return the suite's data files that a public case or the solution names."""
    typed = "\n".join(
        decode(sources.suite[f]) for f in cases.values() if not is_hidden(f)
    )
    if not any(not is_hidden(file) for file in cases.values()):
        return []
    code = "\n".join(sources.own.values())
    data = [
        n for n in sources.suite if not n.endswith(".py") and n not in cases.values()
    ]
    for name in (name for name in data if is_hidden(name) and is_named(name, typed)):
        raise UserError(
            f"{name} is hidden, but a public case names it. Put hidden in that "
            "case's name too, or take it out of the file's."
        )
    return [n for n in data if not is_hidden(n) and is_named(n, f"{typed}\n{code}")]


def _pair(place: tuple[str, int] | None) -> tuple[str, int] | None:
    """JSON has made a list of it."""
    return place and (place[0], place[1])


def _in_their_order(run: SuiteRun, runner: OriginalRunner) -> list[str]:
    """Our names for the tests that the original runner ran."""
    ours = defaultdict(list)
    for name, result in run.tests.items():
        ours[(result.facts or {}).get("key")].append(name)
    if not runner.script:
        return list(run.tests)
    return [ours[test.key].pop(0) for test in runner.run.tests if ours[test.key]]


def _narrowed(settings: Settings, tests: list[FoundTest]) -> Settings | None:
    """The settings for just these tests, with no word of any others."""
    if not (names := [test.name for test in tests if not test.skipped]):
        return None
    files = list(dict.fromkeys(name.partition("::")[0] for name in names))
    narrow = settings | {"files": files, "only": names}
    if "modules" in settings:
        narrow["modules"] = {f: m for f, m in settings["modules"].items() if f in files}
    narrow["path"] = [
        folder
        for folder in settings["path"]
        if not is_hidden(folder) or any(file.startswith(folder) for file in files)
    ]
    return narrow


def _tests_never_run(
    files: Mapping[str, bytes], names: Collection[str], runner: OriginalRunner
) -> Iterator[str]:
    """Name what looks like a test in a file that was used, but was not run."""
    ran = {re.split(r"[\[#]", name)[0].rpartition("::")[2] for name in names}
    for file in (name for name in runner.settings["files"] if name in code_in(files)):
        source = text_of(files[file])
        defined = list(tests_defined(tree_of(source)))
        last = {(owner, test.name): test for owner, test in defined}
        lost = [
            f"{test.name} (line {test.lineno})"
            for owner, test in defined
            # A decorator may make several tests of one, with longer names.
            if last[owner, test.name] is not test
            or not (test.name in ran or any(n.startswith(f"{test.name}_") for n in ran))
        ]
        if "def load_tests" in source and runner.settings["runner"] == "pytest":
            lost.append("load_tests")
        if lost:
            yield f"Warning: {runner.name} does not run {listed(lost[:8])} in {file}, so nor do we."


def _script(name: str, own: Mapping[str, str]) -> str:
    code = "\n".join(own.values())
    free = [f for f in own if not re.search(rf"(import|from) {f[:-3]}\b", code)]
    for choices in (free, [f for f in own if f in ("main.py", f"{name}.py")]):
        if len(choices) == 1:
            return choices[0]
    raise UserError("Which file are the cases typed into? Call it main.py.")
