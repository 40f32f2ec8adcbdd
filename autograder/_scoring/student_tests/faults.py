"""Choose the faulty versions of the solution that students' tests are tried on."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice

from autograder._checks.api.check_plugin import CHECK
from autograder._course.assignment import Assignment
from autograder._course.mistakes import FILE, read_mistakes
from autograder._course.mutants import mutants
from autograder._course.starters import starter_files
from autograder._diagnosis.index import index_of
from autograder._errors import UserError
from autograder._records import Kind, Submission
from autograder._scoring.driver import Driver
from autograder._scoring.student_tests.sampling import function_of, spread

_MUTANTS, _MOST_MUTANTS_TRIED = 10, 60


@dataclass(frozen=True)
class FaultyVersion:
    name: str  # for staff only
    file: str
    source: str
    hint: str


def faulty_versions(assignment: Assignment, driver: Driver) -> list[FaultyVersion]:
    """Return the mistakes that have a test_hint, or else some mutants.

    Students are asked to catch only what the assignment's own checks catch. `grade
    verify` has shown that of the mistakes, but only as published. A mutant must give a
    wrong answer, since a test with no assertion would catch one that crashes.
    """
    solution = assignment.read_solution(assignment.files)

    def first_failure(fault: FaultyVersion) -> Kind | None:
        files = solution | {fault.file: fault.source}
        work = driver.load(Submission("faulty", assignment.name, files))
        for name, item in driver.items.items():
            if assignment.parts[item.stash[CHECK].part].files:  # so not one of style
                outcome = driver.run(name, work).outcome
                if outcome.finding and outcome.failed:
                    return outcome.finding.kind
        return None

    planted = [
        FaultyVersion(each.name, each.file, each.source, each.test_hint)
        for each in read_mistakes(assignment)[0]
        if each.test_hint
    ]
    found = [each for each in planted if not assignment.variant or first_failure(each)]
    if not found:
        candidates = islice(_from_mutants(assignment), _MOST_MUTANTS_TRIED)
        wrong = (each for each in candidates if first_failure(each) is Kind.WRONG)
        found = list(islice(wrong, _MUTANTS))
    if not found:
        raise UserError(
            f"student_tests needs faulty versions of {assignment.name}, and its checks "
            "get a wrong answer from no small change to the solution. Add a [[mistake]] "
            f"with a test_hint to {assignment.folder / FILE}."
        )
    return found


def _from_mutants(assignment: Assignment) -> Iterator[FaultyVersion]:
    starter = starter_files(assignment)
    for mutant in spread(mutants(assignment)):
        file, function = mutant.change[0], function_of(mutant)
        # The name of a helper is part of the solution.
        given = {each.name for each in index_of(starter[file]).of_kind("def")}
        what = f"`{function}` in {file}" if function in given else file
        hint = (
            f"Test {what} further. Try each case that the brief describes, with values "
            "on both sides of any limit, and check the whole result."
        )
        yield FaultyVersion(str(mutant), file, mutant.source, hint)
