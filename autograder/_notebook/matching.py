"""Tell which of a student's cells stands for which of the source's.

nbgrader goes by a cell's label alone. Editors drop labels, and students delete a cell
and type it again, so a cell is also known by Jupyter's id, its text or its position.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from difflib import SequenceMatcher

from autograder._notebook.cells import Cell, Label, cell_name
from autograder._notebook.source import Source, SourceCell

_ALIKE = 0.6  # of their words, for a cell to be taken as an edited copy of another
_MOST_PAIRS = 2_000  # of cells to compare in one gap


@dataclass(frozen=True)
class MatchedCell:
    name: str
    theirs: Cell | None  # None if the instructor's copy had to be put back
    original: SourceCell | None  # None if the student added it
    is_labelled: bool = False  # so that nbgrader would know it too
    is_moved: bool = False
    copy_of: SourceCell | None = None  # it has that label, but so has a later cell

    @property
    def label(self) -> Label:
        return self.original.solved.label if self.original else Label()

    @property
    def is_own(self) -> bool:
        """Whether it holds the student's work, or is meant to."""
        if not self.theirs or self.label.is_locked:
            return False
        if not self.original:
            return bool(self.theirs.text.strip())
        return self.label.solution or self.theirs.text != self.original.release.text

    def marked(self, *, hidden: bool) -> Cell:
        """The cell that is run and shown, with or without its hidden tests."""
        if self.original and (self.label.is_locked or not self.theirs):
            is_whole = hidden and self.label.is_locked
            return self.original.solved if is_whole else self.original.release
        assert self.theirs
        if self.original and self.label.grade_id:
            return replace(self.theirs, kind=self.original.solved.kind)
        return self.theirs


def match_cells(source: Source, theirs: Sequence[Cell]) -> list[MatchedCell]:
    """The student's cells in their order, with each missing locked cell put back."""
    by_label = {c.solved.label.grade_id: c for c in source.cells}
    by_label.pop("", None)
    # Of cells with one label, the last is the real one, as in nbgrader.
    last = {cell.label.grade_id: at for at, cell in enumerate(theirs)}
    labelled = {at: by_label[id] for id, at in last.items() if id in by_label}
    pairs = _pairs(source.cells, theirs, labelled)
    moved = _moved([pairs[at].number for at in sorted(pairs)])
    matched = []
    for at, cell in enumerate(theirs):
        original = pairs.get(at)
        matched.append(
            MatchedCell(
                cell_name(source.name, at + 1),
                cell,
                original,
                is_labelled=at in labelled and _has_its_role(cell, labelled[at]),
                is_moved=original is not None and original.number in moved,
                copy_of=None if original else by_label.get(cell.label.grade_id),
            )
        )
    found = {cell.number for cell in pairs.values()}
    for missing in source.cells:
        if missing.solved.label.grade_id and missing.number not in found:
            name = f"{source.name}, cell {missing.number} of the hand-out"
            matched.insert(
                _place_for(missing, matched), MatchedCell(name, None, missing)
            )
    return matched


def _has_its_role(cell: Cell, original: SourceCell) -> bool:
    ours = original.solved
    if ours.label.is_locked and cell.is_skipped != ours.is_skipped:
        return False
    return (cell.label.grade, cell.label.solution) == (
        ours.label.grade,
        ours.label.solution,
    )


def _pairs(
    ours: Sequence[SourceCell], theirs: Sequence[Cell], labelled: dict[int, SourceCell]
) -> dict[int, SourceCell]:
    """The source's cell for each position in the student's notebook that has one."""
    pairs = dict(labelled)
    taken = {cell.number for cell in pairs.values()}

    def pair(at: int, cell: SourceCell | None) -> None:
        if cell and at not in pairs and cell.number not in taken:
            pairs[at] = cell
            taken.add(cell.number)

    by_id = {cell.release.id: cell for cell in ours if cell.release.id}
    for at, cell in enumerate(theirs):
        if not cell.label.grade_id:
            pair(at, by_id.get(cell.id))
    our_keys = [c.number if c.number in taken else _words(c.release) for c in ours]
    their_keys = [
        pairs[at].number if at in pairs else _words(cell)
        for at, cell in enumerate(theirs)
    ]
    blocks = SequenceMatcher(None, our_keys, their_keys, autojunk=False).get_opcodes()
    for change, start, stop, their_start, their_stop in blocks:
        positions = range(their_start, their_stop)
        if change == "equal":
            for at, cell_of_ours in zip(positions, ours[start:stop], strict=True):
                pair(at, cell_of_ours)
        elif (stop - start) * len(positions) <= _MOST_PAIRS:
            # Given cells first, so that an edited test is never taken for an answer.
            for original in sorted(ours[start:stop], key=_is_answer):
                free = {
                    at: theirs[at]
                    for at in positions
                    if at not in pairs and not theirs[at].label.grade_id
                }
                if (best := _most_like(original, free)) is not None:
                    pair(best, original)
    return pairs


def _is_answer(cell: SourceCell) -> bool:
    return cell.solved.label.solution


def _words(cell: Cell) -> tuple[str, ...]:
    return cell.kind, *cell.text.split()


def _most_like(original: SourceCell, free: dict[int, Cell]) -> int | None:
    """The position of its edited copy, or else of the first that may be its answer."""
    free = {at: cell for at, cell in free.items() if cell.kind == original.solved.kind}
    if _is_answer(original):
        return next((at for at, cell in free.items() if cell.text.strip()), None)
    ours = set(original.release.text.split())
    for at, cell in free.items():
        theirs = set(cell.text.split())
        # A locked cell's copy is not run, so it must hold nothing of the student's.
        if original.solved.label.is_locked and theirs - ours:
            continue
        if ours and len(ours & theirs) >= _ALIKE * len(ours):
            return at
    return None


def _moved(order: list[int]) -> set[int]:
    """The numbers that are not in the longest runs of the source's order."""
    runs = SequenceMatcher(None, sorted(order), order, autojunk=False)
    in_place = {
        n for _, at, size in runs.get_matching_blocks() for n in order[at : at + size]
    }
    return set(order) - in_place


def _place_for(missing: SourceCell, matched: list[MatchedCell]) -> int:
    """Just before the next of the source's cells, and so after any that were added."""
    numbers = [cell.original.number if cell.original else 0 for cell in matched]
    earlier = [at for at, number in enumerate(numbers) if 0 < number < missing.number]
    start = max(earlier, default=-1) + 1
    return next((at for at in range(start, len(numbers)) if numbers[at]), len(numbers))


def is_unanswered(matched: Sequence[MatchedCell], at: int) -> bool:
    """Whether an answer is as it was handed out, with no work of the student's near it."""
    cell = matched[at]
    if not (cell.theirs and cell.original and cell.label.solution):
        return False
    if cell.theirs.text != cell.original.stub:
        return False
    if any(other.copy_of is cell.original for other in matched):
        return False
    for side in (reversed(matched[:at]), matched[at + 1 :]):
        for other in side:
            if other.label.solution or other.label.grade:
                break
            if other.is_own:
                return False
    return True


def resemblance(source: Source, theirs: Sequence[Cell]) -> float:
    """From 0 to 1: the share of the release's labels and given texts in a notebook."""
    ours = _landmarks([cell.release for cell in source.cells])
    return len(ours & _landmarks(theirs)) / max(len(ours), 1)


def _landmarks(cells: Sequence[Cell]) -> set[object]:
    given = [cell for cell in cells if cell.text.strip() and not cell.label.solution]
    labels = (cell.label.grade_id for cell in cells)
    return {*map(_words, given), *filter(None, labels)}
