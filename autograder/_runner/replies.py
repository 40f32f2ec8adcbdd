"""Turn a child's reply into typed records. Anything out of shape is refused."""

import itertools
import math
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeVar

from autograder._records import Code, Need, Place, Refusal
from autograder._runner.child.messages import Assertion, TestFacts
from autograder._runner.protocol import Message, Stopped
from autograder._text import clip

_T = TypeVar("_T")
_CONTAINERS = {kind.__name__: kind for kind in (list, tuple, set, frozenset, dict)}
_CHILDS_REASONS = (Code.DISK, Code.EXIT, Code.INPUT, Code.MEMORY, Code.OUTPUT)
_VERDICTS = ("passed", "failed", "skipped")
FORGERIES = ("equal", "import", "patch", "shadow", "skip")
_LONGEST_TEXT = 6000
# A little over what an honest child sends.
_MOST_ITEMS, _DEEPEST, _MOST_BITS, _LAST_LINE = 20_000, 30, 2000, 10**7
# Addresses and the places of files differ from run to run, and marks and feedback must not.
_ADDRESS = re.compile(r" at 0x[0-9a-fA-F]+>")
_MODULE_PATH = re.compile(r" \([^()]{1,400}\.py\)")

# An exception class's name, then its parents' lineages. A built-in one has only its name.
Lineage = tuple[Any, ...]
MakeStandIn = Callable[[str, str, frozenset[str], Lineage], object]


@dataclass(frozen=True)
class Raised:
    type: str
    builtin: str  # the nearest built-in class that it derives from
    lineage: Lineage
    message: str
    frames: tuple[Place, ...]
    name: str  # the name that was not found, if that is the error
    nearby: tuple[str, ...]  # the names that were there


class Piece(NamedTuple):
    """Some output, and the student's line that printed it."""

    file: str
    line: int
    text: str
    typed: bool = False  # an answer, shown as a terminal would show it


@dataclass(frozen=True)
class Reply:
    value: Any
    raised: Raised | None
    printed: tuple[Piece, ...]
    refusal: Refusal | None
    shared: str  # the variable that holds the value, if it is a list that others hold
    changed: dict[str, Any]  # the new contents of shared variables


@dataclass(frozen=True)
class TestResult:
    """How one test of a suite ended. A failure has one of the next three, or none."""

    verdict: str  # "passed", "failed" or "skipped"
    failed: Assertion | None = None
    raised: Raised | None = None
    stopped: Stopped | None = None
    score: float | None = None  # from gradescope-utils
    refusal: Refusal | None = None
    facts: TestFacts | None = None  # from a survey, which runs only the solution
    cell: object = None  # a CellReport, whose shape its reader checks


class Forgery(NamedTuple):
    kind: str  # one of FORGERIES
    place: Place


def read_test(report: Any) -> TestResult:
    with _in_shape():
        score = report.get("score")
        is_finite = score is None or math.isfinite(score)
        if report["verdict"] not in _VERDICTS or not is_finite:
            raise ValueError
        return TestResult(
            report["verdict"],
            _assertion(report["failed"]) if "failed" in report else None,
            _raised(report["error"]) if "error" in report else None,
            score=score,
            refusal=_refusal(*report["refusal"]) if "refusal" in report else None,
            facts=report.get("facts"),
            cell=report.get("cell"),
        )


def read_forgery(data: Any) -> Forgery:
    with _in_shape():
        kind, file, line = data
        if kind not in FORGERIES:
            raise ValueError
        return Forgery(kind, Place(_short(file), _line(line)))


def read_names(data: Any) -> list[str]:
    with _in_shape():
        return [_a(str, name) for name in _a(list, data)]


@contextmanager
def _in_shape() -> Iterator[None]:
    try:
        yield
    except (AttributeError, KeyError, OverflowError, TypeError, ValueError):
        raise Stopped(Code.GARBLED) from None


