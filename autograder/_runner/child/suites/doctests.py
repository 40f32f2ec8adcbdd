"""Run doctests with the instructor's examples, whatever the student's docstrings say."""

import doctest
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any
from unittest import mock

from ..messages import Assertion
from .assertions import text_of
from .progress import Progress


@contextmanager
def with_instructors_examples(progress: Progress) -> Iterator[None]:
    real_find = doctest.DocTestFinder.find
    docstrings = progress.suite.get("docstrings", {})

    def find(
        finder: doctest.DocTestFinder,
        obj: Any,
        name: str | None = None,
        module: Any = None,
        globs: dict[str, Any] | None = None,
        extraglobs: dict[str, Any] | None = None,
    ) -> list[doctest.DocTest]:
        home = sys.modules.get(getattr(obj, "__module__", ""), obj)
        file = progress.own.get(getattr(home, "__file__", ""))
        if file is None:
            return real_find(finder, obj, name, module, globs, extraglobs)
        variables = {**(vars(home) if globs is None else globs), **(extraglobs or {})}
        within = "" if obj is home else getattr(obj, "__qualname__", "?")
        return [
            doctest.DocTestParser().get_doctest(
                text, variables, f"{home.__name__}.{inner}".rstrip("."), file, 0
            )
            for inner, text in sorted(docstrings.get(file, {}).items())
            if not within or f"{inner}.".startswith(f"{within}.")
        ]

    def report_failure(
        runner: Any, out: Any, test: doctest.DocTest, example: Any, got: str
    ) -> None:
        progress.note_assertion(describe_example(test, example, got))
        real_failure(runner, out, test, example, got)

    def report_exception(
        runner: Any, out: Any, test: doctest.DocTest, example: Any, raised: Any
    ) -> None:
        progress.note_error(raised[1], as_is=True)
        real_exception(runner, out, test, example, raised)

    real_failure = doctest.DocTestRunner.report_failure
    real_exception = doctest.DocTestRunner.report_unexpected_exception
    with (
        mock.patch.object(doctest.DocTestFinder, "find", find),
        mock.patch.multiple(
            doctest.DocTestRunner,
            report_failure=report_failure,
            report_unexpected_exception=report_exception,
        ),
    ):
        yield


def describe_example(
    test: doctest.DocTest, example: doctest.Example, got: str
) -> Assertion:
    # Examples that are alike compare equal, so this one is found by identity.
    count = next(n for n, each in enumerate(test.examples, 1) if each is example)
    sources = (each.source.rstrip() for each in test.examples[:count][-30:])
    lines = "".join(">>> " + s.replace("\n", "\n... ") + "\n" for s in sources)
    return {
        "assertion": "doctest",
        "values": [text_of(got.rstrip("\n")), text_of(example.want.rstrip("\n"))],
        "statement": text_of(example.source.strip()),
        "lines": lines[-4000:],
    }
