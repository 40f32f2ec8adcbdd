"""Put an exception in words that a beginner can act on."""

import re
import unicodedata
from collections.abc import Iterable, Mapping
from dataclasses import replace

from autograder._course.assignment import Assignment
from autograder._diagnosis.definitions import defines_class, find_definition, own_frames
from autograder._diagnosis.index import index_of
from autograder._diagnosis.misspellings import own_module_like, suggest_name
from autograder._diagnosis.stops import STOPS
from autograder._records import Clues, Code, Finding, Kind, Place, Sign
from autograder._runner.replies import Raised
from autograder._text import listed

UNREADABLE = ("SyntaxError", "IndentationError", "TabError")
_PLACED = Clues(is_placed=True)
# The first pattern to match Python's "Type: message" gives the advice.
_ADVICE = {
    r"^SyntaxError: '\w+' outside": "This line is not indented far enough to be inside "
    "its function or loop.",
    r"^(Indentation|Tab)Error": "Python cannot read this file until the lines of each "
    "block start with the same number of spaces.",
    r"^SyntaxError: invalid (non-printable )?character": "Type this character again. Text "
    "copied from a page or a document can hold curly quotes and other look-alikes.",
    r"^SyntaxError.*(null bytes|unicode error\) 'utf-8'|Non-UTF-8)": "Python cannot read "
    "the way that this file was saved. Save it again as UTF-8.",
    r"^SyntaxError.*meant '=='": "One = stores a value, and two compare.",
    r"^SyntaxError": "Python cannot read this file. Look at this line and the one above "
    "for a missing colon, bracket or quote.",
    r"'module' object is not callable": "This name is a module, which is a file. To use "
    "a class from it, write `from file import Class`.",
    r"missing 1 required positional argument: 'self'": "A class is being used in place of "
    "an object. Brackets after a class's name make an object of it.",
    r"missing \d+ required positional": "This call gives fewer values than the def asks "
    "for. Or was the object made without brackets after its class's name?",
    r"'(function|method|builtin_function_or_method)'": "A function or method is used in "
    "place of its result. It is called only if brackets follow its name.",
    r"returned non-iterator": "__iter__ must hand over the items one by one, with yield.",
    r"'NoneType'": "Something on this line is None. Is a return missing, or is "
    "there a case (empty, one item, the last one) that the code does not expect?",
    r"concatenate str|unsupported operand.*'str'": "A string and a number cannot be "
    "added. Use an f-string, or str().",
    r"(__str__|__repr__) returned non-string": "__str__ must return the text, not print it.",
    r"name '(true|false|none|null)' is not": "Python writes True, False and None.",
    r"^IndexError: .*index out of range": "Positions run from 0 to one less than the "
    "length, and this one is past the end.",
    r"^EOFError": "The program asked for input when there was none to give.",
    r"^ModuleNotFoundError": "Only Python's own modules, the files handed in and any "
    "packages that the assignment names can be imported.",
    r"^FileNotFoundError": "There is no such file in your folder. Capital letters matter "
    "in its name, and folders are separated by /.",
    r"^(Permission|OS)Error": "Graded code may use files in its own folder only, and "
    "cannot use the network or start programs.",
    r"object is not callable": "Brackets follow something that is not a function. Does a "
    "field have the same name as a method, or is it a property?",
}


# The first pattern to match Python's "Type: message" gives the sign.
_SIGNS = {
    r"module '(?P<owner>[\w.]+)' has no attribute '(?P<name>\w+)'": Sign.NOT_IN_MODULE,
    r"import name '(?P<name>\w+)' from '(?P<owner>[\w.]+)'": Sign.NOT_IN_MODULE,
    r"(?P<name>__\w+__) returned non-\w+ \(?(of )?type '?NoneType": Sign.GAVE_NONE,
    r"object is not callable": Sign.NOT_CALLABLE,
    r"\bNoneType\b": Sign.USED_NONE,
    r"'(?P<owner>\w+)' (object )?has no attribute '(?P<name>\w+)'": Sign.UNKNOWN_MEMBER,
    r"^(Name|UnboundLocal)Error: [^']*'(?P<name>\w+)'": Sign.UNKNOWN_NAME,
    r"(?P<name>[\w.]+)\(\) (takes|missing|got an unexpected)": Sign.WRONG_ARGUMENTS,
    r"^TypeError: .*?'(?P<owner>\w+)'|^TypeError": Sign.WRONG_TYPE,
}


def explain_error(error: Raised, files: Mapping[str, str], of: Assignment) -> Finding:
    """`files` are the student's own."""
    finding = _explain(error, files, of)
    clues = replace(finding.clues, builtin=error.builtin)
    return replace(finding, code=Code.EXCEPTION, exception=error.type, clues=clues)


def _clues(summary: str) -> Clues:
    for pattern, sign in _SIGNS.items():
        if match := re.search(pattern, summary):
            found = match.groupdict("")
            return Clues(sign, name=found.get("name", ""), owner=found.get("owner", ""))
    return Clues()


