"""What was last published, which is what students and the LMS know."""

from dataclasses import dataclass, field

from autograder._gradebook.journal import known_as, work_key
from autograder._gradebook.raw_marks import NO_WORK, RawMark
from autograder._records import Mark


@dataclass(frozen=True)
class Move:
    """How one mark differs from its last publication."""

    student: str
    assignment: str
    before: str  # like "80", "80 (needs review)" or "missing"; empty if it had no row
    after: str
    why: str
    at: str = ""  # when it was published
    last_edit: int = 0  # the journal's, at that time
    work: str = ""  # the fingerprint of the work that it was then for


@dataclass(frozen=True)
class PastMark:
    mark: Mark
    # The marks lost, by the title of the check. None if an earlier release published
    # it: then only the columns of grades.csv are known.
    lost: dict[str, float] | None = None
    days_spent: int = 0  # the free late days that it took from other assignments
    moves: tuple[Move, ...] = ()  # every one so far, oldest first


@dataclass(frozen=True)
class History:
    """Every key is as work_key() writes it, except those of `old_ties`."""

    version: int = 1
    marks: dict[str, PastMark] = field(default_factory=dict)
    shown: dict[str, str] = field(default_factory=dict)  # each work's fingerprint
    # From decisions.json of an earlier release: which work a row of adjustments.csv was
    # written for. It is needed until the row has entered the journal.
    old_ties: dict[str, str] = field(default_factory=dict)

    def of(self, entry: RawMark) -> PastMark | None:
        return next(filter(None, map(self.marks.get, known_as(entry))), None)

    def work_shown(self, entry: RawMark) -> str:
        """Return the fingerprint of the work that staff have been able to see."""
        for key in known_as(entry):
            if work := self.shown.get(key):
                return work
        # Somebody who was missing was listed under an id from the roster.
        keys = (work_key(entry.assignment, each) for each in entry.ids.values())
        return NO_WORK if NO_WORK in map(self.shown.get, keys) else entry.work
