"""adjustments.csv, and the copy that shows when it has been lost."""

from pathlib import Path

from autograder._errors import UserError
from autograder._files import write_file
from autograder._gradebook import Adjustments, read_adjustments
from autograder._pipeline.store import Store

ADJUSTMENTS = "adjustments.csv"


def read_rows(store: Store) -> Adjustments:
    """Return the file's rows. Losing the file is not taken for deleting them."""
    if is_lost(store):
        raise UserError(
            f"{store.folder / ADJUSTMENTS} is missing, so nothing was changed. To restore "
            "it from its copy, run: grade restore"
        )
    return read_adjustments(store.folder / ADJUSTMENTS)


def back_up_rows(store: Store, rows: Adjustments) -> None:
    path, copy = store.folder / ADJUSTMENTS, _copy(store)
    if not rows.rows:
        copy.unlink(missing_ok=True)
    elif not copy.exists() or copy.read_bytes() != path.read_bytes():
        write_file(copy, path.read_bytes())


def is_lost(store: Store) -> bool:
    return _copy(store).exists() and not (store.folder / ADJUSTMENTS).exists()


def restore_rows(store: Store) -> None:
    store.write(ADJUSTMENTS, _copy(store).read_bytes())


def _copy(store: Store) -> Path:
    return store.home / "backup" / ADJUSTMENTS
