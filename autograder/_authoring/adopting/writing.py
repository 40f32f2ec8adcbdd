"""Write the checks and points that follow from a survey, and keep staff's edits.

The record has a digest of each thing as it was generated. Whatever differs from its
digest has been edited, and stays.
"""

import ast
import json
import re
import tomllib
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path
from typing import Any

import black

from autograder._authoring.adopting.survey import Sources, Survey
from autograder._authoring.trying_tests import FoundTest
from autograder._checks.check import HIDDEN
from autograder._course.assignment import SETTINGS, digest_of
from autograder._course.suites import RECORD, VERSION, digests_of, read_record
from autograder._decoding import decode
from autograder._errors import UserError
from autograder._text import number

PUBLIC_CHECKS, HIDDEN_CHECKS = (
    "checks/test_adopted.py",
    f"checks/{HIDDEN}/test_unseen.py",
)
_HEADING = '''"""`grade build` writes a check here for each test in checks/suite/, and keeps any that
you edit. Their points are set by [shares] in assignment.toml.
"""

from autograder import check
'''
_LONGEST_TITLE = 150


def short_digest(text: str) -> str:
    return digest_of([text])[:16]


def written_before(folder: Path) -> dict[str, Any]:
    """Return what was generated last time. Release 6eb5614 kept no note of it."""
    has_record = (folder / "checks" / RECORD).exists()
    return dict(read_record(folder / "checks")["written"]) if has_record else {}


def tests_removed(folder: Path, found: Survey) -> Iterator[str]:
    """Call this before the new record is written."""
    now = {test.name for test in found.tests if not test.skipped}
    if gone := [n for n in written_before(folder).get("checks", ()) if n not in now]:
        more = f" and {len(gone) - 10} more" if len(gone) > 10 else ""
        yield f"These tests are gone, with their points: {', '.join(gone[:10])}{more}"


def generated_files(
    folder: Path, sources: Sources, found: Survey, also_written: Mapping[str, str]
) -> dict[str, str | None]:
    """Return the new text of files in the assignment's folder. None means no file.

    `also_written` has digests to be kept in the record.
    """
    before = written_before(folder)
    checks = _named([test for test in found.tests if not test.skipped], before)
    texts = dict(_functions(checks))
    is_weighted = any(test.weight is not None for test in checks.values())
    usual = 0 if is_weighted else 1
    shares = {
        c: 1 if t.name in found.cases else t.weight or usual for c, t in checks.items()
    }
    points = round(sum(shares.values()), 6) if is_weighted else 100
    has_hidden = any(test.hidden for test in found.tests if test.name in found.keys)
    record = {
        "version": VERSION,
        "digests": digests_of(sources.suite),
        "whole": found.whole if has_hidden else None,
        "public": found.public,
        "public_files": found.public_files,
        # Of the hidden run: the code under test could read a case's answer.
        "left_out": sorted({*found.cases.values(), *found.idle_code}),
        "case_options": asdict(sources.options),
        "weights": {t.name: t.weight for t in checks.values() if t.weight is not None},
        "written": {
            "checks": {test.name: check for check, test in checks.items()},
            "functions": {check: short_digest(text) for check, text in texts.items()},
            "shares": shares,
            "points": points,
            "files": {**before.get("files", {}), **also_written},
        },
    }
    return {
        **_check_files(folder, checks, texts, before),
        SETTINGS: _settings(folder / SETTINGS, found, shares, points, before),
        f"checks/{RECORD}": json.dumps(record, indent=1) + "\n",
    }


def _named(tests: list[FoundTest], before: Mapping[str, Any]) -> dict[str, FoundTest]:
    """A test keeps its check's name, which staff's points and decisions refer to."""
    known = {
        t.name: before["checks"][t.name]
        for t in tests
        if t.name in before.get("checks", ())
    }
    taken, checks = set(known.values()), {}
    for test in tests:
        if not (check := known.get(test.name)):
            function, bracket, values = test.name.partition("[")
            last = function.rpartition("::")[2].removesuffix(".in")
            words = re.sub(
                r"\W+",
                "_",
                last + ("" if test.hidden else bracket + values),
                flags=re.A,
            )
            check = stem = "test_" + words.removeprefix("test").strip("_")[:80].lower()
            count = 1
            while check in taken:
                check = f"{stem}_{(count := count + 1)}"
            taken.add(check)
        checks[check] = test
    return checks


