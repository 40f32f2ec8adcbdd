"""Work out which name a student meant, when the one they wrote is not found."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

from autograder._diagnosis.definitions import (
    defines_class,
    find_definition,
    top_level_names,
)
from autograder._diagnosis.index import index_of
from autograder._records import Finding, Place, Sign
from autograder._runner.replies import Raised
from autograder._text import listed

_COMMON_MODULES = ("argparse.py", "math.py", "os.py", "random.py", "sys.py", "time.py")
_PLAIN_VALUES = ("str", "int", "float", "bool", "tuple", "list", "dict", "set")


def suggest_name(
    finding: Finding, error: Raised, files: Mapping[str, str], provided: Iterable[str]
) -> Finding:
    name, nearby, clues = error.name, error.nearby, finding.clues
    if clues.sign is Sign.NOT_IN_MODULE:
        return _not_in_module(finding, clues.owner, clues.name, nearby, files)
    if not name:
        return finding
    if f"self.{name}" in nearby:
        rule = f"Did you mean self.{name}? Fields and methods need `self.`"
        clues = replace(clues, sign=Sign.LACKS_SELF)
        return _on_its_line(replace(finding, clues=clues), rule)
    if dotted := next((each for each in nearby if each.endswith(f".{name}")), ""):
        rule = (
            f"Did you mean {dotted}? A name from a module needs the module's in front."
        )
        return _on_its_line(finding, rule)
    if error.builtin == "NameError" and (
        line := _import(finding, name, files, provided)
    ):
        rule = f"Is `{line}` missing from the top of this file?"
        clues = replace(clues, sign=Sign.NOT_IMPORTED)
        return replace(finding, rule=rule, clues=clues)
    if error.builtin == "AttributeError" and name.startswith("_"):
        # The property of that name is no help: it is what reads the missing field.
        nearby = tuple(each for each in nearby if each.startswith("_"))
    if error.builtin == "NameError":
        nearby = tuple(
            each for each in nearby if not _is_its_class(each, finding, files)
        )
    if near := _nearest(name, nearby):
        definition = find_definition(near, files)
        if definition and _is_right(name, near, finding):
            return _rename(finding, definition, near, name)
        if not finding.frames and (field := _find_field(near, clues.owner, files)):
            return _rename(finding, field, near, name)
        # Either spelling may be the wrong one, so the line is not yet certain.
        return replace(finding, rule=f"Did you mean {near}?")
    if error.builtin == "AttributeError" and finding.frames:
        return replace(finding, rule=_missing_attribute(finding, error, files))
    return finding


def _is_its_class(name: str, finding: Finding, files: Mapping[str, str]) -> bool:
    """Whether this is a class such as Node, and what is missing is a variable `node`."""
    place, missing = finding.place or Place(""), finding.clues.name
    line = "".join(files.get(place.file, "").split("\n")[place.line - 1 : place.line])
    return name[:1].isupper() and missing.islower() and f"{missing}(" not in line


def _on_its_line(finding: Finding, rule: str) -> Finding:
    return replace(finding, rule=rule, clues=replace(finding.clues, is_placed=True))


def _not_in_module(
    finding: Finding,
    module: str,
    name: str,
    nearby: Iterable[str],
    files: Mapping[str, str],
) -> Finding:
    file = f"{module.replace('.', '/')}.py"
    if file not in files:
        near = _nearest(name, nearby)
        rule = f"The module {module} has nothing called {name}. Is it spelt right?"
        return replace(finding, rule=f"Did you mean {near}?" if near else rule)
    defined = top_level_names(file, files[file])
    near = _nearest(name, [each for each in defined if each != name])
    if near and _is_right(name, near, finding):
        return _rename(finding, defined[near], near, name)
    if near:
        rule = f"Did you mean {near}?"
    elif file in _COMMON_MODULES:
        rule = f"Your {file} hides Python's own module of that name. Rename your file."
    elif inner := find_definition(name, {file: files[file]}):
        rule = f"Importing {file} does not define {name}. Is it indented too far?"
        return _on_its_line(replace(finding, place=inner), rule)
    else:
        has = f" It has {listed(list(defined)[:12])}." if defined else ""
        rule = f"{file} must define {name}, with exactly that name.{has}"
        if finding.frames:  # the student's own line asked for it, and may be wrong
            rule = f"{file} does not define {name}.{has}"
    return replace(finding, rule=rule, place=finding.place or Place(file))


def _is_right(wanted: str, found: str, finding: Finding) -> bool:
    """A caller that is not the student's, or a PEP 8 name, is the one that is right."""
    return not finding.frames or (
        wanted.islower() and not found.islower() and found[:1].islower()
    )


def own_module_like(name: str, files: Iterable[str]) -> str:
    """The module that `import LinkedList` means, if linked_list.py is in the folder."""
    stems = [f.removesuffix(".py") for f in files if re.fullmatch(r"\w+\.py", f)]
    return "" if name in stems else _nearest(name, stems)


def _find_field(name: str, owner: str, files: Mapping[str, str]) -> Place | None:
    """Where this class first sets this field."""
    for file, source in files.items():
        for field in index_of(source).of_kind("field"):
            if field.name == name and owner in field.within:
                return Place(file, field.line)
    return None


def _missing_attribute(
    finding: Finding, error: Raised, files: Mapping[str, str]
) -> str:
    name, kind, frame = error.name, finding.clues.owner, error.frames[-1]
    if kind in _PLAIN_VALUES:
        return (
            f"This line expects an object, but has a plain {kind}. "
            "Look at where that was stored or returned."
        )
    if kind and not find_definition(kind, files):
        return f"{kind} is not your class. Use only what the brief says that it has."
    line = "".join(files.get(frame.file, "").split("\n")[frame.line - 1 : frame.line])
    offers = [each for each in error.nearby if not each.startswith("_")]
    if kind and offers and not re.search(rf"\bself\.{re.escape(name)}\b(?!\()", line):
        return f"Your {kind} has no {name}. It has {listed(offers[:12])}."
    return f"Is {name} spelt right, and does __init__ set self.{name}?"


def suggest_special(finding: Finding, special: str, file: str, source: str) -> Finding:
    """Python raises nothing for `_init_`: it just never calls it."""
    defined = [each.name for each in index_of(source).of_kind("def") if each.within]
    if special in defined:
        return finding
    longer = (each for each in defined if each.startswith(special[:-2]))  # __length__
    near = _nearest(special, defined) or next(longer, "")
    if near and (definition := find_definition(near, {file: source})):
        return _rename(finding, definition, near, special)
    return finding


def _nearest(name: str, choices: Iterable[str]) -> str:
    plain = {each.replace("_", "").lower(): each for each in choices}
    close = get_close_matches(name.replace("_", "").lower(), plain, n=1, cutoff=0.85)
    return plain[close[0]] if close else ""


def _rename(finding: Finding, place: Place, wrong: str, name: str) -> Finding:
    rule = f"You wrote {wrong}, but the name must be exactly {name}. Rename it."
    return _on_its_line(replace(finding, place=place), rule)


def _import(
    finding: Finding, name: str, files: Mapping[str, str], provided: Iterable[str]
) -> str:
    """The line that would make this name known, if there is an evident one."""
    if f"{name}.py" in (*provided, *_COMMON_MODULES):
        return f"import {name}"
    for file, source in files.items():
        is_elsewhere = finding.place and file != finding.place.file
        if is_elsewhere and defines_class(source, name):
            return f"from {file.removesuffix('.py').replace('/', '.')} import {name}"
    return ""
