"""Keep a resubmission when the class's first download is graded again."""

from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from autograder._intake import HandIn
from autograder._pipeline.store import Store, data_digests


def later_work(found: HandIn, store: Store, attempts: Iterable[Path]) -> HandIn | None:
    """Return the student's stored work, if it is later than any in this download.

    `attempts` has the paths of their other stored attempts, which stay too.
    """
    path = store.path(found.submission)
    if not (found.submission.submitted and (stored := store.read(path))):
        return None
    old = stored.result.submission
    is_in_the_download = any(
        (work.files, data_digests(work)) == (old.files, stored.data or {})
        for work in (found.submission, *found.others)
    )
    if is_in_the_download or not _is_later(old.submitted, found.submission.submitted):
        return None
    if not (whole := store.load(path)):
        return None
    others = (
        result.submission for result, _ in filter(None, map(store.load, attempts))
    )
    return HandIn(whole[0].submission, stored.earlier, tuple(others))


def _is_later(one: str, other: str) -> bool:
    with suppress(ValueError, TypeError):  # one is unknown, or only one has a zone
        return datetime.fromisoformat(one) > datetime.fromisoformat(other)
    return False
