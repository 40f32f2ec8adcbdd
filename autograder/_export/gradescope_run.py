"""What run_autograder runs: mark one submission. Only staff see what this prints."""

import json
import sys
from pathlib import Path

from autograder._course.discovery import load_assignments
from autograder._errors import UserError
from autograder._export.gradescope_results import details, results_json
from autograder._files import write_file
from autograder._intake import read_submission
from autograder._limits import Limits, Options
from autograder._pipeline.workers import mark_all
from autograder._records import Result
from autograder._runner.selftest import can_run, describe_protections
from autograder._text import printable


def main(root: Path) -> None:
    settings, results = root / "source/options.json", root / "results/results.json"
    saved = json.loads(settings.read_bytes())
    options = Options(Limits(**saved["limits"]), saved["secret"])
    _require_confinement(options, settings, results)
    (assignment,) = load_assignments(root / "source")
    submission = read_submission(root / "submission", assignment)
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


if __name__ == "__main__":
    try:
        main(Path(sys.argv[1]))
    except UserError as error:
        sys.exit(f"Nothing was marked. {error}")
