"""A download, read once before anything is stored, to see which assignments it is for."""

import pickle
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from contextlib import suppress
from typing import IO

from autograder._course.work import listing
from autograder._errors import UserError
from autograder._intake import HandIn, Skipped
from autograder._pipeline.store import Store
from autograder._pipeline.worker_process import machine_fault
from autograder._text import plural


class Queue:
    """Kept on disk, so that memory does not grow with the class."""

    def __init__(self, file: IO[bytes]) -> None:
        self._file, self._count = file, 0

    def __len__(self) -> int:
        return self._count

    def __iter__(self) -> Iterator[HandIn]:
        self._file.seek(0)
        return (pickle.load(self._file) for _ in range(self._count))

    def add(self, found: HandIn) -> None:
        try:
            pickle.dump(found, self._file)
            self._file.flush()
        except OSError as error:
            with suppress(OSError):  # or closing it would fail again, and hide this
                self._file.close()
            raise machine_fault(error) from None
        self._count += 1


class Arrivals:
    def __init__(
        self, download: Iterable[HandIn | Skipped], store: Store, file: IO[bytes]
    ) -> None:
        self.warnings: list[str] = []
        self._queue, self._store = Queue(file), store
        self.counts: Counter[str] = Counter()  # by assignment; "" is for unrecognised
        self._left_out: set[tuple[str, str]] = set()
        meant_for: Counter[str] = Counter()
        unfiled, would_replace = defaultdict(list), False
        for found in download:
            if isinstance(found, Skipped):
                self.warnings.append(found.warning)
                continue
            self._queue.add(found)
            work = found.submission
            self.counts[work.assignment] += 1
            meant_for[found.meant_for] += 1
            if work.assignment and not found.is_filed:
                unfiled[work.assignment].append(work.student)
                would_replace = would_replace or store.path(work).exists()
        self._refuse_anothers(meant_for, would_replace)
        for name, students in unfiled.items():
            self._leave_out_strays(name, students)

    def __iter__(self) -> Iterator[HandIn]:
        for found in self._queue:
            work = found.submission
            if (work.assignment, work.student) not in self._left_out:
                yield found

    def _refuse_anothers(self, meant_for: Counter[str], would_replace: bool) -> None:
        """Last week's --assignment on this week's download would replace a whole class."""
        for other, count in meant_for.most_common(1):
            if other and would_replace and 2 * count > meant_for.total():
                raise UserError(
                    f"This download has {plural(count, 'submission')} for {other}, not for "
                    f"{' or '.join(self.counts)}. Nothing was changed. Give --assignment {other}."
                )

    def _leave_out_strays(self, name: str, students: list[str]) -> None:
        """A few students hand in last week's files too. Those must not be marked as new."""
        (main, most), count = self.counts.most_common(1)[0], self.counts[name]
        if 2 * count <= self._store.count(name) < 2 * most:
            self._left_out.update((name, student) for student in students)
            self.counts -= Counter({name: len(students)})
            self.warnings.append(
                f"This download is for {main or 'another assignment'}, so work for {name} "
                f"from {listing(students)} was not graded. To let it count, grade it "
                f"by itself, with --assignment {name}."
            )
