"""Which row of the gradebook each submission belongs to, and who handed nothing in."""

from collections import Counter, defaultdict
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._gradebook.gradebook import ROW, Enrolment, Gradebook
from autograder._gradebook.people import PeopleIndex, words
from autograder._gradebook.raw_marks import RawMark

_LINK = "give the submission a roster_id in adjustments.csv"


class Roster:
    def __init__(self, gradebook: Gradebook) -> None:
        self._sheet, self._students = gradebook.sheet, gradebook.students
        self._everyone = PeopleIndex()
        self._by_kind: dict[str, PeopleIndex] = defaultdict(PeopleIndex)
        self._groups = {tuple(words(each.group)) for each in self._students.values()}
        for row, student in self._students.items():
            names = [student.name, student.ids.get("student", "")]
            self._everyone.add(row, student.ids.values(), names)
            for kind, text in student.ids.items():
                self._by_kind[kind].add(row, [text], [])

    def _rows(self, entry: RawMark) -> list[int]:
        """Every row that fits. A name is tried only if there is no id to compare."""
        if entry.name and tuple(words(entry.name)) in self._groups:
            return []  # a Moodle group's number may also be some participant's
        for kind in ("canvas", "moodle"):
            if kind in entry.ids and kind in self._by_kind:
                return self._by_kind[kind].by_id(entry.ids[kind])
        if username := entry.ids.get("username"):
            if "username" in self._by_kind:
                found = self._by_kind["username"].by_id(username)
                return found or self._everyone.by_id(username)
            found = self._everyone.by_id(username)
            return found or self._everyone.by_name(entry.name or username)
        if entry.ids:  # the LMS's own numbers mean nothing in this gradebook
            return self._everyone.by_name(entry.name)
        found = self._everyone.by_either(entry.student)
        return found or self._everyone.by_name(entry.name)

    def enrol(
        self, entries: list[RawMark], links: list[str], assignments: list[Assignment]
    ) -> tuple[list[RawMark], list[str]]:
        """Give each entry its row, and add an entry for each row that has none.

        `links` has, for each entry, the roster id that staff gave it, if any.
        """
        fits = [
            self._everyone.by_either(link) if link else self._rows(entry)
            for entry, link in zip(entries, links, strict=True)
        ]
        linked = {
            (entries[at].assignment, *fits[at]) for at, link in enumerate(links) if link
        }
        for at, entry in enumerate(entries):
            if not links[at] and (entry.assignment, *fits[at]) in linked:
                fits[at] = []
        pairs = list(zip(entries, fits, strict=True))
        claims = Counter(
            (entry.assignment, row) for entry, rows in pairs for row in rows
        )
        sure = Counter((entry.assignment, *rows) for entry, rows in pairs)
        enrolled, warnings, strangers = [], [], []
        for entry, rows in pairs:
            if len(rows) == 1 and sure[entry.assignment, rows[0]] == 1:
                warnings += self._lost_zeros(entry, self._students[rows[0]])
                entry = _seated(entry, self._students[rows[0]])
            elif rows:
                warnings.append(self._doubt(entry, rows))
            else:
                strangers.append(entry.student)
            enrolled.append(entry)
        if strangers:
            warnings.append(
                f"No row of {self._sheet.path} for: {', '.join(strangers)}. "
                f"If there is one, {_LINK}."
            )
        for assignment in assignments:
            taken = {
                each.student for each in entries if each.assignment == assignment.name
            }
            for row, student in self._students.items():
                if not claims[assignment.name, row] and not claims["", row]:
                    key = student.key
                    key = f"{key} (row {row})" if key in taken else key
                    taken.add(key)
                    entry = RawMark(
                        key, assignment.name, assignment.points, missing=True
                    )
                    enrolled.append(_seated(entry, student))
        return enrolled, warnings

    def _doubt(self, entry: RawMark, rows: list[int]) -> str:
        who = " or ".join(f"{self._students[row].key} (row {row})" for row in rows)
        rival = ", and so does another submission" if len(rows) == 1 else ""
        return (
            f"{entry.student} fits {who} in {self._sheet.path}{rival}. "
            f"To choose, {_LINK}."
        )

    def _lost_zeros(self, entry: RawMark, student: Enrolment) -> list[str]:
        real, written = entry.ids.get("username", ""), student.ids.get("username", "")
        if real == written or real.lstrip("0") != written or not written:
            return []
        place = self._sheet.place(student.row, self._sheet.find("username")[0])
        return [f"{place}: {real} has lost its zeros, so the LMS may not know it."]


def _seated(entry: RawMark, student: Enrolment) -> RawMark:
    return replace(
        entry,
        name=student.name or entry.name,
        ids={**student.ids, **entry.ids, ROW: str(student.row.number)},
        submitted=entry.submitted or student.submitted,
    )
