"""Which row of the gradebook each submission belongs to, and who handed nothing in."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._gradebook.gradebook import ROW, Enrolment, Gradebook
from autograder._gradebook.journal import work_key
from autograder._gradebook.people import PeopleIndex, words
from autograder._gradebook.raw_marks import RawMark

_LINK = "match it in grade review, or give it a roster_id in adjustments.csv"


class Roster:
    def __init__(self, gradebook: Gradebook) -> None:
        self._sheet, self._students = gradebook.sheet, gradebook.students
        self._everyone = PeopleIndex()
        self._by_kind: dict[str, PeopleIndex] = defaultdict(PeopleIndex)
        self._groups: dict[str, list[int]] = defaultdict(list)
        self._is_moodle = gradebook.format == "Moodle"
        self._prefix = ""
        for row, student in self._students.items():
            if student.group:
                self._groups[_group_key(student.group)].append(row)
            names = [student.name, student.ids.get("student", "")]
            self._everyone.add(row, student.ids.values(), names)
            for kind, text in student.ids.items():
                self._by_kind[kind].add(row, [text], [])

    def authors(self, entry: RawMark) -> list[Enrolment]:
        """Return the student whose work this is, or a group's members, if that is clear."""
        rows = self._members(entry, ())
        if not rows and len(fits := self._rows(entry)) == 1:
            rows = fits
        return [self._students[row] for row in rows]

    def _linked(self, link: Sequence[str]) -> list[int]:
        return sorted({row for each in link for row in self._everyone.by_either(each)})

    def _members(self, entry: RawMark, link: Sequence[str]) -> list[int]:
        """The rows of a group's members, if this is surely a group's work."""
        if listed := link or entry.ids.get("members", "").split("; "):
            found = [self._everyone.by_either(each) for each in listed]
            if link or len(listed) > 1:
                sure = {rows[0] for rows in found if len(rows) == 1}
                return sorted(sure) if len(listed) > 1 else []
        if ("username" in entry.ids or not entry.ids) and self._rows(entry):
            return []
        names = (entry.name, entry.student, entry.student.removeprefix(self._prefix))
        found = [self._groups.get(_group_key(name), []) for name in names]
        rows = next(filter(None, found), [])
        # Two groups may differ only in what the LMS deletes from their names.
        return rows if len({self._students[row].group for row in rows}) == 1 else []

    def _common_prefix(self, entries: list[RawMark]) -> str:
        """What clones such as lab3-ifern have in front of an id or a group's name."""
        hits = Counter(
            entry.student[: cut.end()]
            for entry in entries
            if not entry.ids and not self._rows(entry)
            for cut in re.finditer("[-_]", entry.student)
            if self._everyone.by_id(rest := entry.student[cut.end() :])
            or _group_key(rest) in self._groups
        )
        # A lone mary-ann, in a class of other names, is not ann.
        return next(
            (
                prefix
                for prefix, _ in hits.most_common(1)
                if 2 * sum(e.student.startswith(prefix) for e in entries) > len(entries)
                or hits[prefix] > 1
            ),
            "",
        )

    def _rows(self, entry: RawMark) -> list[int]:
        """Every row that fits. A name is tried only if there is no id to compare."""
        if "members" in entry.ids:
            return []
        if self._is_moodle and self._groups and {"moodle", "group"} & entry.ids.keys():
            # Only a group assignment's worksheet has groups, and then the download's
            # number is a group's, which may also be some participant's.
            rows = self._by_kind["moodle"].by_id(entry.ids.get("moodle", ""))
            name = set(words(entry.name))
            return [row for row in rows if name >= set(words(self._students[row].name))]
        for kind in ("canvas", "moodle"):
            if kind in entry.ids and kind in self._by_kind:
                return self._by_kind[kind].by_id(entry.ids[kind])
        if username := entry.ids.get("username"):
            if "username" in self._by_kind:
                found = self._by_kind["username"].by_id(username)
                return found or self._everyone.by_id(username)
            found = self._everyone.by_id(username)
            return found or self._everyone.by_name(entry.name or username)
        for kind in ("email", "number", "given id"):
            if found := self._everyone.by_id(entry.ids.get(kind, "")):
                return found
        if entry.ids:  # the LMS's own numbers mean nothing in this gradebook
            return self._everyone.by_name(entry.name) or self._id_and_name(entry.name)
        return (
            self._everyone.by_either(entry.student)
            or self._everyone.by_name(entry.name)
            or self._everyone.by_id(entry.student.removeprefix(self._prefix))
        )

    def _id_and_name(self, text: str) -> list[int]:
        """For "aquill Ada Quill", where nothing shows which word is the id."""
        splits = text.partition(" "), text.rpartition(" ")[::-1]
        return [
            row
            for id, _, name in splits
            for row in self._everyone.by_id(id)
            if row in self._everyone.by_name(name)
        ]

    def enrol(
        self,
        entries: list[RawMark],
        links: Sequence[Sequence[str]],
        assignments: list[Assignment],
    ) -> tuple[list[RawMark], list[str]]:
        """Give each entry its row, and add an entry for each row that has none.

        `links` has, for each entry, the roster ids that staff gave it, if any.
        """
        self._prefix = self._common_prefix(entries)
        teams = [self._members(*pair) for pair in zip(entries, links, strict=True)]
        fits = [
            team or (self._linked(link) if link else self._rows(entry))
            for entry, link, team in zip(entries, links, teams, strict=True)
        ]
        linked = {
            (entries[at].assignment, row)
            for at, link in enumerate(links)
            if link and (teams[at] or len(fits[at]) == 1)
            for row in fits[at]
        }
        claims, sure = Counter[tuple[str, int]](), Counter[tuple[str, int]]()
        for at, entry in enumerate(entries):
            if not links[at] and (teams[at] or len(fits[at]) == 1):
                fits[at] = [r for r in fits[at] if (entry.assignment, r) not in linked]
            places = [(entry.assignment, row) for row in fits[at]]
            claims.update(places)
            sure.update(places if teams[at] or len(places) == 1 else ())
        taken = {(entry.assignment, entry.student) for entry in entries}

        def absent(assignment: str, points: float, row: int) -> RawMark:
            key = self._students[row].key
            key = f"{key} (row {row})" if (assignment, key) in taken else key
            taken.add((assignment, key))
            entry = RawMark(key, assignment, points, missing=True)
            return _with_row(entry, self._students[row])

        enrolled, added, warnings, strangers = [], [], [], []
        for entry, rows, team, link in zip(entries, fits, teams, links, strict=True):
            is_clear = all(sure[entry.assignment, row] == 1 for row in rows)
            if team and rows and is_clear:
                members = [absent(entry.assignment, entry.max_score, r) for r in rows]
                added += [
                    replace(each, group=entry.student, work=entry.work)
                    for each in members
                ]
                entry = _with_members(entry, members)
            elif len(rows) == 1 and is_clear:
                warnings += self._lost_zeros(entry, self._students[rows[0]])
                entry = _with_row(entry, self._students[rows[0]], by_staff=bool(link))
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
        added += [
            absent(assignment.name, assignment.points, row)
            for assignment in assignments
            for row in self._students
            if not claims[assignment.name, row] and not claims["", row]
        ]
        # Decisions are kept by key, so a row must not borrow that of somebody's work.
        keys = {work_key(entry.assignment, entry.student) for entry in entries}
        return [
            (
                replace(e, roster_key="")
                if work_key(e.assignment, e.roster_key) in keys
                else e
            )
            for e in enrolled + added
        ], warnings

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


def _with_row(entry: RawMark, student: Enrolment, by_staff: bool = False) -> RawMark:
    return replace(
        entry,
        # If staff had to match the work, its own ids may be somebody else's.
        person_ids=student.ids if by_staff else entry.ids | student.ids,
        name=student.name or entry.name,
        ids={**student.ids, **entry.ids, ROW: str(student.row.number)},
        submitted=entry.submitted or student.submitted,
        roster_key=student.key,
        due=student.due,
        section=student.section,
    )


def _with_members(entry: RawMark, members: list[RawMark]) -> RawMark:
    return replace(
        entry,
        members=tuple(member.student for member in members),
        submitted=entry.submitted or max(member.submitted for member in members),
        due=max(member.due for member in members),
        section=members[0].section,
    )


def _group_key(name: str) -> str:
    """An LMS deletes spaces and punctuation from a group's name as it sees fit."""
    return "".join(filter(str.isalnum, "".join(words(name))))
