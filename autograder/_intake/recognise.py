"""Which assignment each part of a submission is for."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from autograder._course.assignment import Assignment
from autograder._course.starters import starter_files
from autograder._course.work import MAX_SOURCE
from autograder._intake.cells import notebook_files, skipped_commands
from autograder._intake.notebooks import NotebookHandOut, claim
from autograder._intake.source_file import SourceFile, loose
from autograder._intake.unpack import MAX_FILES, Unpacked

# Points of evidence for an assignment. A class or function that only it has earns 1.
_OWN_FILE, _PROVIDED_FILE, _EXPECTED, _ENOUGH = 3, 2, 2, 2
_NOT_PYTHON = re.compile(r"%PDF|PK\x03\x04|{\\rtf|(?i:<!doctype|<html)|[^\0]*\0")
_JSON = re.compile(r'\s*{\s*"(cells|metadata|nbformat\w*)"')


class HandedOut:
    """An assignment's files as the students got them."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self.starters = _files(starter_files(assignment))
        modules = tuple(name for name in assignment.provided if name.endswith(".py"))
        self.provided = _files(assignment.read_solution(modules))
        files = self.provided | self.starters
        self.names = {loose(file.name): path for path, file in files.items()}
        self.defined = _defined(files.values())
        self.notebooks = NotebookHandOut(assignment) if assignment.notebooks else None

    def name_of(self, file: SourceFile) -> str:
        """The hand-out's name for this file, if it has that name or nearly."""
        parts = file.path.split("/")
        for path in ("/".join(parts[start:]) for start in range(len(parts))):
            if path in self.starters or path in self.provided:  # such as src/words.py
                return path
        return self.names.get(loose(file.name), "")

    def might_be(self, file: SourceFile) -> list[str]:
        """The student's files that this could be, by name or else by content."""
        if name := self.name_of(file):
            return [name] if name in self.starters else []
        return [
            name
            for name, starter in self.starters.items()
            if starter.top_level and starter.top_level <= file.top_level
        ]

    def untouched(self, file: SourceFile, name: str) -> bool:
        return not file.text.strip() or file.is_copy_of(self.starters[name])