def _functions(checks: Mapping[str, FoundTest]) -> Iterator[tuple[str, str]]:
    count = 0
    for check, test in checks.items():
        title = " ".join(re.sub(r'["\\\0]', "'", test.title).split())[:_LONGEST_TITLE]
        arguments = '"main"'
        if test.hidden:
            count += 1
            # Gradescope shows a visible test's name. Any other may tell what it tests.
            if test.visibility != "visible" or "[" in test.name:
                title = f"Hidden test {count}."
            if test.visibility not in ("", "after_published"):
                arguments += f', visibility="{test.visibility}"'
        if test.hint:
            arguments += f", hint={test.hint!r}"
        text = f'@check({arguments})\ndef {check}(student):\n    """{title}"""\n    {test.call}\n'
        is_plain = (
            re.fullmatch(r"student\.run_test\('[^'\"\\]*'\)", test.call)
            and not test.hint
        )
        if is_plain and len(test.call) < 85:  # black would take seconds over many
            yield check, text.replace(test.call, test.call.replace("'", '"'))
        else:
            yield check, black.format_str(text, mode=black.Mode())


def _check_files(
    folder: Path,
    checks: Mapping[str, FoundTest],
    texts: Mapping[str, str],
    before: Mapping[str, Any],
) -> dict[str, str | None]:
    old = {
        file: dict(_statements(folder / file))
        for file in (PUBLIC_CHECKS, HIDDEN_CHECKS)
    }
    digests = before.get("functions", {})
    files: dict[str, str | None] = {}
    for file, statements in old.items():
        kept = [
            text for name, text in statements.items() if before and name not in digests
        ]
        for check, test in checks.items():
            if test.hidden == (file == HIDDEN_CHECKS):
                text = statements.get(check)
                is_edited = (
                    text and check in digests and short_digest(text) != digests[check]
                )
                kept.append(str(text) if is_edited else texts[check])
        files[file] = "\n\n".join([_HEADING, *kept]) if kept else None
    return files


def _statements(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the name and the text of each statement, but for those of the heading."""
    source = decode(path.read_bytes()) if path.exists() else ""
    try:
        body = ast.parse(source).body
    except SyntaxError as error:
        raise UserError(f"{path}, line {error.lineno}: {error.msg}.") from None
    lines, done = source.split("\n"), 0
    for node in body:
        text = "\n".join(lines[done : node.end_lineno]).strip("\n") + "\n"
        is_heading = not done and isinstance(node, ast.Expr) or text in _HEADING
        done = node.end_lineno or done
        if not is_heading:
            yield getattr(node, "name", text), text


def _settings(
    path: Path,
    found: Survey,
    shares: Mapping[str, float],
    points: float,
    before: Mapping[str, Any],
) -> str:
    text = decode(path.read_bytes())
    now = tomllib.loads(text)
    old_shares, usual = now.get("shares", {}), before.get("shares", {})
    new = {
        check: share
        for check, share in old_shares.items()
        if before and check not in usual
    }
    for check, share in shares.items():
        was = (usual.get(check),) if before else (share, 1)  # as 6eb5614 wrote it
        is_edited = check in old_shares and not any(
            each is not None and abs(old_shares[check] - each) < 1e-9 for each in was
        )
        new[check] = old_shares[check] if is_edited else share
    old_points = now["parts"].get("main", {}).get("points")
    if old_points in (
        (before["points"],) if before else (0, 100, sum(old_shares.values()))
    ):
        text = re.sub(
            r"(\[parts\.main\][^\0]*?\npoints\s*=\s*)[\d.]+",
            rf"\g<1>{points:.10g}",
            text,
            count=1,
        )
    if not old_points:  # it is new
        text = with_setting(text, "layout_cost", float(number(points / 100)))
        text = with_setting(text, "wording_cost", float(number(points / 50)))
    table = "".join(f"{check} = {share:.10g}\n" for check, share in new.items())
    if "[shares]" not in text:
        text += "\n[shares]\n"
    text = re.sub(
        r"(?m)^\[shares\].*\n?(?:(?:[^\[\n].*)?\n|[^\[\n].*\Z)*",
        lambda _: f"[shares]\n{table}\n",
        text,
    )
    return with_setting(text, "packages", list(found.packages)).rstrip("\n") + "\n"


def with_setting(text: str, key: str, value: object) -> str:
    """Return assignment.toml with this value for the first such key."""
    written = json.dumps(value, ensure_ascii=False)
    old = rf"(?m)^({key}\s*=\s*)(\[(\"[^\"]*\"|[^\]\"])*\]|\S+)"
    if not re.search(old, text):
        return f"{key} = {written}\n{text}"
    return re.sub(old, lambda match: match[1] + written, text, count=1)
