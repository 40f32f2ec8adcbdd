"""How a finding leaves a check, and twins here of the student's exception classes."""

import builtins
from collections.abc import Callable
from functools import lru_cache
from typing import Any

from autograder._records import Finding, Kind
from autograder._runner.replies import Lineage, Raised


class Failure(BaseException):
    """Not an Exception, so that `pytest.raises(Exception)` cannot accept a timeout."""

    def __init__(self, finding: Finding) -> None:
        self.finding = finding

    def __str__(self) -> str:
        return self.finding.summary


class _StudentsException(Failure):
    """`pytest.raises` takes this for the exception that the student's code raised."""

    _message: Callable[[], str]
    _read: Callable[[str], Any]

    def __str__(self) -> str:
        return self._message()

    def __getattribute__(self, name: str) -> Any:
        ours = name.startswith("_") or name in ("finding", "with_traceback", "add_note")
        return super().__getattribute__(name) if ours else self._read(name)


def as_raised(finding: Finding, raised: Raised, read: Callable[[str], Any]) -> Failure:
    """`read` gets an attribute of the real exception, such as its args, or for "" its message."""
    if finding.kind is not Kind.ERROR and raised.type != "SystemExit":
        # A starter's NotImplementedError must never pass a check.
        return Failure(finding)
    failure = _raisable(raised.lineage)(finding)
    failure._message, failure._read = lambda: str(read("")), read
    return failure


@lru_cache(maxsize=500)
def _raisable(lineage: Lineage) -> type[_StudentsException]:
    twin = twin_of(lineage)
    bases = (
        (_StudentsException,) if twin is BaseException else (_StudentsException, twin)
    )
    return type(twin.__name__, bases, {})


@lru_cache(maxsize=500)
def twin_of(lineage: Lineage) -> type[BaseException]:
    """A class here with the name and the ancestors of an exception class there."""
    name, *parents = lineage
    if not parents:
        kind = getattr(builtins, str(name), None)
        # These would be taken for a signal to pytest, or need arguments.
        special = (KeyboardInterrupt, GeneratorExit, BaseExceptionGroup)
        is_usable = isinstance(kind, type) and issubclass(kind, BaseException)
        return kind if is_usable and not issubclass(kind, special) else BaseException  # type: ignore[return-value, arg-type]
    bases = tuple(dict.fromkeys(twin_of(p) for p in parents if isinstance(p, tuple)))
    try:
        return type(str(name), bases, {"__module__": "student", "_twin": True})
    except (TypeError, ValueError):  # no real class has such a name or ancestors
        return BaseException
