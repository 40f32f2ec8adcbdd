"""Which rows of adjustments.csv are about which submission."""

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from autograder._course.assignment import Assignment
from autograder._gradebook.adjustments import Adjustment
from autograder._gradebook.gradebook import ROW
from autograder._gradebook.people import PeopleIndex, words
from autograder._gradebook.raw_marks import RawMark

_ONCE = ("assignment", "roster_id", "submitted", "extension", "mark")


@dataclass
class Decision:
    """All the rows about one entry."""

    rows: list[Adjustment] = field(default_factory=list)
    row: Adjustment = Adjustment()  # those merged, with their adjustments added up
    doubts: list[str] = field(default_factory=list)

    def add(self, row: Adjustment) -> None:
        new = {key: getattr(row, key) for key in _ONCE}
        new = {key: value for key, value in new.items() if value not in (None, "")}
        for key, value in new.items():
            if getattr(self.row, key) not in (None, "", value):
                self.doubts.append(f"{row.place}: a second {key}. Keep one.")
        if row.adjustment is not None:
            said = [(each.adjustment, each.comment) for each in self.rows]
            if (row.adjustment, row.comment) in said:
                self.doubts.append(
                    f"{row.place}: a second adjustment, just like an earlier one. "
                    "Keep one, or give each its own comment."
                )
            new["adjustment"] = (self.row.adjustment or 0.0) + row.adjustment
        if "mark" in new or "adjustment" in new:
            new |= {"student": row.student, "place": row.place}
        self.row = replace(self.row, **new)
        self.rows.append(row)


def decide(
    rows: tuple[Adjustment, ...],
    entries: list[RawMark],
    assignments: list[Assignment],
    has_entered: Callable[[Adjustment, RawMark], bool],
) -> tuple[list[Decision], list[str]]:
    """Return the rows about each entry, and a warning for each row that was not used."""
    if not rows:
        return [Decision() for _ in entries], []
    names = {_squash(n): a.name for a in assignments for n in (a.title, a.name)}
    begun = [
        a.name for a in assignments if any(e.assignment == a.name for e in entries)
    ]
    begun = begun or [each.name for each in assignments]
    keys = {(entry.assignment, entry.student): at for at, entry in enumerate(entries)}
    people: dict[str, PeopleIndex] = defaultdict(PeopleIndex)
    for at, entry in enumerate(entries):
        ids = [text for kind, text in entry.ids.items() if kind != ROW]
        own = entry.student
        people[entry.assignment].add(at, [own, *ids], [own, entry.name])

    def find(student: str, assignment: str) -> list[int]:
        if (assignment, student) in keys:
            return [keys[assignment, student]]
        return people[assignment].by_either(student)

    decisions, warnings = [Decision() for _ in entries], []
    for row in rows:
        if not row.assignment:
            found = [at for name in list(people) for at in find(row.student, name)]
            # A row that needed no assignment in week one is still about that work.
            settled = [at for at in found if has_entered(row, entries[at])]
            if row.is_for_one_assignment and len(settled) == 1:
                found = settled
            if len(begun) == 1:
                row = replace(row, assignment=begun[0])
        elif name := names.get(_squash(row.assignment)):
            row = replace(row, assignment=name)
            found = find(row.student, name) or find(row.student, "")
            if not found and name not in begun:
                continue  # an extension can be given before the work is graded
        else:
            warnings.append(
                f"{row.place}: row not used, as the course has no {row.assignment}."
            )
            continue
        if not found:
            warnings.append(f"{row.place}: row not used, as nobody is {row.student}.")
        elif doubt := _doubt(row, [entries[at] for at in found]):
            warnings.append(doubt)
            for at in found:
                decisions[at].doubts.append(doubt)
        else:
            for at in found:
                decisions[at].add(row)
    return decisions, warnings


def _doubt(row: Adjustment, found: list[RawMark]) -> str:
    if len({entry.assignment for entry in found}) < len(found):
        who = " or ".join(dict.fromkeys(entry.student for entry in found))
        return f"{row.place}: {row.student} could be {who}. Write one of those."
    if row.mark is not None and not (row.assignment or found[0].assignment):
        return f"{row.place}: name the assignment beside the mark of {row.student}."
    if len(found) > 1 and row.is_for_one_assignment:
        return f"{row.place}: say which assignment of {row.student} this is for."
    return ""


def _squash(text: str) -> str:
    return "".join(words(text))
