"""Follow the imports of the chosen files, to the student's own helpers."""

import re
import sys

from autograder._intake.recognise import Handout
from autograder._intake.source import File, loose

_HIDDEN_IMPORTS = ("importlib", "__import__", "sys.path", "exec(", "runpy")


def find_helpers(
    chosen: dict[str, File], files: list[File], handout: Handout
) -> dict[str, File]:
    """The student's other modules that the chosen files import, directly or not."""
    # Beside the work first, then further out: a notebook's helpers are beside it.
    roots = [file.folder for file in chosen.values()]
    roots += [root.rpartition("/")[0] for root in roots] + [""]
    spare = [f for f in files if handout.name_of(f) not in handout.provided]
    spare = [file for file in spare if file not in chosen.values()]
    near: dict[str, File] = {}
    for root in dict.fromkeys(roots):
        for file in [f for f in spare if not root or f.path.startswith(root + "/")]:
            near.setdefault(file.path.removeprefix(root + "/"), file)
            spare.remove(file)
    handed_out = {name.lower() for name in handout.names.values()}
    helpers: dict[str, File] = {}
    todo = list(chosen.values())
    while todo and near:
        importer = todo.pop()
        unsure = any(word in importer.text for word in _HIDDEN_IMPORTS)
        own = importer.imports - sys.stdlib_module_names
        modules = {loose(module): module for module in own}
        for path, file in near.items():
            if path in helpers:
                continue
            top, slash, _ = path.partition("/")
            if not slash and (module := modules.get(loose(top))):
                path = path if f"{module}.py" in near else f"{module}.py"
            if (
                (unsure or re.split(r"/|\.py$", path)[0] in importer.imports)
                and re.fullmatch(r"(\w+/)*\w+\.py", path)
                and path.lower() not in handed_out
                and path not in helpers
            ):
                helpers[path] = file
                todo.append(file)
    return helpers


def redirect_imports(file: File, renamed: dict[str, str]) -> str:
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
