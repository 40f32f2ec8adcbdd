"""What run_autograder runs: mark one submission. Only staff see what this prints."""

import json
import sys
from dataclasses import replace
from pathlib import Path

from autograder._course.dealing import Deal
from autograder._course.discovery import load_assignments
from autograder._errors import UserError
from autograder._export.gradescope_results import details, results_json
from autograder._files import write_file
from autograder._intake import read_submission
from autograder._limits import Limits, Options
from autograder._pipeline.variant_marking import mark_dealt
from autograder._pipeline.workers import mark_all
from autograder._records import Result, Submission
from autograder._runner.selftest import can_run, describe_protections
from autograder._text import printable
from autograder._variants.dealer import Dealer


def main(root: Path) -> None:
    settings, results = root / "source/options.json", root / "results/results.json"
    saved = json.loads(settings.read_bytes())
    options = Options(Limits(**saved["limits"]), saved["secret"])
    _require_confinement(options, settings, results)
    (assignment,) = load_assignments(root / "source")
    assignment = replace(assignment, student_tests=saved["student_tests"])
    submission = read_submission(root / "submission", assignment)
    deal = Deal(**json.loads((root / "source/variants.json").read_bytes()))
    if deal.count > 1 or deal.assigned:
        submission = _with_authors(submission, root / "submission_metadata.json")
    dealer = Dealer(assignment, deal, options.secret)
    submission = dealer.dealt(submission)
    result = Result(submission)
    if submission.files and deal.count:
        (result,) = mark_dealt(dealer, [submission], options, jobs=1)
    elif submission.files:
        (result,) = mark_all(assignment, [submission], options, jobs=1)
    write_file(results, json.dumps(results_json(result), indent=1))
    print(printable("\n".join(details(result, "staff"))))


def _with_authors(work: Submission, metadata: Path) -> Submission:
    """The same work, with the ids that Gradescope has for whoever handed it in."""
    users = json.loads(metadata.read_bytes())["users"]
    if len(users) != 1:  # a group, or nobody when staff test the autograder
        members = "; ".join(user["email"] for user in users)
        return replace(work, ids={"members": members})
    (user,) = users
    ids = {"email": user["email"], "number": str(user.get("sid") or "")}
    return replace(work, name=user["name"], ids=ids)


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
