"""Put a finished draft of an assignment into its course, whole or not at all."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from autograder._errors import UserError

FOLDERS = ("solutions", "starter", "assignments")
REPLACED = ".replaced"  # in the course: the last version of what was replaced


@contextmanager
def drafting(course: Path, name: str) -> Iterator[Path]:
    """Give an empty course to write in. If all goes well, move the assignment from it."""
    try:
        # Within the course, so that moving it needs no room on the disk.
        with tempfile.TemporaryDirectory(prefix=".draft-", dir=course) as draft:
            try:
                yield Path(draft)
            except UserError as error:  # the draft is gone before this is read
                raise UserError(str(error).replace(draft, str(course))) from None
            _move_in(Path(draft), course, name)
    except OSError as error:
        raise UserError(f"Cannot write in {course}: {error.strerror}.") from None


def _move_in(draft: Path, course: Path, name: str) -> None:
    kept = course / REPLACED / name
    shutil.rmtree(kept, ignore_errors=True)
    moves = [
        (course / f / name, kept / f) for f in FOLDERS if (course / f / name).exists()
    ]
    moves += [(draft / folder / name, course / folder / name) for folder in FOLDERS]
    done = []
    try:
        for source, target in moves:
            target.parent.mkdir(parents=True, exist_ok=True)
            source.rename(target)
            done.append((source, target))
    except BaseException:
        for source, target in reversed(done):
            target.rename(source)
        for folder in FOLDERS:
            with suppress(OSError):  # it is not empty
                (course / folder).rmdir()
        raise
