"""The steps of `grade adopt --notebook`, in order."""

from collections.abc import Callable, Sequence
from pathlib import Path

from autograder._authoring.adopting.account import table_of
from autograder._authoring.adopting.installing import FOLDERS, REPLACED, drafting
from autograder._authoring.from_nbgrader.drafting import draft_assignment
from autograder._authoring.from_nbgrader.material import read_material
from autograder._authoring.scaffold import course_for_new
from autograder._course.assignment import SETTINGS
from autograder._course.discovery import enclosing_course
from autograder._course.notebooks import notebook_rubric
from autograder._course.schema import load_assignment
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._tables import toml_file
from autograder._text import number, plural


def adopt_notebooks(
    name: str,
    paths: Sequence[Path],
    here: Path,
    *,
    is_replacing: bool,
    say: Callable[[str], None],
) -> list[str]:
    """Write the assignment, or else write nothing. Return the report."""
    here = here.resolve()
    course = enclosing_course(here)
    ours = [course / folder for folder in (*FOLDERS, "results")] if course else []
    material = read_material(paths, ours)
    # An nbgrader course can become a cardlab course as well, in the same folder.
    is_theirs = here in (material.folder, material.root)
    brought = [*here.iterdir()] if is_theirs else [material.folder]
    course = course_for_new(name, here, brought, may_exist=is_replacing)
    settings = course / "assignments" / name / SETTINGS
    if is_replacing := settings.exists():
        with toml_file(settings, 1) as table:
            if not table.get("notebooks"):
                raise UserError("it is no notebook assignment. Choose another name.")
        material = material.over(decode(settings.read_bytes()), table)
    with drafting(course, name) as draft:
        fates, findings = draft_assignment(name, material, draft, say=say)
    assignment = load_assignment(settings.parent)
    by_hand = sum(part.points for part in notebook_rubric(assignment).values())
    shown = material.folder
    shown = shown.relative_to(here) if shown.is_relative_to(here) else Path(shown.name)
    report = [
        f"Adopted {plural(len(material.names), 'notebook')}, with "
        f"{plural(assignment.points, 'mark')} from tests and {number(by_hand)} by hand.",
        "",
        *table_of({shown / file: fate for file, fate in fates.items()}),
        "",
        *findings,
        f"From now on, edit the notebooks in {assignment.solution}, and then run: "
        f"grade build {name}",
    ]
    if is_replacing:
        report.append(f"The version before this one is in {course / REPLACED / name}")
    return [*report, f"Next: grade handout {name}"]