def _assertion(data: Any) -> Assertion:
    def text(key: str) -> str:
        return _text(data.get(key, ""))[:_LONGEST_TEXT]

    values = _a(list, data.get("values", []))[:4]
    return {
        "assertion": text("assertion"),
        "values": [_text(value)[:_LONGEST_TEXT] for value in values],
        "statement": text("statement"),
        "lines": text("lines"),
        "message": text("message"),
        "text": text("text"),
    }


def read_reply(reply: Message, make_stand_in: MakeStandIn) -> Reply:
    with _in_shape():
        if reply.get("stopped") in _CHILDS_REASONS:
            raise read_stop(reply)
        return Reply(
            _value(reply.get("value"), make_stand_in, itertools.count()),
            _raised(reply["error"]) if "error" in reply else None,
            tuple(map(_piece, reply["printed"])),
            _refusal(*reply["refusal"]) if "refusal" in reply else None,
            _identifier(reply["shared"]) if "shared" in reply else "",
            {
                name: _value(data, make_stand_in, itertools.count())
                for name, data in _a(dict, reply.get("changed", {})).items()
            },
        )


def read_stop(reply: Message) -> Stopped:
    frames = _frames(_a(dict, reply.get("error", reply)).get("frames", []))
    return Stopped(
        Code(reply["stopped"]), frames, lasting=_frames(reply.get("lasting", []))
    )


def _a(kind: type[_T], value: object) -> _T:
    if not isinstance(value, kind):
        raise TypeError
    return value


def _text(value: object) -> str:
    return _ADDRESS.sub(">", _a(str, value))


def _short(value: object) -> str:
    return clip(_text(value), 300)


def _identifier(value: object) -> str:
    if not (name := _short(value)).isidentifier():
        raise ValueError
    return name


def _lineage(data: Any, depth: int = 0) -> Lineage:
    if depth > 8 or len(_a(list, data)) > 4:
        raise ValueError
    name, *parents = data
    return _short(name), *(_lineage(parent, depth + 1) for parent in parents)


def _line(value: object) -> int:
    if type(value) is not int or not 0 <= value <= _LAST_LINE:
        raise ValueError
    return value


def _piece(data: Any) -> Piece:
    file, line, text, typed = data
    if type(file) is not str or type(text) is not str or len(file) > 300:
        raise TypeError
    return Piece(file, _line(line), _text(text) if "0x" in text else text, bool(typed))


def _refusal(need: Any, name: object, file: object, line: object) -> Refusal:
    place = Place(_short(file), _line(line)) if file else None
    return Refusal(Need(need), clip(_short(name), 80), place)


def _frames(frames: Any) -> tuple[Place, ...]:
    return tuple(
        Place(_short(f), _line(n), _short(name)) for f, n, name in frames[-20:]
    )


def _raised(error: Any) -> Raised:
    return Raised(
        _short(error["type"]),
        _short(error["builtin"]),
        _lineage(error.get("lineage") or [error["builtin"]]),
        _short(_MODULE_PATH.sub("", _a(str, error["message"]))),
        _frames(error["frames"]),
        _short(error["name"]),
        tuple(map(_short, error["nearby"][:300])),
    )


def _value(
    data: Any, make_stand_in: MakeStandIn, count: Iterator[int], depth: int = 0
) -> Any:
    if next(count) > _MOST_ITEMS or depth > _DEEPEST:
        raise ValueError
    if data is None:
        return None
    if isinstance(data, list):
        kind, inner = data
        if kind == "bytes":
            return bytes.fromhex(inner)
        items = [_value(item, make_stand_in, count, depth + 1) for item in inner]
        if kind == "dict":  # which would otherwise iterate over a stand-in
            items = [_a(tuple, item) for item in items]
        return _CONTAINERS[kind](items)
    if isinstance(data, dict):
        name, methods = _identifier(data["name"]), frozenset(data["methods"])
        lineage = _lineage(data["lineage"]) if "lineage" in data else ()
        return make_stand_in(name, _short(data["type"]), methods, lineage)
    if isinstance(data, int) and data.bit_length() > _MOST_BITS:
        raise ValueError
    return _text(data) if isinstance(data, str) and "0x" in data else data
