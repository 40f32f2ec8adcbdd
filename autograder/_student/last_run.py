"""What has changed since a student's last run. The caller keeps the record."""

from collections import Counter
from typing import Any

from autograder._diagnosis.causes import causes
from autograder._diagnosis.index import index_of
from autograder._records import Kind, Result
from autograder._text import listed, plural

_VERSION = 1


def since_last_run(record: object, result: Result) -> tuple[list[str], dict[str, Any]]:
    """The news for `progress.report`, and the record to keep, as JSON, for next time.

    A record that cannot be used counts as none. A check that did not run keeps its
    place in the record.
    """
    assignment = result.submission.assignment
    passed, stubs = _read(record, assignment)
    ran = [o for o in result.outcomes if not o.finding or o.finding.kind != Kind.OURS]
    fixed = [o.title for o in ran if not o.finding and passed.get(o.check) is False]
    broken = [o.title for o in ran if o.finding and passed.get(o.check)]
    written = []
    for file, source in result.submission.files.items():
        functions, left = _functions_and_stubs(source)
        gone = Counter(stubs.get(file, ())) - Counter(left)
        if names := [name for name in gone if name in functions]:
            which = plural(len(names), "function") if names[3:] else listed(names)
            written.append(f"{which} in {file}")
        stubs[file] = left
    news = [f"Written: {'; '.join(written)}."] if written else []
    news += [*_checks("Now passing", fixed), *_checks("No longer passing", broken)]
    return news, {
        "version": _VERSION,
        "assignment": assignment,
        "passed": passed | {o.check: not o.finding for o in ran},
        "stubs": stubs,
        "shown": _count_shown(record, result),
    }


def _read(
    record: object, assignment: str
) -> tuple[dict[str, bool], dict[str, list[str]]]:
    """Whether each check passed, and the functions of each file that were unwritten."""
    match record:
        case {
            "version": version,
            "assignment": name,
            "passed": dict(passed),
            "stubs": dict(stubs),
        } if (version, name) == (_VERSION, assignment):
            return (
                {check: ok for check, ok in passed.items() if isinstance(ok, bool)},
                {f: [*map(str, s)] for f, s in stubs.items() if isinstance(s, list)},
            )
    return {}, {}


def _functions_and_stubs(source: str) -> tuple[list[str], list[str]]:
    """Return the names of all the functions, and of those that are still unwritten."""
    functions = index_of(source).of_kind("def")
    unwritten = [
        function.name
        for function in functions
        if any(line.startswith("raise NotImplementedError") for line in function.body)
    ]
    return [function.name for function in functions], unwritten


def times_shown(record: dict[str, Any], result: Result) -> int:
    """Return on how many runs, this one included, its first failure has come first.

    `record` is what `since_last_run` returned for this result.
    """
    check, _ = _first_failure(result)
    return int(record["shown"][check][1]) if check else 0


def _first_failure(result: Result) -> tuple[str, str]:
    """Return the check that is to be fixed first, and the way in which it fails."""
    for cause in causes(result):
        finding = cause.finding
        return cause.outcomes[0].check, f"{finding.kind} {finding.exception}".strip()
    return "", ""


def _count_shown(record: object, result: Result) -> dict[str, tuple[str, int]]:
    """Return how each check failed when it came first, and how often. A pass ends a count."""
    passed = {outcome.check for outcome in result.outcomes if not outcome.finding}
    shown: dict[str, tuple[str, int]] = {}
    match record:
        case {"assignment": result.submission.assignment, "shown": dict(before)}:
            for name, entry in before.items():
                match entry:
                    case [str(way), int(times)] if name not in passed:
                        shown[name] = way, times
    check, way = _first_failure(result)
    if check:
        earlier_way, times = shown.get(check, (way, 0))
        shown[check] = way, times + 1 if way == earlier_way else 1
    return shown


def _checks(label: str, titles: list[str]) -> list[str]:
    more = f" (and {len(titles) - 1} more)" if titles[1:] else ""
    return [f"{label}: {title}{more}" for title in titles[:1]]
