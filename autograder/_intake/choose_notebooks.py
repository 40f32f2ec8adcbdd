"""One student's work on a notebook assignment."""

from dataclasses import replace

from autograder._course.work import listing
from autograder._intake.choose import nothing_to_grade, unreadable
from autograder._intake.gather import read_files
from autograder._intake.notebooks import NotebookHandOut, cell_files, damaged
from autograder._intake.unpack import Unpacked
from autograder._records import Submission


def choose_notebooks(contents: Unpacked, handout: NotebookHandOut) -> Submission:
    """Each notebook is in its `data`, and each cell of the student's in its `files`."""
    chosen = handout.choose(contents)
    found = listing(contents.paths)
    contents = replace(contents, unread=contents.unread | damaged(contents))
    if not chosen.notebooks:
        return nothing_to_grade(
            contents,
            "There is no notebook to grade. Expected "
            f"{listing(handout.assignment.notebooks)}, but found {found}.",
        )
    everything = contents.data | {
        file.path: file for file in contents.files if file.path.endswith(".py")
    }
    beside = handout.beside(chosen, contents)
    work = read_files(
        {name: everything[path] for name, path in beside.items() if path in everything},
        handout.with_editable,
    )
    notebooks = chosen.notebooks.items()
    cells = dict(pair for name, file in notebooks for pair in cell_files(name, file))
    return replace(
        work,
        # An empty text stands for a notebook with no such cell, which is still marked.
        files=(cells or dict.fromkeys(chosen.notebooks, "")) | work.files,
        data=work.data | {name: file.text.encode() for name, file in notebooks},
        notes=(*chosen.notes, *handout.edited(chosen, contents), *work.notes),
        review=(*unreadable(contents), *chosen.review),
    )