def _explain(error: Raised, files: Mapping[str, str], of: Assignment) -> Finding:
    frames = own_frames(error.frames, files)
    place = frames[-1] if frames else None
    if error.type == "NotImplementedError" and place:
        summary = f"{place.function or place.file} is not written yet."
        rule = "Replace `raise NotImplementedError` with your code."
        return Finding(Kind.UNFINISHED, summary, rule, place, frames=frames)
    if error.type == "ModuleNotFoundError" and (file := f"{error.name}.py") in of.files:
        return missing_file(file, files)
    if error.type == "ModuleNotFoundError" and (
        meant := own_module_like(error.name, [*of.files, *of.provided, *files])
    ):
        summary = f"There is no module called {error.name}: the file is {meant}.py."
        rule = f"Spell it exactly as the file is spelt: {meant}"
        if defines_class(files.get(f"{meant}.py", ""), error.name):
            rule += f". To use the class in it: `from {meant} import {error.name}`"
        return Finding(Kind.ERROR, summary, rule, place, frames=frames, clues=_PLACED)
    if "circular import" in error.message and (circle := _circle(frames)):
        summary = f"{listed(frame.file for frame in circle)} import each other."
        rule = "Neither can finish loading first. Remove the import that is not needed."
        place = _upward(circle, of)
        return Finding(Kind.ERROR, summary, rule, place, frames=frames, clues=_PLACED)
    if error.type == "SystemExit":
        return Finding(
            Kind.LIMIT, *STOPS[Code.EXIT], place, frames=frames, clues=_PLACED
        )
    summary = f"{error.type}: {error.message}".removesuffix(": ")
    rule = next((text for key, text in _ADVICE.items() if re.search(key, summary)), "")
    if place and (
        unseen := re.search(r"non-printable character U\+(\w{4,5})$", summary)
    ):
        rule = _invisible(chr(int(unseen[1], 16)), files[place.file])
    if (path := re.search(r"^FileNotFoundError.*'(?:\./)?(.+)'$", summary)) and (
        meant := _but_for_case(path[1], [*of.provided, *files])
    ):
        rule = f"The file is called {meant}: capital letters matter."
    clues = _clues(summary)
    finding = Finding(Kind.ERROR, summary, rule, place, frames=frames, clues=clues)
    if error.type in UNREADABLE:
        return replace(finding, clues=_PLACED)
    if clues.sign is Sign.WRONG_ARGUMENTS:
        return _wrong_arguments(finding, error, files)
    if place and error.type == "UnboundLocalError":
        return replace(finding, rule=_unbound(clues.name, place, files[place.file]))
    if place and error.type == "RecursionError":
        return replace(finding, rule=_recursion(place, files[place.file]))
    return finding if rule else suggest_name(finding, error, files, of.provided)


def missing_file(file: str, files: Iterable[str]) -> Finding:
    """The same finding for a check that imports it as for one that runs it."""
    rule = "Use exactly this name."
    if other := _but_for_case(file, files):
        rule = f"Rename {other} to {file}: capital letters matter."
    return Finding(
        Kind.UNFINISHED,
        f"{file} is missing.",
        rule,
        Place(file),
        code=Code.EXCEPTION,
        exception="ModuleNotFoundError",
    )


def _but_for_case(name: str, files: Iterable[str]) -> str:
    return next((f for f in files if f != name and f.lower() == name.lower()), "")


def _circle(frames: tuple[Place, ...]) -> list[Place]:
    """The import lines that were running, if they are in more than one file."""
    lines = {frame.file: frame for frame in frames if frame.function == "<module>"}
    return list(lines.values()) if len(lines) > 1 else []


def _upward(circle: list[Place], of: Assignment) -> Place:
    """The import in the earliest file, which should need none of the later ones."""
    order = {file: index for index, file in enumerate(of.files)}
    first = min(circle, key=lambda frame: order.get(frame.file, len(order)))
    return Place(first.file, first.line)


def _wrong_arguments(
    finding: Finding, error: Raised, files: Mapping[str, str]
) -> Finding:
    """The def is at fault if it lacks self, or if the call was not the student's."""
    name = finding.clues.name
    definition = find_definition(name, files)
    if not definition or definition.function != name.rpartition(".")[2]:
        return finding
    function = index_of(files[definition.file]).function_around(definition.line)
    is_certain, is_method = not finding.frames, "." in name
    if is_method and function and not re.search(r"\(\s*(self|cls)\b", function.header):
        rule, is_certain = "A method's first parameter must be self.", True
    elif " takes " in error.message:
        counted = ", and self counts as one" if is_method else ""
        rule = (
            f"The call gives more values than the def has parameters{counted}. "
            "Compare both with the brief: is a parameter missing from the def?"
        )
    elif is_certain:
        rule = "The def must have the parameters that the brief gives, and no others."
    else:
        return finding
    return replace(
        finding,
        rule=rule,
        place=definition if is_certain else finding.place,
        clues=replace(finding.clues, is_placed=is_certain),
    )


def _unbound(name: str, place: Place, source: str) -> str:
    index, rule = index_of(source), f"`{name}` is read before it is given a value."
    function = index.function_around(place.line)
    if function and any(
        field.name.lstrip("_") == name and field.within[:1] == function.within[:1]
        for field in index.of_kind("field")
    ):
        return f"{rule} If you mean the field, it needs `self.` in front."
    if any(each.name == name for each in index.of_kind("variable")):
        return (
            f"{rule} A function that sets a variable has its own, apart from the one "
            "outside. Pass the value in, and return the new one."
        )
    return rule


def _recursion(place: Place, source: str) -> str:
    line = "".join(source.split("\n")[place.line - 1 : place.line])
    if re.search(rf"\bself\.{re.escape(place.function)}\b(?!\()", line):
        return (
            "A property keeps calling itself. Inside it, use the private field, not the "
            "property's own name."
        )
    return "A function keeps calling itself. Recursion needs a case that stops."


def _invisible(character: str, source: str) -> str:
    """Python names only the first such line, and it looks empty or right."""
    lines = [
        str(n) for n, text in enumerate(source.split("\n"), 1) if character in text
    ]
    where = f"{'lines' if len(lines) > 1 else 'line'} {listed(lines[:40] or ['1'])}"
    name = unicodedata.name(character, "control character").lower()
    return (
        f"There is an invisible {name} (U+{ord(character):04X}) on {where}. It comes of "
        "pasting from a page or a document. Delete each such line, and type it again."
    )
