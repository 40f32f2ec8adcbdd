"""Make sure that variants are fit to hand out: that their checks test their own rules."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass

from autograder._authoring.mistakes import read_mistakes
from autograder._course.assignment import Assignment
from autograder._course.constants import literal
from autograder._course.schema import load_parameters
from autograder._course.starters import starter_files
from autograder._limits import Options
from autograder._pipeline.workers import mark_batches
from autograder._records import Code, Kind, Result, Submission
from autograder._text import number
from autograder._variants.copies import (
    require_sound_parameters,
    variant_copy,
    varied_solution,
)
from autograder._variants.drawing import Variant, count_variants, draw

SAMPLE_SIZE = 10
_SAMPLE_SEED = "grade verify"


@dataclass(frozen=True)
class _Program:
    """A wrong program, which the checks must notice."""

    name: str
    files: dict[str, str]
    is_starter: bool = False


def sample_of(assignment: Assignment, size: int) -> list[Variant]:
    """The same variants each time. All of them, if there are no more than `size`."""
    possible = count_variants(load_parameters(assignment), assignment.values)
    return draw(assignment, _SAMPLE_SEED, min(size, possible))


def problems_of(
    assignment: Assignment,
    variants: Sequence[Variant],
    options: Options,
    jobs: int,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> dict[int, list[str]]:
    """What is wrong with each variant's checks, by its number.

    If a variant's solution fails them, that is raised as a UserError.
    """
    require_sound_parameters(assignment)
    problems: dict[int, list[str]] = {variant.number: [] for variant in variants}
    with ExitStack() as stack:
        copies = [stack.enter_context(variant_copy(assignment, v)) for v in variants]
        programs = {c.variant: list(_wrong_programs(assignment, c)) for c in copies}
        batches = [(c, _submissions(c, programs[c.variant])) for c in copies]
        total = sum(map(len, programs.values()))
        for done, result in enumerate(mark_batches(batches, options, jobs), 1):
            work = result.submission
            program = programs[work.variant][int(work.student)]
            problems[work.variant] += _problems(program, result)
            progress(done, total)
    return {variant: sorted(found) for variant, found in problems.items()}


def _wrong_programs(published: Assignment, copy: Assignment) -> Iterator[_Program]:
    """The starter, the solution with one value changed, and the planted mistakes."""
    yield _Program("The starter", starter_files(copy), is_starter=True)
    parameters = load_parameters(published)

    def solution(**changed: object) -> dict[str, str]:
        files = varied_solution(published, parameters, copy.values | changed)
        return {name: files[name] for name in published.files}

    right = solution()
    for name, values in parameters.choices.items():
        for value in values:
            if (files := solution(**{name: value})) != right:
                yield _Program(f"A solution for {name} = {literal(value)}", files)
    unchanged = published.read_solution(published.files)
    for mistake in read_mistakes(copy)[0]:
        if right[mistake.file] != unchanged[mistake.file]:
            files = right | {mistake.file: mistake.source}
            yield _Program(f'The mistake "{mistake.name}"', files)


def _submissions(copy: Assignment, programs: list[_Program]) -> Iterator[Submission]:
    for index, program in enumerate(programs):
        yield Submission(
            str(index), copy.name, program.files, marks_only=True, variant=copy.variant
        )


def _problems(program: _Program, result: Result) -> list[str]:
    findings = [outcome.finding for outcome in result.outcomes if outcome.finding]
    faults = [f.summary for f in findings if f.kind is Kind.OURS]
    if faults or not result.parts:
        return [f"{program.name} breaks a check. {(*faults, *result.review)[0]}"]
    if program.is_starter:
        return [f"The starter gets {number(result.score)}."] if result.score else []
    if all(finding.code is Code.BLACK for finding in findings):
        return [f"{program.name} passes every check."]
    return []
