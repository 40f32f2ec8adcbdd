"""Let a student try their own tests on small faults that are made in their own code."""

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice

from autograder._course.assignment import OWN_TESTS, Assignment
from autograder._course.mutants import Mutant, mutate
from autograder._diagnosis.index import index_of
from autograder._feedback.blocks.kinds import Block, Heading, Items, Paragraph, Words
from autograder._records import Place, Submission
from autograder._runner.protocol import Runner
from autograder._runner.replies import TestResult
from autograder._runner.suites import SuiteRun
from autograder._scoring.student_tests.reading import (
    extra_files,
    names_of_test_files,
    places_that_peek,
)
from autograder._scoring.student_tests.running import (
    TooSlow,
    Trials,
    has_failure,
    with_verdict,
)
from autograder._scoring.student_tests.sampling import function_of, spread
from autograder._text import clip, plural

_FAULTS = 30
_PRIVATE = re.compile(r"^[^#\n]*?(?<!\bself)(?<!\bcls)\.(_[A-Za-z]\w*)", re.MULTILINE)


def practise(
    work: Submission,
    assignment: Assignment,
    provided: Mapping[str, bytes],
    runner: Runner,
    brief: str,
) -> tuple[list[Block], bool]:
    """Return a report that starts with a heading, and whether all their tests pass."""
    files = names_of_test_files(work.files, assignment)
    sources = {
        name: work.files[name] for name in assignment.files if name in work.files
    }
    trials = Trials(assignment, runner, {**work.data, **provided}, files)
    try:
        first = trials.on_own(sources) if files else SuiteRun()
        passing = with_verdict(first, "passed")
        faults = list(islice(spread(_mutants(sources)), _FAULTS)) if passing else []
        missed = [
            fault
            for fault in faults
            if not has_failure(
                trials.on_own(sources | {fault.change[0]: fault.source}, passing)
            )
        ]
    except TooSlow:
        advice = "Make them fewer or quicker, or staff will have to mark them by hand."
        return [Heading("Your tests take too long"), Paragraph(advice)], False
    blocks: list[Block] = []
    if passing:
        caught = f"{len(faults) - len(missed)} of {plural(len(faults), 'small fault')}"
        blocks.append(Heading(f"Your tests catch {caught} in your own code"))
    elif has_failure(first):
        blocks.append(Heading("None of your tests passes yet"))
    else:
        how = f"Write them in {OWN_TESTS}, as functions whose names start with `test`."
        blocks += [Heading("You have no tests yet"), Paragraph(how)]
    blocks += _failures(first)
    blocks += _not_promised(work.files, files, assignment, brief)
    blocks += _missed(missed, has_faults=bool(faults))
    return blocks, bool(passing) and not has_failure(first)


def _mutants(sources: Mapping[str, str]) -> Iterator[Mutant]:
    """Yield those inside functions, except in a function that is not written yet."""
    for file, source in sources.items():
        with suppress(SyntaxError, ValueError, RecursionError):
            for mutant in mutate(file, source, everywhere=True):
                if function_of(mutant) and "NotImplemented" not in mutant.change[1]:
                    yield mutant


def _failures(run: SuiteRun) -> Iterator[Block]:
    failed = run.unloaded | {
        name: run.tests[name] for name in with_verdict(run, "failed")
    }
    if failed:
        yield Paragraph(
            "These fail on your own code, so they were left out. Either the test or your "
            "code is wrong, and the brief says which."
        )
        lines = [f"{name or 'pytest'}: {_why(each)}" for name, each in failed.items()]
        yield Items([clip(line, 300) for line in lines[:20]])


def _why(result: TestResult) -> str:
    if error := result.raised:
        where = f" ({error.frames[-1]})" if error.frames else ""
        return f"{error.type}: {error.message}{where}"
    if result.stopped:
        return "it had to be stopped. Does a loop never end?"
    text = result.failed.get("text", "") if result.failed else ""
    return " ".join(text.split()) or "it failed."


def _not_promised(
    files: Mapping[str, str], tests: list[str], assignment: Assignment, brief: str
) -> Iterator[Block]:
    """Grading runs the tests on another program, which has only the brief in common."""
    known = set(re.findall(r"\w+", brief))
    found: list[Words] = []
    for file in tests:
        text = files[file]
        for each in index_of(text).imports:
            if f"{each.origin}.py" in assignment.files:
                unknown = sorted(set(each.names) - known - {"*"})
                found += [[Place(file, each.line), f": `{name}`"] for name in unknown]
        for use in _PRIVATE.finditer(text):
            line = 1 + text.count("\n", 0, use.start())
            found.append([Place(file, line), f": `{use[1]}` is private"])
    for place in places_that_peek(extra_files(files, assignment)):
        found.append([place, ": it looks inside the code, so no test would be run"])
    if found and assignment.student_tests:
        yield Paragraph(
            "Grading runs your tests on our program, which may not have these. Use only "
            "what the brief promises."
        )
        yield Items(found[:10])


def _missed(missed: list[Mutant], *, has_faults: bool) -> Iterator[Block]:
    if missed:
        yield Heading("Changes that no test noticed")
        yield Items([_in_words(mutant) for mutant in missed])
        yield Paragraph(
            "For each, write a test that would fail with that change. A few changes make "
            "no difference to what the program does, and no test can catch those."
        )
    if has_faults:
        yield Paragraph(
            "Your files were not changed. These faults are only a sample, so also check "
            "that each rule of the brief has a test."
        )


def _in_words(mutant: Mutant) -> Words:
    file, old, new = mutant.change
    change = "was left out" if new == "dropped" else f"became `{clip(new, 100)}`"
    return [Place(file, mutant.line), f": `{clip(old, 100)}` {change}"]
