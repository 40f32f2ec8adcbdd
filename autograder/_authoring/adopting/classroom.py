"""The points that a GitHub Classroom repository gives to its commands."""

import json
import re
from collections import Counter
from collections.abc import Sequence

from autograder._decoding import decode
from autograder._text import listed

POINTS_FILE = "autograding.json"


def classroom_points(data: bytes, tests: Sequence[str]) -> tuple[dict[str, float], str]:
    """Return each test's points, and a note for the instructor."""
    unused = f"Warning: the points in {POINTS_FILE} are not used, since "
    try:
        commands = [
            (str(each["name"]), str(each["run"]), float(each.get("points") or 0))
            for each in json.loads(decode(data))["tests"]
        ]
    except (ValueError, KeyError, TypeError):
        return {}, unused + "it is not as GitHub Classroom writes it."
    points: dict[str, float] = dict.fromkeys(tests, 0)
    sizes: Counter[str] = Counter()
    for name, command, worth in (each for each in commands if each[2]):
        if not (chosen := _chosen_by(command, tests)):
            return {}, unused + f"its command {name!r} runs none of the tests."
        sizes[name] = len(chosen)
        for test in chosen:
            points[test] += worth / len(chosen)
    if not sizes:
        return {}, ""
    note = f"The points are from {POINTS_FILE}. Its timeouts are not used."
    if len(sizes) > 1:
        note += (
            " Classroom starts Python again for each command. Here all the tests run in "
            "one process, so work that keeps state between them can lose more."
        )
    if shared := [name for name, size in sizes.items() if size > 1]:
        note += (
            f" Classroom gives all or nothing for {listed(shared[:5])}. Here the tests of "
            "such a command share its points."
        )
    return points, note


def _chosen_by(command: str, tests: Sequence[str]) -> list[str]:
    """Each file, class or function that the command names narrows the choice."""
    words = set(re.findall(r"\w+", command))
    parts = {test: test.partition("[")[0].split("::") for test in tests}
    stems = {t: p[0].rpartition("/")[2].removesuffix(".py") for t, p in parts.items()}
    chosen = [test for test in tests if stems[test] in words]
    runs_everything = words & {"pytest", "unittest"} and ".py" not in command
    if not (chosen or runs_everything):
        return []
    chosen = chosen or list(tests)
    if keyword := re.search(r"""-k[ =]['"]?(\w+)['"]?(?! (and|or))""", command):
        return [test for test in chosen if keyword[1].lower() in test.lower()]
    for level in (1, -1):
        chosen = [test for test in chosen if parts[test][level] in words] or chosen
    return chosen
