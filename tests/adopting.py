"""Adopt a suite and mark work with it, all in this process."""

from containment_course import write

from autograder._authoring.adopting.adopt import Choices, adopt
from autograder._authoring.adopting.material import Folders
from autograder._export.handout import handout_files
from autograder._files import as_bytes
from autograder._limits import Options
from autograder._records import Submission
from autograder._scoring.collection import with_scorer


def adopted(root, files, solution="solution", tests="tests", **choices):
    """The assignment, and the report with single spaces and short paths."""
    write(root, files)
    (root / "course").mkdir(exist_ok=True)
    starter = root / "starter" if (root / "starter").exists() else None
    folders = Folders(root / solution, tests and root / tests, starter)
    assignment, report = adopt("lab", folders, root / "course", Choices(**choices))
    said = " ".join(" ".join(report).split()).replace("\\", "/")
    return assignment, said.replace(f"{root.as_posix()}/", "")


def marked(assignment, works, marks_only=True, **options):
    """Each work is the text of lab.py, or its files."""

    def mark(scorer):
        scorer.record(public=False)
        return {
            who: scorer.mark(Submission(who, "lab", files, marks_only=marks_only))
            for who, work in works.items()
            for files in [{"lab.py": work} if isinstance(work, str) else work]
        }

    return with_scorer(assignment, Options(**options), mark)


def scores(results):
    return {who: result.score for who, result in results.items()}


def handed_out(assignment):
    """The names and the text of all that students get, but for the engine."""
    return "\n".join(
        f"{name}\n{as_bytes(data).decode(errors='replace')}"
        for name, data in handout_files(assignment).items()
        if not name.startswith("_engine/autograder/")
    )
