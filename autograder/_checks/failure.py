"""How a finding leaves a check."""

import builtins
from functools import cache

from autograder._records import Finding, Kind


class Failure(BaseException):
    """Not an Exception, so that `pytest.raises(Exception)` cannot accept a timeout."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding

    def __str__(self) -> str:
        return self.finding.summary


def as_raised(finding: Finding, builtin: str) -> Failure:
    """A Failure that `pytest.raises` also takes for the student's own exception."""
    return _failure_like(builtin if finding.kind is Kind.ERROR else "")(finding)


@cache
def _failure_like(name: str) -> type[Failure]:
    kind = getattr(builtins, name, None)
    # These would be mistaken for a signal to Python or pytest, or need arguments.
    special = (AssertionError, StopIteration, SyntaxError, UnicodeError, ExceptionGroup)
    if (
        isinstance(kind, type)
        and issubclass(kind, Exception)
        and not issubclass(kind, special)
    ):
        return type(name, (Failure, kind), {})
    return Failure
