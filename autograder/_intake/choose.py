"""Choose the files to grade from one student's work on one assignment."""

import re
import sys
from dataclasses import replace
from typing import NamedTuple

from autograder._course.stamps import stamped_codes
from autograder._course.work import listing
from autograder._intake.gather import gather, read_files
from autograder._intake.recognise import HandedOut
from autograder._intake.source_file import SourceFile, loose, squash
from autograder._intake.unpack import Unpacked
from autograder._records import Submission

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


class _Remark(NamedTuple):
    text: str
    needs_review: bool = False


def unreadable(contents: Unpacked) -> list[str]:
    problems = list(contents.unread.items())[:10]
    return [f"Could not read {path or 'the folder'}: {why}." for path, why in problems]


def nothing_to_grade(contents: Unpacked, reason: str) -> Submission:
    """What was handed in is kept, so that a mark given by hand is tied to it."""
    review = (*unreadable(contents), reason)
    return replace(read_files(contents.data, None), notes=(), review=review)


def choose(contents: Unpacked, handout: HandedOut, last: bool) -> Submission:
    """The work, with no student or assignment filled in yet."""
    files = [file for file in contents.files if file.name not in _NEVER]
    dropped, remarks = _other_attempts(files, handout, last)
    files = [file for file in files if _attempt_of(file.path) not in dropped]
    chosen, more = _required(files, handout)
    remarks += more
    if not any(file.text.strip() for file in chosen.values()):
        return nothing_to_grade(
            contents,
            f"There is no Python to grade. Expected {listing(handout.starters)}, "
            f"but found {listing(contents.paths)}"
            + (" with no code." if chosen else "."),
        )
    data = {p: e for p, e in contents.data.items() if _attempt_of(p) not in dropped}
    # A card.txt that was not chosen is data, whatever it holds.
    code = {f.path: f for f in files if ".py" in f.name.lower() or f.path not in data}
    work = gather(chosen, {**data, **code}, handout)
    notes = [remark.text for remark in remarks if not remark.needs_review]
    review = unreadable(contents) + [each.text for each in remarks if each.needs_review]
    if missing := [name for name in handout.starters if name not in chosen]:
        notes.append(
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
            review.append(
                f"{listing(missing)} was not found, but may be in {listing(spare)}."
            )
    notes += [*work.notes, *_notes_on_files(contents, chosen, handout)]
    return replace(work, notes=tuple(notes), review=tuple(review))


def _attempt_of(path: str) -> str:
    return match[1] if (match := _ATTEMPT.search(path)) else ""


def _other_attempts(
    files: list[SourceFile], handout: HandedOut, last: bool
) -> tuple[set[str], list[_Remark]]:
    """Of folders like attempt1 and attempt2, all but the one to grade."""
    attempts: dict[str, set[str]] = {}
    for file in files:
        label = _attempt_of(file.path)
        for name in handout.might_be(file) if label else ():
            attempts.setdefault(label, set()).add(name)
    if len(attempts) < 2:
        return set(), []
    order = sorted(attempts, key=lambda a: [int(n) for n in re.findall(r"\d{1,9}", a)])
    kept = order[-1 if last else 0]
    doubts = only_elsewhere(set().union(*attempts.values()) - attempts[kept])
    return attempts.keys() - {kept}, [
        _Remark(which_attempt(len(order), last, kept)),
        *(_Remark(doubt, needs_review=True) for doubt in doubts),
    ]


def which_attempt(count: int, last: bool, label: str) -> str:
    return f"Graded the {'last' if last else 'first'} of {count} attempts ({label})."


def only_elsewhere(names: set[str]) -> list[str]:
    reason = f"The graded attempt lacks {listing(names)}, which another attempt has."
    return [reason] if names else []


def _required(
    files: list[SourceFile], handout: HandedOut
) -> tuple[dict[str, SourceFile], list[_Remark]]:
    candidates: dict[str, list[SourceFile]] = {}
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
    chosen, remarks = {}, []
    for name in filter(candidates.__contains__, handout.starters):
        chosen[name], more = _choose_file(name, candidates[name], home, handout)
        remarks += more
    return chosen, remarks


def _choose_file(
    name: str, files: list[SourceFile], home: str, handout: HandedOut
) -> tuple[SourceFile, list[_Remark]]:
    """Return the file to grade as `name`. `home` is the folder with most of the work."""

    def is_named(file: SourceFile) -> bool:
        return bool(handout.name_of(file)) or loose(name) in squash(file.name)

    def is_set_aside(file: SourceFile) -> bool:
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
    remarks = []
    if displaced:
        text = f"{listing(displaced)} has no work in it, so {best.path} was graded instead."
        remarks.append(_Remark(text, needs_review=True))
    elif not is_named(best):
        text = f"There is no {name}. {best.path} looks like it, and was graded instead."
        remarks.append(_Remark(text, needs_review=True))
    elif not f"/{best.path}".endswith(f"/{name}"):
        remarks.append(_Remark(f"{best.path} was graded as {name}."))
    if rivals:
        text = f"Graded {best.path}, and not {listing(rivals)}."
        remarks.append(_Remark(f"There are different versions of {name}. {text}", True))
    elif rest:
        text = f"Graded {best.path}, and not {listing(file.path for file in rest)}."
        remarks.append(_Remark(text))
    return best, remarks


def _notes_on_files(
    contents: Unpacked, chosen: dict[str, SourceFile], handout: HandedOut
) -> list[str]:
    folders = {file.folder for file in chosen.values()}
    notes = [
        f"The code was taken from the cells of {folder}."
        for folder in sorted(folders & set(contents.others))
    ]
    notes += [
        f"These lines of {path} are not Python, and were left out: {listing(lines)}"
        for path, lines in contents.commands.items()
        if lines and path in folders
    ]
    for file in contents.files:
        provided = handout.provided.get(handout.name_of(file))
        if file.name == "conftest.py":
            notes.append(f"{file.path} was ignored: the instructor's checks were used.")
        elif provided and stamped_codes(file.text):
            continue  # a variant's copy is meant to differ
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
