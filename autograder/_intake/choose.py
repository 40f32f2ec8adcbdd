"""Choose the files to grade from one student's work on one assignment."""

import re
import sys
from collections.abc import Iterable
from dataclasses import dataclass, field

from autograder._intake.imports import find_helpers, redirect_imports
from autograder._intake.recognise import Handout
from autograder._intake.source import File, loose, squash
from autograder._intake.unpack import Contents
from autograder._text import clip

_NEVER = ("conftest.py", "pack.py")
_SET_ASIDE = re.compile(
    r"(?<![a-z])(old(er)?|back_?ups?|bak|orig(inal)?|previous|drafts?)(?![a-z])", re.I
)
_ATTEMPT = re.compile(
    r"(?:^|/)((?:[^/]*attempt|try|submission|version|v)[ _-]?\d{1,9}(?:\.zip)?"
    r"|\d{4}-\d\d-\d\d[^/]*)/",
    re.IGNORECASE,
)
_MIGHT_BE_CODE = re.compile(r"\.(py|ipynb|rar|7z|tar|t?gz)\b", re.IGNORECASE)


@dataclass
class Choice:
    files: dict[str, str] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    review: list[str] = field(default_factory=list)


def listing(paths: Iterable[str]) -> str:
    names = sorted({clip(path, 100) for path in paths})
    more = f" and {len(names) - 10} more" if len(names) > 10 else ""
    return ", ".join(names[:10]) + more or "nothing"


def unreadable(contents: Contents) -> list[str]:
    problems = list(contents.unread.items())[:10]
    return [f"Could not read {path or 'the folder'}: {why}." for path, why in problems]


def choose(contents: Contents, handout: Handout, last: bool) -> Choice:
    choice = Choice(review=unreadable(contents))
    files = [file for file in contents.files if file.name not in _NEVER]
    files = _one_attempt(files, handout, last, choice)
    chosen = _required(files, handout, choice)
    if not any(file.text.strip() for file in chosen.values()):
        return Choice(
            review=[
                *choice.review,
                f"There is no Python to grade. Expected {listing(handout.starters)}, "
                f"but found {listing(contents.paths)}"
                + (" with no code." if chosen else "."),
            ]
        )
    helpers = find_helpers(chosen, files, handout)
    renamed = {
        file.name[:-3]: name[:-3]
        for name, file in (*chosen.items(), *((handout.name_of(f), f) for f in files))
        if name and file.name != name and file.name not in helpers
    }
    for name, file in (chosen | helpers).items():
        choice.files[name] = redirect_imports(file, renamed)
    if missing := [name for name in handout.starters if name not in chosen]:
        choice.notes.append(
            f"Missing: {listing(missing)}. Expected {listing(handout.starters)}, "
            f"and found {listing(contents.paths)}."
        )
        spare = [f.path for f in files if not handout.name_of(f)]
        spare = [p for p in spare if p not in {f.path for f in chosen.values()}]
        spare += [
            path
            for path in contents.others
            if _MIGHT_BE_CODE.search(name := path.rpartition("/")[2])
            or name.partition(".")[0].lower() + ".py" in missing
        ]
        if spare:
            choice.review.append(
                f"{listing(missing)} was not found, but may be in {listing(spare)}."
            )
    choice.notes += _remarks(contents, chosen, handout)
    return choice


def _one_attempt(
    files: list[File], handout: Handout, last: bool, choice: Choice
) -> list[File]:
    """Of folders like attempt1 and attempt2, keep one."""
    labels = {file: m[1] for file in files if (m := _ATTEMPT.search(file.path))}
    attempts: dict[str, set[str]] = {}
    for file, label in labels.items():
        for name in handout.might_be(file):
            attempts.setdefault(label, set()).add(name)
    if len(attempts) < 2:
        return files
    order = sorted(attempts, key=lambda a: [int(n) for n in re.findall(r"\d{1,9}", a)])
    kept = order[-1 if last else 0]
    choice.notes.append(which_attempt(len(order), last, kept))
    choice.review += left_out(set().union(*attempts.values()) - attempts[kept])
    return [file for file in files if labels.get(file, kept) == kept]


