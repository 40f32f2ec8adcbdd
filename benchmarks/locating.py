"""Plant faults in correct programs, and count where the feedback sends the student.

    python benchmarks/locating.py COURSE FAULTS.toml [--only WORD] [--show]

Each [[fault]] of the file has a `name`, an `assignment`, a `kind` (any word), and
`edits`, each of them [file, old text, new text]. It is planted in the solution, or in the
folder `program`, which is relative to the file.
"""

import argparse
import tomllib
from collections import Counter, defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from autograder._authoring.aim import Aim, aim_of
from autograder._course.assignment import Assignment
from autograder._course.discovery import load_assignments
from autograder._diagnosis.causes import causes
from autograder._feedback.plain_text import finding_lines
from autograder._limits import Options
from autograder._pipeline.workers import mark_all
from autograder._records import Result, Submission

Fault = dict[str, Any]


def correct_files(fault: Fault, assignment: Assignment, folder: Path) -> dict[str, str]:
    if "program" not in fault:
        return assignment.read_solution(assignment.files)
    paths = (folder / fault["program"]).glob("*.py")
    return {path.name: path.read_text("utf-8") for path in paths}


def planted(fault: Fault, correct: dict[str, str]) -> dict[str, str]:
    files = dict(correct)
    for file, old, new in fault["edits"]:
        if (count := files[file].count(old)) != 1:
            raise SystemExit(f"{fault['name']}: {old!r} is in {file} {count} times.")
        files[file] = files[file].replace(old, new)
    return files


def marked(
    assignment: Assignment, faults: list[Fault], folder: Path
) -> Iterator[tuple[Fault, dict[str, str], Result]]:
    correct = [correct_files(fault, assignment, folder) for fault in faults]
    submissions = [
        Submission(str(n), assignment.name, planted(fault, correct[n]))
        for n, fault in enumerate(faults)
    ]
    for result in mark_all(assignment, submissions, Options(), 1) if faults else ():
        n = int(result.submission.student)
        yield faults[n], correct[n], result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("course", type=Path)
    parser.add_argument("faults", type=Path)
    parser.add_argument("--only", default="", help="a word in the names to try")
    parser.add_argument("--show", action="store_true", help="print each first cause")
    options = parser.parse_args()
    faults = tomllib.loads(options.faults.read_text("utf-8"))["fault"]
    counts: dict[str, Counter[Aim]] = defaultdict(Counter)
    for assignment in load_assignments(options.course.resolve()):
        own = [f for f in faults if f["assignment"] == assignment.name]
        own = [f for f in own if options.only in f["name"]]
        for fault, correct, result in marked(assignment, own, options.faults.parent):
            files, found = result.submission.files, causes(result)
            if not result.parts:
                raise SystemExit(f"{fault['name']} was not marked: {result.review}")
            if not found:
                print(f"{'not caught':15}{fault['name']}")
                continue
            first, *later = (aim_of(cause.finding, correct, files) for cause in found)
            finding = found[0].finding
            evidence = finding.diagnosis.evidence if finding.diagnosis else "check"
            also = f" ({later.count(Aim.MISLED)} later)" if Aim.MISLED in later else ""
            print(
                f"{first:15}{fault['name']}: {evidence}, {finding.place}{also}",
                flush=True,
            )
            if result.diagnosis_error:
                print(f"    Diagnosis raised {result.diagnosis_error}")
            if options.show:
                print("".join(f"    {x}\n" for x in finding_lines(finding, files)))
            for group in ("all", f"kind: {fault['kind']}", f"evidence: {evidence}"):
                counts[group][first] += 1
            counts["later causes"].update(later)
    print(f"\n{'':22}", *(f"{aim:>15}" for aim in Aim))
    for group, count in sorted(counts.items()):
        print(f"{group:22}", *(f"{count[aim]:15}" for aim in Aim))


if __name__ == "__main__":
    main()
