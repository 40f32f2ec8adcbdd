"""Put back a journal that is missing, damaged or out of date."""

from dataclasses import replace
from itertools import count, takewhile
from pathlib import Path
from tempfile import TemporaryDirectory

from autograder._errors import UserError
from autograder._pipeline.journal_file import JournalFile, Unsound
from autograder._pipeline.opening import open_store, stored_plan
from autograder._pipeline.plan import RECORD
from autograder._pipeline.staff_rows import ADJUSTMENTS, is_lost, restore_rows
from autograder._pipeline.store import Store
from autograder._text import plural


def restore(folder: Path, accept_loss: bool) -> str:
    """Put back whatever is lost from its copy, and return what to say of it."""
    store = open_store(folder)
    with store.locked():
        said = _restore_journal(store, accept_loss)
        if is_lost(store):
            restore_rows(store)
            said = f"Restored {ADJUSTMENTS}. {said}"
    return said


def _restore_journal(store: Store, accept_loss: bool) -> str:
    with TemporaryDirectory() as scratch:
        file, plan = JournalFile(store.home), stored_plan(store)
        try:
            whole = file.read(plan.last_edit)
            return f"The journal is whole, with {plural(whole.last, 'edit')}."
        except Unsound:
            found, markers = file.salvage()
        # An edit may rest on any before it, so those after a gap cannot be used.
        edits = [found[id] for id in takewhile(found.__contains__, count(1))]
        lost = max([plan.last_edit, *found]) - len(edits)
        if (lost or not edits) and not accept_loss:
            raise UserError(
                f"{file.copy} has only {plural(len(edits), 'edit')} that can be used"
                + (f", and at least {lost} more were saved" if lost else "")
                + f". Put back your own backup of {file.path} or of that copy. To go on "
                "without what is lost, run: grade restore --accept-loss"
            )
        draft = JournalFile(Path(scratch))
        draft.path.parent.mkdir()
        draft.create(edits, markers)
        # SQLite would apply a left-over rollback file to the new journal.
        old = [file.path, Path(f"{file.path}-journal"), *([file.copy] if lost else [])]
        kept = [store.set_aside(path) for path in old if path.exists()]
        store.write(file.path, draft.path.read_bytes())
        file.back_up(file.read())
        if plan.last_edit > len(edits):
            for name, own in plan.assignments.items():
                plan = plan.changed(name, last_edit=min(own.last_edit, len(edits)))
            store.save_record(RECORD, replace(plan, last_edit=len(edits)))
    lines = [f"Restored {plural(len(edits), 'edit')}."]
    if edits:
        lines.append(f"The last was by {edits[-1].who} at {edits[-1].at}.")
    if lost:
        lines.append(
            f"Lost: {lost}. To see what that changes, run: grade publish --dry-run"
        )
    if kept:
        lines.append(f"The old file is in {kept[0].parent}.")
    return " ".join(lines)
