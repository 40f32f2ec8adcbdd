"""Hand a marked submission to diagnosis, with the means to run its checks again."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from autograder._checks.api.check_plugin import CheckRecord
from autograder._checks.proxy.loading import LoadedWork, Loader
from autograder._diagnosis.locating.checks import PublicChecks
from autograder._diagnosis.locating.locate import Locator
from autograder._diagnosis.locating.reruns import Reruns
from autograder._records import Place, Result
from autograder._runner.program import StudentProgram
from autograder._runner.protocol import Runner
from autograder._runner.time_budget import TimeBudget


def diagnosed(
    result: Result,
    work: LoadedWork,
    records: Mapping[str, CheckRecord],
    provided: Mapping[str, bytes],
    runner: Runner,
    run_check: Callable[[str, LoadedWork], CheckRecord],
) -> Result:
    """The same result, with a diagnosis on its first few causes.

    `records` are of the checks as they ran on the student's code alone.
    """

    def start() -> Reruns:
        """A second try may have left some of the solution's files in the runner."""
        nonlocal work
        work = replace(work, budget=TimeBudget(work.budget.limit))
        loader = Loader(work.assignment, runner, provided)
        work = loader.load_beside(work, {}, lends_helpers=False)
        return Reruns(runner, run_again)

    def run_again(name: str, editing: Runner) -> CheckRecord:
        budget = TimeBudget(runner.limits.cpu_seconds)
        program = StudentProgram(editing, budget, lambda _: Place(""))
        return run_check(name, replace(work, program=program, budget=budget))

    checks = PublicChecks(work.assignment, work.sources, provided, records, start)
    result = Locator(checks).diagnosed(result)
    if result.diagnosis_error:
        runner.restart()
    return result
