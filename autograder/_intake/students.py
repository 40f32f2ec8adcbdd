"""Find the students in a folder or zip, from names alone."""

import posixpath
import re
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field, replace
from itertools import islice
from zipfile import ZipFile

from autograder._course.work import NEVER_WORK
from autograder._intake.lms_names import Attempt, AttemptList, read_names
from autograder._intake.recognise import Recogniser
from autograder._intake.source_file import loose
from autograder._intake.tree import UNREADABLE, TreeEntry, in_zip
from autograder._intake.unpack import TIMESTAMP, Refused, load_zip
from autograder._records import Submission

_PACKED = re.compile(r"\.(zip|ipynb|rar|7z|tar|tgz|tar\.gz)$", re.IGNORECASE)
_DOCUMENT = re.compile(r"\.(pdf|docx?|odt|pages)$", re.IGNORECASE)
# What students call the parts of one submission, and what staff call a class.
_PART = re.compile(
    r"src|source|code|work|project|archive|old|backups?|tests?|docs?|checks|engine|venv"
    r"|(attempt|try|version|v|hw|homework|lab|assignment|untitled)\d*"
)
_CLASS = re.compile(r"submissions|submitted|students", re.IGNORECASE)


@dataclass
class ClassLayout:
    format: str
    students: list[AttemptList] = field(default_factory=list)
    strays: list[str] = field(default_factory=list)  # entries that are nobody's
    certain: bool = False  # it is surely a class, even of one student


class StudentFinder:
    def __init__(self, course: Recogniser, stack: ExitStack) -> None:
        self._course = course
        self._stack = stack  # keeps the zip open until the students have been read

    def find(self, root: TreeEntry) -> ClassLayout:
        folder = root
        if root.open:
            folder = in_zip(ZipFile(self._stack.enter_context(root.open())), root.name)
        if not folder.children():
            raise OSError("there is nothing in it")
        layout = self._class(folder, "")
        # A zip with one folder in it is that student's zip, whatever the folder is.
        # One that holds only ann.zip is a class of one.
        if layout and (
            root.scan
            or layout.certain
            or len(layout.students) > 1
            or any(s[0].who.source.lower().endswith(".zip") for s in layout.students)
        ):
            return layout
        return ClassLayout(
            "one submission", [self.student(root, "", _is_stamped(root))]
        )

    def student(
        self, entry: TreeEntry, where: str, nbgrader: bool = False
    ) -> AttemptList:
        name = entry.name
        if entry.open:
            name = _DOCUMENT.sub("", _PACKED.sub("", name)).removesuffix(".py")
        source = posixpath.join(where, entry.name)
        ids = {"username": name} if nbgrader else {}
        who = Submission(name, "", ids=ids, source=source)
        return [Attempt(who, [entry if entry.open else replace(entry, name="")], where)]

    def _class(self, folder: TreeEntry, where: str) -> ClassLayout | None:
        """None if the folder is a single submission."""
        children = _children(folder)
        names = {child.name: child for child in children}
        if "submitted" in names and {"nbgrader_config.py", "source"} & set(names):
            return self._class(names["submitted"], posixpath.join(where, "submitted"))
        if TIMESTAMP in names:
            return None
        lms, students, rest = read_names(children)
        for attempt in (attempt for student in students for attempt in student):
            attempt.task = posixpath.join(where, attempt.task)
        # In a download, a loose zip is more likely the download itself than a student.
        files_too = len(students) * 2 < len(rest)
        people = [entry for entry in rest if _could_be_student(entry, files_too)]
        classes = self._inner_classes(people, where)
        certain = bool(lms or classes or _CLASS.search(folder.name))
        named = len(students)
        if not classes and self._is_one_submission(rest, people, named, certain):
            return None
        nbgrader = folder.name == "submitted" or any(map(_is_stamped, people[:20]))
        plain = "nbgrader submissions" if nbgrader else "plain folders"
        taken = {entry.name for entry in people}
        taken |= {"index.html"} if "Brightspace" in lms else set()
        layout = ClassLayout(
            f"{lms} download" if lms else plain,
            students,
            [posixpath.join(where, e.name) for e in rest if e.name not in taken],
            certain,
        )
        # Folders first, so that ann/ keeps her name beside ann.zip.
        for entry in sorted(people, key=lambda entry: not entry.scan):
            if inner := classes.get(entry.name):
                layout.format = inner.format
                layout.students += inner.students
                layout.strays += inner.strays
            else:
                layout.students.append(self.student(entry, where, nbgrader))
        return layout

    def _inner_classes(
        self, people: list[TreeEntry], where: str
    ) -> dict[str, ClassLayout]:
        """The entries that wrap a whole class, or the class's work on an assignment."""
        classes = {}
        few = len(people) <= len(self._course.handouts) + 1
        alone = sum(not _DOCUMENT.search(entry.name) for entry in people) == 1
        for entry in people if where.count("/") < 3 else ():
            named = self._course.named(entry.name)
            if not (few or named) or not (entry.scan or entry.name.endswith(".zip")):
                continue
            with suppress(Refused, *UNREADABLE):  # reported when its student is read
                folder = entry if entry.scan else in_zip(load_zip(entry), entry.name)
                inner = self._class(folder, posixpath.join(where, entry.name))
                several = inner and len(inner.students) > 1
                if inner and (
                    (alone and (several or inner.certain))
                    or (several and inner.certain)
                    or (named and (several or entry.scan))
                ):
                    classes[entry.name] = inner
        return classes

    def _is_one_submission(
        self,
        entries: list[TreeEntry],
        people: list[TreeEntry],
        from_lms: int,
        certain: bool,
    ) -> bool:
        others = [
            entry
            for entry in people
            if not _DOCUMENT.search(entry.name)
            and not _PART.fullmatch(loose(entry.name))
            and not self._course.named(entry.name)
        ]
        if any(
            map(self._is_work, entries)
        ):  # one student's, unless others have work too
            return from_lms + len(list(islice(filter(self._has_work, others), 2))) < 2
        if any(entry.name.endswith(".py") for entry in entries):
            others = [e for e in others if e.open or self._has_work(e)]
        return not (from_lms or others or (certain and people))

    def _is_work(self, entry: TreeEntry) -> bool:
        handouts = self._course.handouts.values()
        if entry.open and any(entry.name in h.assignment.notebooks for h in handouts):
            return True
        is_code = entry.open and ".py" in entry.name.lower()
        return bool(is_code) and loose(entry.name) in self._course.file_names

    def _has_work(self, entry: TreeEntry, depth: int = 0) -> bool:
        if entry.scan and depth < 4:
            return any(self._has_work(child, depth + 1) for child in _children(entry))
        packed = (".zip", ".ipynb") if depth else ".zip"
        return self._is_work(entry) or entry.name.lower().endswith(packed)


def _children(entry: TreeEntry) -> list[TreeEntry]:
    with suppress(OSError):  # reported when its student is read
        return entry.children()
    return []


def _could_be_student(entry: TreeEntry, files_too: bool) -> bool:
    if entry.name.startswith(".") or entry.name in NEVER_WORK:
        return False
    if not entry.open:
        return True
    return files_too and bool(
        _PACKED.search(entry.name) or _DOCUMENT.search(entry.name)
    )


def _is_stamped(student: TreeEntry) -> bool:
    folders = _children(student)
    return any(file.name == TIMESTAMP for each in folders for file in _children(each))
