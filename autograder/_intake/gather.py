"""Lay out the chosen files, and everything that is with them, as one folder."""

import re
import sys
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import partial

from autograder._course.assignment import Assignment
from autograder._course.work import (
    counted,
    folded,
    left_out_notes,
    read_within_limits,
)
from autograder._intake.recognise import HandedOut
from autograder._intake.source_file import SourceFile, loose
from autograder._intake.tree import UNREADABLE, TreeEntry, why
from autograder._records import Submission

_Found = Mapping[str, SourceFile | TreeEntry]
_COPY_NUMBER = re.compile(r"( ?\(\d+\)|-\d+)(?=\.\w+$)")


def gather(
    chosen: dict[str, SourceFile], everything: _Found, handout: HandedOut
) -> Submission:
    """`chosen` is by the assignment's names, and `everything` by path."""
    near = _near(chosen, everything)
    plain = {name.rpartition("/")[2]: file for name, file in chosen.items()}
    renamed = {f.name[:-3]: name[:-3] for name, f in plain.items() if f.name != name}
    for path, file in list(near.items()):
        if isinstance(file, SourceFile) and "/" not in path:
            name = handout.name_of(file)
            if name in handout.provided or folded(name) == folded(path):
                del near[path]
                renamed |= {path[:-3]: name[:-3]} if path != name else {}
    found = {**near, **chosen}
    top = [f for p, f in found.items() if isinstance(f, SourceFile) and "/" not in p]
    notes = []
    for old, new in _misnamed(near, top):
        if new not in found:
            found[new] = found.pop(old)
            notes.append(f"{old} was graded as {new}.")
    paths = counted(found, "\n".join(file.text for file in top), handout.assignment)
    work = read_files({p: found[p] for p in paths}, handout.assignment)
    files = {}
    for path in paths:
        if isinstance(file := found[path], SourceFile) and path in work.files:
            files[path] = redirect_imports(file, renamed)
            if file.is_mended:
                notes.append(
                    f"Python cannot read {file.path} as it is saved, so it was "
                    "converted for grading. Save it as UTF-8."
                )
    return replace(work, files=files, notes=(*notes[:10], *work.notes))


def read_files(found: _Found, assignment: Assignment | None) -> Submission:
    readers = {path: partial(_read, file) for path, file in found.items()}
    kept, left_out = read_within_limits(readers, assignment)
    sources = {p: f for p, f in found.items() if isinstance(f, SourceFile)}
    is_text = {path for path in kept if path in sources and path.endswith(".py")}
    return Submission(
        "",
        "",
        {path: sources[path].text for path in kept if path in is_text},
        notes=tuple(left_out_notes(left_out)),
        data={path: kept[path] for path in kept if path not in is_text},
        left_out=tuple(left_out),
    )


def _read(file: SourceFile | TreeEntry, limit: int) -> bytes | None:
    if isinstance(file, SourceFile):  # its size was checked when it was read
        return file.text.encode()
    try:
        fits = file.packed_size <= limit and len(data := file.read(limit)) <= limit
        return data if fits else None
    except UNREADABLE as error:
        raise OSError(why(error)) from None


def _near(
    chosen: dict[str, SourceFile], everything: _Found
) -> dict[str, SourceFile | TreeEntry]:
    """The other files, by their paths from the work's folder.

    The folder above counts too: a notebook's helpers, or a zip's, may be beside it.
    """
    homes = [
        f"/{file.folder}".removesuffix(f"/{name}".rpartition("/")[0]).removeprefix("/")
        for name, file in chosen.items()
    ]
    roots = dict.fromkeys([*homes, *(home.rpartition("/")[0] for home in homes)])
    taken = {file.path for file in chosen.values()}
    near: dict[str, SourceFile | TreeEntry] = {}
    for prefix in (f"{root}/" if root else "" for root in roots):
        for path, file in everything.items():
            inner = path.removeprefix(prefix)
            is_packed = re.search(r"\.(zip|ipynb)/", inner, re.IGNORECASE)
            if path.startswith(prefix) and path not in taken and not is_packed:
                near.setdefault(inner, file)
                taken.add(path)
    # A helper may also have been uploaded in a zip or a notebook of its own.
    wanted = {f"{name}.py" for file in chosen.values() for name in file.imports}
    for path, file in everything.items():
        if path not in taken and file.name in wanted - chosen.keys():
            near.setdefault(file.name, file)
    return near


def _misnamed(near: _Found, top: list[SourceFile]) -> Iterator[tuple[str, str]]:
    """Files like utils (1).py and faces-2.json, with the names that the code uses."""
    imported = {name for file in top for name in file.imports}
    modules = {loose(name): name for name in sorted(imported - sys.stdlib_module_names)}
    for path, file in near.items():
        if "/" in path:
            continue
        if isinstance(file, SourceFile):
            if path[:-3] not in imported and loose(path) in modules:
                yield path, f"{modules[loose(path)]}.py"
        elif (plain := _COPY_NUMBER.sub("", path)) != path:
            code = "\n".join(each.text for each in top)
            if plain in code and path not in code:
                yield path, plain


def redirect_imports(file: SourceFile, renamed: dict[str, str]) -> str:
    """Where LinkedList.py is graded as linked_list.py, imports must follow it."""
    text = file.text
    for old in renamed.keys() & file.imports if renamed else ():
        new, start = renamed[old], r"(?m)^([ \t]*)"
        text = re.sub(
            rf"{start}(from|import) +{old}(?= +(import|as)\b)", rf"\1\2 {new}", text
        )
        text = re.sub(
            rf"{start}import +{old}\b(?! +as\b)", rf"\1import {new} as {old}", text
        )
    return text
