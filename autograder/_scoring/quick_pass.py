"""Pass a public check without running it, if the program answers as the solution did.

A check learns nothing but the answers to its own steps. So if a program's answers are
all the solution's, the check would pass it, as it passed the solution. Sending a whole
part's steps at once is far quicker than sending them in turn. Any other answer decides
nothing: that check is then run in the ordinary way.
"""

import contextlib
from collections.abc import Iterable, Sequence

from autograder._checks.api.check_plugin import CheckRecord
from autograder._records import Outcome
from autograder._runner.child.messages import Request
from autograder._runner.protocol import Runner, Stopped

Known = dict[str, tuple[CheckRecord, object]]  # by check: with the solution's answers


class QuickPass:
    def __init__(self, runner: Runner) -> None:
        self._runner = runner
        self.known: Known = {}

    def learn(self, records: Iterable[CheckRecord]) -> None:
        """Call this with the solution still loaded, and the checks that it passed."""
        self.known = {
            record.outcome.check: (record, answers)
            for record in records
            # One step of a hidden check may quote the answer to another.
            if record.steps and not (record.outcome.hidden or record.read_source)
            for answers in self._answers([record]) or ()
        }

    def attempt(self, names: Iterable[str]) -> dict[str, Outcome] | None:
        """The outcomes of the checks that need not be run.

        None if the program hung, or left files or threads. That is not held against it.
        """
        known = [self.known[name] for name in names if name in self.known]
        given = self._answers([record for record, _ in known]) if known else []
        if given is None:
            return None
        return {
            record.outcome.check: record.outcome
            for (record, expected), answers in zip(known, given, strict=False)
            if answers == expected
        }

    def _answers(self, records: Sequence[CheckRecord]) -> list[object] | None:
        checks = [(r.steps, r.read_output, r.asked_about) for r in records]
        request: Request = {"checks": checks, "fresh": True}
        seconds = self._runner.limits.cpu_seconds  # if all fit in it, then each does
        with contextlib.suppress(Stopped):
            reply = self._runner.ask(request, seconds).message
            if isinstance(reply.get("answers"), list) and not reply.get("soiled"):
                return list(reply["answers"])
        self._runner.restart()
        return None
