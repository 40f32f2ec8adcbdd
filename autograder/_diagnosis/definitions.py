"""Find a name among a student's files."""

from collections.abc import Iterable, Mapping
from dataclasses import replace

from autograder._diagnosis.index import index_of
from autograder._records import Place


def find_definition(
    name: str, files: Mapping[str, str], first: Iterable[str] = ()
) -> Place | None:
    """The def or class of "play" or "Card.set_card", or of as much of it as exists."""
    best, best_depth = None, 0
    for file in dict.fromkeys([*first, *files]):
        later = iter(index_of(files.get(file, "")).of_kind("def", "class"))
        for depth, word in enumerate(name.split("."), 1):
            if not (found := next((d for d in later if d.name == word), None)):
                break
            if depth > best_depth:
                best, best_depth = Place(file, found.line, word), depth
    return best


def top_level_names(file: str, source: str) -> dict[str, Place]:
    """Where the file defines each of its functions, classes and variables."""
    return {
        each.name: Place(file, each.line, "" if each.kind == "variable" else each.name)
        for each in index_of(source).of_kind("def", "class", "variable")
        if not each.within
    }


def defines_class(source: str, name: str) -> bool:
    classes = index_of(source).of_kind("class")
    return any(each.name == name and not each.within for each in classes)


def function_lines(place: Place, files: Mapping[str, str]) -> range:
    """The lines of the function whose def is at this place, or none."""
    found = index_of(files.get(place.file, "")).function_around(place.line)
    is_def = found and found.line == place.line
    return range(found.line, found.last + 1) if found and is_def else range(0)


def imported_from(start: Iterable[str], files: Mapping[str, str]) -> list[str]:
    """These files and the helper files that they import, directly or not."""
    found = [name for name in start if name in files]
    for name in found:
        words = {
            word
            for each in index_of(files[name]).imports
            for dotted in (each.origin, *each.names)
            for word in dotted.lower().split(".")
        }
        found += [
            other
            for other in files
            if other not in found
            and other.removesuffix(".py").split("/")[0].lower() in words
        ]
    return found


def own_frames(
    frames: tuple[Place, ...], files: Mapping[str, str]
) -> tuple[Place, ...]:
    """The student's frames. <module> and <genexpr> mean nothing to a beginner."""
    return tuple(
        (
            replace(frame, function="")
            if frame.function.startswith("<") and frame.function != "<module>"
            else frame
        )
        for frame in frames
        if frame.file in files
    )
