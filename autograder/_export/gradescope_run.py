"""What run_autograder runs: mark one submission. Only staff see what this prints."""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from autograder._course.assignment import Assignment, load_assignments
from autograder._errors import UserError
from autograder._export.gradescope_results import details, results_json
from autograder._files import write_file
from autograder._intake import read_submissions
from autograder._limits import Limits, Options
from autograder._pipeline.workers import mark_all
from autograder._records import Result, Submission
from autograder._runner.selftest import can_run, describe_protections
from autograder._text import printable


def main(root: Path) -> None:
    settings, results = root / "source/options.json", root / "results/results.json"
    saved = json.loads(settings.read_bytes())
    options = Options(Limits(**saved["limits"]), saved["secret"])
    _require_confinement(options, settings, results)
    (assignment,) = load_assignments(root / "source")
    submission = _read(root / "submission", assignment)
    result = Result(submission)
    if submission.files:
        (result,) = mark_all(assignment, [submission], options, jobs=1)
    write_file(results, json.dumps(results_json(result), indent=1))
    print(printable("\n".join(details(result, "staff"))))


def _require_confinement(options: Options, secret: Path, results: Path) -> None:
    """No mark is better than one that could be forged, or that a broken Python gave."""
    print(describe_protections(options), flush=True)
    reaches = f"open({str(secret)!a})", f"open({str(results)!a}, 'a')"
    if any(can_run(options, code) for code in reaches):
        raise UserError("Student code could reach the source or the results.")
    if not can_run(options, "import fractions, random"):
        raise UserError("Student code cannot read Python's standard library.")


def _read(folder: Path, assignment: Assignment) -> Submission:
    with tempfile.TemporaryDirectory() as temporary:
        # Intake takes a folder in submitted/ for one student's, whatever it holds.
        copy = Path(temporary, "submitted", "submission")
        shutil.copytree(folder, copy, symlinks=True)
        with read_submissions(copy, [assignment]) as download:
            (submission,) = download
    return submission


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except UserError as error:
        sys.exit(f"Nothing was marked. {error}")
