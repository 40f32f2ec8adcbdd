"""Make sure that variants are fit to hand out: that their checks test their own rules."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial

from autograder._authoring.from_nbgrader.building import require_ready
from autograder._checks.api.check_plugin import CHECK
from autograder._checks.goldens import FOLDER as GOLDENS
from autograder._course.assignment import Assignment
from autograder._course.constants import literal
from autograder._course.mistakes import read_mistakes
from autograder._course.schema import load_parameters
from autograder._course.starters import starter_files
from autograder._errors import UserError
from autograder._files import write_file
from autograder._limits import Options
from autograder._records import Code, Finding, Kind, Submission
from autograder._scoring.collection import with_scorer
from autograder._scoring.driver import Driver
from autograder._scoring.scorer import Scorer
from autograder._text import number
from autograder._variants.copies import (
    require_sound_parameters,
    variant_copy,
    varied_solution,
)
from autograder._variants.drawing import Variant, count_variants, draw

_SAMPLE_SEED = "grade verify"
# A wrong program: its name, its files, and the parts whose checks should notice it.
_Wrong = tuple[str, dict[str, str], list[str]]


def sample_of(assignment: Assignment, size: int) -> list[Variant]:
    """The same variants each time. All of them, if there are no more than `size`."""
    possible = count_variants(load_parameters(assignment), assignment.values)
    return draw(assignment, _SAMPLE_SEED, min(size, possible))


def verify_sample(assignment: Assignment, size: int) -> Iterator[tuple[str, list[str]]]:
    """Yield a line for each variant of the sample, with its problems."""
    if assignment.values:
        require_sound_parameters(assignment)
    for variant in sample_of(assignment, size):
        try:
            with variant_copy(assignment, variant) as copy:
                problems = _record_and_examine(
                    assignment, copy, Options(assignment.limits)
                )
        except UserError as error:
            problems = [str(error)]
        yield f"The variant {variant.rules}", problems


@contextmanager
def fit_copies(
    assignment: Assignment,
    variants: Sequence[Variant],
    options: Options,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Iterator[dict[int, Assignment]]:
    """Each variant's copy, with its goldens, by number. One that is unfit is refused."""
    if assignment.notebooks:  # which have no variants
        require_ready(assignment, options)
        yield {0: assignment}
        return
    # With out-of-date goldens, every student's correct work would fail.
    with_scorer(assignment, options, lambda scorer: scorer.record(public=False))
    if any(variant.number for variant in variants):
        require_sound_parameters(assignment)
    with ExitStack() as stack:
        copies: dict[int, Assignment] = {}
        for variant in variants:
            progress(len(copies), len(variants))
            copy = stack.enter_context(variant_copy(assignment, variant))
            if copy.variant and (
                found := _record_and_examine(assignment, copy, options)
            ):
                raise UserError(
                    f"Nothing was written, since the checks of {variant} do not test its "
                    f"rules ({variant.rules}).\n  " + "\n  ".join(found) + "\n"
                    f"Add a check in {assignment.checks} that fails each of those, or "
                    "take a value out of [parameters]."
                )
            copies[variant.number] = copy
        yield copies


def _record_and_examine(
    published: Assignment, copy: Assignment, options: Options
) -> list[str]:
    """Write the copy's goldens, and return what is wrong with its checks."""
    return with_scorer(copy, options, partial(_problems, published, copy))


def _problems(published: Assignment, copy: Assignment, scorer: Scorer) -> list[str]:
    for name, text in scorer.record(public=True).items():
        write_file(copy.checks / GOLDENS / name, text)
    problems = []
    starter = Submission("starter", copy.name, starter_files(copy), marks_only=True)
    if score := scorer.mark(starter).score:
        problems.append(f"The starter gets {number(score)}.")
    for name, files, parts in _wrong_programs(published, copy):
        first = _first_finding(
            scorer.driver, Submission("wrong", copy.name, files), parts
        )
        if first is None:
            problems.append(f"{name} is not noticed.")
        elif first.kind is Kind.OURS:
            problems.append(f"{name} breaks a check. {first.summary}")
    return problems


def _first_finding(
    driver: Driver, wrong: Submission, parts: list[str]
) -> Finding | None:
    """Stopping there is several times quicker than marking. Black's opinion is no proof."""
    work = driver.load(wrong)
    for part in parts:
        for name, item in driver.items.items():
            if item.stash[CHECK].part == part:
                finding = driver.run(name, work).outcome.finding
                if finding and finding.code is not Code.BLACK:
                    return finding
    return None


def _wrong_programs(published: Assignment, copy: Assignment) -> Iterator[_Wrong]:
    """The solution with each other value of each parameter, and the planted mistakes."""
    parameters, parts = load_parameters(published), published.parts

    def solution(changed: dict[str, object]) -> dict[str, str]:
        files = varied_solution(published, parameters, copy.values | changed)
        return {name: files[name] for name in published.files}

    right = solution({})
    for name, values in parameters.choices.items():
        for value in values:
            files = solution({name: value})
            if altered := {file for file in files if files[file] != right[file]}:
                likeliest_first = sorted(
                    parts, key=lambda part: altered.isdisjoint(parts[part].files)
                )
                yield f"A solution for {name} = {literal(value)}", files, likeliest_first
    # A mistake in a file that no variant alters is left to the published checks.
    as_published = published.read_solution(published.files)
    for mistake in read_mistakes(copy)[0]:
        if right[mistake.file] != as_published[mistake.file]:
            files = right | {mistake.file: mistake.source}
            yield f'The mistake "{mistake.name}"', files, [mistake.part]