class Recogniser:
    def __init__(self, assignments: Sequence[Assignment]) -> None:
        self.handouts = {each.name: HandedOut(each) for each in assignments}
        self.file_names = {name for h in self.handouts.values() for name in h.names}
        self._titles = {
            loose(title): each.name
            for each in assignments
            for title in (each.title, each.name)
        }
        self._telling = {}  # the names of files and definitions that only one has
        for name, handout in self.handouts.items():
            others = [h for h in self.handouts.values() if h is not handout]
            self._telling[name] = (
                set(handout.names).difference(*(h.names for h in others)),
                handout.defined.difference(*(h.defined for h in others)),
            )

    def named(self, path: str) -> str:
        """The assignment that the last fitting part of this path is named after."""
        titles = (self._titles.get(loose(part)) for part in reversed(path.split("/")))
        return next(filter(None, titles), "")

    def sort(self, contents: Unpacked, expected: str) -> dict[str, Unpacked]:
        """Split a submission by assignment. The key "" means unclear."""
        handouts = [h.notebooks for h in self.handouts.values() if h.notebooks]
        claimed, rest = claim(contents, handouts, self.named, expected)
        shares = self._sort_code(rest, "" if claimed else expected)
        # Beside a notebook, a file counts for another assignment only if it is its work.
        return claimed | {
            name: share
            for name, share in shares.items()
            if not claimed
            or (name and name not in claimed and self._is_for(name, share))
        }

    def _is_for(self, name: str, share: Unpacked) -> bool:
        return any(map(self.handouts[name].might_be, share.files))

    def _sort_code(self, contents: Unpacked, expected: str) -> dict[str, Unpacked]:
        contents = self._with_notebooks_opened(contents, expected)
        folders = defaultdict(list)
        for file in contents.files:
            folders[file.folder].append(file)
        owners = {
            folder: found
            for folder, files in folders.items()
            if (found := self._owners(files, self.named(folder) or expected))
        }
        # In <student>/<assignment>/, even a folder with no Python says what it is for.
        tops = {path.split("/")[0] for path in contents.paths if "/" in path}
        for top in sorted(tops):
            if top not in owners and self.named(top):
                inside = [o for f, o in owners.items() if f.startswith(top + "/")]
                owners[top] = set().union(*inside) or {self.named(top)}
        names = sorted(set().union(*owners.values()))
        if len(names) == 1:
            return {names[0]: contents}
        if not names:
            return {expected or self.named("/".join(contents.paths)): contents}
        return {name: self._share(contents, name, owners) for name in names}

    def _with_notebooks_opened(self, packed: Unpacked, expected: str) -> Unpacked:
        """Replace each notebook by its files, and set aside what is not Python."""
        contents = replace(
            packed,
            files=[],
            others=[*packed.others],
            unread={**packed.unread},
            commands={},
        )
        for file in packed.files:
            if file.name.lower().endswith(".ipynb") or _JSON.match(file.text):
                try:
                    notebook = json.loads(file.text)
                    found = self._in_notebook(notebook, file, expected)
                    contents.commands[file.path] = skipped_commands(notebook)
                except (ValueError, RecursionError):
                    contents.unread[file.path] = "the notebook is damaged or cut short"
                    continue
                size = sum(len(each.text) for each in found)
                if size >= MAX_SOURCE or len(contents.files + found) > MAX_FILES:
                    contents.unread[file.path] = "it holds too much code"
                else:
                    contents.files += found
                    contents.others.append(file.path)
            elif not (".py" in file.name.lower() or file.definitions):
                contents.others.append(file.path)  # such as a saved transcript
            elif _NOT_PYTHON.match(file.text[:200]) or _is_cpp(file.text):
                contents.unread[file.path] = "it is not Python, whatever its name says"
            else:
                contents.files.append(file)
        return contents

    def _in_notebook(
        self, notebook: Any, file: SourceFile, expected: str
    ) -> list[SourceFile]:
        readings = {
            name: [
                SourceFile(f"{file.path}/{inner}", text)
                for inner, text in notebook_files(notebook, handout.assignment).items()
                if inner.lower().endswith(".py") or loose(inner) in self.file_names
            ]
            for name, handout in self.handouts.items()
        }
        expected = self.named(file.path) or expected
        best = max(readings, key=lambda n: self._score(readings[n], n, expected))
        return readings[best]

    def _owners(self, files: list[SourceFile], expected: str) -> set[str]:
        scores = {name: self._score(files, name, expected) for name in self.handouts}
        best = max(scores.values())
        winners = {name for name in scores if scores[name] == best >= _ENOUGH}
        winners = winners if len(winners) == 1 else set()
        # Another assignment's file counts as work for it, unless this work imports it.
        work = [f for f in files if any(self.handouts[n].might_be(f) for n in winners)]
        return winners | {
            name
            for name, handout in self.handouts.items()
            if name not in winners
            for file in files
            if loose(file.name) in self._telling[name][0]
            and (own := handout.name_of(file)) in handout.starters
            and handout.starters[own].top_level <= file.top_level
            and not handout.untouched(file, own)
            and not any(file.name[:-3] in each.imports for each in work)
        }

    def _score(self, files: list[SourceFile], name: str, expected: str) -> int:
        handout = self.handouts[name]
        telling_names, telling_definitions = self._telling[name]
        work = [file for file in files if handout.might_be(file)]
        return (
            len(_defined(work) & telling_definitions)
            + (_EXPECTED if work and name == expected else 0)
            + sum(
                _OWN_FILE if handout.names[each] in handout.starters else _PROVIDED_FILE
                for each in {loose(file.name) for file in files} & telling_names
            )
        )

    def _share(
        self, contents: Unpacked, name: str, owners: dict[str, set[str]]
    ) -> Unpacked:
        def owners_of(path: str) -> set[str]:
            while path and path not in owners:
                path = path.rpartition("/")[0]
            return owners.get(path, {name})

        share = Unpacked(
            [file for file in contents.files if name in owners_of(file.path)],
            [path for path in contents.others if name in owners_of(path)],
            {p: why for p, why in contents.unread.items() if name in owners_of(p)},
            [file for file in contents.timestamps if name in owners_of(file.path)],
            {p: each for p, each in contents.data.items() if name in owners_of(p)},
            contents.commands,
        )
        # If two assignments share a folder, its card.py goes to the one that it fits.
        for file in list(filter(self.handouts[name].name_of, share.files)):
            scores = {n: self._score([file], n, "") for n in owners_of(file.path)}
            if scores[name] < max(scores.values()) >= _ENOUGH:
                share.files.remove(file)
                share.others.append(file.path)
        # The other assignment's files stay out, unless this work imports one of them.
        theirs = [
            file
            for file in share.files
            if not self.handouts[name].name_of(file)
            and any(self.handouts[n].name_of(file) for n in owners_of(file.path))
        ]
        own = [file for file in share.files if file not in theirs]
        work = filter(self.handouts[name].might_be, own)
        if any(other.name[:-3] in file.imports for file in work for other in theirs):
            return share
        return replace(share, files=own, others=share.others + [f.path for f in theirs])


def _is_cpp(text: str) -> bool:
    return "def " not in text and bool(re.search(r'#include *[<"]', text))


def _files(texts: dict[str, str]) -> dict[str, SourceFile]:
    return {name: SourceFile(name, text) for name, text in texts.items()}


def _defined(files: Iterable[SourceFile]) -> set[str]:
    """Class and function names, the same for set_card as for setCard."""
    names = (each.name for file in files for each in file.definitions)
    return {name.lower().replace("_", "") for name in names if name[0] != "_"}
