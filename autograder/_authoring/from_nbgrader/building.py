"""`grade build` and `grade verify` for a notebook assignment."""

from pathlib import Path

from autograder._authoring.from_nbgrader.proving import prove, remarks_on, try_tests
from autograder._cell_marking.scorer import notebook_scorer
from autograder._course.assignment import Assignment
from autograder._course.notebooks import sources_of
from autograder._course.starters import provided_bytes
from autograder._limits import Options
from autograder._notebook.release import release_text

_FAULTS_TO_VERIFY = 200


def starter_of(assignment: Assignment) -> dict[Path, bytes | None]:
    """The release of each notebook, and the files that go with them."""
    files = {s.name: release_text(s).encode() for s in sources_of(assignment)}
    files |= provided_bytes(assignment)
    return {assignment.starter / name: data for name, data in files.items()}


def require_ready(assignment: Assignment, options: Options) -> None:
    with notebook_scorer(assignment, options) as scorer:
        scorer.require_ready()


def verify_notebooks(assignment: Assignment, *, mutate: bool) -> list[str]:
    """Return what adoption says of the tests, having tried many more faults."""
    with notebook_scorer(assignment, Options(assignment.limits)) as scorer:
        scorer.require_ready()
        trial = try_tests(assignment, scorer, _FAULTS_TO_VERIFY if mutate else 0)
    lines = remarks_on(trial, assignment, most_missed=_FAULTS_TO_VERIFY)
    return [*lines, prove(assignment, scorer.sources, trial)]
