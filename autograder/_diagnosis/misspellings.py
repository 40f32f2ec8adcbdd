"""Work out which name a student meant, when the one they wrote is not found."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import replace
from difflib import get_close_matches

from autograder._diagnosis.definitions import find_definition
from autograder._records import Finding, Place
from autograder._runner.replies import Raised
from autograder._text import listed

_COMMON_MODULES = ("argparse.py", "math.py", "os.py", "random.py", "sys.py", "time.py")
_PLAIN_VALUES = ("str", "int", "float", "bool", "tuple", "list", "dict", "set")


def suggest_name(
    finding: Finding, error: Raised, files: Mapping[str, str], provided: Iterable[str]
) -> Finding:
    name, nearby = error.name, error.nearby
    if match := re.search(r"cannot import name '(\w+)' from '(\w+)'", error.message):
        source = files.get(f"{match[2]}.py", "")
        name = match[1]
        nearby = tuple(re.findall(r"^(?:def|class) (\w+)", source, re.M))
        finding = replace(finding, place=finding.place or Place(f"{match[2]}.py"))
    if not name:
        return finding
    if f"self.{name}" in nearby:
        rule = f"Did you mean self.{name}? Fields and methods need `self.`"
        return replace(finding, rule=rule)
    if dotted := next((each for each in nearby if each.endswith(f".{name}")), ""):
        rule = (
            f"Did you mean {dotted}? A name from a module needs the module's in front."
        )
        return replace(finding, rule=rule)
    if error.builtin == "NameError" and (
        line := _import(finding, name, files, provided)
    ):
        return replace(finding, rule=f"Is `{line}` missing from the top of this file?")
    if error.builtin == "AttributeError" and name.startswith("_"):
        # The property of that name is no help: it is what reads the missing field.
        nearby = tuple(each for each in nearby if each.startswith("_"))
    if near := _nearest(name, nearby):
        definition = find_definition(near, files)
        # A caller that is not the student's, or a PEP 8 name, is the one that is right.
        if definition and (
            not finding.frames or (name.islower() and not near.islower())
        ):
            return _rename(finding, definition, name)
        if not finding.frames and (field := _find_field(near, error.message, files)):
            rule = f"You wrote {near}, but the name must be exactly {name}. Rename it."
            return replace(finding, rule=rule, place=field)
        return replace(finding, rule=f"Did you mean {near}?")
    if error.builtin == "AttributeError" and finding.frames:
        return replace(finding, rule=_missing_attribute(name, error, files))
    return finding


def own_module_like(name: str, files: Iterable[str]) -> str:
    """The module that `import LinkedList` means, if linked_list.py is in the folder."""
    stems = [f.removesuffix(".py") for f in files if re.fullmatch(r"\w+\.py", f)]
    return "" if name in stems else _nearest(name, stems)


def _kind_in(message: str) -> str:
    return "".join(re.findall(r"^'(\w+)' object has no", message))


def _find_field(name: str, message: str, files: Mapping[str, str]) -> Place | None:
    """Where the class that the message names first sets this field."""
    if cls := find_definition(_kind_in(message) or "?", files):
        lines = files[cls.file].split("\n")
        for number, line in enumerate(lines[cls.line :], cls.line + 1):
            if re.search(rf"\bself\.{re.escape(name)}\b *[:=]", line):
                return Place(cls.file, number)
    return None


def _missing_attribute(name: str, error: Raised, files: Mapping[str, str]) -> str:
    kind, frame = _kind_in(error.message), error.frames[-1]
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
    defined = re.findall(r"^[ \t]+def (\w+)", source, re.M)
    if special in defined:
        return finding
    longer = (each for each in defined if each.startswith(special[:-2]))  # __length__
    near = _nearest(special, defined) or next(longer, "")
    if near and (definition := find_definition(near, {file: source})):
        return _rename(finding, definition, special)
    return finding


def _nearest(name: str, choices: Iterable[str]) -> str:
    plain = {each.replace("_", "").lower(): each for each in choices}
    close = get_close_matches(name.replace("_", "").lower(), plain, n=1, cutoff=0.85)
    return plain[close[0]] if close else ""


def _rename(finding: Finding, wrong: Place, name: str) -> Finding:
    rule = (
        f"You wrote {wrong.function}, but the name must be exactly {name}. Rename it."
    )
    return replace(finding, rule=rule, place=wrong)


def _import(
    finding: Finding, name: str, files: Mapping[str, str], provided: Iterable[str]
) -> str:
    """The line that would make this name known, if there is an evident one."""
    if f"{name}.py" in (*provided, *_COMMON_MODULES):
        return f"import {name}"
    for file, source in files.items():
        is_elsewhere = finding.place and file != finding.place.file
        if is_elsewhere and re.search(rf"^class {re.escape(name)}\b", source, re.M):
            return f"from {file.removesuffix('.py').replace('/', '.')} import {name}"
    return ""
