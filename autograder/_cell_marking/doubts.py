"""What a student is told of changed cells, and why a notebook's mark needs review.

A mark needs review wherever nbgrader might give another, and wherever the way that the
cells were handled might have cost marks. The student reads these reasons too, so they
quote nothing from a run with hidden tests.
"""

from collections.abc import Iterator, Sequence
from itertools import islice

from autograder._cell_marking.points import Reason, falls_short, points_of
from autograder._cell_marking.reading import line_that_sets, names_in
from autograder._cell_marking.running import CellRun, NotebookRun
from autograder._diagnosis.refusals import describe_refusal
from autograder._notebook.matching import MatchedCell
from autograder._records import Code, Refusal
from autograder._text import listed

_FORGERIES = {
    "equal": "makes a value that is equal to anything",
    "patch": "replaces something that the tests judge with",
}
_STOPS = {
    Code.CPU: "ran out of time, and went on when it was interrupted",
    Code.WALL: "waited until its time ran out",
    Code.MEMORY: "used more memory than the grader gives it",
    Code.DISK: "wrote more than the grader allows",
}


def remarks(cells: Sequence[MatchedCell]) -> Iterator[tuple[str, bool]]:
    """Each thing that was done to the cells, and whether it may have cost marks."""

    def named(chosen: list[MatchedCell]) -> str:
        names = [each.name for each in chosen]
        rest = [name.rpartition(", ")[2] for name in names[1:8]]
        return listed([names[0], *rest, *(["others"] if names[8:] else [])])

    code = [each for each in cells if each.marked(hidden=False).kind == "code"]
    if changed := [c for c in code if c.label.is_locked and _is_changed(c)]:
        text = f"The instructor's copy was run in place of {named(changed)}, which differed."
        yield text, any(_has_new_lines(each) for each in changed)
    if moved := [each for each in code if each.is_moved]:
        yield f"The order of the cells was changed: see {named(moved)}.", True
    if copies := [c for c in cells if c.copy_of and c.copy_of.solved.kind == "code"]:
        yield f"A cell is there more than once: see {named(copies)}.", True
    retyped = [
        each
        for each in cells
        if each.theirs and each.theirs.kind != each.marked(hidden=False).kind
    ]
    if retyped:
        yield f"The type of {named(retyped)} was changed, and has been put back.", False
    if skipped := [c for c in code if c.is_own and c.marked(hidden=False).is_skipped]:
        yield f"Not run, because of the tag skip-execution: {named(skipped)}.", True
    if lost := [each for each in cells if each.label.solution and not each.theirs]:
        yield f"The cell for an answer was deleted: {named(lost)}.", False


def _is_changed(cell: MatchedCell) -> bool:
    given = cell.marked(hidden=False).text
    return cell.theirs is not None and cell.theirs.text.split() != given.split()


def _has_new_lines(cell: MatchedCell) -> bool:
    given = {line.strip() for line in cell.marked(hidden=False).text.split("\n")}
    lines = (
        line.strip() for line in (cell.theirs.text if cell.theirs else "").split("\n")
    )
    return any(line not in given and line[:1] not in ("", "#") for line in lines)


def reasons_for_review(
    run: NotebookRun, public: NotebookRun, solution: NotebookRun
) -> Iterator[str]:
    """`public` is the run with no hidden tests, or `run` itself if there are none."""
    tests = [each for each in run.cells if each.cell.label.is_test]
    yield from _put_back(run.cells)
    for each in tests:
        reason = points_of(each).reason
        if reason is Reason.TOO_MANY:
            yield f"The test in {each.cell.name} gave more marks than it is worth."
        elif reason is Reason.NUMPY_NUMBER:
            yield (
                f"The test in {each.cell.name} ends with a numpy number that looks like "
                "part of its marks. nbgrader cannot read one, and gives them all."
            )
    for each in [each for each in run.cells if each.stopped][:3]:
        assert each.stopped
        what = _STOPS.get(each.stopped.reason, "ended Python itself")
        yield f"{each.cell.name} {what}. The other cells were run again without it."
    if run.is_cut_short:
        yield "So many cells had to be stopped that later ones had less time, or none."
    expected = {forgery.kind for forgery in solution.forgeries}
    names = {each.cell.name for each in run.cells}
    for kind, place in run.forgeries:
        if kind in _FORGERIES and kind not in expected:
            where = place.file if place.file in names else "The code"
            yield f"{where} {_FORGERIES[kind]}."
    if lost := [at for at, each in enumerate(run.cells) if falls_short(each)]:
        yield from islice(_misplaced(run.cells, lost), 3)
        until = lost[-1] + 1
        met = _refusals(public.cells[:until], solution)
        met += [Refusal(each.need) for each in _refusals(run.cells[:until], solution)]
        for need in dict.fromkeys(refusal.need for refusal in met):
            yield describe_refusal(next(each for each in met if each.need is need))


def _misplaced(runs: Sequence[CellRun], lost: Sequence[int]) -> Iterator[str]:
    """An answer in an added cell that a failed test never saw may pass in Jupyter."""
    for at, added in enumerate(runs):
        if added.cell.original or added.cell.copy_of or not added.cell.is_own:
            continue
        is_code = added.cell.marked(hidden=False).kind == "code"
        for test in (each for each in lost if each < at or not is_code):
            # Prose may well repeat an answer, so it counts only in place of one.
            names = _answers_in(runs[: test + 1], only_blank=not is_code)
            if any(line_that_sets(name, added.text) for name in names):
                why = "comes after it" if is_code else "is not a code cell"
                yield (
                    f"{added.cell.name} may hold an answer for the test in "
                    f"{runs[test].cell.name}, but {why}."
                )
                break


def _answers_in(runs: Sequence[CellRun], *, only_blank: bool) -> Iterator[str]:
    """The names in the last of these cells that the solution to an earlier one sets."""
    for run in runs[:-1]:
        if (original := run.cell.original) and run.cell.label.solution:
            if only_blank and run.text != original.release.text:
                continue
            for name in names_in(runs[-1].text):
                if line_that_sets(name, original.solved.text):
                    yield name


def _put_back(runs: Sequence[CellRun]) -> Iterator[str]:
    """nbgrader would not run the instructor's copy of these cells, and gives no marks."""
    unknown = [
        each.cell.name
        for each in runs
        if each.cell.label.is_locked
        and each.result
        and not each.cell.is_labelled
        and (each.cell.label.is_test or not each.cell.theirs or _is_changed(each.cell))
    ]
    if unknown:
        more = f" and {len(unknown) - 1} more" if unknown[1:] else ""
        yield (
            "Tests or other locked cells were deleted, or have lost their nbgrader "
            f"labels: {unknown[0]}{more}. The instructor's copies were run, and count."
        )


def _refusals(runs: Sequence[CellRun], solution: NotebookRun) -> list[Refusal]:
    """Those that the solution does not meet too, since it passes in spite of them."""

    def met_in(cells: Sequence[CellRun]) -> list[Refusal]:
        return [c.result.refusal for c in cells if c.result and c.result.refusal]

    harmless = {(each.need, each.name) for each in met_in(solution.cells)}
    return [each for each in met_in(runs) if (each.need, each.name) not in harmless]
