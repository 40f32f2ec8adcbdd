"""Find the top-level lines that fail on import, and leave them out.

A stray `main()` or `input()` would otherwise fail every check. The lines are named, and
checks of the whole program still charge for them.
"""

from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, replace

from autograder._checks.proxy.failure import Failure
from autograder._diagnosis.raised import UNREADABLE
from autograder._records import Finding, Kind, Place
from autograder._runner.replies import Reply

_GUARD = (
    'Put code that starts the program, or tries it out, under `if __name__ == "__main__":`, '
    "so that it runs only when you run this file yourself."
)
_MOST_LINES = 30


@dataclass(frozen=True)
class Repairs:
    modules: tuple[str, ...] = ()  # the files that were tried
    findings: tuple[Finding, ...] = ()
    broken: frozenset[str] = frozenset()  # files that still cannot be imported


def repair_imports(
    modules: Collection[str],
    sources: Mapping[str, str],
    try_import: Callable[[str], tuple[Reply, Finding | None]],
    leave_out: Callable[[Collection[Place]], None],
) -> Repairs:
    found: dict[Place, Finding] = {}
    left_out: list[Place] = []
    broken: set[str] = set()
    for file in (file for file in modules if file in sources):
        while True:
            try:
                reply, failure = try_import(file.removesuffix(".py"))
            except Failure as stop:
                failure = stop.finding
            line = failure and _top_level_line(failure)
            # A def or class is never left out, so its line comes round again.
            if (
                not (failure and line)
                or line in left_out
                or len(left_out) > _MOST_LINES
            ):
                break
            left_out.append(line)
            found[line] = _named(failure, line, sources[line.file])
            leave_out(left_out)
        if failure:  # blame the last file being imported, not those that wanted it
            importing = [
                f.file
                for f in failure.frames
                if f.function in ("<module>", "") and f.file in modules
            ]
            broken.update(importing[-1:])
            continue
        prints = (Place(p.file, p.line) for p in reply.printed if p.text.strip())
        if place := next(
            (p for p in prints if p.file in sources and p not in found), None
        ):
            summary = "This line runs on import, and prints."
            found[place] = Finding(Kind.LAYOUT, summary, _GUARD, place)
    return Repairs(tuple(modules), tuple(found.values()), frozenset(broken))


def _top_level_line(failure: Finding) -> Place | None:
    """None where leaving a line out would not help."""
    is_missing = (failure.kind, failure.exception) == (
        Kind.UNFINISHED,
        "ModuleNotFoundError",
    )
    top = [frame for frame in failure.frames if frame.function == "<module>"]
    if not top or is_missing or failure.exception in UNREADABLE:
        return None
    return Place(top[-1].file, top[-1].line)


def _named(failure: Finding, line: Place, source: str) -> Finding:
    text = "".join(source.split("\n")[line.line - 1 : line.line])
    is_setup = text.startswith(("import ", "from ")) or (
        failure.exception == "NameError"
        and all(frame.function == "<module>" for frame in failure.frames)
    )
    return replace(
        failure,
        summary=f"This line runs on import, and fails. {failure.summary}",
        rule=failure.rule if is_setup else _GUARD,
        place=line,
    )