def which_attempt(count: int, last: bool, label: str) -> str:
    return f"Graded the {'last' if last else 'first'} of {count} attempts ({label})."


def left_out(names: set[str]) -> list[str]:
    reason = f"The graded attempt lacks {listing(names)}, which another attempt has."
    return [reason] if names else []


def _required(files: list[File], handout: Handout, choice: Choice) -> dict[str, File]:
    candidates: dict[str, list[File]] = {}
    worked: dict[str, set[str]] = {}
    for file in files:
        for name in handout.might_be(file):
            candidates.setdefault(name, []).append(file)
            done = worked.setdefault(file.folder, set())
            if not handout.untouched(file, name):
                done.add(name)
    # The folder with most of the work comes first, so that versions are not mixed.
    home = min(
        worked,
        key=lambda f: (bool(_SET_ASIDE.search(f)), -len(worked[f]), f.count("/"), f),
        default="",
    )
    return {
        name: _best(name, candidates[name], home, handout, choice)
        for name in handout.starters
        if name in candidates
    }


def _best(
    name: str, files: list[File], home: str, handout: Handout, choice: Choice
) -> File:
    def is_named(file: File) -> bool:
        return bool(handout.name_of(file)) or loose(name) in squash(file.name)

    def is_set_aside(file: File) -> bool:
        return bool(_SET_ASIDE.search(file.path))

    stubs = [file for file in files if handout.untouched(file, name)]
    best, *rest = sorted(
        [file for file in files if file not in stubs] or stubs,
        key=lambda f: (
            not is_named(f),
            is_set_aside(f),
            # A notebook's cell is newer than the file that it last wrote.
            not f.folder.endswith(".ipynb") or f.folder.rpartition("/")[0] != home,
            f.folder != home,
            f.name != name,
        ),
    )
    displaced = [
        stub.path
        for stub in stubs
        if best not in stubs
        and (stub.folder == best.folder or best.folder != home or is_set_aside(best))
    ]
    rest = [
        f for f in rest if not f.is_copy_of(best) and f.name[:-3] not in best.imports
    ]
    unfinished = "NotImplementedError" in best.text
    rivals = [
        file.path
        for file in rest
        if unfinished
        or not is_named(best)
        or (is_named(file) and is_set_aside(file) <= is_set_aside(best))
    ]
    if displaced:
        choice.review.append(
            f"{listing(displaced)} has no work in it, so {best.path} was graded instead."
        )
    elif not is_named(best):
        choice.review.append(
            f"There is no {name}. {best.path} looks like it, and was graded instead."
        )
    elif best.name != name:
        choice.notes.append(f"{best.path} was graded as {name}.")
    if rivals:
        choice.review.append(
            f"There are different versions of {name}. "
            f"Graded {best.path}, and not {listing(rivals)}."
        )
    elif rest:
        choice.notes.append(
            f"Graded {best.path}, and not {listing(file.path for file in rest)}."
        )
    return best


def _remarks(
    contents: Contents, chosen: dict[str, File], handout: Handout
) -> list[str]:
    folders = {file.folder for file in chosen.values()}
    notes = [
        f"The code was taken from the cells of {folder}."
        for folder in sorted(folders & set(contents.others))
    ]
    for file in contents.files:
        provided = handout.provided.get(handout.name_of(file))
        if file.name == "conftest.py":
            notes.append(f"{file.path} was ignored: the instructor's checks were used.")
        elif provided and not file.is_copy_of(provided):
            notes.append(
                f"{file.path} differs from the {provided.name} that was provided. "
                "The instructor's copy was used."
            )
        elif file.folder in folders and file.name[:-3] in sys.stdlib_module_names:
            notes.append(
                f"{file.path} hides Python's own {file.name[:-3]} module, which can "
                "break programs in that folder. Give the file another name."
            )
    return notes[:10]
