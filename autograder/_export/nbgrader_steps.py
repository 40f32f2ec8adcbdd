"""The steps of nbgrader's own commands that a generated nbgrader_config.py replaces.

Each leaves other notebooks of the course to nbgrader.
"""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from nbformat import from_dict
from nbgrader import converters, preprocessors, utils
from nbgrader.api import Gradebook

from autograder._course.assignment import Assignment, Part
from autograder._course.discovery import load_assignments
from autograder._course.starters import cut
from autograder._diagnosis.causes import causes
from autograder._errors import UserError
from autograder._export.nbgrader import check_cell, check_id
from autograder._export.nbgrader_marks import save_scores
from autograder._feedback.plain_text import cause_in_full, notes, progress
from autograder._gradebook import load_settings
from autograder._intake import read_submission
from autograder._pipeline.variant_marking import mark_dealt
from autograder._records import Result
from autograder._scoring.collection import with_scorer
from autograder._scoring.scorer import Scorer
from autograder._text import printable
from autograder._variants.dealer import dealer_for

_Passed = tuple[Any, dict[str, Any]]  # a notebook or cell, and nbconvert's resources


def configure(config: Any, course: str, settings: str | None = None) -> None:
    ours = {step.__base__: step for step in (ClearToStarter, MarkInSandbox, SaveMarks)}

    def replaced(steps: Any) -> list[type]:
        return [ours.get(step, step) for step in steps.default()]

    config.Cardlab.course, config.Cardlab.settings = course, settings
    config.GenerateAssignment.preprocessors = replaced(
        converters.GenerateAssignment.preprocessors
    )
    config.Autograde.autograde_preprocessors = replaced(
        converters.Autograde.autograde_preprocessors
    )


class ClearToStarter(preprocessors.ClearSolutions):  # type: ignore[misc]
    """nbgrader has one stub, which outside a function would raise on import."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> _Passed:
        answers = [
            (cell, *cell.source.split("\n", 1))
            for cell in nb.cells
            if "cardlab" in nb.metadata
            and utils.is_solution(cell)
            and cell.source.startswith("%%writefile ")
        ]
        kept = [
            (c, c.source) for c in nb.cells if c.metadata.pop("cardlab_keep", False)
        ]
        super().preprocess(nb, resources)
        for cell, source in kept:
            cell.source = source
        for cell, magic, source in answers:
            stub = cell.metadata.pop("cardlab_stub", None)
            stub = cut(source, f"The cell {magic}") if stub is None else stub
            cell.source = f"{magic}\n{stub}"
        return nb, resources


class MarkInSandbox(preprocessors.Execute):  # type: ignore[misc]
    """Fill in the check cells without a kernel, where code could forge its marks."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> _Passed:
        ids, course = resources["nbgrader"], Path(self.config.Cardlab.course)
        known = {each.name: each for each in load_assignments(course)}
        if not known:
            raise UserError(f"{course} is not a course. Correct nbgrader_config.py.")
        if ids["notebook"] != ids["assignment"] or ids["assignment"] not in known:
            super().preprocess(nb, resources)
            return nb, resources
        assignment = known[ids["assignment"]]
        result = resources["cardlab"] = self._mark(assignment, ids["student"])
        tests = {
            cell.metadata.nbgrader.get("grade_id"): cell
            for cell in nb.cells
            if "nbgrader" in cell.metadata and cell.cell_type == "code"
        }
        for part in assignment.parts.values():
            filled = check_cell(part) | {"outputs": _outputs(result, part)}
            fresh = from_dict(filled)  # type: ignore[no-untyped-call]
            if cell := tests.pop(check_id(part.name), None):
                cell.update(fresh)
            else:  # the student deleted it
                nb.cells.append(fresh)
        for name, cell in tests.items():
            if utils.is_grade(cell) and not utils.is_solution(cell):
                raise UserError(  # a cell that is not run would earn full marks
                    f"The test cell {name} is not cardlab's, so it would not be run. "
                    "Move it to another notebook of this assignment."
                )
        return nb, resources

    def _mark(self, assignment: Assignment, student: str) -> Result:
        path = self.config.Cardlab.settings
        settings = load_settings(path and Path(path))
        folders = self.parent.parent.coursedir
        work = folders.format_path(
            folders.submitted_directory, student, assignment.name
        )
        submission = read_submission(Path(work), assignment)
        if not submission.files:
            return Result(submission, review=("Nothing could be marked.",))
        options = settings.of(assignment.name).options()
        dealer = dealer_for(assignment, settings)
        submission = dealer.dealt(replace(submission, ids={"username": student}))
        if dealer.deal.count:
            (result,) = mark_dealt(dealer, [submission], options, jobs=1)
            return result

        def mark(scorer: Scorer) -> Result:
            scorer.record(public=False)
            return scorer.mark(submission)

        return with_scorer(assignment, options, mark)


class SaveMarks(preprocessors.SaveAutoGrades):  # type: ignore[misc]
    """Also flag the work that `grade` would give the status "needs review"."""

    def preprocess(self, nb: Any, resources: dict[str, Any]) -> _Passed:
        super().preprocess(nb, resources)
        ids, result = resources["nbgrader"], resources.pop("cardlab", None)
        if result and (doubts := (*result.submission.review, *result.review)):
            self.log.warning(
                "%s needs review: %s", ids["student"], printable(" ".join(doubts))
            )
            with Gradebook(ids["db_url"]) as book:
                save_scores(book, ids["student"], ids["assignment"], result, True)
        return nb, resources


def _outputs(result: Result, part: Part) -> list[dict[str, Any]]:
    """nbgrader reads stderr as no marks, and all but a number in range as full marks."""
    earned = sum(mark.score for mark in result.parts if mark.part == part.name)
    text = printable("\n".join(_feedback(result, part))) + "\n"
    return [
        {"output_type": "stream", "name": "stdout", "text": text},
        {
            "output_type": "execute_result",
            "data": {"text/plain": repr(float(min(max(earned, 0), part.points)))},
            "metadata": {},
            "execution_count": None,
        },
    ]


def _feedback(result: Result, part: Part) -> Iterator[str]:
    """What the student may read. Each cause shows once, where it is first met."""
    own = tuple(mark for mark in result.parts if mark.part == part.name)
    yield from progress(Result(result.submission, parts=own, outcomes=result.outcomes))
    if own == result.parts[:1]:
        for note in notes(result):
            yield from ("", f"Note: {note}")
    for index, cause in enumerate(causes(result, "student")):
        if cause.outcomes[0].part == part.name:
            yield ""
            yield from cause_in_full(cause, result.submission.files, first=index == 0)
