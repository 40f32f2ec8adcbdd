"""Generate a class from the solution and its mistakes, to show the grader at work."""

import random
import re
from collections.abc import Iterator, Sequence
from itertools import cycle, islice
from pathlib import Path

from autograder._course.assignment import Assignment
from autograder._course.mistakes import Mistake, read_mistakes
from autograder._course.starters import BEGIN, END, cut
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._files import Files, is_in_use, read_folder, write_file

SIZE = 40
_MANIFEST = "generated.txt"
_HEADING = "grade demo generated these files. No real student wrote them."


def write_class(assignments: Sequence[Assignment], out: Path) -> None:
    """Fill out/submissions, replacing only what an earlier demo put there."""
    manifest, folder = out / _MANIFEST, out / "submissions"
    earlier = decode(manifest.read_bytes()).split("\n") if manifest.is_file() else []
    if earlier[:1] != [_HEADING] and is_in_use(out):
        raise UserError(f"{out} is in use, and not by a demo. Choose another --out.")
    works = {
        f"{assignment.name}/student_{index:02}": files
        for assignment in assignments
        for index, files in enumerate(_class(assignment), 1)
    }
    wanted = {f"{who}/{name}": works[who][name] for who in works for name in works[who]}
    for name in sorted(wanted.keys() - set(earlier)):
        if (folder / name).exists():
            raise UserError(f"{folder / name} is not a demo's. Choose another --out.")
    for name in read_folder(folder).keys() & set(earlier) - wanted.keys():
        (folder / name).unlink()
    write_file(manifest, "\n".join([_HEADING, *wanted, ""]))
    for who in works:
        (folder / who).mkdir(parents=True, exist_ok=True)
    for name, content in wanted.items():
        write_file(folder / name, content)


def _class(assignment: Assignment) -> Iterator[Files]:
    """The first student's feedback is the one to read."""
    chance = random.Random(assignment.name)
    solution = assignment.read_solution(assignment.files)
    mistakes = read_mistakes(assignment)[0]
    regions = sum(source.count(BEGIN) for source in solution.values())

    def making(*made: Mistake) -> dict[str, str]:
        files = solution | {mistake.file: mistake.source for mistake in made}
        return {name: unmarked(source) for name, source in files.items()}

    yield making(*sorted(mistakes, key=lambda m: -assignment.parts[m.part].points)[:1])
    endless, first = _written(solution, regions - 1), assignment.files[0]
    misnamed = making()
    misnamed[first.replace(".py", " (1).py")] = misnamed.pop(first)
    others: list[Files] = [
        *(_written(solution, int(regions * share)) for share in (0, 0.4, 0.6, 0.8)),
        {
            n: s.replace("raise NotImplementedError", "while True: pass")
            for n, s in endless.items()
        },
        {},
        {"report.pdf": b"%PDF-1.4\n%%EOF\n"},
        misnamed,
        {name: source.encode("utf-16") for name, source in making().items()},
    ]
    supply = cycle(chance.sample(mistakes, len(mistakes)))
    while len(others) < SIZE - 1:
        others.append(making(*islice(supply, chance.choice((0, 1, 1, 2)))))
    yield from chance.sample(others, len(others))


def _written(solution: dict[str, str], regions: int) -> dict[str, str]:
    """The starter, with this many of its gaps filled in from the top."""
    files = {}
    for name, source in solution.items():
        rest = unmarked(source, regions)
        files[name] = cut(rest, name) if BEGIN in rest else rest
        regions -= source.count(BEGIN)
    return files


def unmarked(source: str, regions: int | None = None) -> str:
    lines = source.split("\n")
    markers = [
        index for index, line in enumerate(lines) if line.strip() in (BEGIN, END)
    ]
    gone = markers if regions is None else markers[: 2 * max(regions, 0)]
    kept = "\n".join(line for index, line in enumerate(lines) if index not in gone)
    return re.sub(r"\n{4,}", "\n\n\n", kept)  # as black would leave the gap
